"""Reading a CSV, TSV or xlsx file into rows of text, however it was saved."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tool_runtime.errors import BadText, DataError
from tool_runtime.files import decode_as, encoding_of, expanded, read_bytes
from tool_runtime.tables.merges import Merge, spread
from tool_runtime.tables.rows import SAMPLE_ROWS, SAVE_AGAIN, Row, check_size, find_header

if TYPE_CHECKING:
    import pandas

MAX_BYTES = 100_000_000


@dataclass(frozen=True)
class Table:
    path: Path
    header_row: int
    header: list[str]
    rows: list[Row]
    notes: tuple[str, ...] = ()


class Lines(NamedTuple):
    rows: list[Row]  # Every row that is not blank.
    is_workbook: bool
    notes: list[str]  # On what was passed over or assumed.
    merges: list[Merge]


def read_table(path: str | Path) -> "pandas.DataFrame":
    """A file as a DataFrame of strings, exactly as typed. Titles, blank rows and empty last columns are left out."""
    import pandas

    table = read_rows(expanded(path))
    for name in table.header:
        if name.strip() and table.header.count(name) > 1:
            raise DataError.at(table.path, table.header_row, name, "two columns have this header. Rename one.")
    return pandas.DataFrame([cells for _, cells in table.rows], columns=table.header, dtype=str)


def read_rows(path: Path, skip_spaces: bool = False, skip_hidden: bool = False) -> Table:
    """A file's header and numbered rows."""
    rows, is_workbook, notes, merges = read_lines(path, skip_spaces, skip_hidden)
    start, _ = find_header(rows)
    (header_row, header), body = rows[start], rows[start + 1 :]
    width = max(i for i, name in enumerate(header, start=1) if name.strip())
    fit_rows(path, header[:width], body, is_workbook, len(header))
    named = {i for i, name in enumerate(header) if name.strip()}
    spread([merge for merge in merges if merge.first_row > header_row and not merge.columns[1:]], body, named)
    return Table(path, header_row, header[:width], body, tuple(notes))


def read_lines(path: Path, skip_spaces: bool, skip_hidden: bool = False) -> Lines:
    """A file's contents decide how it is read, whatever its name ends in.

    `skip_hidden` leaves out a workbook's hidden rows and columns. It is only for a caller that shows the notes.
    """
    try:
        data = read_bytes(path, MAX_BYTES)
    except OSError as error:
        advice = "Check the path and the size, and close the file if it is open in Excel."
        raise DataError(f"Cannot read {path}: {error.strerror}. {advice}") from None
    if is_workbook := data.startswith(b"PK\x03\x04"):
        from tool_runtime.tables.workbooks import read_workbook

        rows, merges, notes = read_workbook(path, data, skip_hidden)
    else:
        encoding = encoding_of(data, "mac-roman")  # Excel on a Mac
        rows, merges = _text_rows(path, _text(path, data, encoding), skip_spaces), []
        doubt = f'The text was read as {encoding}. If a name looks wrong, save the file as "CSV UTF-8".'
        notes = [] if data.isascii() or encoding.lower().startswith("utf") else [doubt]
    if not rows:
        raise DataError(" ".join([f"{path.name} is empty. Its first row should name the columns.", *notes]))
    return Lines(rows, is_workbook, notes, merges)


def _text(path: Path, data: bytes, encoding: str) -> str:
    try:
        text = decode_as(data, encoding).lstrip("\ufeff").removesuffix("\x1a")
    except BadText as problem:
        _require_text(path, data.decode(encoding, "replace"))
        raise DataError(f'{path.name}: {problem} A spreadsheet calls that "CSV UTF-8".') from None
    _require_text(path, text)
    return text


def _require_text(path: Path, text: str) -> None:
    is_binary = any(chr(control) in text for control in range(9))
    if is_binary or re.match(r"(?i)\s*(%PDF|{\\rtf|<(!doc|html|\?xml))", text):
        raise DataError(f"{path.name} is not CSV text or an .xlsx workbook; it may be an old .xls file. {SAVE_AGAIN}")


def _text_rows(path: Path, text: str, skip_spaces: bool) -> list[Row]:
    if hint := re.match(r'"?sep=(.)"?[,;\t ]*(\r\n|\r|\n)', text, re.IGNORECASE):
        text, separator = text[hint.end() :], hint[1]  # a spreadsheet hides this line, so it is not counted
    else:
        separator = max(",;\t|", key=lambda candidate: _fit(path, text[:200_000], candidate))
    rows = []
    known: dict[str, str] = {}  # Equal cells share one string, which halves a long table's memory.
    for number, cells in _split(path, text, separator, skip_spaces):
        check_size(path, number, len(cells))
        rows.append((number, [*map(known.setdefault, cells, cells)]))
    return rows


def _split(path: Path, text: str, separator: str, skip_spaces: bool) -> Iterator[Row]:
    # pandas is three times faster, but it silently pads a short row, and is slow to import.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True, skipinitialspace=skip_spaces)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if cells and (cells[0].strip() or any(map(str.strip, cells))):
                yield number, cells
    except csv.Error as error:
        problem = 'a quotation mark (") is not closed, or has text after it. Close it or remove it.'
        if "limit" in str(error):
            problem = f"a cell is over the limit of {csv.field_size_limit():,} characters. Is a quotation mark open?"
        raise DataError(f"{path.name}, row {number + 1}: {problem}") from None


def _fit(path: Path, text: str, separator: str) -> tuple[int, ...]:
    """How well a separator suits a text: by known headers, then by how much of it is as wide as the header."""
    rows: list[Row] = []
    with suppress(DataError):  # the right separator still fits the rows above a fault
        rows.extend(islice(_split(path, text, separator, True), SAMPLE_ROWS))
    if not rows:
        return ()
    start, known = find_header(rows)
    width = len(rows[start][1])
    fitting = [cells for _, cells in rows[start:] if len(cells) >= width and not any(cells[width:])]
    fitting = fitting if known or width > 1 else []
    # Lines, not rows: a wrong separator cuts a quoted cell of several lines into several rows.
    lines = sum(1 + len(re.findall(r"\r\n?|\n", " ".join(cells))) for cells in fitting)
    return known, lines, len(fitting) - len(rows[start:]), -start, width


def fit_rows(path: Path, header: list[str], body: list[Row], pad: bool, saved_width: int) -> None:
    """Make each row as wide as the header, or say what is wrong. `saved_width` counts blank last headers too."""
    width, lengths = len(header), {len(cells) for _, cells in body}
    if lengths == {width}:
        return
    # One row with a spare separator has probably slipped sideways. When all have it, that is how they were saved.
    even = pad or len(lengths) == 1
    for number, cells in body:
        if len(cells) < width and not pad:
            problem = f"the row ends early, with {len(cells)} of {width} cells. Add a separator for each blank cell."
            raise DataError.at(path, number, header[len(cells)], problem)
        if any(map(str.strip, cells[width:])) or not (even or len(cells) in (width, saved_width)):
            problem = f"the row goes on past this last column, with {len(cells)} cells for {width} headers. "
            fix = "Give every column a header" + ("." if pad else ", and put quotes round a cell that has a separator.")
            raise DataError.at(path, number, header[width - 1], problem + fix)
        cells[width:] = [""] * (width - len(cells))
