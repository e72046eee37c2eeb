"""`agent-course grade`."""

import os
import re
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from agent_course._text import one_line
from agent_course.cli._errors import refuse
from agent_course.workspace.course import course_root, find_notebooks, labels_in

if TYPE_CHECKING:
    from agent_course.grading import Student

JOBS = min(os.cpu_count() or 1, 4)
Platform = Annotated[
    Literal["canvas", "moodle"] | None,
    typer.Option("--format", case_sensitive=False, help="Write a file that this platform imports."),
]


def grade(
    folder: Annotated[Path, typer.Argument(help="A folder of students' work, or the zip that your platform gives.")],
    more_lessons: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    to: Annotated[Path, typer.Option(metavar="CSV", help="Where to write the results.")] = Path("grades.csv"),
    lessons: Annotated[list[str] | None, typer.Option(metavar="LESSON...", help="What the marks are out of.")] = None,
    roster: Annotated[Path | None, typer.Option(metavar="CSV", help="The class list.")] = None,
    platform: Platform = None,
    assignment: Annotated[str, typer.Option(metavar="NAME", help="The title of Canvas's column.")] = "",
    out_of: Annotated[float | None, typer.Option(metavar="N", min=0.01, help="Scale the marks to import.")] = None,
    feedback: Annotated[Path | None, typer.Option(metavar="DIR", help="Write a page for each student here.")] = None,
    time_limit: Annotated[int, typer.Option(metavar="S", min=1, help="Seconds allowed for each notebook.")] = 300,
    jobs: Annotated[int, typer.Option(metavar="N", min=1, help="Notebooks to run at once.")] = JOBS,
) -> None:
    """Run students' notebooks and list the exercises passed. This runs their code, with your rights."""
    from agent_course import grading

    if more_lessons and not lessons:
        refuse(
            f"Give one folder or zip, in quotes if its name has spaces. For lessons, write --lessons {more_lessons[0]}"
        )
    course, wanted = course_root(), _labels([*(lessons or ()), *(more_lessons or ())])
    details = to.with_stem(f"{to.stem}-details") if platform else to
    for path in (to, details):
        grading.check_destination(path)
    listed = grading.Roster(roster)
    with TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True) as scratch:
        finder = grading.Finder(Path(scratch), [path for path in (to, roster, feedback) if path], listed.knows)
        found = finder.students(folder)
        if not any(student.files or student.notes for student in found):
            refuse(f"There are no notebooks (.ipynb) in {folder} or its sub-folders.")
        students = listed.joined(found)
        importable = [
            s for s in students if platform and any(grading.keys_of(s, platform)) and (s.listed or not roster)
        ]
        if platform and not importable:
            refuse(f"Nothing here says how {platform.title()} knows these students. Add --roster, with its class list.")
        importable = [s for s in importable if s.files or not s.notes]  # A PDF needs a reader, and is no zero.
        if feedback:
            with grading.writing(feedback):
                feedback.mkdir(parents=True, exist_ok=True)
        _say(finder.notes)
        _run(students, course, time_limit, jobs, wanted)

    labels = wanted or grading.labels_of(students, course)
    _say([f"{student.name}: {note}" for student in students for note in student.notes])
    _say([f"{s.name}: nothing was handed in" for s in students if not (s.files or s.notes)])
    _wrote(grading.write_csv(grading.table(students, labels), details), details, "a row for each student")
    broken = grading.broken_checks(students, labels)
    _say([f"WARNING: these marks may be too low. {mistake}" for mistake in broken])
    if platform and broken:
        refuse("No file to import was written. Mend the check, then grade again.")
    if platform:
        title = assignment or "Agent course " + " ".join(dict.fromkeys(label.partition(".")[0] for label in labels))
        top = out_of or len(labels)
        written = grading.write_csv(grading.for_import(importable, labels, platform, title, top), to)
        _wrote(written, to, f"{len(importable)} marks out of {top:g} to import into {platform.title()}")
        is_worksheet = platform == "moodle" and all(grading.keys_of(s, platform)[0] for s in importable)
        screen = 'the assignment\'s "Upload grading worksheet"' if is_worksheet else "Grades > Import"
        print(f"Import it at {screen}. If the assignment is not out of {top:g}, grade again with --out-of.")
        _say([f"{s.name} is not in that file, so enter their mark by hand." for s in students if s not in importable])
    if feedback:
        print(f"Wrote a page for each student, and {grading.write_feedback(students, labels, feedback)} for you.")


def _labels(names: list[str]) -> list[str]:
    paths = find_notebooks([name for each in names for name in re.split(", *", each) if name]) if names else []
    if empty := [path.name for path in paths if not labels_in(path)]:
        refuse(f"{empty[0]} has no exercise, so there is nothing to mark. Leave it out of --lessons.")
    return list(dict.fromkeys(label for path in paths for label in labels_in(path)))


def _run(students: "list[Student]", course: Path, seconds: int, jobs: int, wanted: list[str]) -> None:
    from agent_course.grading import grade_all

    owners = {path: student for student in students for path in student.files}
    print(f"Notebooks to run: {len(owners)}, {min(jobs, len(owners))} at a time, with the practice model and no keys.")
    marks = {}
    with closing(grade_all([*owners], course, seconds, jobs, wanted)) as graded:
        for path, earned in graded:
            marks[path] = earned
            line = f"{owners[path].name}, {path.name}: {list(earned.verdicts.values()).count('passed')} passed"
            _say([f"[{len(marks)}/{len(owners)}] {'; '.join([line, *earned.problems])}"])
    for student in students:
        student.marks = [marks[path] for path in student.files]


def _say(lines: list[str]) -> None:
    for line in lines:
        print(one_line(line, 1000))


def _wrote(written: Path, to: Path, what: str) -> None:
    if written != to:
        print(f"{to} has been changed since it was written, so it was left alone.")
    print(f"Wrote {written}, with {what}.")
