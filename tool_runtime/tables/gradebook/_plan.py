"""Decide what each of a grade book's columns is for, by its header and, where that is not enough, by its cells."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from statistics import median

from tool_runtime.errors import DataError, short
from tool_runtime.folding import fold
from tool_runtime.tables.gradebook import _words
from tool_runtime.tables.gradebook._columns import Column, column, stated_by
from tool_runtime.tables.gradebook._periods import FINAL, UNDATED, split_period
from tool_runtime.tables.gradebook._scales import Scale
from tool_runtime.tables.gradebook._sheet import Sheet
from tool_runtime.tables.gradebook._tops import top_columns
from tool_runtime.tables.headers import FIELDS, gist, header_key, subject_key
from tool_runtime.tables.vocabulary import spoken

Cells = Sequence[Sequence[str]]  # By column, then by row.

_PLATFORM = re.compile(r"(?i)^sis (user|login) id$|\(real\)$|last downloaded from|^overall grade$|^course total")
# The whole course's mark in an export from Canvas, Google Classroom or Moodle, the best first.
_COURSE_TOTALS = [r"current score", r"overall grade", r"(course total|total do curso) \((percentage|porcentagem)\)"]
_COURSE_TOTALS += [r"(course total|total do curso)( \(real\))?", r"final score"]
_COURSEWORK = ("writing", "projects", "reading", "publications", "spelling", "grammar")
_COURSE = ("course", "curso")
_TOPS = ("total_marks", "total_points", "total_pontos")  # Beside the mark itself, this is what it is out of.
COUNT_BELOW = 4  # Whole numbers whose median, out of 10, is under this look like a count of something.


@dataclass
class Plan:
    details: dict[tuple[str, str], int] = field(default_factory=dict)  # By a Student's field, and its key if it has one
    roles: dict[str, list[int]] = field(default_factory=dict)  # "subject", "term", "year", "date"
    marks: dict[int, Column] = field(default_factory=dict)
    tops: dict[int, int] = field(default_factory=dict)  # For a column of marks, the column of its top marks.
    unread: list[int] = field(default_factory=list)


def plan_columns(sheet: Sheet, cells: Cells, scale: Scale, subjects: Sequence[str] | None, may_lack: bool) -> Plan:
    """With `may_lack`, the table need not have each of the `subjects`."""
    named = {gist(subject_key(subject)): subject for subject in subjects or ()}
    columns = [column(header, named) for header in sheet.headers]
    plan = Plan(detail_columns(sheet, columns))
    for i, found in enumerate(columns):
        if found.kind in _words.ROLES:
            plan.roles.setdefault(found.kind, []).append(i)
        elif found.kind in ("unknown", "other") and _holds_terms(cells[i]):
            plan.roles.setdefault("term", []).append(i)
    if "subject" in plan.roles:  # Beside a Subject, a Course is what the student is enrolled in.
        plan.roles["subject"] = [min(plan.roles["subject"], key=lambda i: fold(sheet.header(i)).startswith(_COURSE))]
    titles = [stated_by(title) for title in sheet.titles]
    stated = next((out_of for _, out_of in titles if out_of), None)
    columns = [replace(each, out_of=sheet.out_of.get(i) or each.out_of or stated) for i, each in enumerate(columns)]
    marks = {i: found for i, found in enumerate(columns) if found.kind == "marks"}
    bare = {i: found for i, found in marks.items() if not found.subject}
    is_export = bool(sheet.out_of) or any(_PLATFORM.search(sheet.header(i)) for i in range(len(columns)))

    if any(absences for absences, _ in titles):
        raise DataError(f"The title of {sheet.path.name} says that it holds absences, which are never marks. {_TITLE}")
    if "subject" in plan.roles and bare:
        plan.marks = bare
        tops = [i for i in bare if header_key(sheet.header(i)) in _TOPS]
        if len(tops) == 1 and len({found.period for found in bare.values()}) == 1 < len(bare):
            plan.roles.setdefault("out_of", tops)
            del plan.marks[tops[0]]
    else:
        plan.roles.pop("subject", None)
        plan.marks = {i: m for i, m in marks.items() if m.subject and not (is_export and m.subject in _COURSEWORK)}
        if subjects is None and not is_export:
            plan.marks |= _guesses(sheet, cells, columns, scale)
        plan.marks |= {i: found for i, found in marks.items() if gist(found.subject) in named}
        held = {gist(found.subject) for found in plan.marks.values()}
        missing = [subject for key, subject in named.items() if key not in held]
        if missing and not (may_lack and plan.marks and not is_export):
            may_be_whole = len(named) == 1 and (is_export or not plan.marks)
            plan.marks = _one_subject(sheet, bare, missing, may_be_whole)
    plan.marks = _one_for_each_period(sheet, _without_grade(sheet, cells, dict(sorted(plan.marks.items())), scale))
    numbered = [i for i, m in plan.marks.items() if m.subject and m.period.is_bare and m.period != UNDATED]
    sheet.note(
        "A number after a subject was read as its term: {}.",
        (sheet.header(i) for i in numbered if not sheet.headers[i][1:]),
    )
    plan.tops = top_columns(sheet, columns, plan.marks, plan.roles.pop("out_of", []))
    used = {*plan.details.values(), *plan.marks, *plan.tops.values(), *chain(*plan.roles.values())}
    plan.unread = [i for i in range(len(columns)) if i not in used]
    if not plan.marks and (bare or is_export) and all(name in _words.WHO for name, _ in plan.details):
        raise sheet.error(sheet.header_row, next(iter(bare), 0), _NO_SUBJECT)
    return plan


_TITLE = "If it holds marks, delete the title."
_NO_SUBJECT = (
    'no column names a subject. If the whole table is of one, say which: School.load(folder, subjects=["Physics"]), '
    "with scale=100 for percentages. Otherwise put each subject in its column's header, or add a column called Subject."
)


def detail_columns(sheet: Sheet, columns: list[Column]) -> dict[tuple[str, str], int]:
    """Where two headers mean one field, the one that headers.py lists first is used."""
    preference = {spelling: place for place, spelling in enumerate(FIELDS["students"])}
    keys = [header_key(header[-1]) if header else "" for header in sheet.headers]
    found: dict[tuple[str, str], int] = {}
    for i in sorted(range(len(keys)), key=lambda i: preference.get(keys[i], 0)):
        if columns[i].kind in (*FIELDS["students"].values(), "languages"):
            first = found.setdefault((columns[i].kind, columns[i].subject), i)
            if first != i and (columns[i].subject or keys[first] == keys[i]):
                raise _repeated(sheet, i, first)
    if ("name", "") not in found:
        listed = short(", ".join(" ".join(header) for header in sheet.headers))
        problem = f"it is missing. Add a column called name or nome. The headers are: {listed}"
        raise DataError.at(sheet.path, sheet.header_row, "name", " ".join([problem, *sheet.hidden]))
    return dict(sorted(found.items(), key=lambda each: each[1]))


def _repeated(sheet: Sheet, second: int, first: int) -> DataError:
    fix = "Keep one, or say in each header which term it is, as in Maths term 1."
    return sheet.error(sheet.header_row, second, f"it repeats the column {short(sheet.header(first))}. {fix}")


def _holds_terms(cells: Sequence[str]) -> bool:
    """Is every cell plainly a term, as "Term 2" is?"""
    periods = (split_period(_words.spaced(cell)) for cell in dict.fromkeys(cells))
    return bool(cells) and len(cells[0].strip()) > 3 and all(period.unit and not rest for period, rest in periods)


def _guesses(sheet: Sheet, cells: Cells, columns: list[Column], scale: Scale) -> dict[int, Column]:
    """The columns with a header that we do not know, and with cells that look like marks."""
    unknown: dict[str, dict[int, Column]] = {}
    for i, found in enumerate(columns):
        if found.kind == "unknown":
            unknown.setdefault(found.subject, {})[i] = replace(found, kind="marks")
    guessed: dict[int, Column] = {}
    with_top = {found.subject for found in columns if found.kind == "top"}
    for subject, places in unknown.items():
        if subject in with_top:  # Only marks have a top mark.
            guessed |= places
            continue
        with suppress(ValueError):
            read = {(i, cell): scale.read(cell, found.out_of) for i, found in places.items() for cell in set(cells[i])}
            typed = [(cell.strip(), mark) for i in places for cell in cells[i] if (mark := read[i, cell]) is not None]
            if typed and (scale.letters or not _look_like_counts(typed)):
                guessed |= places
    fix = "If not, give School.load subjects=[...] with only those that are."
    sheet.note(f"Taken for subjects, since they hold marks: {{}}. {fix}", (spoken(m.subject) for m in guessed.values()))
    return guessed


def _look_like_counts(typed: list[tuple[str, float]]) -> bool:
    """Are they whole numbers that are mostly small, or all alike, or that run 1, 2, 3?"""
    texts = [text for text, _ in typed]
    if not all(map(str.isdecimal, texts)):
        return False
    is_pattern = len(texts) > 3 and (len(set(texts)) == 1 or texts == [str(n + 1) for n in range(len(texts))])
    return is_pattern or median(mark for _, mark in typed) < COUNT_BELOW


def _one_subject(sheet: Sheet, bare: dict[int, Column], missing: list[str], may_be_whole: bool) -> dict[int, Column]:
    """The marks of a table that is all of the one subject that the user has named."""
    headers = {i: " ".join(sheet.header(i).lower().split()) for i in range(len(sheet.headers))}
    totals = [i for pattern in _COURSE_TOTALS for i, header in headers.items() if re.fullmatch(pattern, header)]
    if not may_be_whole or not (totals or bare):
        problem = "subjects= names it, but no column of marks has that header. Check the spelling."
        if may_be_whole:
            problem += " If the whole table is of that subject, it needs a column called Mark, or the course's total."
        raise DataError.at(sheet.path, sheet.header_row, missing[0], problem)
    if totals:
        is_percent = headers[totals[0]].endswith(("score", "ge)", "gem)"))
        bare = {totals[0]: Column("marks", out_of=100 if is_percent else None)}
        if "(real)" in headers[totals[0]]:
            sheet.note("Moodle's total is in points, so the scale has to be the course's top mark.")
    marks = _one_for_each_period(sheet, {i: replace(m, subject=subject_key(missing[0])) for i, m in bare.items()})
    sheet.note(f"Read as marks in {short(missing[0])}: {{}}.", map(sheet.header, marks))
    return marks


def _without_grade(sheet: Sheet, cells: Cells, marks: dict[int, Column], scale: Scale) -> dict[int, Column]:
    """Beside a Score, a Grade is its letter or the year at school. Beside an Average, it may also be the mark."""
    grade = next((i for i in marks if fold(sheet.header(i)) == "grade"), None)
    others = [i for i, found in marks.items() if i != grade and not found.subject]
    if grade is None or not others:
        return marks
    plain = [i for i in others if not marks[i].is_total and marks[i].period.phase != FINAL]
    typed = {cell.strip() for cell in set(cells[grade])} - {""}
    if scale.letters:
        dropped = plain
    elif plain or not any(cell[0].isdecimal() for cell in typed):
        dropped = [grade]
    elif typed <= set(map(str, range(1, 14))):
        raise sheet.error(sheet.header_row, grade, "it may be the mark, or the year at school. Call it Mark, or Form.")
    else:
        dropped = []
    return {i: found for i, found in marks.items() if i not in dropped}


def _one_for_each_period(sheet: Sheet, marks: dict[int, Column]) -> dict[int, Column]:
    """Leave out a subject's average or final mark where its terms' own marks are there."""
    has_midterm = any(0 < found.period.phase < FINAL for found in marks.values())

    def is_summary(found: Column) -> bool:
        is_final = found.period.phase == FINAL and not has_midterm
        return found.is_total or is_final

    def covers(summary: Column, other: Column) -> bool:
        span = summary.period._replace(phase=0)
        within = all(not own or own == theirs for own, theirs in zip(span, other.period, strict=True))
        is_finer = other.period != UNDATED or not other.is_total and summary.is_total
        return other.subject == summary.subject and not is_summary(other) and within and is_finer

    kept: dict[int, Column] = {}
    for i, found in marks.items():
        if is_summary(found) and any(covers(found, other) for other in marks.values()):
            continue
        found = found if has_midterm else replace(found, period=found.period._replace(phase=0))
        for first, other in kept.items():
            if (other.subject, other.period) == (found.subject, found.period):
                raise _repeated(sheet, i, first)
        kept[i] = found
    return kept
