"""Reading a CSV, TSV or xlsx file into rows of text, however it was saved."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import DataError
from .headers import recognised

if TYPE_CHECKING:
    import pandas

MAX_BYTES = 100_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
SAMPLE_ROWS = 30  # the header must be among these

Row = tuple[int, list[str]]  # the number that a spreadsheet shows, and the cells
SAVE_AGAIN = "Open it in a spreadsheet and save it as CSV UTF-8, or as .xlsx with no password."


@dataclass(frozen=True)
class Table:
    path: Path
    header_row: int
    header: list[str]
    rows: list[Row]


def read_table(path: str | Path) -> "pandas.DataFrame":
    """A file as a DataFrame of strings, exactly as typed. Titles, blank rows and empty last columns are left out."""
    import pandas

    table = read_rows(Path(path).expanduser())
    for name in table.header:
        if name.strip() and table.header.count(name) > 1:
            raise DataError.at(table.path, table.header_row, name, "two columns have this header. Rename one.")
    return pandas.DataFrame([cells for _, cells in table.rows], columns=table.header, dtype=str)


def read_rows(path: Path, skip_spaces: bool = False) -> Table:
    """A file's header and numbered rows. Its contents decide how it is read, whatever its name ends in."""
    try:
        data = b"" if (large := path.stat().st_size > MAX_BYTES) else path.read_bytes()
    except OSError as error:
        advice = "Check the path, and close the file if it is open in Excel."
        raise DataError(f"Cannot read {path}: {error.strerror}. {advice}") from None
    if large:
        raise DataError(f"{path.name} is over the limit of {MAX_BYTES // 10**6} MB. Remove what you do not need.")
    if data.startswith(b"PK\x03\x04"):
        from .workbooks import read_sheet

        return _table(path, read_sheet(path, data), pad=True)
    text = _decode(path, data)
    if hint := re.match(r'"?sep=(.)"?[,;\t ]*(\r\n|\r|\n)', text, re.IGNORECASE):
        text, separator = text[hint.end() :], hint[1]  # a spreadsheet hides this line, so it is not counted
    else:
        separator = max(",;\t|", key=lambda candidate: _fit(path, text[:200_000], candidate))
    rows = []
    for number, cells in _split(path, text, separator, skip_spaces):
        check_size(path, number, len(cells))
        rows.append((number, cells))
    return _table(path, rows, pad=False)


def _decode(path: Path, data: bytes) -> str:
    encodings = ["utf-8-sig"] if data.startswith(codecs.BOM_UTF8) else ["utf-8", "cp1252"]
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encodings = ["utf-32"]
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in data[:2]:
        encodings = ["utf-16-le" if data[0] else "utf-16-be"]
    for encoding in encodings:
        with suppress(UnicodeDecodeError):
            text = data.decode(encoding).lstrip("\ufeff").removesuffix("\x1a")
            if not re.search(r"[\x00-\x08]", text) and not re.match(r"(?i)\s*(%PDF|{\\rtf|<(!doc|html|\?xml))", text):
                return text
    raise DataError(f"{path.name} is not CSV text or an .xlsx workbook; it may be an old .xls file. {SAVE_AGAIN}")


def _split(path: Path, text: str, separator: str, skip_spaces: bool) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True, skipinitialspace=skip_spaces)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if any(map(str.strip, cells)):
                yield number, cells
    except csv.Error as error:
        problem = 'a quotation mark (") is not closed, or has text after it. Close it or remove it.'
        if "limit" in str(error):
            problem = f"a cell is over the limit of {csv.field_size_limit():,} characters. Is a quotation mark open?"
        raise DataError(f"{path.name}, row {number + 1}: {problem}") from None


def check_size(path: Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS + SAMPLE_ROWS or columns > MAX_COLUMNS:
        limit = f"{MAX_COLUMNS} columns" if columns > MAX_COLUMNS else f"{MAX_ROWS:,} rows"
        raise DataError(f"{path.name} is over the limit of {limit}. Remove what you do not need.")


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


def find_header(rows: list[Row]) -> tuple[int, int]:
    """Which row is the header, and how many of its cells we know. Failing that, the first row that is not a title."""
    sample = [cells for _, cells in rows[:SAMPLE_ROWS]]
    known = [recognised(cells) for cells in sample]
    if max(known) > 1 or known[0]:
        return known.index(max(known)), max(known)
    wide = (i for i, cells in enumerate(sample) if any(map(str.strip, cells[1:])))
    return next(wide, 0), 0


def _table(path: Path, rows: list[Row], pad: bool) -> Table:
    if not rows:
        raise DataError(f"{path.name} is empty. Its first row should name the columns.")
    start, _ = find_header(rows)
    (header_row, header), body = rows[start], rows[start + 1 :]
    width = max(i for i, name in enumerate(header, start=1) if name.strip())
    # One row with a spare separator has probably slipped sideways. When all have it, that is how they were saved.
    even = pad or len({len(cells) for _, cells in body}) == 1
    for number, cells in body:
        if len(cells) < width and not pad:
            problem = f"the row ends early, with {len(cells)} of {width} cells. Add a separator for each blank cell."
            raise DataError.at(path, number, header[len(cells)], problem)
        if any(map(str.strip, cells[width:])) or not (even or len(cells) in (width, len(header))):
            problem = f"the row goes on past this last column, with {len(cells)} cells for {width} headers. "
            fix = "Give every column a header" + ("." if pad else ", and put quotes round a cell that has a separator.")
            raise DataError.at(path, number, header[width - 1], problem + fix)
        cells[width:] = [""] * (width - len(cells))
    return Table(path, header_row, header[:width], body)
