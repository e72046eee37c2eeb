"""Marks from before those in the students' table, kept in a file beside it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tool_runtime.errors import DataError, short
from tool_runtime.folding import fold
from tool_runtime.tables.gradebook._book import read_book
from tool_runtime.tables.gradebook._scales import Scale


def add_earlier(students: list[dict[str, Any]], path: Path, scale: Scale, subjects: Sequence[str] | None) -> list[str]:
    """Put the file's marks at the start of each student's history, and return the notes on it."""
    book, strangers = read_book(path, scale, subjects, may_lack=True), []
    bearers = Counter(fold(student["name"]) for student in students)
    by_id = {fold(student["username"]): student for student in students if student["username"]}
    by_name = {fold(student["name"]): student for student in students if bearers[fold(student["name"])] == 1}
    for old in book.students:
        student = by_id.get(fold(old["username"])) if old["username"] and by_id else by_name.get(fold(old["name"]))
        if student is None or fold(student["name"]) != fold(old["name"]):
            strangers.append(old["name"])
            continue
        for subject, marks in old["history"].items():
            later = tuple((period or "current", mark) for period, mark in student["history"].get(subject, ()))
            if shared := dict(marks).keys() & dict(later):
                fix = "Keep each term in one file, or give both files a column called Year."
                raise DataError(f"{path.name} and the students' table both hold {min(shared)}. {fix}")
            student["history"][subject] = (*((period or "earlier", mark) for period, mark in marks), *later)
            student["scores"].setdefault(subject, marks[-1][1])
    if not strangers:
        return book.notes
    listed = short(", ".join(strangers))
    return [*book.notes, f"{path.name}: {len(strangers):,} were skipped, who are not in the students' table: {listed}."]
