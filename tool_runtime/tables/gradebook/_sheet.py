"""A grade book's shape: its rows of headers, and which of the rows below them are students'."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path

from tool_runtime.errors import DataError, short
from tool_runtime.folding import fold
from tool_runtime.tables import cells as values
from tool_runtime.tables.gradebook import _words
from tool_runtime.tables.gradebook._columns import is_understood, role, subject_of
from tool_runtime.tables.gradebook._periods import split_period
from tool_runtime.tables.merges import Merge, spread
from tool_runtime.tables.reading import fit_rows, read_lines
from tool_runtime.tables.rows import SAMPLE_ROWS, Row, find_header, listing

MAX_NAME_WORDS = 8
_OUT_OF = {"pointspossible", "points", "outof", "fullmarks", "valor"}
# Above the students these say what the marks are out of. Below them, they may be the class's best, or its sum.
_TOP = re.compile(r"(max|maximum|total)(marks?|points|score)|(nota|pontuacao|valor)maxim[ao]")
_EXTREMES = {"max": max, "min": min}  # Also people's names.


@dataclass
class Sheet:
    path: Path
    header_row: int
    headers: list[list[str]]  # For each column, its header's cells from the top down.
    titles: list[str]
    rows: list[Row]
    out_of: dict[int, float] = field(default_factory=dict)  # From a row such as Canvas's "Points Possible".
    notes: list[str] = field(default_factory=list)

    def header(self, column: int) -> str:
        return " / ".join(cell.strip() for cell in self.headers[column]) or f"{column + 1} (no header)"

    def error(self, row: int, column: int, problem: object) -> DataError:
        return DataError.at(self.path, row, self.header(column), str(problem))

    @property
    def hidden(self) -> list[str]:
        """The notes on what is hidden, which may be why something is missing."""
        return [note for note in self.notes if note.startswith(f"{self.path.name}: Hidden")]

    def note(self, sentence: str, items: Iterable[object] | None = None) -> None:
        """With `items`, the note lists the first few, and is left out if there are none."""
        if items is not None:
            if not (items := list(dict.fromkeys(items))):
                return
            sentence = sentence.replace("{}", listing(items))
        self.notes.append(f"{self.path.name}: {sentence}")


def read_sheet(path: Path, skip_hidden: bool = False) -> Sheet:
    lines, is_workbook, notes, merges = read_lines(path, skip_spaces=True, skip_hidden=skip_hidden)
    start = _header_line(lines)
    header_row, header = lines[start]
    who = [i for i, cell in enumerate(header) if role(cell) in _words.WHO]
    top, end = start, start + 1
    while top > max(0, start - 2) and _is_group(lines[top - 1][1]):
        top -= 1
    while who and end < min(len(lines), start + 3) and _is_subheader(lines[end][1], header, who):
        end += 1
    headers = _stacked([cells for _, cells in lines[top:end]], start - top, who)
    titles = [" ".join(cells).strip() for _, cells in lines[:top]]
    sheet = Sheet(path, header_row, headers, titles, lines[end:])
    for note in notes:
        sheet.note(note)
    sheet.note("Titles were skipped: {}.", (f'"{title}"' for title in titles))
    if is_workbook:
        for _, cells in sheet.rows:
            cells += [""] * (len(headers) - len(cells))
    # Merged titles and headers were read above. A merged name makes no second student, and a heading is no mark.
    merges = [merge for merge in merges if merge.first_row > lines[end - 1][0]]
    shared = {i for i, cells in enumerate(headers) if cells and i not in who}
    if who:
        _keep_students(sheet, header, who, merges)
    spread(merges, sheet.rows, shared)
    fit_rows(path, [sheet.header(i) for i in range(len(headers))], sheet.rows, is_workbook, len(header))
    return sheet


def _header_line(lines: list[Row]) -> int:
    """Of the first rows that have a column of names, the one with the most headers."""
    scores = [
        sum(map(is_understood, cells)) if any(role(cell) == "name" for cell in cells) else 0
        for _, cells in lines[:SAMPLE_ROWS]
    ]
    return scores.index(max(scores)) if any(scores) else find_header(lines)[0]


def _is_group(cells: list[str]) -> bool:
    """Is this row, above the header, a part of it rather than a title?"""
    beside = [cell for cell in cells[1:] if cell.strip()]
    is_form = any(re.search("[:：]", cell) for cell in cells) or any(
        role(label) in ("term", "year", "date") and value.strip() for label, value in pairwise(cells)
    )
    if is_form or (len(beside) == 1 and next(iter(_said(beside[0])), "") in _words.FOOTER):
        return False
    return any(map(is_understood, beside)) or (len(beside) > 1 and not cells[0].strip())


def _is_subheader(cells: list[str], header: list[str], who: list[int]) -> bool:
    cells = cells + [""] * (len(header) - len(cells))
    if any(cells[i].strip() and cells[i] != header[i] for i in who):
        return False
    names = [fold(cell) for cell in header] + [""] * (len(cells) - len(header))
    spanned = any(cell.strip() and (not name or names.count(name) > 1) for name, cell in zip(names, cells, strict=True))
    return spanned or any(is_understood(cell) or "posting" in cell.lower() for cell in cells)


def _stacked(rows: list[list[str]], main: int, who: list[int]) -> list[list[str]]:
    """A merged cell is saved as its first cell and then blanks, so a blank above a header continues the last."""
    width = max(i for cells in rows for i, cell in enumerate(cells, start=1) if cell.strip())
    headers: list[list[str]] = []
    previous = [""] * len(rows)
    for i in range(width):
        own = [cells[i] if i < len(cells) and cells[i].strip() else "" for cells in rows]
        if i in who or role(own[main]) in ("subject", "term", "year", "date"):
            headers.append([rows[main][i]])
            previous = [""] * len(rows)
            continue
        first = next((level for level, cell in enumerate(own) if cell), 0)
        previous = previous[:first] + own[first:]
        headers.append(list(dict.fromkeys(filter(None, previous))))
    return headers


def _keep_students(sheet: Sheet, header: list[str], who: list[int], merges: list[Merge]) -> None:
    """Take out summaries, headings, footers and repeated headers."""
    at = next((i for i in who if role(header[i]) == "name"), who[0])
    width = len(sheet.headers)
    skipped: dict[int, str] = {}
    names = {cells[at] for _, cells in sheet.rows if len(cells) > at}
    # Nearly every row is told by its name alone, and a long table has few names.
    doubtful = {name for name in names if not name.strip() or name == header[at] or _is_label(name)}
    are_numbered = sum(bool(re.search(r"\d", name)) for name in names) > max(2, len(names) / 2)  # As in Student 12.
    places = [
        place
        for place, (_, cells) in enumerate(sheet.rows)
        if len(cells) < width or cells[at] in doubtful or not cells[-1]
    ]
    for place in reversed(places):
        number, cells = sheet.rows[place]
        filled = [i for i, cell in enumerate(cells) if cell.strip()]
        label = cells[at] if at in filled else cells[filled[0]]
        identifiers = [cells[i] for i in who if i in filled and cells[i] != label]
        if values.number(label) is not None:  # A student without a name is a fault, reported later.
            continue
        if not identifiers and _says_out_of(sheet, place, label, at):
            spread(merges, [(number, cells)], range(width))
            sheet.out_of = {i: top for i, cell in enumerate(cells) if (top := values.number(cell))}
        elif fold(label) in _EXTREMES and not identifiers:
            is_last = place + 1 == len(sheet.rows) or place + 1 in skipped
            if not (is_last and _is_extreme(sheet, place, at)):
                sheet.note(f'"{label.strip()}" in row {number} was taken for a student. If it is a summary, delete it.')
                continue
        elif _is_class(label) and not identifiers and all(values.number(cell) is None for cell in cells):
            pass
        elif filled[1:] and len(cells) >= width:
            is_header = [*map(fold, cells[: len(header)])] == [*map(fold, header)]
            is_canvas_dummy = fold(label) == "student,test"
            is_summary = (
                _is_summary(label) and (at in filled or filled[0] in (0, *who)) and all(map(_is_summary, identifiers))
            )
            if not (is_header or is_canvas_dummy or is_summary or (fold(label) == "date" and not identifiers)):
                continue
        elif not filled[1:] and (subject_of(label) or _is_term(label)):
            fix = "Give the table a column called Subject or Term, and fill it in for each row."
            raise sheet.error(number, filled[0], f'"{short(label)}" is a heading for the rows below it. {fix}')
        elif (
            not (_is_summary(label) or _is_remark(re.sub(r"\d", "", label) if are_numbered else label))
            or identifiers
            and all(map(_is_name, identifiers))
        ):
            if not filled[1:]:
                cells += [""] * (width - len(cells))  # A student with no marks, typed without the separators.
            continue
        skipped[place] = f'{number} ("{short(label)[:40]}")'
    if skipped:
        sheet.rows = [row for place, row in enumerate(sheet.rows) if place not in skipped]
    sheet.note("These rows are not students', and were skipped: {}.", reversed(skipped.values()))


def _says_out_of(sheet: Sheet, place: int, label: str, at: int) -> bool:
    key = fold(_words.spaced(label))
    if not _TOP.fullmatch(key):
        return key in _OUT_OF
    is_above = all(not cells[at:] or _is_label(cells[at]) for _, cells in sheet.rows[:place])
    return is_above or not (key.startswith("total") or _holds_extremes(sheet, place, at, max))


def _said(text: str) -> list[str]:
    return _words.tokens(_words.spaced(text))


def _is_label(text: str) -> bool:
    said = _said(text)
    if "".join(said) in _OUT_OF or fold(text) in (*_EXTREMES, "student,test", "date"):
        return True
    if said and said[0] in _words.HEADING and _is_class(text):
        return True
    return not _summary_words().isdisjoint(said) and _is_summary(text)


def _is_class(text: str) -> bool:
    """ "Turma A" and "Class 9B" are. Sala Li is a person."""
    first, *rest = _said(text) or [""]
    return first in _words.HEADING and bool(rest) and all(len(word) == 1 or word[0].isdecimal() for word in rest)


@cache
def _summary_words() -> frozenset[str]:
    return _words.SUMMARY | _words.SUMMARY_DETAIL | _words.MARK | _words.FILLER | {"final", *_EXTREMES}


def _is_summary(text: str) -> bool:
    """ "Class average" and "Média 9º B" are. Ana Media and Noa Maior are people."""
    said = [word for word in _said(text) if len(word) > 1 and not word.isdecimal()]
    if _words.SUMMARY.isdisjoint(said) and not (said[1:] and _EXTREMES.keys() & said):
        return False
    return _summary_words().issuperset(said) or (said[0] in _words.TOTAL and said[1] in _words.HEADING | _words.FILLER)


def _is_remark(text: str) -> bool:
    """Is a row's only text a heading or a footer, rather than the name of a student with no marks?"""
    first = next(iter(_said(text)), "")
    return not _is_name(text) or first in _words.HEADING | _words.FOOTER or "class" in _said(text)


