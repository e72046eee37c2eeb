"""The tables of marks: ours, and those that Canvas and Moodle import."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from agent_course.exercises import MISTAKE, mistakes
from agent_course.grading._marks import WORDS
from agent_course.grading._submissions import Student
from agent_course.workspace.course import labels_in, lessons
from tool_runtime.errors import Explained
from tool_runtime.files import require_ours, write_report

Rows = list[list[str | int]]

HEADER = ["student", "passed", "out of"]
_CANVAS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
_MOODLE = ["Identifier", "Full name", "Email address", "ID number", "Username", "Grade", "Maximum Grade"]
_MOODLE += ["Last modified (grade)"]


def labels_of(students: list[Student], course: Path) -> list[str]:
    """Every exercise of each lesson that anybody handed in, and any other that a check answered."""
    verdicts = [pair for student in students for marks in student.marks for pair in marks.verdicts.items()]
    seen = {label for label, _ in verdicts}
    of_lessons = [label for own in map(labels_in, lessons(course)) if seen.intersection(own) for label in own]
    return list(dict.fromkeys([*of_lessons, *sorted(label for label, said in verdicts if said)]))


def best(student: Student, label: str) -> tuple[str, str]:
    """The best verdict among a student's notebooks, and what the check said."""
    said = ((marks.verdicts.get(label, ""), marks.messages.get(label, "")) for marks in student.marks)
    return max(said, key=lambda each: list(WORDS).index(each[0]), default=("", ""))


def passed(student: Student, labels: list[str]) -> int:
    return sum(best(student, label)[0] == "passed" for label in labels)


def broken_checks(students: list[Student], labels: list[str]) -> list[str]:
    """The instructor's own mistakes, which would cost students marks."""
    said = (marks.messages.get(label, "") for student in students for marks in student.marks for label in labels)
    return list(dict.fromkeys([*mistakes(labels), *(message for message in said if message.startswith(MISTAKE))]))


def why_unchecked(student: Student, label: str) -> str:
    if any(label in marks.verdicts for marks in student.marks):
        return "Its check did not run. Its cell may have an error, or the notebook may have stopped before it."
    return "Nothing that was handed in checks this exercise."


def notes_on(student: Student) -> list[str]:
    problems = [f"{marks.name}: {'; '.join(marks.problems)}" for marks in student.marks if marks.problems]
    nothing = [] if student.marks or student.notes else ["no notebook was handed in"]
    return [*(f"{name} was late" for name in student.late), *student.notes, *problems, *nothing]


def table(students: list[Student], labels: list[str]) -> Rows:
    has_ids = any(student.id for student in students)
    rows: Rows = [[*HEADER, *(f"exercise {label}" for label in labels), *["id", "late"] * has_ids, "notes"]]
    for student in students:
        verdicts = [WORDS[best(student, label)[0]] for label in labels]
        sent = [student.id, "late" * bool(student.late)] * has_ids
        rows.append(
            [student.name, passed(student, labels), len(labels), *verdicts, *sent, " | ".join(notes_on(student))]
        )
    return rows


def keys_of(student: Student, platform: str) -> list[str]:
    """The cells by which a platform knows a student. All are empty if it could not."""
    row, own = student.listed or {}, student.id if student.platform == platform else ""
    number, login = row.get("SIS User ID") or row.get("ID number", ""), row.get("SIS Login ID", "")
    if platform == "canvas":
        return [row.get("ID") or own, number, login or row.get("Email address", "")]
    return [row.get("Identifier") or (own and f"Participant {own}"), row.get("Email address", ""), number, login]


def for_import(students: list[Student], labels: list[str], platform: str, assignment: str, top: float) -> Rows:
    """Canvas's grade book, or a file that Moodle takes both as a grading worksheet and as a grade import."""
    rows: Rows = [[*_CANVAS, assignment], ["Points Possible", "", "", "", "", f"{top:g}"]]
    rows = rows if platform == "canvas" else [[*_MOODLE]]
    for student in students:
        first, *others = keys_of(student, platform)
        mark = f"{round(passed(student, labels) * top / max(len(labels), 1), 2):g}"
        if platform == "canvas":
            rows.append([student.name, first, *others, (student.listed or {}).get("Section", ""), mark])
        else:
            rows.append([first, student.name, *others, mark, f"{top:g}", "-"])
    return rows


def write_csv(rows: Rows, path: Path) -> Path:
    """Excel needs the byte-order mark to read accents, and an apostrophe to keep a would-be formula as text."""
    csv.writer(
        text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC if rows[0][0] == HEADER[0] else csv.QUOTE_MINIMAL
    ).writerows(
        [f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+@]|\s*-.", cell) else cell for cell in row]
        for row in rows
    )
    with writing(path):
        return write_report(path, text.getvalue().encode("utf-8-sig", "backslashreplace"))


def check_destination(to: Path) -> None:
    """Refuse before the long wait."""
    if to.suffix.lower() != ".csv":
        raise Explained(f"{to} is not the name of a CSV file. Give --to a name that ends in .csv.")

    def is_ours(text: str) -> bool:
        return any(all(name in text.partition("\n")[0] for name in header) for header in (HEADER, _CANVAS, _MOODLE))

    with writing(to):
        require_ours(to, "grades", is_ours)
        TemporaryFile(dir=to.parent).close()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as problem:
        fix = "Close it if it is open, or choose another place with --to or --feedback."
        raise Explained(f"Cannot write {path}: {problem.strerror}. {fix}") from None
