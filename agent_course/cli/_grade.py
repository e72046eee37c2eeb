"""`agent-course grade`."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from agent_course.cli._errors import refuse
from agent_course.cli._packing import packing
from agent_course.text import count, one_line
from agent_course.text.commands import command, quoted
from agent_course.workspace.course import find_notebooks, labels_in
from tool_runtime.files import expanded

if TYPE_CHECKING:
    from agent_course.grading.results import Results

JOBS = min(os.cpu_count() or 1, 4)
Place = Annotated[
    Path,
    typer.Argument(help="A folder of students' work, your platform's zip, or a sheet of answers that you have marked."),
]
Platform = Annotated[
    Literal["canvas", "moodle"] | None,
    typer.Option("--format", case_sensitive=False, help="Write a file that this platform imports."),
]
Named = Annotated[
    list[Path] | None, typer.Option("--with", metavar="PATH", help="A file or folder that the notebooks may read too.")
]


def grade(
    folder: Place,
    more_lessons: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    to: Annotated[Path | None, typer.Option(metavar="CSV", help="The file to write. Default: grades.csv.")] = None,
    lessons: Annotated[list[str] | None, typer.Option(metavar="LESSON...", help="What the marks are out of.")] = None,
    roster: Annotated[Path | None, typer.Option(metavar="CSV", help="The class list.")] = None,
    platform: Platform = None,
    assignment: Annotated[str, typer.Option(metavar="NAME", help="The title of Canvas's column.")] = "",
    out_of: Annotated[float | None, typer.Option(metavar="N", min=0.01, max=1e6, help="Scale the marks.")] = None,
    feedback: Annotated[Path | None, typer.Option(metavar="DIR", help="Write a page for each student here.")] = None,
    time_limit: Annotated[int, typer.Option(metavar="S", min=1, help="Seconds allowed for each notebook.")] = 300,
    jobs: Annotated[int, typer.Option(metavar="N", min=1, help="Notebooks to run at once.")] = JOBS,
    named: Named = None,
    unconfined: Annotated[bool, typer.Option("--unconfined", help="Run students' code with your rights.")] = False,
) -> None:
    """Run students' notebooks, each confined to a folder of its own, and write their marks."""
    from agent_course.grading import sheet
    from agent_course.grading.results import Output
    from agent_course.grading.sandbox.worker import Limits
    from agent_course.grading.whole_class import Request, grade_class
    from agent_course.grading.writing import require_writable

    if more_lessons and not lessons:
        refuse(
            f"Give one folder or zip, in quotes if its name has spaces. For lessons, write --lessons {more_lessons[0]}"
        )
    folder, to, roster, feedback = expanded(folder), *(path and expanded(path) for path in (to, roster, feedback))
    given: dict[str, Any] = {
        "to": to,
        "platform": platform,
        "assignment": assignment,
        "out_of": out_of,
        "feedback": feedback,
    }
    given = {name: value for name, value in given.items() if value}
    if folder.suffix.lower() in sheet.SUFFIXES and not folder.is_dir():
        results = sheet.read_back(folder)
        results.output = replace(results.output, **given)
        require_writable(results.output)
        return _report(results, marked_on=folder)

    require_writable(output := Output(**given))
    names = [name for each in [*(lessons or ()), *(more_lessons or ())] for name in re.split(", *", each) if name]
    chosen = find_notebooks(names) if names else []
    if empty := [path.name for path in chosen if not labels_in(path)]:
        refuse(f"{empty[0]} has no exercise, so there is nothing to mark. Leave it out of --lessons.")
    options: dict[str, object] = {"lessons": ",".join(names), "roster": roster, "to": to, "format": platform}
    options |= {"assignment": assignment, "out-of": out_of, "feedback": feedback}
    options |= {"time-limit": time_limit != Limits.seconds and time_limit}
    words = [word for name, value in options.items() if value for word in (f"--{name}", str(value))]
    with packing(["grade", folder, *words, *["--unconfined"] * unconfined], named):
        request = Request(folder, output, chosen, roster, named or [], Limits(time_limit), jobs, not unconfined)
        results = grade_class(request, _say)
    for earlier, marks in sheet.carry_over(results).items():
        _say(f"Kept {count(marks, 'mark')} from {earlier}, for answers that have not changed.")
    _report(results)


def _report(results: "Results", marked_on: Path | None = None) -> None:
    from agent_course.grading.sheet import to_mark
    from agent_course.grading.writing import write_feedback, write_tables

    output, students, certain = results.output, results.students, results.certain()
    places = write_tables(results, has_import=bool(output.platform and not results.faults), has_sheet=not marked_on)
    for student in students:
        for note in student.notes:
            _say(f"{student.name}: {note}")
    _say_who_is_held(results)
    if places.to_import != output.to:
        _say("Earlier files were left alone, so the new ones have a number in their names.")
    _say(f"Wrote {places.table}, with a row for each student.")
    if output.feedback:
        _say(f"Wrote a page for each student, and {write_feedback(results, output.feedback)} for you.")
    if not marked_on and (answers := len([*to_mark(results)])):
        _say(f"Wrote {places.answers}, with {count(answers, 'answer')} to read. Type your marks in {places.sheet}.")
        _say(f"Then run: {command(f'grade {quoted(places.sheet)}')}")
    for fault in results.faults.values():
        _say(f"WARNING: these marks may be too low. {fault}")
    if output.platform and results.faults:
        refuse("No file to import was written. Fix the check, then grade again.")
    if output.platform:
        marks = f"{count(len(certain), 'mark')} out of {results.top}"
        _say(f"Wrote {places.to_import}, with {marks} to import into {output.platform.title()}.")
    if output.platform and certain:
        _say_how_to_import(results)


def _say_who_is_held(results: "Results") -> None:
    names: dict[str, list[str]] = {}
    for student in results.students:
        for hold in results.holds(student):
            names.setdefault(hold, []).append(student.name)
    for hold, whose in names.items():
        _say(f"Held, for {'; '.join(whose)}: {hold}.")


def _say_how_to_import(results: "Results") -> None:
    from tool_runtime.tables.cells import number

    certain = results.certain()
    if results.output.platform == "moodle" and all(student.keys("moodle")[0] for student in certain):
        _say('Import it at the assignment\'s "Upload grading worksheet".')
        _say('For a regrade, tick "Allow updating records that have been modified more recently", or Moodle skips it.')
    else:
        _say("Import it at Grades > Import.")
    if (top := number((certain[0].listed or {}).get("Maximum Grade", ""))) is None:
        _say(f"If the assignment is not out of {results.top}, grade again with --out-of.")
    elif top != results.top:
        _say(f"The worksheet says that the assignment is out of {top:g}. To scale the marks, add --out-of {top:g}.")


def _say(line: str) -> None:
    print(one_line(line, 1000), flush=True)
