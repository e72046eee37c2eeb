"""A file's text, as passages that each know their page and heading."""

import io
import logging
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tool_runtime.files import decode, read_bytes

MAX_FILE_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 300_000_000
MAX_PAGES = 2000
MAX_CHARS = 5_000_000
PASSAGE_CHARS = 700  # About as much as the embedding model reads.
HEADING_CHARS = 80
_BREAKS = ["\n", r"(?<=[.!?]) |(?<=[。！？])", " ", ""]

Paragraph = tuple[int | None, str]  # Its page, if the format has pages.


class Unreadable(Exception):
    """The message completes a sentence about the file."""


class Piece(NamedTuple):
    page: int | None
    title: str
    heading: str
    text: str


def read_pieces(path: Path) -> tuple[list[Piece], str]:
    """The passages, and a note if a part could not be read. Raises Unreadable."""
    readers = {".md": _text, ".markdown": _text, ".txt": _text, ".pdf": _pdf, ".docx": _word}
    if path.suffix.lower() not in readers:
        raise Unreadable("is not Markdown, text, PDF or Word (.docx). Save it as one of those")
    try:
        data = read_bytes(path, MAX_FILE_BYTES)
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from None
    try:
        paragraphs = list(readers[path.suffix.lower()](data))
    except Unreadable:
        raise
    except Exception:  # A damaged file fails in many ways, in many layers.
        raise Unreadable("is damaged or locked. Save it again, with no password") from None
    if sum(len(text) for _, text in paragraphs) > MAX_CHARS:
        raise Unreadable(f"is over the limit of {MAX_CHARS:,} characters. Split it")
    is_pdf, written = path.suffix.lower() == ".pdf", {page for page, text in paragraphs if text.strip()}
    if not written:
        raise Unreadable("has no text, and may be a scan. Put it through OCR first" if is_pdf else "is empty")
    blank = sorted({page or 0 for page, _ in paragraphs if page not in written}) if is_pdf else []
    return list(_pieces(paragraphs)), f"has no text on page {', '.join(map(str, blank[:10]))}" if blank else ""


def _paragraphs(text: str) -> list[str]:
    return re.split(r"\n\s*\n", re.sub(r"(?m)^(#{1,6} .*)$", r"\n\1\n", "\n".join(text.splitlines())))


def _text(data: bytes) -> Iterator[Paragraph]:
    if "\0" in (text := decode(data)):
        raise Unreadable("is not text")
    return ((None, paragraph) for paragraph in _paragraphs(text.lstrip("\ufeff")))


def _pdf(data: bytes) -> Iterator[Paragraph]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It remarks on every oddity of a file.
    reader = pypdf.PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable("is locked. Save a copy with no password")
    if len(reader.pages) > MAX_PAGES:
        raise Unreadable(f"is over the limit of {MAX_PAGES:,} pages. Split it")
    for number, page in enumerate(reader.pages, start=1):
        # The layout mode keeps the gaps between paragraphs, but would read straight across two columns.
        laid_out = page.extract_text(extraction_mode="layout") if "/Contents" in page else ""
        text = page.extract_text() if re.search(r"\S {8,}\S", laid_out) or not laid_out.strip() else laid_out
        yield from ((number, paragraph) for paragraph in _paragraphs(text))


def _word(data: bytes) -> Iterator[Paragraph]:
    """A Word file has no fixed pages. These follow the breaks that Word last drew, or else those that were typed."""
    import docx
    from docx.table import Table

    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB")
    document, page = docx.Document(io.BytesIO(data)), 1
    drawn = ".//w:lastRenderedPageBreak"
    breaks = drawn if document.element.xpath(drawn) else './/w:br[@w:type="page"] | .//w:pageBreakBefore'
    for block in document.iter_inner_content():
        page += len(block._element.xpath(f"({breaks})[not(preceding-sibling::w:t or ../preceding-sibling::w:r/w:t)]"))
        if isinstance(block, Table):
            yield page, "\n".join(" | ".join(cell.text for cell in row.cells) + ";" for row in block.rows)
        else:
            yield page, block.text
        page += len(block._element.xpath(f"({breaks})[preceding-sibling::w:t or ../preceding-sibling::w:r/w:t]"))


def _pieces(paragraphs: list[Paragraph]) -> Iterator[Piece]:
    """A short line with no full stop is a heading, unless nothing follows it: then it is a passage too."""
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    splitter = RecursiveCharacterTextSplitter(
        _BREAKS, "end", is_separator_regex=True, chunk_size=PASSAGE_CHARS, chunk_overlap=PASSAGE_CHARS // 7
    )
    texts = [(page, " ".join(text.split())) for page, text in paragraphs if text.strip()]
    is_heading = [len(text) <= HEADING_CHARS and text[-1] not in ".!?;。！？；" or text[0] == "#" for _, text in texts]
    title, heading = texts[0][1].lstrip("# ")[:HEADING_CHARS] if is_heading[0] else "", ""
    for place, (page, text) in enumerate(texts):
        if is_heading[place] and len(text) <= 2 * HEADING_CHARS:
            if is_heading[place + 1 : place + 2] == [False] or (place == 0 and texts[1:]):
                heading = text.lstrip("# ") if place else ""
                continue
            text = text.lstrip("# ")
        yield from (Piece(page, title, heading, part) for part in splitter.split_text(text))
