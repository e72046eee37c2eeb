"""The sheet on which the instructor marks answers in words, and the record that lets it be read back."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from agent_course.grading._tables import Rows
from agent_course.grading.results import Marked, Question, Results, Student, plain
from tool_runtime.errors import DataError, Explained, short
from tool_runtime.files import read_bytes
from tool_runtime.folding import letters
from tool_runtime.tables.cells import number
from tool_runtime.tables.reading import read_lines

SUFFIXES = (".csv", ".tsv", ".xlsx")
_RECORD = TypeAdapter(Results)
_NEEDED = ("reference", "mark", "comment")
_KEEP = "Keep the columns that grade wrote, with their headers."


def to_mark(results: Results) -> Iterator[tuple[str, Question, Student]]:
    """Each answer that a person marks, one question after another, with the reference of its row."""
    pairs = ((question, student) for question in results.questions if question.points for student in results.students)
    found = (pair for pair in pairs if pair[1].best(pair[0].label).status == "not_judged")
    return ((f"run-{results.id}-{n}", question, student) for n, (question, student) in enumerate(found, 1))


def sheet(results: Results) -> Rows:
    rows: Rows = [["student", "exercise", "answer", "points possible", "mark", "comment", "reference"]]
    for reference, question, student in to_mark(results):
        points, comment = student.marked.get(question.label, (None, ""))
        answer, mark = student.best(question.label).answer, "" if points is None else plain(points)
        # A spreadsheet would read 04.1 as a number, or as a date.
        rows.append(
            [student.name, f"exercise {question.label}", answer, plain(question.points), mark, comment, reference]
        )
    return rows


def record(results: Results) -> bytes:
    """Its paths start in the sheet's folder, so that the two can be moved together."""
    to, feedback = results.output.to, results.output.feedback
    if feedback:
        with suppress(ValueError):  # It is on another drive.
            feedback = Path(os.path.relpath(feedback, to.parent))
    return _RECORD.dump_json(replace(results, output=replace(results.output, to=Path(to.name), feedback=feedback)))


def carry_over(results: Results) -> dict[Path, int]:
    """In a regrade, an answer that has not changed keeps its mark. Returns how many came from each earlier sheet."""

    def key(question: Question, student: Student) -> tuple[object, ...]:
        return question.label, question.points, student.name, student.id, student.best(question.label).answer

    unmarked = {key(question, student): student for _, question, student in to_mark(results)}
    to, taken = results.output.to, Counter[Path]()
    sheets = [path for path in to.parent.iterdir() if path.suffix.lower() in SUFFIXES]
    for path in sorted(sheets if unmarked else (), key=os.path.getmtime, reverse=True):
        with suppress(Explained):  # It is another table, or has a slip. The answers then stay unmarked, and are held.
            for _, question, earlier in to_mark(read_back(path)):
                marked = earlier.marked.get(question.label)
                if marked and marked.points is not None and (student := unmarked.pop(key(question, earlier), None)):
                    student.marked[question.label] = marked
                    taken[path] += 1
    return taken


def read_back(path: Path) -> Results:
    """The results that a sheet belongs to, with the marks that are now on it."""
    rows = _rows(path)
    results = _results_of(path, max((cells["reference"] for _, cells in rows), key=lambda text: text[:4] == "run-"))
    answers, seen = {reference: (question, student) for reference, question, student in to_mark(results)}, set[str]()
    for row, cells in rows:
        reference, typed = cells["reference"], cells["mark"]
        if reference not in answers or reference in seen:
            problem = "it is also in an earlier row" if reference in seen else "it is not one that grade wrote here"
            raise DataError.at(path, row, "reference", f"{problem}. Put the row back as it was, or delete it.")
        seen.add(reference)
        question, student = answers[reference]
        if letters(cells.get("student", student.name)) != letters(student.name) and "?" not in cells["student"]:
            problem = f"this row's reference is {student.name}'s. Undo the change, and sort only whole rows."
            raise DataError.at(path, row, "student", problem)
        if typed and not ((mark := number(typed)) is not None and mark <= question.points):
            problem = f'"{short(typed)}" is not a mark from 0 to {question.points:g}. Type one, or leave it blank.'
            raise DataError.at(path, row, "mark", problem)
        student.marked[question.label] = Marked(number(typed), re.sub(r"^'(?=\s*[-=+@])", "", cells["comment"]))
    return results


def _rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    lines = read_lines(path, skip_spaces=True)[0]
    for start, (_, cells) in enumerate(lines):
        header = [letters(cell) for cell in cells]
        if "reference" in header and lines[start + 1 :]:
            if wrong := [name for name in _NEEDED if header.count(name) != 1]:
                raise DataError(f"{path.name} needs one column called {wrong[0]}. {_KEEP}")
            blank = dict.fromkeys(header, "")
            return [
                (row, blank | dict(zip(header, map(str.strip, cells), strict=False)))
                for row, cells in lines[start + 1 :]
            ]
    raise DataError(
        f"{path.name} is not a sheet of answers that grade wrote: it has no column called reference. {_KEEP} "
        "To grade notebooks, name their folder or zip."
    )


def _results_of(sheet: Path, reference: str) -> Results:
    run = reference.removeprefix("run-").partition("-")[0]
    for path in sorted({*sheet.parent.glob("*-written*.json"), *Path().glob("*-written*.json")}):
        if f'"id":"{run}"'.encode() in (content := read_bytes(path)) and run:
            try:
                results = _RECORD.validate_json(content)
            except ValidationError:
                raise Explained(f"{path} is damaged, or is from a newer release. Grade the notebooks again.") from None
            to, feedback = path.parent / results.output.to, results.output.feedback
            feedback = feedback and Path(os.path.normpath(path.parent / feedback))
            return replace(results, output=replace(results.output, to=to, feedback=feedback))
    raise Explained(
        f"The results that {sheet.name} belongs to are not beside it. Put it back in the folder that has the file "
        "whose name ends in -written.json, and leave its reference column as it was."
    )
