"""Write the tables and the pages. No earlier file is ever replaced: the new ones get a number."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from agent_course.grading._pages import CLASS_PAGE, answers_page, feedback_pages
from agent_course.grading._tables import as_csv, for_import, table
from agent_course.grading.results import Output, Results
from agent_course.grading.sheet import record, sheet, to_mark
from tool_runtime.errors import Explained
from tool_runtime.files import replacing


class Places(NamedTuple):
    to_import: Path
    table: Path
    sheet: Path
    answers: Path
    record: Path


def require_writable(output: Output) -> None:
    """Refuse before the long wait."""
    if output.to.suffix.lower() != ".csv":
        raise Explained(f"{output.to} is not the name of a CSV file. Give --to a name that ends in .csv.")
    with _writing(output.to):
        TemporaryFile(dir=output.to.parent).close()
    if output.feedback:
        with _writing(output.feedback):
            TemporaryFile(dir=next(filter(Path.exists, [output.feedback, *output.feedback.absolute().parents]))).close()


def write_tables(results: Results, has_import: bool, has_sheet: bool) -> Places:
    """The files of one run all get the same number."""
    to = results.output.to
    for ending in _endings():
        table_name = f"{to.stem}{'-details' * bool(results.output.platform)}{ending}"
        written = (to.with_name(f"{to.stem}-written{ending}.{kind}") for kind in ("csv", "html", "json"))
        places = Places(to.with_stem(to.stem + ending), to.with_stem(table_name), *written)
        if all(map(_is_free, places if has_sheet else places[:2])):
            break
    _write(places.table, as_csv(table(results)))
    if has_import:
        _write(places.to_import, as_csv(for_import(results), for_excel=False))
    if has_sheet and any(to_mark(results)):
        _write(places.record, record(results))
        _write(places.answers, answers_page(results, places.sheet.name).encode("utf-8", "replace"))
        _write(places.sheet, as_csv(sheet(results)))
    return places


def write_feedback(results: Results, folder: Path) -> Path:
    """Returns the class's page."""
    pages = feedback_pages(results)
    for ending in _endings():
        place = Path(f"{folder.resolve() if folder.name in ('', '..') else folder}{ending}")
        if all(_is_free(place / name) for name in pages) and not place.is_file():
            break
    with _writing(place):
        place.mkdir(parents=True, exist_ok=True)
    for name, page in pages.items():
        _write(place / name, page.encode("utf-8", "replace"))
    return place / CLASS_PAGE


def _endings() -> Iterator[str]:
    return ("" if number == 1 else f"-{number}" for number in count(1))


def _is_free(path: Path) -> bool:
    return not path.exists() or (path.is_file() and not path.stat().st_size)


def _write(path: Path, content: bytes) -> None:
    with _writing(path), replacing(path) as draft:
        draft.write_bytes(content)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as problem:
        fix = "Choose another place with --to or --feedback."
        raise Explained(f"Cannot write {path}: {problem.strerror}. {fix}") from None
