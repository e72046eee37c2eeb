"""From a folder or a zip to everybody's results."""

import secrets
import signal
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_course.grading.assignment import Assignment
from agent_course.grading.copies import find_copies
from agent_course.grading.results import Output, Results, Student
from agent_course.grading.roster import Roster
from agent_course.grading.running import OTHER, faulty_checks, run_all
from agent_course.grading.sandbox.probe import NO_CONFINEMENT, gap
from agent_course.grading.sandbox.worker import Limits, Worker
from agent_course.grading.submissions import Finder
from agent_course.workspace.course import course_root, lessons
from tool_runtime.confinement import why_unconfinable
from tool_runtime.errors import Explained

Say = Callable[[str], None]


@dataclass(frozen=True)
class Request:
    place: Path
    output: Output
    lessons: Sequence[Path] = ()
    roster: Path | None = None
    named: Sequence[Path] = ()
    limits: Limits = Limits()
    jobs: int = 1
    is_confined: bool = True


def grade_class(request: Request, say: Say) -> Results:
    course = course_root()
    if request.is_confined and (reason := why_unconfinable()):
        raise Explained(NO_CONFINEMENT.format(reason))
    with ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP"):  # So that the unpacked work is removed, as it is after Ctrl-C.
            if number := getattr(signal, name, None):
                stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True)))
        students = _students(request, scratch, say)
        paths = list(dict.fromkeys(path for student in students for path in student.files))
        jobs = max(min(request.jobs, len(paths)), 1)
        assignment = Assignment(course, request.lessons, paths, request.named)
        for label in assignment.unused:
            say(f'There is a check for {label}, but no lesson has check("{label}", ...), so it is not counted.')
        if request.output.platform and not any(question.points for question in assignment.questions):
            raise Explained("Nothing here is worth any points. Work in the course's folder, and name the --lessons.")
        if request.output.platform and not request.lessons:
            _require_one_assignment(students, assignment)
        started = (Worker(request.limits, assignment.kit, request.is_confined) for _ in range(jobs))
        workers = [stack.enter_context(closing(worker)) for worker in started]
        private = [course, course / "notebooks", request.place, scratch, *filter(None, [request.roster])]
        if request.is_confined and (reason := gap(workers[0], private)):
            raise Explained(NO_CONFINEMENT.format(reason))
        how = "each confined to its own folder" if request.is_confined else "NOT confined"
        say(f"Notebooks to run: {len(paths)}, {jobs} at a time, {how}, with the practice model and no keys.")
        _run(students, assignment, workers, say)
        faults = faulty_checks(students, assignment, workers[0])
        likenesses = find_copies(students, assignment)
    for student in students:
        student.files = [Path(path.name) for path in student.files]  # The unpacked files are gone.
    return Results(assignment.questions, students, likenesses, faults, request.output, secrets.token_hex(4))


def _students(request: Request, scratch: Path, say: Say) -> list[Student]:
    roster, platform = Roster(request.roster), request.output.platform
    finder = Finder(scratch, roster, lessons())
    students = finder.students(request.place, [*filter(None, [request.roster])])
    if not any(student.files or student.unread for student in students):
        raise Explained(f"There are no notebooks (.ipynb) in {request.place} or its sub-folders.")
    if platform == "moodle" and not roster.is_given:
        raise Explained(
            "Moodle names a group's folder just as it names a student's, so the zip alone cannot say whose a mark is. "
            'Choose "Download grading worksheet" in the assignment, and add --roster with that file.'
        )
    if platform and not any(any(student.keys(platform)) or student.platform == "anonymous" for student in students):
        raise Explained(
            f"Nothing here says how {platform.title()} knows these students. Add --roster, with its class list."
        )
    for note in finder.notes:
        say(note)
    return students


def _require_one_assignment(students: list[Student], assignment: Assignment) -> None:
    """One student's wrong or extra notebook would change what everybody's mark is out of."""
    sent = [{each.path.stem for path in student.files for each in assignment.lessons_of(path)} for student in students]
    counts = Counter(name for names in sent for name in names)
    if any(times < sum(map(bool, sent)) / 2 for times in counts.values()):
        listed = ", ".join(f"{name} ({times})" for name, times in sorted(counts.items()))
        raise Explained(f"Only a few handed in some of these lessons: {listed}. Say which count, with --lessons.")


def _run(students: list[Student], assignment: Assignment, workers: list[Worker], say: Say) -> None:
    owners = {path: student for student in students for path in student.files}
    marks = {}
    with closing(run_all(owners, assignment, workers)) as graded:
        for path, earned in graded:
            marks[path] = earned
            passed = sum(verdict.status == "passed" for verdict in earned.verdicts.values())
            line = f"[{len(marks)}/{len(owners)}] {owners[path].name}, {earned.name}: {passed} passed"
            say("; ".join([line, *earned.problems]))
    for student in students:
        student.marks = [marks[path] for path in student.files]
        # Another lesson may have been sent in place of one that is missing. If none is missing, it does not matter.
        has_all = {each for path in student.files for each in assignment.lessons_of(path)} == set(assignment.lessons)
        unrun = (each for each in student.marks if each.problems and not each.verdicts)
        student.unread += [
            f"{each.name} {each.problems[0]}" for each in unrun if not (has_all and each.problems == [OTHER])
        ]
