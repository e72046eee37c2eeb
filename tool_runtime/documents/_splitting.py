"""Cut a file's contents into passages that each lie under one heading, on one page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from langchain_text_splitters import RecursiveCharacterTextSplitter

from tool_runtime.documents._meaning import MAX_TOKENS
from tool_runtime.documents._parts import Heading, Paragraph

HEADING_CHARS = 120
_OVERLAP_TOKENS = 16
_GAP = "\u2029"  # Between paragraphs. A blank line will not do, since code has blank lines inside it.
_STOP = r"(?<=[.!?。！？])"
# The best place to cut comes first. So a line with no full stop stays with the text that it introduces.
_CUTS = [_STOP + _GAP, _GAP, _STOP + r"\n", r"(?<=[.!?])\s|(?<=[。！？])", r"\n", " ", ""]
_TOKEN = re.compile(r"[A-ZÀ-Þ]?[a-zß-ɏ]{1,5}|[A-Z]{1,2}|[\u0370-\u06ff]{1,3}|\d{1,2}|\S")


@dataclass(frozen=True)
class Passage:
    file: str  # Its path inside the folder.
    page: int | None  # None in Markdown and text, which have no pages.
    heading: str  # The nearest one above it, if the file marks any.
    text: str
    parents: tuple[str, ...] = ()  # The headings above that one, less the document's title.
    found_by: str = field(default="", compare=False)  # "keywords", "meaning" or "both".

    @property
    def section(self) -> str:
        return " > ".join([*self.parents, self.heading])

    @property
    def source(self) -> str:
        return ", ".join(filter(None, [self.file, f"page {self.page}" if self.page else "", self.section]))


def title_of(parts: list[Heading | Paragraph]) -> str:
    """The first line. It is searched with every passage, as it often says what the whole file is about."""
    return parts[0].text.strip().partition("\n")[0][:HEADING_CHARS]


def split(file: str, parts: list[Heading | Paragraph]) -> Iterator[Passage]:
    title = title_of(parts)
    for (place, is_table), group in groupby(_placed(file, parts), key=lambda pair: (pair[0], pair[1].is_table)):
        # The model reads the title and the headings with each passage.
        room = max(MAX_TOKENS - _tokens(f"{title}. {place.section}. "), MAX_TOKENS // 2)
        texts = [paragraph.text.replace(_GAP, "\n") for _, paragraph in group]
        cuts = [cut for text in texts for cut in _cut_table(text, room)] if is_table else _cut(_GAP.join(texts), room)
        yield from (replace(place, text=cut.replace(_GAP, "\n")) for cut in cuts)


def _placed(file: str, parts: list[Heading | Paragraph]) -> Iterator[tuple[Passage, Paragraph]]:
    """Each paragraph with its place. A heading that has no text of its own begins the next text."""
    headings = [part for part in parts if isinstance(part, Heading)]
    title = headings[0] if headings and all(other.level > headings[0].level for other in headings[1:]) else None
    above: list[Heading] = []
    waiting: list[Paragraph] = []
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if isinstance(part, Heading):
            above = [*(heading for heading in above if heading.level < part.level), part]
            if not (isinstance(following, Paragraph) and following.is_placed) or len(part.text) > HEADING_CHARS:
                waiting.append(Paragraph(part.text, part.page))
            if following:
                continue
        paragraphs = [*waiting, part] if isinstance(part, Paragraph) else waiting
        names = [" ".join(each.text.split())[:HEADING_CHARS] for each in above if each is not title or not above[1:]]
        *parents, heading = names if names and paragraphs[-1].is_placed else [""]
        yield from ((Passage(file, each.page, heading, "", tuple(parents)), each) for each in paragraphs)
        waiting = []


def _cut(text: str, room: int, cuts: list[str] = _CUTS, overlap: int = _OVERLAP_TOKENS) -> list[str]:
    splitter = RecursiveCharacterTextSplitter(
        cuts, "end", is_separator_regex=True, chunk_size=room, chunk_overlap=overlap, length_function=_tokens
    )
    return splitter.split_text(text)


def _cut_table(table: str, room: int) -> list[str]:
    """Between rows. Each piece begins with the first row, which says what the columns are."""
    first, _, rows = table.partition("\n")
    if not rows.strip() or _tokens(first) > room // 2:
        return _cut(table, room, [r"\n", *_CUTS])
    return [f"{first}\n{piece}" for piece in _cut(rows, room - _tokens(first), [r"\n", *_CUTS], overlap=0)]


def _tokens(text: str) -> int:
    """An estimate, so that the passages are the same with the model installed and without it."""
    return len(_TOKEN.findall(text))
