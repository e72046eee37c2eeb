"""`agent-course grade`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from agent_course.classroom._course import CourseError, course_root
from agent_course.cli._errors import refuse


def grade(
    folder: Annotated[Path, typer.Argument(help="Holds a notebook, or a sub-folder of notebooks, for each student.")],
    to: Annotated[Path, typer.Option(metavar="CSV", help="Where to write the results.")] = Path("grades.csv"),
    time_limit: Annotated[int, typer.Option(metavar="S", min=1, help="Seconds allowed for each notebook.")] = 300,
    jobs: Annotated[int, typer.Option(metavar="N", min=1, help="Notebooks to run at once.")] = min(
        os.cpu_count() or 1, 4
    ),
) -> None:
    """Run students' notebooks and list the exercises passed. This runs their code, with your rights."""
    import signal
    import threading
    from concurrent.futures import ThreadPoolExecutor, as_completed

    from agent_course.classroom._grading import HEADER, find_submissions, grade_notebook, table, write_csv

    try:
        course, students = course_root(), find_submissions(folder)
    except CourseError as problem:
        refuse(problem)
    except OSError as problem:
        refuse(f"Cannot read the folder {folder}: {problem.strerror}. Name the folder that holds the notebooks.")
    paths = [path for notebooks in students.values() for path in notebooks]
    if not paths:
        refuse(f"There are no notebooks (.ipynb) in {folder} or its sub-folders. Unpack any zip files first.")
    _check_destination(to, HEADER)

    print(f"Notebooks to run: {len(paths)}, {min(jobs, len(paths))} at a time, with the practice model and no keys.")
    cancel, pool = threading.Event(), ThreadPoolExecutor(jobs)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        runs = {pool.submit(grade_notebook, path, course, time_limit, cancel): path for path in paths}
        for number, run in enumerate(as_completed(runs), 1):
            passed = list(run.result().verdicts.values()).count("passed")
            line = "; ".join([f"{runs[run].relative_to(folder)}: {passed} passed", *run.result().problems])
            print(f"[{number}/{len(paths)}]", "".join(each if each.isprintable() else "?" for each in line))
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)
        signal.signal(signal.SIGTERM, previous)
    marks = {path: run.result() for run, path in runs.items()}
    try:
        write_csv(table({name: [marks[path] for path in own] for name, own in students.items()}, course), to)
    except OSError as problem:
        refuse(f"Cannot write {to}: {problem.strerror}. Close it if it is open, or choose another file with --to.")
    print(f"Wrote {to}, with a row for each student.")


def _check_destination(to: Path, header: list[str]) -> None:
    """Refuse before the long wait, and never replace a file that is not an earlier result."""
    if to.suffix.lower() != ".csv":
        refuse(f"{to} is not the name of a CSV file. Give --to a name that ends in .csv.")
    try:
        existed = to.exists()
        with to.open("a+", encoding="utf-8-sig", errors="replace") as file:
            file.seek(0)
            start = file.read(100).replace('"', "")
        if not existed:
            to.unlink()
    except OSError as problem:
        refuse(f"Cannot write {to}: {problem.strerror}. Close it if it is open, or choose another file with --to.")
    if start and not start.startswith(",".join(header)):
        refuse(f"{to} holds something other than grades, so it was left alone. Choose another file with --to.")
