"""A PDF's paragraphs, under the headings of its outline. The text comes in the order that the file stores it."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing

import pypdfium2

from tool_runtime.documents._parts import Contents, Heading, Paragraph, Unreadable
from tool_runtime.documents._pdf_letters import Letters
from tool_runtime.folding import words

MAX_PAGES = 2000
_FULL_LINE = 0.7  # Of the page's longest. A line that is shorter did not end for lack of room.
_HEADING_LINES = 4
_NUMBER = re.compile(r"^\s*(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.)]?\s+(?=\S)")
_ONE_AT_A_TIME = threading.Lock()  # PDFium cannot be used from two threads, and tools run in several.


def read(data: bytes) -> Contents:
    with _ONE_AT_A_TIME, closing(_opened(data)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise Unreadable(f"is over the limit of {MAX_PAGES:,} pages. Split it")
        pages = {number: _text_of(page) for number, page in enumerate(pdf, start=1)}
        outline = list(_outline(pdf))
    if not any(pages.values()):
        raise Unreadable("has no text, and may be a scan. Put it through OCR first")
    contents, compounds = Contents(), set(re.findall(r"\b(?=(\w+-\w+))", " ".join(pages.values()).lower()))
    for number, text in pages.items():
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        contents.parts += _parts(lines, number, [each for each in outline if each.page == number], compounds)
    if blank := [str(number) for number, text in pages.items() if not text]:
        contents.gaps.append(f"has no text on page {', '.join(blank[:10])}{' and others' * (len(blank) > 10)}")
    return contents


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise Unreadable("is locked. Save a copy with no password") from None
        raise


def _text_of(page: pypdfium2.PdfPage) -> str:
    with closing(page):
        return Letters(page.get_textpage()).text().strip()


def _outline(pdf: pypdfium2.PdfDocument) -> Iterator[Heading]:
    for mark in pdf.get_toc():
        if (target := mark.get_dest()) and (index := target.get_index()) is not None:
            yield Heading(mark.get_title(), mark.level, index + 1)


def _parts(lines: list[str], page: int, headings: list[Heading], compounds: set[str]) -> Iterator[Heading | Paragraph]:
    """Unless each of the page's headings is printed on it once, in order, its text is cited by the page alone."""
    width = max(map(len, lines), default=0)
    printed = list(_printed(lines, {_name(heading.text) for heading in headings}))
    is_placed = [_name(" ".join(lines[span])) for span in printed] == [_name(heading.text) for heading in headings]

    def paragraphs(start: int, end: int) -> Iterator[Paragraph]:
        texts = _unwrapped(lines[start:end], width, compounds).split("\n\n")
        return (Paragraph(text, page, is_placed=is_placed) for text in texts)

    done = 0
    if is_placed:
        for heading, span in zip(headings, printed, strict=True):
            yield from paragraphs(done, span.start)
            yield Heading(_unwrapped(lines[span], 0, compounds), heading.level, page)
            done = span.stop
    else:
        yield from headings
    yield from paragraphs(done, len(lines))


def _name(heading: str) -> str:
    """An outline often leaves a section's number out."""
    return "".join(words(_NUMBER.sub("", heading)))


def _printed(lines: list[str], names: set[str]) -> Iterator[slice]:
    """The runs of whole lines that spell one of the names."""
    done = 0
    for start in range(len(lines) if names else 0):
        # A number alone may be the page's, or a table's last.
        is_a_stray_number = not any(map(str.isalpha, lines[start])) and _name(lines[start]) not in names
        if start < done or is_a_stray_number:
            continue
        spans = (slice(start, start + length) for length in range(1, _HEADING_LINES + 1))
        if span := next((each for each in spans if _name(" ".join(lines[each])) in names), None):
            yield span
            done = span.stop


def _unwrapped(lines: list[str], width: int, compounds: set[str]) -> str:
    """A full line runs on into the next. A short one ends a row or, with a full stop, a paragraph."""
    text = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if broken := re.search(r"(\w+)[-\u00ad\u2010]\n(\w+)", f"{line}\n{following}"):
            is_one_word = broken[1].isalpha() and broken[2].isalpha() and (broken[2].islower() or broken[0].isupper())
            text += line[:-1] + ("" if is_one_word and f"{broken[1]}-{broken[2]}".lower() not in compounds else "-")
        elif line[-1] in ".!?。！？":
            text += line + ("\n\n" if len(line) < width * _FULL_LINE else "\n")
        elif len(line) < width * _FULL_LINE or following.isdecimal():  # That may be the page's number.
            text += line + "\n"
        else:
            text += line + ("" if re.match(r"[\u3000-\u9fff\uff00-\uffef]", line[-1]) else " ")
    return text.strip()
