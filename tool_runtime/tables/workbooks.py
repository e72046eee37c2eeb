"""Reading the sheet of an .xlsx workbook that holds the table."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter

from tool_runtime.errors import DataError
from tool_runtime.folding import fold
from tool_runtime.tables._layout import Layout, read_layout, trimmed
from tool_runtime.tables.merges import Merge
from tool_runtime.tables.rows import SAMPLE_ROWS, SAVE_AGAIN, Row, check_size, find_header, listing

MAX_UNPACKED_BYTES = 300_000_000
# In a number format: text in quotes, an escaped sign, a space as wide as a sign, a filler, and a part in brackets.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')


def read_workbook(path: Path, data: bytes, skip_hidden: bool) -> tuple[list[Row], list[Merge], list[str]]:
    """The table's rows, its merged cells, and notes on what was left out."""
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
            raise DataError(f"{path.name} unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB. Save as CSV.")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and other parts that we do not read
            values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
            title = _choose(path, [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"])
            with values[title]._get_source() as sheet_xml:
                layout = read_layout(sheet_xml)
            layout = layout if skip_hidden else Layout(ranges=layout.ranges)
            rows = list(_rows(path, values[title], formulas[title], layout))
            others = [sheet for sheet in values.worksheets if sheet.title != title]
            return *layout.visible(rows), _notes(rows, layout, others)
    except DataError:
        raise
    except Exception:  # a damaged workbook fails in many ways, in the zip, XML and openpyxl layers
        raise DataError(f"{path.name} is damaged, or is not an .xlsx workbook. {SAVE_AGAIN}") from None


def _notes(rows: list[Row], layout: Layout, others: list[Any]) -> list[str]:
    """Only what holds something is named: a row by its first text, and a column by its header."""
    hidden_rows = [
        f'{number} ("{next(filter(str.strip, cells), "").strip()[:40]}")'
        for number, cells in rows
        if number in layout.hidden_rows
    ]
    width = max((len(cells) for _, cells in rows), default=0)
    hidden_columns = []
    for i in sorted(layout.hidden_columns.intersection(range(width))):
        if text := next((cells[i].strip() for _, cells in rows if cells[i:] and cells[i].strip()), ""):
            hidden_columns.append(f'{get_column_letter(i + 1)} ("{text[:40]}")')
    found = {
        "Hidden rows were left out: {}. To have them read, show them and clear any filter.": hidden_rows,
        "Hidden columns were left out: {}. To have them read, show them.": hidden_columns,
        "Hidden sheets were left out: {}.": [sheet.title for sheet in others if sheet.sheet_state != "visible"],
        "Other sheets were not read: {}.": [sheet.title for sheet in others if sheet.sheet_state == "visible"],
    }
    return [sentence.format(listing(items)) for sentence, items in found.items() if items]


def _choose(path: Path, sheets: list[Any]) -> str:
    """The sheet named like the file, or the only one with headers that we know, or the only one in use."""
    starts = {sheet.title: list(islice(_rows(path, sheet, sheet, Layout()), SAMPLE_ROWS)) for sheet in sheets}
    tops = {title: top for title, top in starts.items() if top}
    named = [title for title in tops if fold(title) == fold(path.stem)]
    titles = named or [title for title, top in tops.items() if find_header(top)[1]] or list(tops) or [sheets[0].title]
    if len(titles) > 1:
        fix = f'Put the whole table on one sheet and call it "{path.stem}".'
        raise DataError(f"{path.name} has several sheets that could be the table: {', '.join(titles[:10])}. {fix}")
    return titles[0]


def _rows(path: Path, values: Any, formulas: Any, layout: Layout) -> Iterator[Row]:
    values.reset_dimensions()  # some programs record the wrong size
    formulas.reset_dimensions()
    for number, (row, typed) in enumerate(zip(values.rows, formulas.rows, strict=True), start=1):
        for cell, source in zip(row, typed, strict=True):
            if source.data_type == "f" and cell.value is None and cell.data_type != "str":
                if number in layout.hidden_rows or source.column - 1 in layout.hidden_columns:
                    continue
                problem = "the formula has no saved result. Open the file in a spreadsheet and save it again."
                raise DataError.at(path, number, source.column_letter, problem)
        if cells := trimmed([_text(cell) for cell in row]):
            check_size(path, number, len(cells))
            yield number, cells


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if type(value) in (int, float):
        return _number(value, cell.number_format)
    return "" if value is None else str(value)


def _number(value: float, style: str) -> str:
    """85% is stored as 0.85, which would pass for a mark. But with the % in quotes, it is stored as 85."""
    if "%" not in style:
        return f"{value:.15g}"
    if "%" in _LITERAL.sub("", style).partition(";")[0]:
        return f"{value * 100:.15g}%"
    is_shown = "%" in re.sub("_.", "", style).partition(";")[0]
    return f"{value:.15g}%" if is_shown else f"{value:.15g}"
