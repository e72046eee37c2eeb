"""The links in a page's or a lesson's Markdown."""

import posixpath
import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

_LINK = re.compile(r"(!?)\[([^\]]*)\]\((?:<([^>:#]+)[^>:]*>|([^):#<>\s]+)[^):]*)\)")
_PICTURE = re.compile(r"""<img\b[^>]*\bsrc=["']([^"':]+)["']""")


def targets(text: str) -> Iterator[tuple[str, bool]]:
    """Each relative path that the text links to, and whether it is shown as a picture."""
    yield from ((unquote(found[3] or found[4]), bool(found[1])) for found in _LINK.finditer(text))
    yield from ((unquote(path), True) for path in _PICTURE.findall(text))


def without_dead_links(text: str, page: str, names: Collection[str]) -> str:
    """A link to anything but these files becomes its words."""

    def link(found: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(found[3] or found[4])))
        return found[0] if any(f"{name}/".startswith(f"{target}/") for name in names) else found[2]

    text = re.sub(r"(?m)^Compare your answers with the \[solutions\]\(.*\)\.\n*", "", text)
    text = re.sub(r" Worked answers are in \[.*?\)\.", "", text)
    return _LINK.sub(link, text)