def _is_name(text: str) -> bool:
    return len(text.split()) <= MAX_NAME_WORDS and bool(_said(text)) and not re.search(r"[\d:：=*©@]", text)


def _is_term(text: str) -> bool:
    period, rest = split_period(_words.spaced(text))
    return bool(period.unit) and not rest and len(text.strip()) > 2


def _is_extreme(sheet: Sheet, place: int, at: int) -> bool:
    """Is this Max or Min under another summary, or the largest or smallest of each column above it?"""
    own = sheet.rows[place][1]
    above = [cells for _, cells in sheet.rows[:place] if len(cells) > at]
    if above and (_is_summary(above[-1][at]) or {fold(above[-1][at]), fold(own[at])} == _EXTREMES.keys()):
        return True
    return len(above) > 1 and _holds_extremes(sheet, place, at, _EXTREMES[fold(own[at])])


def _holds_extremes(sheet: Sheet, place: int, at: int, extreme: Callable[[Iterable[float]], float]) -> bool:
    above = [cells for _, cells in sheet.rows[:place] if cells[at:] and not _is_label(cells[at])]
    with suppress(ValueError):  # No number above it.
        found = [
            mark == extreme(n for row in above if row[i:] and (n := values.number(row[i])) is not None)
            for i, cell in enumerate(sheet.rows[place][1])
            if (mark := values.number(cell)) is not None
        ]
        return bool(found) and all(found)
    return False
