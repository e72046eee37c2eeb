"""Run submitted notebooks again, and keep what each check said."""

from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from agent_course.authoring.links import without_dead_links
from agent_course.exercises import MISTAKE
from agent_course.grading._cells import Cell, Unreadable, cells_of, code_of, labels_of
from agent_course.grading.assignment import Assignment, Checks, Lesson
from agent_course.grading.results import Marks, Student, Verdict
from agent_course.grading.sandbox.job import MAX_ANSWER_CHARS, Job
from agent_course.grading.sandbox.worker import Worker
from agent_course.text import Cleaner

BY_HAND = "Read it, and enter the mark by hand"
OTHER = "is of another lesson, so it was not run"
PARTLY = "It passes the check in your notebook, but not the further cases that are tried in grading."


def run_all(
    paths: Iterable[Path], assignment: Assignment, workers: list[Worker]
) -> Generator[tuple[Path, Marks], None, None]:
    """Each notebook's marks as it finishes. Stopping early stops every worker."""
    idle: SimpleQueue[Worker] = SimpleQueue()
    for each in workers:
        idle.put(each)

    def grade(path: Path) -> Marks:
        try:
            return mark(path, assignment, worker := idle.get())
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(len(workers)) as pool:
        runs = {pool.submit(grade, path): path for path in paths}
        try:
            yield from ((runs[run], run.result()) for run in as_completed(runs))
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            for each in workers:
                each.interrupt()
            raise


def mark(path: Path, assignment: Assignment, worker: Worker) -> Marks:
    """Whatever goes wrong with one notebook becomes a note, so that the rest of the class is still graded."""
    marks, lessons = Marks(path.name), assignment.lessons_of(path)
    calls = {label: call for lesson in lessons for label, call in lesson.calls().items()}
    written = [question.label for question in assignment.questions if question.is_written and question.label in calls]
    calls |= dict.fromkeys(written, "")  # By the end, the lesson's call may find another question's answer.
    try:
        cells = cells_of(path)
        if not lessons:
            marks.problems.append(OTHER if labels_of(cells) else "has no exercise")
            return marks
        marks = _run(path.name, cells, calls, assignment.visible, worker, lessons)
        passed = {label: calls[label] for label in assignment.hidden.homes if _status(marks, label) == "passed"}
        if passed:
            _add_hidden(marks, _run(path.name, cells, passed, assignment.hidden, worker, lessons))
        for label in (label for label in written if _status(marks, label) != "not_judged"):
            if text := _stray_answer(label, cells, [cell for lesson in lessons for cell in lesson.in_every_language()]):
                marks.verdicts[label] = Verdict("not_judged", answer=Cleaner().text(text[:MAX_ANSWER_CHARS]))
    except (Unreadable, OSError) as problem:
        what = str(problem) if isinstance(problem, Unreadable) else f"could not be run ({problem}). {BY_HAND}"
        marks.problems.append(what.rpartition(". ")[0])
        marks.verdicts = dict.fromkeys(calls or assignment.visible.homes, Verdict(doubt=f"{path.name} {what}"))
    return marks


def _status(marks: Marks, label: str) -> str:
    return marks.verdicts.get(label, Verdict()).status


def _run(
    name: str, cells: list[Cell], calls: dict[str, str], checks: Checks, worker: Worker, lessons: list[Lesson]
) -> Marks:
    sources = {name: checks.sources[name] for label in calls for name in checks.homes[label]}
    events, stop = worker.run(Job(code_of(cells), sources, calls), checks.files)
    # A cell of the lesson's own that the confinement stops is nothing for a student to hear about.
    ours = {number for number, cell in enumerate(cells, 1) if any(cell in lesson.cells for lesson in lessons)}
    errors = [each for each in events if each[0] == "error" and each[1] in ours]
    if any("PermissionError" in each[2] for each in errors):  # Later cells then lack the names that it makes.
        events = [x for x in events if not (x in errors and x[2].startswith(("PermissionError", "NameError")))]
    return _read(Cleaner().data(events), Marks(name, dict.fromkeys(calls, Verdict())), stop)


