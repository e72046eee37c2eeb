"""What a grade book's column holds, from its header: one cell, or several above each other."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from tool_runtime.tables.gradebook import _words
from tool_runtime.tables.gradebook._periods import UNDATED, Period, split_period, with_full_years
from tool_runtime.tables.headers import SUBJECTS, gist, header_key, meaning

MAX_HEADER_CHARS = 200
_OUT_OF = re.compile(
    r"(?:(?:out[ _]of|max(?:imum|im[ao])?\.?(?: (?:marks?|points|pts|score))?|(?:points )?possible|valor|vale) *[:=]?"
    r"|(?<![\d/ ]) ?/|(?<=[^\W\d]) +/|\b[01] ?(?:-|a|to))"
    r" *([1-9]\d{0,3}(?:[.,]\d\d?)?)(?![\d/.-])(?: *(?:分|pts\b))?"
    r"|[(\[]([1-9]\d?[05](?= *[)\]])|[1-9]\d{0,3}(?= *[分mp])) *(?:分|marks|points|pts|pontos)?[)\]]"
    r"|%|\bper ?cent(age)?\b"
)
# The words that make a column the top mark of another, as in "Maths - Max Points".
_TOP = re.compile(r"\b(max|maximum|maxim[ao]|out of|possible|full marks?|valor)\b")
_LOWEST = re.compile(r"\b(min|minimum|minim[ao])\b")
# What Canvas and Moodle add to the name of a piece of work.
_DECORATION = re.compile(r"^(quiz|assignment|tarefa|questionario): |\((\d{3,}|real|letter|letra)\) *$")


@dataclass(frozen=True)
class Column:
    """`kind` is a field of Student, a role in a long table, "marks", their "top" or "lowest", "unknown" or "other"."""

    kind: str = "other"
    subject: str = ""  # Empty for marks whose subject is in the row.
    period: Period = UNDATED
    out_of: float | None = None
    is_total: bool = False


@dataclass(frozen=True)
class _Part:
    """One cell of a header."""

    name: tuple[str, ...]  # The words that are left, which may be a subject's.
    period: Period
    out_of: float | None
    said: frozenset[str]  # All its words.

    @property
    def subject(self) -> str:
        key = "_".join(self.name)
        return SUBJECTS.get(key) or SUBJECTS.get("".join(self.name)) or key

    @property
    def is_known(self) -> bool:
        return self.subject in SUBJECTS or self.subject in _words.MORE_SUBJECTS


@lru_cache(maxsize=4096)
def _part(cell: str) -> _Part:
    text = _words.spaced(re.sub("(?<=[a-z])(?=[A-Z][a-z\\d])", " ", cell[:MAX_HEADER_CHARS]))
    text, out_of = without_top(with_full_years(text), " mark ")
    if not re.search(r"\((19|20)\d\d\) *$", text):
        text = _DECORATION.sub(" ", text.strip())
    text = text.replace("media studies", "mediastudies")
    period, rest = split_period(text)
    name = [word for word in rest if word not in _words.MARK | _words.TOTAL | _words.FILLER]
    name = [word.replace("mediastudies", "media_studies") for word in name]
    return _Part(tuple(name), period, out_of, frozenset(_words.tokens(text)))


def without_top(header: str, instead: str = " ") -> tuple[str, float | None]:
    """A header without its "(out of 20)", and the 20."""
    if not (stated := _OUT_OF.search(text := _words.spaced(header))):
        return header, None
    return text.replace(stated[0], instead), float((stated[1] or stated[2] or "100").replace(",", "."))


def role(header: str) -> str:
    """A field of Student, or what the column holds in a long table. Empty if it is neither."""
    if (found := meaning(header, "students")) and not found[1]:
        return found[0]
    key = header_key(_words.spaced(header))
    return next((name for name, spellings in _words.ROLES.items() if key in spellings), "")


def is_understood(cell: str) -> bool:
    """Might this cell be part of a header?"""
    if not cell.strip() or len(cell) > MAX_HEADER_CHARS:
        return False
    part = _part(cell)
    telling = part.said & (_words.MARK | _words.NEVER | _words.TOTAL | _words.ABOUT)
    return bool(role(cell) or part.is_known or telling or not part.period.is_bare)


def column(cells: Sequence[str], subjects: Collection[str]) -> Column:
    """`cells` run from the top down. `subjects` are the keys of those that the user has named."""
    if not cells:
        return Column()
    if limit := _limit(cells, subjects):
        return limit
    if kind := role(cells[-1]):
        return Column("other" if cells[1:] and kind == "out_of" else kind)
    if (found := meaning(" ".join(cells), "students")) and found[0] == "languages":
        return Column(*found)
    # In Brazil, N and F under a subject or a term are the nota and the faltas.
    parts = [
        _part({"n": "nota", "f": "faltas"}.get(cell.strip().lower(), cell) if cells[1:] else cell) for cell in cells
    ]
    said = frozenset().union(*(part.said for part in parts))
    if said & _words.NEVER:
        return Column()
    named = [part for part in parts if part.name]
    period = UNDATED
    for part in parts:  # The 9 of "Class 9" above a subject is no term.
        period = (
            period if part.period.is_bare and part in named[:-1] and not part.is_known else period.join(part.period)
        )
    out_of = next((part.out_of for part in reversed(parts) if part.out_of), None)
    marks = Column("marks", "", period, out_of, bool(said & _words.TOTAL))
    if not named:
        return marks if period != UNDATED or said & (_words.MARK | _words.TOTAL) else Column()
    own = named[-1]
    if period.is_bare and own.period != UNDATED and not own.is_known:  # Woodwork 2 may be another course.
        numbered = replace(own, name=(*own.name, *map(str, own.period.numbers)))
        own, marks = (own, marks) if own.subject in subjects else (numbered, replace(marks, period=UNDATED))
    if any(part.said & _words.ABOUT for part in named[:-1]):
        return Column()
    is_as_found = bool(found and own.subject == gist(found[1]) != found[1])  # score_arts_and_crafts keeps its "and".
    if own.is_known or (own.subject in subjects and not is_as_found):
        return replace(marks, subject=own.subject)
    if len(cells) == 1 and found and not (own.said & _words.ABOUT and own.name[1:]):  # score_X
        return replace(marks, subject=found[1] if marks.period == UNDATED and not out_of else own.subject)
    if own.said & (_words.ABOUT | _words.NO_SUBJECT) or any(part.is_known for part in named[:-1]):
        return Column()
    return replace(marks, kind="unknown", subject=own.subject)


def _limit(cells: Sequence[str], subjects: Collection[str]) -> Column | None:
    """The column "Maths max" or "Maths min", with the subject and the period of the marks that it is about."""
    if any(_part(cell).out_of for cell in cells):
        return None
    split = (re.sub("(?<=[a-z])(?=[A-Z])|_", " ", cell[:MAX_HEADER_CHARS]) for cell in cells)
    texts = [_words.spaced(cell) for cell in split]
    for kind, pattern in [("top", _TOP), ("lowest", _LOWEST)]:
        if any(map(pattern.search, texts)):
            found = column([rest for text in texts if _words.tokens(rest := pattern.sub(" ", text))], subjects)
            if found.kind in ("marks", "unknown") and (found.subject or found.period != UNDATED):
                return replace(found, kind=kind)
    return None


def subject_of(cell: str) -> str:
    """The key of the subject that a cell names, however a header would spell it."""
    part = _part(cell)
    return part.subject if part.is_known and part.period == UNDATED else ""


def is_no_subject(cell: str) -> bool:
    """Is this, in a column of subjects, a total, a rank or a count of absences?"""
    part = _part(cell)
    is_about = set(part.name) <= _words.ABOUT | _words.NEVER | {"class"}
    return bool(part.said & _words.NEVER - {"age", "ages", "present", "late"} or is_about and part.said)


def stated_by(title: str) -> tuple[bool, float | None]:
    """Does a title say that the table holds absences? And what does it say that the marks are out of?"""
    part = _part(title)
    absences = part.said & {"absences", "attendance", "faltas", "ausencias", "frequencia"}
    is_explicit = re.search(r"(?i)out of|满分|滿分|\b0 ?(-|a|to) ?[1-9]", title)
    return bool(
        absences and not part.said & (_words.MARK | {"boletim", "report"})
    ), part.out_of if is_explicit else None
