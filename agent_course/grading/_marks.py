"""Run submitted notebooks again, each in a scratch copy of the course, and keep what `check` said."""

import json
import re
import shutil
import signal
import threading
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_course._commands import command
from agent_course.grading._scratch_kernel import Stopped, scratch_kernel

MAX_NOTEBOOK_BYTES = 50_000_000

LABEL = re.compile(r"""\bcheck\(\s*["'](\d\d\.\d+)["']""")
# Verdicts go to a file as they are given, so they outlast the kernel and no output needs to be read.
_LOG_VERDICTS = """
from agent_course import exercises
def log(result):
    with open(path, "a", encoding="utf-8") as file:
        print(result.exercise, result.status, file=file)
exercises.listeners.append(log)
"""


@dataclass
class Marks:
    """What one notebook earned. An exercise that it holds but never checked has an empty verdict."""

    name: str
    verdicts: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def grade_all(paths: list[Path], course: Path, seconds: float, jobs: int) -> Generator[tuple[Path, Marks], None, None]:
    """Each notebook's marks as it finishes. Stopping early, even by SIGTERM, stops every kernel."""
    cancel, pool = threading.Event(), ThreadPoolExecutor(jobs)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        runs = {pool.submit(grade_notebook, path, course, seconds, cancel): path for path in paths}
        yield from ((runs[run], run.result()) for run in as_completed(runs))
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)
        signal.signal(signal.SIGTERM, previous)


def grade_notebook(path: Path, course: Path, seconds: float, cancel: threading.Event) -> Marks:
    """Run every code cell, whatever the earlier ones raised. Whatever goes wrong becomes a note, not an exception."""
    marks = Marks(path.name)
    try:
        cells = _code_cells(path)
        marks.verdicts = dict.fromkeys(LABEL.findall("\n".join(cells.values())), "")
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