def _read(events: list[Any], marks: Marks, stop: str) -> Marks:
    errors, called, place, ending = [], set(), "at the start", stop or "ended the kernel"

    def doubt(why: str) -> str:
        return why and f"in {marks.name}, {why.rstrip('.')}. {BY_HAND}"

    for event in events:
        match event:
            case ["cell", number]:
                place = f"in cell {number}"
            case ["error", number, error]:
                errors.append(f"cell {number} raised {error}")
            case ["verdict", label, status, message, answer, why]:
                marks.verdicts[label] = Verdict(status, message, answer, doubt(why))
                called.discard(label)
            case ["doubt", label, why]:
                marks.verdicts[label] = replace(marks.verdicts[label], doubt=doubt(why))
            case ["called", label] if _status(marks, label) != "not_done":
                called.add(label)
            case ["tampered", how]:
                marks.tampering = marks.tampering or how
            case ["broken", error]:
                ending = f"could not load the course ({error})"
            case ["end"]:
                ending = ""
    marks.problems = errors[:1] + [f"{len(errors) - 1} more raised errors"] * (len(errors) > 1)
    if called:
        marks.problems.append(
            f"check() was not run for {', '.join(sorted(called))} once its answer was ready, so grading ran it"
        )
    if ending:
        marks.problems.append(f"{place} it {ending}")
        advice = f"Grade again with a longer --time-limit, or {BY_HAND.lower()}" if "time" in stop else BY_HAND
        stopped = f"{marks.name} {ending} {place}. {advice}"
        marks.verdicts = {label: replace(verdict, doubt=stopped) for label, verdict in marks.verdicts.items()}
    return marks


def _add_hidden(marks: Marks, hidden: Marks) -> None:
    """The notebook could see the hidden checks in that run, so none of its text is kept: only what passed."""
    if hidden.tampering and not marks.tampering:
        marks.tampering = "it changed how the hidden checks judge"
    for label, verdict in hidden.verdicts.items():
        if verdict.status != "passed":
            doubt = f"the hidden check of {label} could not judge {marks.name}. {BY_HAND}"
            marks.verdicts[label] = Verdict(
                "partly", PARTLY, doubt=doubt if verdict.doubt or not verdict.status else ""
            )


def _stray_answer(label: str, cells: list[Cell], lesson: list[Cell]) -> str:
    """An answer in words that its check never got: all that the student wrote round the question's place."""

    def plain(cell: Cell) -> str:
        """A hand-out has lost some of the lesson's links, so none is compared."""
        return "".join(without_dead_links(cell.source, "", ()).split())

    def is_a_boundary(cell: Cell) -> bool:
        return (plain(cell) in given and not labels_of([cell])) or bool(set(labels_of([cell])) - {label})

    given = {plain(cell) for cell in lesson} - {""}
    asked = {plain(lesson[n - 1]) for n, cell in enumerate(lesson) if label in labels_of([cell])}
    places = [n for n, cell in enumerate(cells) if label in labels_of([cell])]
    if not (places := places or [n + 1 for n, cell in enumerate(cells) if plain(cell) in asked]):
        return ""
    before = [*takewhile(lambda cell: not is_a_boundary(cell), reversed(cells[: places[0]]))]
    near = [*reversed(before), *takewhile(lambda cell: not is_a_boundary(cell), cells[places[0] :])]
    near = [cell for cell in near if not cell.is_code or cell in cells[places[0] :][:1]]
    return "\n\n".join(cell.source for cell in near if plain(cell) and plain(cell) not in given)


def faulty_checks(students: list[Student], assignment: Assignment, worker: Worker) -> dict[str, str]:
    """The instructor's own mistakes, by exercise. If some tried one and none passed, its solution is graded too."""
    faults = {}
    for lesson in assignment.lessons:
        tried = {label: [student.best(label) for student in students] for label in lesson.labels}
        unpassed = [
            label
            for label, verdicts in tried.items()
            if any(map(_is_a_miss, verdicts)) and not any(verdict.status == "passed" for verdict in verdicts)
        ]
        if unpassed and lesson.solution.is_file():
            verdicts = mark(lesson.solution, assignment, worker).verdicts
            for label in (label for label in unpassed if _is_a_miss(verdicts.get(label, Verdict()))):
                faults[label] = f"Your own solution does not pass {label} in grading. {verdicts[label].message}"
    return faults


def _is_a_miss(verdict: Verdict) -> bool:
    return verdict.status in ("failed", "partly") or verdict.message.startswith(MISTAKE)
