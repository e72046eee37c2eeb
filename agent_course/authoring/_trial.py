"""Run a lesson as a student will, in a copy of the hand-out, to see what reading it cannot show."""

import ast
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode

from agent_course.authoring.needs import Need, Reader
from agent_course.authoring.packing import write_new
from agent_course.exercises import RESULT_TYPE
from agent_course.text.redaction import secrets_in
from agent_course.workspace.course import CourseError
from agent_course.workspace.notebooks import run_notebook

SECONDS = 300


def refuse_answers(lesson: str, notebook: NotebookNode) -> None:
    """Stop if the outputs show that a check was given its answer."""
    for number, output in _outputs(notebook):
        verdict = output.get("data", {}).get(RESULT_TYPE)
        if isinstance(verdict, dict) and verdict.get("status") not in ("not_done", "failed"):
            raise CourseError(
                f"{lesson}, cell {number}: exercise {verdict.get('exercise')} is already answered. "
                "Nothing was written. Keep your answer in notebooks/solutions/. In the lesson, put the starting code "
                "back, run that cell again, and save."
            )


def run_lesson(lesson: str, files: Mapping[str, bytes]) -> tuple[NotebookNode, Path]:
    """Stop if an exercise is answered. Returns the lesson with its outputs, and the folder that it ran in."""
    notebook = nbformat.reads(files[lesson].decode(), as_version=4)
    for cell in notebook.cells:  # So that an error does not hide the exercises after it.
        cell.metadata["tags"] = sorted({*cell.metadata.get("tags", ()), "raises-exception"})
    secrets = dict(secrets_in(os.environ))
    env = {name: value for name, value in os.environ.items() if name not in secrets and name != "COURSE_DATA"}
    env |= {"COURSE_MODEL": "recorded", "COURSE_LOOKUPS": "offline", "COURSE_ENV_FILE": ""}
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch).resolve() / "course"
        write_new(copy, {**files, lesson: nbformat.writes(notebook).encode()})
        run = run_notebook(copy / lesson, env=env | {"PYTHONPATH": str(copy)}, timeout=SECONDS)
    refuse_answers(lesson, run.notebook)
    if not run.ok:
        raise CourseError(
            f"{lesson} did not run to its end with no key, so it may hold an answer. Nothing was written. {run.error}\n"
            "Fix that cell, or give it the tag skip-execution."
        )
    return run.notebook, copy


def try_lesson(lesson: str, files: Mapping[str, bytes], course: Path) -> tuple[list[Need], list[str]]:
    """Run it. Returns the files that the lesson missed, and a line on each failed cell."""
    notebook, copy = run_lesson(lesson, files)
    needs, failures = list[Need](), []
    for number, output in _outputs(notebook):
        if output.output_type == "error":
            failures.append(f"{lesson}, cell {number}, raises {output.ename} in the hand-out. Check that it should.")
            if found := re.search(r"""^\[(?:Errno|WinError) [23]\] .*?: ('.*'|".*")$""", output.evalue):
                missed = ast.literal_eval(found[1]).replace(str(copy), str(course))
                needs += Reader(course, (course / lesson).parent).at(missed, f"{lesson}, cell {number},")
    return needs, failures


def _outputs(notebook: NotebookNode) -> Iterator[tuple[int, NotebookNode]]:
    return ((number, output) for number, cell in enumerate(notebook.cells, 1) for output in cell.get("outputs", ()))
