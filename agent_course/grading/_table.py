"""The table of marks, and its file."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from agent_course.grading._marks import LABEL, Marks
from agent_course.workspace.course import notebooks_in
from tool_runtime.errors import Explained
from tool_runtime.files import read_text, require_ours, write_report

HEADER = ["student", "passed", "out of"]
_WORDS = {"": "", "not_done": "not done", "failed": "failed", "passed": "passed"}  # From worst to best.


def table(students: dict[str, list[Marks]], course: Path) -> list[list[str | int]]:
    """A header and a row per student, with every exercise of each lesson that anybody handed in."""
    seen = {label for notebooks in students.values() for marks in notebooks for label in marks.verdicts}
    labels = {label for each in students.values() for marks in each for label, said in marks.verdicts.items() if said}
    for lesson in notebooks_in(course / "notebooks"):
        if any(label[:2] == lesson.name[:2] for label in seen):
            labels.update(LABEL.findall(read_text(lesson).replace('\\"', '"')))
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


def write_csv(rows: list[list[str | int]], path: Path) -> Path:
    """Excel needs the byte-order mark to read accents, and an apostrophe to keep a would-be formula as text."""
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerows(
        [f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]", cell) else cell for cell in row]
        for row in rows
    )
    with _writing(path):
        return write_report(path, text.getvalue().encode("utf-8-sig", "backslashreplace"))


def check_destination(to: Path) -> None:
    """Refuse before the long wait."""
    if to.suffix.lower() != ".csv":
        raise Explained(f"{to} is not the name of a CSV file. Give --to a name that ends in .csv.")
    with _writing(to):
        require_ours(to, "grades", lambda text: all(name in text.partition("\n")[0] for name in HEADER))
        TemporaryFile(dir=to.parent).close()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as problem:
        fix = "Close it if it is open, or choose another file with --to."
        raise Explained(f"Cannot write {path}: {problem.strerror}. {fix}") from None
