"""How long does grading take, and how does it grow with the class? Run: python benchmarks/grading.py [LESSON]

It takes about seven minutes on two cores. The exit status is 1 if a target is missed.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
from jupyter_client.manager import start_new_kernel

from agent_course.cli._grade import JOBS
from agent_course.grading.assignment import Assignment
from agent_course.grading.copies import find_copies
from agent_course.grading.roster import Roster
from agent_course.grading.submissions import Finder
from agent_course.workspace.course import course_root, find_notebooks, lessons

FEW, MANY, LARGE = 10, 100, 300
TIME_TARGET, MEMORY_NOISE, ROSTER_TARGET, COPIES_TARGET = 0.5, 1.05, 12, 0.2
FLOOR = "from langchain.agents import create_agent; from langchain_openai import ChatOpenAI"


def start_a_kernel(_: int) -> None:
    manager, client = start_new_kernel(stderr=subprocess.DEVNULL)
    assert client.execute(FLOOR, reply=True, timeout=300)["content"]["status"] == "ok"
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def grade(folder: Path) -> tuple[float, float]:
    """The seconds, and the peak megabytes of all its processes together."""
    table = folder.with_suffix(".csv")
    command = [sys.executable, "-m", "agent_course", "grade", folder, "--to", table]
    began, peak, process = time.perf_counter(), 0, psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.25)
    text = table.read_text(encoding="utf-8")
    assert text.count("Student ") >= len([*folder.iterdir()]) and " raised " not in text and "Held" not in text
    return time.perf_counter() - began, peak / 1e6


def untouched(lesson: Path, folder: Path, students: int) -> Path:
    folder.mkdir()
    for number in range(students):
        shutil.copy(lesson, folder / f"Student {1000 + number}.ipynb")
    return folder


def all_copied(lesson: Path, folder: Path) -> Path:
    """The worst case for comparing: everybody has the solutions, and no two have the same text."""
    folder.mkdir()
    cells = [cell for path in (lesson, lesson.parent / "solutions" / lesson.name) for cell in _cells(path)]
    for number in range(LARGE):
        own = [cell | {"source": [*cell["source"], f"\n# {number}" * (cell["cell_type"] == "code")]} for cell in cells]
        (folder / f"Student {1000 + number}.ipynb").write_text(json.dumps({"cells": own}), encoding="utf-8")
    return folder


def _cells(path: Path) -> list[dict]:
    return json.loads(path.read_bytes())["cells"]


def compare(lesson: Path, folder: Path) -> float:
    students = Finder(folder, Roster(None), lessons()).students(folder)
    assignment = Assignment(course_root(), [lesson], [], [])
    began = time.perf_counter()
    assert find_copies(students, assignment)
    return time.perf_counter() - began


def match(folder: Path, size: int) -> float:
    """The best of five times to read a roster of made-up names, and give each a file by name."""
    folder.mkdir()
    draw = random.Random(size)
    names = [" ".join("".join(draw.choices("aeioulmnrst", k=7)).title() for _ in range(3)) for _ in range(size)]
    (roster := folder.with_suffix(".csv")).write_text("\n".join(["Name", *names]), encoding="utf-8")
    for name in names:
        (folder / f"{name}.ipynb").write_text('{"cells": []}', encoding="utf-8")
    times, ours = [], lessons()
    for _ in range(5):
        began = time.perf_counter()
        students = Finder(folder, Roster(roster), ours).students(folder)
        times.append(time.perf_counter() - began)
    assert len(students) == size and all(student.files for student in students)
    return min(times)


def main(name: str, scratch: Path) -> int:
    (lesson,) = find_notebooks([name])
    began = time.perf_counter()
    with ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(start_a_kernel, range(MANY)))
    floor = time.perf_counter() - began
    (_, light), (seconds, heavy) = (grade(untouched(lesson, scratch / str(size), size)) for size in (FEW, MANY))
    print(f"{lesson.stem}, {JOBS} at a time, confined")
    print(f"Grading {MANY} / starting {MANY} kernels: {seconds:.0f} s / {floor:.0f} s = {seconds / floor:.2f}")
    print(f"Peak memory, {MANY} / {FEW}: {heavy:.0f} MB / {light:.0f} MB = {heavy / light:.2f}")
    small, large = match(scratch / "small", 40), match(scratch / "large", 400)
    print(f"Matching a roster of 400 / of 40: {large * 1000:.0f} ms / {small * 1000:.1f} ms = {large / small:.1f}")
    whole, _ = grade(folder := all_copied(lesson, scratch / "copied"))
    comparing = compare(lesson, folder)
    added = comparing / (whole - comparing)
    print(f"Comparing {LARGE} / the rest of grading them: {comparing:.1f} s / {whole - comparing:.0f} s = {added:.3f}")
    ratios = [(seconds / floor, TIME_TARGET), (heavy / light, MEMORY_NOISE), (large / small, ROSTER_TARGET)]
    return int(any(ratio > target for ratio, target in [*ratios, (added, COPIES_TARGET)]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(sys.argv[1] if sys.argv[1:] else "05", Path(folder)))
