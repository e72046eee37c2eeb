"""`agent-course grade`."""

import os
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from agent_course._text import one_line
from agent_course.cli._errors import refuse
from agent_course.workspace.course import course_root

JOBS = min(os.cpu_count() or 1, 4)


def grade(
    folder: Annotated[Path, typer.Argument(help="Holds a notebook, or a sub-folder of notebooks, for each student.")],
    to: Annotated[Path, typer.Option(metavar="CSV", help="Where to write the results.")] = Path("grades.csv"),
    time_limit: Annotated[int, typer.Option(metavar="S", min=1, help="Seconds allowed for each notebook.")] = 300,
    jobs: Annotated[int, typer.Option(metavar="N", min=1, help="Notebooks to run at once.")] = JOBS,
) -> None:
    """Run students' notebooks and list the exercises passed. This runs their code, with your rights."""
    from agent_course.grading import check_destination, find_submissions, grade_all, table, write_csv

    course, students = course_root(), find_submissions(folder)
    paths = [path for notebooks in students.values() for path in notebooks]
    if not paths:
        refuse(f"There are no notebooks (.ipynb) in {folder} or its sub-folders. Unpack any zip files first.")
    check_destination(to)

    print(f"Notebooks to run: {len(paths)}, {min(jobs, len(paths))} at a time, with the practice model and no keys.")
    marks = {}
    with closing(grade_all(paths, course, time_limit, jobs)) as graded:
        for path, earned in graded:
            marks[path] = earned
            passed = list(earned.verdicts.values()).count("passed")
            line = "; ".join([f"{path.relative_to(folder)}: {passed} passed", *earned.problems])
            print(f"[{len(marks)}/{len(paths)}] {one_line(line, 1000)}")
    written = write_csv(table({name: [marks[path] for path in own] for name, own in students.items()}, course), to)
    if written != to:
        print(f"{to} has been changed since it was written, so it was left alone.")
    print(f"Wrote {written}, with a row for each student.")
