"""Find submitted notebooks, run each again in a scratch copy of the course, and tabulate what `check` said."""

import csv
import json
import re
import shutil
import threading
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_course._commands import command
from agent_course.classroom._course import notebooks_in
from agent_course.classroom._scratch_kernel import Stopped, scratch_kernel

MAX_NOTEBOOK_BYTES = 50_000_000
HEADER = ["student", "passed", "out of"]

_LABEL = re.compile(r"""\bcheck\(\s*["'](\d\d\.\d+)["']""")
_NOT_THEIR_WORK = ("solutions", "__MACOSX")  # A student may hand in the whole course folder.
_WORDS = {"": "", "not_done": "not done", "failed": "failed", "passed": "passed"}  # From worst to best.
# Verdicts go to a file as they are given, so they outlast the kernel and no output needs to be read.
_LOG_VERDICTS = """
from agent_course.classroom import _check
def log(result):
    with open(path, "a", encoding="utf-8") as file:
        print(result.exercise, result.status, file=file)
_check._show = log
"""


@dataclass
class Marks:
    """What one notebook earned. An exercise that it holds but never checked has an empty verdict."""

    name: str
    verdicts: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def find_submissions(folder: Path) -> dict[str, list[Path]]:
    """Each student's notebooks. A student is named by a sub-folder, or by a notebook directly in the folder."""
    found: dict[str, list[Path]] = {}
    for entry in sorted(folder.iterdir(), key=lambda path: path.name.casefold()):
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            continue
        if entry.is_dir():
            found.setdefault(entry.name, []).extend(
                path
                for path in sorted(entry.rglob("*.[iI][pP][yY][nN][bB]"))
                if not any(part.startswith(".") or part in _NOT_THEIR_WORK for part in path.relative_to(entry).parts)
            )
        elif entry.suffix.lower() == ".ipynb":
            found.setdefault(entry.stem, []).append(entry)
    return found


def grade_notebook(path: Path, course: Path, seconds: float, cancel: threading.Event) -> Marks:
    """Run every code cell, whatever the earlier ones raised. Whatever goes wrong becomes a note, not an exception."""
    marks = Marks(path.name)
    try:
        cells = _code_cells(path)
        marks.verdicts = dict.fromkeys(_LABEL.findall("\n".join(cells.values())), "")
        with TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True) as scratch:
            root = Path(scratch).resolve() / "course"
            shutil.copytree(course / "data", root.parent / "data")  # The solutions read ../../data.
            for name in ("notebooks", "data"):
                shutil.copytree(course / name, root / name, ignore=shutil.ignore_patterns(".*", "solutions"))
            log = root / "verdicts.txt"
            log.touch()
            marks.problems = _run(cells, root, log, seconds, cancel)
            marks.verdicts |= re.findall(r"(?m)^(\d\d\.\d+) (passed|failed|not_done)$", log.read_text("utf-8"))
    except Stopped as reason:
        marks.problems.append(str(reason))
    except Exception as problem:  # The rest of the class must still be graded.
        marks.problems.append(f"could not be graded ({type(problem).__name__}: {str(problem)[:200]})")
    if not marks.verdicts and not marks.problems:
        marks.problems.append("holds no check() of an exercise")
    return marks


def _code_cells(path: Path) -> dict[int, str]:
    """The code by cell number. Saved outputs and metadata are never looked at."""
    if path.is_file() and path.stat().st_size > MAX_NOTEBOOK_BYTES:
        raise Stopped(f"is over {MAX_NOTEBOOK_BYTES // 10**6} MB, so ask for it again with its outputs cleared")
    try:
        cells = json.loads(path.read_bytes() if path.is_file() else b"")["cells"]
        return {number: "".join(cell["source"]) for number, cell in enumerate(cells, 1) if cell["cell_type"] == "code"}
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Stopped("cannot be read as a notebook, so ask for it again") from None


def _run(cells: dict[int, str], root: Path, log: Path, seconds: float, cancel: threading.Event) -> list[str]:
    errors, stop, place = [], [], "at the start"
    try:
        with scratch_kernel(root, seconds, cancel) as execute:
            if error := execute(f"exec({_LOG_VERDICTS!r}, {{'path': {str(log)!r}}})"):
                raise Stopped(f"could not load the course ({error}), so run: {command('doctor')}")
            for number, source in cells.items():
                place = f"in cell {number}"
                if error := execute(source):
                    errors.append(f"cell {number} raised {error}")
    except Stopped as reason:
        stop = [f"{place} it {reason}"]
    return errors[:1] + ([f"{len(errors) - 1} more raised errors"] if errors[1:] else []) + stop


def table(students: dict[str, list[Marks]], course: Path) -> list[list[str | int]]:
    """A header and a row per student, with every exercise of each lesson that anybody handed in."""
    seen = {label for notebooks in students.values() for marks in notebooks for label in marks.verdicts}
    labels = {label for each in students.values() for marks in each for label, said in marks.verdicts.items() if said}
    for lesson in notebooks_in(course / "notebooks"):
        if any(label[:2] == lesson.name[:2] for label in seen):
            labels.update(_LABEL.findall(lesson.read_text("utf-8", "replace").replace('\\"', '"')))
    columns = sorted(labels)
    rows: list[list[str | int]] = [[*HEADER, *(f"exercise {label}" for label in columns), "notes"]]
    for student, notebooks in students.items():
        best = [
            max((marks.verdicts.get(label, "") for marks in notebooks), key=list(_WORDS).index, default="")
            for label in columns
        ]
        notes = " | ".join(f"{marks.name}: {'; '.join(marks.problems)}" for marks in notebooks if marks.problems)
        notes = notes if notebooks else "no notebook was handed in"
        rows.append([student, best.count("passed"), len(columns), *(_WORDS[each] for each in best), notes])
    return rows


def write_csv(rows: list[list[str | int]], path: Path) -> None:
    """Excel needs the byte-order mark to read accents, and an apostrophe to keep a would-be formula as text."""
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
            [f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]", cell) else cell for cell in row]
            for row in rows
        )
