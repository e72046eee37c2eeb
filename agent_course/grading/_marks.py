"""Run submitted notebooks again, each in a scratch copy of the course, and keep what `check` said."""

import json
import re
import shutil
import signal
import threading
from collections import defaultdict
from collections.abc import Collection, Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_course._commands import command
from agent_course.grading._scratch_kernel import Stopped, Worker
from agent_course.workspace.course import LABEL
from tool_runtime.files import read_text

MAX_NOTEBOOK_BYTES = 50_000_000
MAX_MESSAGE_CHARS = 1000
WORDS = {"": "", "not_done": "not done", "failed": "failed", "passed": "passed"}  # From worst to best.
_CELL = re.compile(r"(?m)^# ?(?:%%|In\[[\d ]*\]).*$")  # As VS Code and Jupyter write a notebook as a script.


@dataclass
class Marks:
    """What one notebook earned. An exercise that it holds but never checked has an empty verdict."""

    name: str
    verdicts: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    messages: dict[str, str] = field(default_factory=dict)  # What each check said.


def grade_all(
    paths: list[Path], course: Path, seconds: float, jobs: int, wanted: Collection[str] = ()
) -> Generator[tuple[Path, Marks], None, None]:
    """Each notebook's marks as it finishes. Stopping early, even by SIGTERM, stops every kernel."""
    cancel, pool = threading.Event(), ThreadPoolExecutor(jobs)
    workers: dict[int, Worker] = defaultdict(Worker)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)

    def grade(path: Path) -> Marks:
        return grade_notebook(path, course, seconds, cancel, workers[threading.get_ident()], wanted)

    try:
        runs = {pool.submit(grade, path): path for path in paths}
        yield from ((runs[run], run.result()) for run in as_completed(runs))
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)
        for worker in workers.values():
            worker.close()
        signal.signal(signal.SIGTERM, previous)


def grade_notebook(
    path: Path,
    course: Path,
    seconds: float,
    cancel: threading.Event,
    worker: Worker,
    wanted: Collection[str] = (),
) -> Marks:
    """Run every code cell, whatever the earlier ones raised. Whatever goes wrong becomes a note, not an exception."""
    marks = Marks(path.name)
    try:
        cells = _code_cells(path)
        marks.verdicts = dict.fromkeys(LABEL.findall("\n".join(cells.values())), "")
        if wanted and marks.verdicts and marks.verdicts.keys().isdisjoint(wanted):
            raise Stopped("is of another lesson, so it was not run")
        with TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True) as scratch:
            root, stop = _scratch_course(course, Path(scratch).resolve()), "ended the kernel"
            (root / "cells.json").write_text(json.dumps(cells), encoding="utf-8")
            (root / "events.jsonl").touch()
            try:
                worker.run(root, seconds, cancel)
            except Stopped as reason:
                stop = str(reason)
            _read_events(root / "events.jsonl", marks, stop)
    except Stopped as reason:
        marks.problems.append(str(reason))
    except Exception as problem:  # The rest of the class must still be graded.
        marks.problems.append(f"could not be graded ({type(problem).__name__}: {str(problem)[:200]})")
    if not marks.verdicts and not marks.problems:
        marks.problems.append("holds no check() of an exercise")
    return marks


def _scratch_course(course: Path, scratch: Path) -> Path:
    root, private = scratch / "course", shutil.ignore_patterns(".*", "solutions")
    shutil.copytree(course / "data", scratch / "data", ignore=private)  # Older solutions read ../../data.
    for name in ("notebooks", "data"):
        shutil.copytree(course / name, root / name, ignore=private)
    (root / "handout.json").touch()  # So that it is known for a course, whichever lessons it has.
    return root


def _code_cells(path: Path) -> dict[int, str]:
    """The code by cell number. Saved outputs and metadata are never looked at."""
    if path.is_file() and path.stat().st_size > MAX_NOTEBOOK_BYTES:
        raise Stopped(f"is over {MAX_NOTEBOOK_BYTES // 10**6} MB, so ask for it again with its outputs cleared")
    if path.suffix.lower() == ".py":
        return dict(enumerate(_CELL.split(read_text(path).replace("\r\n", "\n")), 1))
    try:
        cells = json.loads(path.read_bytes() if path.is_file() else b"")["cells"]
        return {number: "".join(cell["source"]) for number, cell in enumerate(cells, 1) if cell["cell_type"] == "code"}
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Stopped("cannot be read as a notebook, so ask for it again") from None


def _read_events(log: Path, marks: Marks, stop: str) -> None:
    """`stop` says why the notebook did not reach its end, if it did not."""
    errors, ending = [], [f"at the start it {stop}"]
    for line in read_text(log, MAX_NOTEBOOK_BYTES).splitlines():
        with suppress(ValueError, TypeError):  # A line is cut short if the process was stopped as it wrote.
            match json.loads(line):
                case ["verdict", str(label), status, str(message)] if status in WORDS:
                    marks.verdicts[label], marks.messages[label] = status, message[:MAX_MESSAGE_CHARS]
                case ["cell", number]:
                    ending = [f"in cell {number} it {stop}"]
                case ["error", number, str(error)]:
                    errors.append(f"cell {number} raised {' '.join(error.split())}")
                case ["broken", error]:
                    ending = [f"could not load the course ({error}), so run: {command('doctor')}"]
                case ["end"]:
                    ending = []
    marks.problems = errors[:1] + ([f"{len(errors) - 1} more raised errors"] if errors[1:] else []) + ending
