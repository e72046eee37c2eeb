"""Plain text, which marks no headings, and Markdown, which does."""

import html
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

from tool_runtime.documents._parts import Contents, Heading, Paragraph, Unreadable
from tool_runtime.errors import BadText
from tool_runtime.files import decode

_MARKDOWN = MarkdownIt().enable("table").use(front_matter_plugin)
_HTML_HEADING = re.compile(r"(?is)<!--.*?-->|<h([1-6])\b[^>]*>(.*?)</h\1>")


def read_plain(data: bytes) -> Contents:
    return Contents([Paragraph(text) for text in re.split(r"\n\s*\n", _decoded(data))])


def read_markdown(data: bytes) -> Contents:
    """The text is taken from the lines themselves, and so are the lines between blocks: none is left out."""
    contents, text = Contents(), _decoded(data)
    lines, tokens = text.split("\n"), _MARKDOWN.parse(text)
    done = 0
    for place, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        start, end = token.map
        source = "\n".join(lines[start:end]).strip("\n")
        contents.parts.append(Paragraph("\n".join(lines[done:start]).strip()))  # Such as a link's address.
        if token.type == "heading_open":
            contents.parts.append(Heading(_words_of(tokens[place + 1]), int(token.tag[1])))
        elif token.type == "html_block":
            contents.parts += _html(source)
        else:
            contents.parts.append(Paragraph(source, is_table=token.type == "table_open"))
        done = end
    contents.parts.append(Paragraph("\n".join(lines[done:]).strip()))
    return contents


def _html(source: str) -> Iterator[Heading | Paragraph]:
    done = 0
    for tag in (each for each in _HTML_HEADING.finditer(source) if each[1]):  # Not those in a comment.
        yield Paragraph(source[done : tag.start()].strip())
        yield Heading(html.unescape(re.sub(r"<[^>]*>", "", tag[2])), int(tag[1]))
        done = tag.end()
    yield Paragraph(source[done:].strip())


def _words_of(heading: Token) -> str:
    """Without the marks for bold text and links."""
    pieces = (piece for piece in heading.children or [] if piece.type != "html_inline")
    return "".join(" " if piece.type.endswith("break") else piece.content for piece in pieces)


def _decoded(data: bytes) -> str:
    try:
        text = decode(data)
    except BadText as problem:
        raise Unreadable(f"cannot be read: {str(problem).removesuffix('.')}") from None
    if "\0" in text:
        raise Unreadable("is not text")
    return "\n".join(line.rstrip() for line in text.lstrip("\ufeff").replace("\u00a0", " ").splitlines())
