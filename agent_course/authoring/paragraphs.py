"""The parts of a Markdown text that are translated one by one: paragraphs, headings, list items and table rows."""

from collections.abc import Iterator, Mapping

from markdown_it import MarkdownIt

_BLOCKS = ("paragraph_open", "heading_open", "tr_open", "html_block")
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline")


def paragraphs(text: str) -> list[str]:
    """Each on one line, so that wrapping it anew changes nothing. Blocks of code are left out."""
    return [paragraph for _, paragraph in _places(text)]


def with_paragraphs(text: str, new: Mapping[str, str]) -> str:
    """A paragraph that `new` lacks stays as it is."""
    lines = text.split("\n")
    for place, paragraph in reversed([*_places(text)]):
        if new.get(paragraph, paragraph) != paragraph:
            first = lines[place.start]
            lines[place] = [first.removesuffix(first.lstrip()) + new[paragraph]]
    return "\n".join(lines)


def _places(text: str) -> Iterator[tuple[slice, str]]:
    lines = text.split("\n")
    for token in _MARKDOWN.parse(text):
        if token.type in _BLOCKS and token.map:
            yield (place := slice(*token.map)), " ".join(line.strip() for line in lines[place])
