"""Is a look-up cheap, and does loading grow in step with the table? Run: python benchmarks/school.py

Every figure is a ratio within this run, on generated students. The exit status is 1 if a target is missed.
"""

import csv
import gc
import random
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pandas

from helpers.school import NotFound, School

SMALL, LARGE = 10_000, 100_000
ROUNDS = 3
SUBJECTS = ["mathematics", "portuguese", "biology", "physics", "computing", "philosophy", "projects", "history"]


def word(rng: random.Random) -> str:
    return "".join(rng.choice("bcdfglmnprstv") + rng.choice("aeiouáé") for _ in range(3)).title()


def write_school(folder: Path, size: int) -> Path:
    rng = random.Random(size)
    folder.mkdir()
    with (folder / "students.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["name", "username", "graduation_year", "favourite_areas", *(f"score_{s}" for s in SUBJECTS)])
        for i in range(size):
            areas = "; ".join(rng.sample(["Humanities", "Sciences", "Health", "Arts", "Engineering"], 2))
            marks = [rng.randint(0, 100) / 10 for _ in SUBJECTS]
            writer.writerow([f"{word(rng)} {word(rng)}", f"user{i}", rng.randint(2027, 2030), areas, *marks])
    return folder


def write_export(folder: Path, rows: int) -> Path:
    """A row for each student, subject and term, in no order."""
    rng = random.Random(rows)
    marks = [(n, subject, term) for n in range(rows // 24) for subject in SUBJECTS for term in (1, 2, 3)]
    rng.shuffle(marks)
    names = [f"{word(rng)} {word(rng)}" for _ in range(rows // 24)]
    folder.mkdir()
    with (folder / "students.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Student ID", "Name", "Subject", "Term", "Mark"])
        writer.writerows([10_000 + n, names[n], s, f"Term {term}", rng.randint(0, 100) / 10] for n, s, term in marks)
    return folder


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    """Processor time for one call, so that other programs on the machine matter less."""
    gc.collect()
    start = time.process_time()
    for _ in range(repeats):
        job()
    return (time.process_time() - start) / repeats


def peak_megabytes(folder: Path) -> float:
    tracemalloc.start()
    School.load(folder)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


Measure = tuple[str, str, float, float, float]  # label, figures, ratio, lowest ratio allowed, highest ratio allowed


def growth(kind: str, small: Path, large: Path, most_times_pandas: float) -> list[Measure]:
    def read() -> object:
        return pandas.read_csv(large / "students.csv")

    rounds = [
        (seconds(lambda: School.load(small), 5), seconds(lambda: School.load(large)), seconds(read))
        for _ in range(ROUNDS)
    ]
    quick, slow, floor = map(min, zip(*rounds, strict=True))
    light, heavy = peak_megabytes(small), peak_megabytes(large)
    return [
        (f"{kind}: time, 10 times the rows", f"{slow:.2f} s / {quick:.2f} s", slow / quick, 0, 12),
        (f"{kind}: memory, the same", f"{heavy:.0f} MB / {light:.1f} MB", heavy / light, 0, 12),
        (f"{kind}: load / pandas.read_csv", f"{slow:.2f} s / {floor:.2f} s", slow / floor, 0, most_times_pandas),
    ]


def look_ups(large: Path) -> list[Measure]:
    school = School.load(large)
    users = [student.username for student in random.Random(0).sample(school.students, 20_000)]

    def reread() -> object:
        table = pandas.read_csv(large / "students.csv")
        return table[table["username"] == users[0]].iloc[0]

    def miss() -> None:
        with suppress(NotFound):
            school.student("Zuleica")

    read = min(seconds(reread) for _ in range(ROUNDS)) * 1000
    hit = min(seconds(lambda: list(map(school.student, users))) for _ in range(ROUNDS)) * 1000 / len(users)
    missed = min(seconds(miss, 3) for _ in range(ROUNDS)) * 1000
    return [
        ("pandas re-read / look-up", f"{read:.0f} ms / {hit:.4f} ms", read / hit, 100, 0),
        ("pandas re-read / unknown name", f"{read:.0f} ms / {missed:.0f} ms", read / missed, 0, 0),
    ]


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        wide = [write_school(Path(scratch, f"wide{size}"), size) for size in (SMALL, LARGE)]
        long = [write_export(Path(scratch, f"long{size}"), 3 * size) for size in (SMALL, LARGE)]
        rows = look_ups(wide[1]) + growth("wide", *wide, 0) + growth("long", *long, 10)
    failed = False
    print(f"{'Measure':32}{'Figures':24}{'Ratio':>10}  Target")
    for label, figures, ratio, least, most in rows:
        target = f"at least {least}" if least else f"at most {most}" if most else "none"
        missed = ratio < least or 0 < most < ratio
        failed |= missed
        print(f"{label:32}{figures:24}{ratio:10,.1f}  {target}{'  MISSED' if missed else ''}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
