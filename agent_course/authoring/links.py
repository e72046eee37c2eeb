"""The links in a page's or a lesson's Markdown."""

import posixpath
import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

_LINK = re.compile(r"(!?)\[([^\]]*)\]\((?:<([^>:#]+)[^>:]*>|([^):#<>\s]+)[^):]*)\)")
_TO_THE_SOLUTIONS = re.compile(r"(?m)^[^.。\n|]*\]\(solutions/[^)]*\)[^.。\n]*[.。]$\n*")  # A line of one sentence.
_PICTURE = re.compile(r"""<img\b[^>]*\bsrc=["']([^"':]+)["']""")


def targets(text: str) -> Iterator[tuple[str, bool]]:
    """Each relative path that the text links to, and whether it is shown as a picture."""
    yield from ((unquote(found[3] or found[4]), bool(found[1])) for found in _LINK.finditer(text))
    yield from ((unquote(path), True) for path in _PICTURE.findall(text))


def without_dead_links(text: str, page: str, names: Collection[str]) -> str:
    """A link to anything but these files becomes its words. A line that only points to the solutions goes."""

    def link(found: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(found[3] or found[4])))
        return found[0] if any(f"{name}/".startswith(f"{target}/") for name in names) else found[2]

    return _LINK.sub(link, _TO_THE_SOLUTIONS.sub("", text))


def moved(text: str, page: str, new_page: str) -> str:
    """The text of a page, with links that work from another."""

    def link(found: re.Match[str]) -> str:
        target = posixpath.join("/", posixpath.dirname(page), path := found[3] or found[4])
        before, _, after = found[0].rpartition(path)
        return before + posixpath.relpath(target, posixpath.dirname(f"/{new_page}")) + after

    return _LINK.sub(link, text)
