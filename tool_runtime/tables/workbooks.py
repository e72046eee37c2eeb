"""Reading the sheet of an .xlsx workbook that holds the table."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from tool_runtime.errors import DataError
from tool_runtime.folding import fold
from tool_runtime.tables.rows import SAMPLE_ROWS, SAVE_AGAIN, Row, check_size, find_header

MAX_UNPACKED_BYTES = 300_000_000


def read_workbook(path: Path, data: bytes) -> tuple[list[Row], list[str]]:
    """The table's rows, and the titles of the other sheets."""
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
            raise DataError(f"{path.name} unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB. Save as CSV.")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and other parts that we do not read
            values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
            title = _choose(path, [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"])
            return list(_rows(path, values[title], formulas[title])), [
                each for each in values.sheetnames if each != title
            ]
    except DataError:
        raise
    except Exception:  # a damaged workbook fails in many ways, in the zip, XML and openpyxl layers
        raise DataError(f"{path.name} is damaged, or is not an .xlsx workbook. {SAVE_AGAIN}") from None


def _choose(path: Path, sheets: list[Any]) -> str:
    """The sheet named like the file, or the only one with headers that we know, or the only one in use."""
    tops = {sheet.title: top for sheet in sheets if (top := list(islice(_rows(path, sheet, sheet), SAMPLE_ROWS)))}
    named = [title for title in tops if fold(title) == fold(path.stem)]
    titles = named or [title for title, top in tops.items() if find_header(top)[1]] or list(tops) or [sheets[0].title]
    if len(titles) > 1:
        fix = f'Put the whole table on one sheet and call it "{path.stem}".'
        raise DataError(f"{path.name} has several sheets that could be the table: {', '.join(titles[:10])}. {fix}")
    return titles[0]


def _rows(path: Path, values: Any, formulas: Any) -> Iterator[Row]:
    values.reset_dimensions()  # some programs record the wrong size
    formulas.reset_dimensions()
    for number, (row, typed) in enumerate(zip(values.rows, formulas.rows, strict=True), start=1):
        for cell, source in zip(row, typed, strict=True):
            if source.data_type == "f" and cell.value is None and cell.data_type != "str":
                problem = "the formula has no saved result. Open the file in a spreadsheet and save it again."
                raise DataError.at(path, number, source.column_letter, problem)
        cells = [_text(cell) for cell in row]
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            check_size(path, number, len(cells))
            yield number, cells


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if type(value) in (int, float):  # 85% is stored as 0.85, which would pass for a mark
        return f"{value * 100:.15g}%" if "%" in cell.number_format else f"{value:.15g}"
    return "" if value is None else str(value)
