"""The tables of marks: ours, and those that Canvas and Moodle import."""

import csv
import io
import re

from agent_course.grading.results import Results, plain

Rows = list[list[str | float]]

_CANVAS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
_MOODLE = ["Identifier", "Full name", "Email address", "ID number", "Username", "Grade", "Maximum Grade"]
_MOODLE += ["Last modified (grade)"]


def table(results: Results) -> Rows:
    questions, has_ids = results.questions, any(student.id or student.late for student in results.students)
    header = ["student", "passed", "out of", "points", "points possible"]
    rows: Rows = [
        [*header, *(f"exercise {each.label}" for each in questions), *["id", "late"] * has_ids, "held", "notes"]
    ]
    for student in results.students:
        points = student.points(questions)
        rows.append(
            [
                student.name,
                student.passed(questions),
                results.checked,
                "" if points is None else points,
                results.possible,
                *(student.score(question).result for question in questions),
                *[student.id, "late" * bool(student.late)] * has_ids,
                "held" * bool(results.holds(student)),
                " | ".join(results.notes_on(student)),
            ]
        )
    return rows


def for_import(results: Results) -> Rows:
    """Canvas's grade book, or a file that Moodle takes both as a grading worksheet and as a grade import."""
    output, top = results.output, results.top
    lessons = dict.fromkeys(question.label.partition(".")[0] for question in results.questions)
    title = output.assignment or f"Agent course {' '.join(lessons)}"
    rows: Rows = [[*_CANVAS, title], ["Points Possible", "", "", "", "", top]]
    rows = rows if output.platform == "canvas" else [[*_MOODLE]]
    for student in results.certain():
        first, *others = student.keys(output.platform)
        mark = plain(round((student.points(results.questions) or 0) * top / (results.possible or 1), 2))
        if output.platform == "canvas":
            rows.append([student.name, first, *others, (student.listed or {}).get("Section", ""), mark])
        else:
            rows.append([first, student.name, *others, mark, top, "-"])
    return rows


def as_csv(rows: Rows, for_excel: bool = True) -> bytes:
    """Excel needs the byte-order mark to read accents, and an apostrophe to keep a would-be formula as text."""
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC if for_excel else csv.QUOTE_MINIMAL).writerows(
        [f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+@]|\s*-.", cell, re.DOTALL) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig", "backslashreplace")
