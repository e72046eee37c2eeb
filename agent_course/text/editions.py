"""Which language a course folder is in, and the course's messages in that language."""

import io
import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tool_runtime.errors import Explained
from tool_runtime.files import read_text
from tool_runtime.paths import COURSE, SHIPPED

if TYPE_CHECKING:
    from babel.messages import Catalog

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "pt-BR": "Português", "zh-CN": "简体中文"}
CATALOGUES = "notebooks/translations"
KIT = "kit"  # The catalogue of the banner and of the kit's other messages.
EDITION = "edition.json"
FORMAT_VERSION = 1
PLACEHOLDER = re.compile(r"\{(\d+)\}")


class EditionError(Explained, ValueError):
    """There is no such language, or one of its files is damaged."""


class Edition(NamedTuple):
    """A folder with no edition.json is in English."""

    notebooks: str = ENGLISH  # The language of notebooks/.
    opens: str = ENGLISH  # The language that `lab` opens.

    def folder(self) -> str:
        return "notebooks" if self.opens == self.notebooks else f"notebooks-{self.opens}"

    def as_bytes(self) -> bytes:
        return json.dumps({"version": FORMAT_VERSION, **self._asdict()}).encode()


def language_called(name: str) -> str:
    for language in LANGUAGES:
        if name.strip().lower().replace("_", "-") in (language.lower(), language.partition("-")[0]):
            return language
    raise EditionError(f"There is no edition in {name[:40]!r}. Use one of these: {', '.join(LANGUAGES)}.")


def edition_of(root: Path) -> Edition:
    if not (path := root / EDITION).is_file():
        return Edition()
    try:
        if (found := json.loads(read_text(path)))["version"] == FORMAT_VERSION:
            return Edition(language_called(found["notebooks"]), language_called(found["opens"]))
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    example = Edition("pt-BR", "pt-BR").as_bytes().decode()
    raise EditionError(f"{path} is damaged. Write the language of notebooks/ in it, as in {example}")


def catalogue_file(language: str, name: str) -> Path | None:
    """The course folder's own, or else the package's."""
    return next(filter(Path.is_file, (root / CATALOGUES / language / f"{name}.po" for root in (COURSE, SHIPPED))), None)


def read_catalogue(path: Path) -> "Catalog":
    """A file that is not there is an empty catalogue."""
    from babel.messages.pofile import PoFileError, read_po

    try:
        return read_po(io.StringIO(read_text(path) if path.is_file() else ""), abort_invalid=True)
    except PoFileError as problem:
        raise EditionError(
            f"{path}, line {problem.lineno + 1}, is not a gettext line. Put each text in double quotes, "
            'and write a quote inside it as \\".'
        ) from None


def translations(language: str, name: str) -> dict[str, str]:
    """Each English text of one catalogue, with its translation. One that is marked fuzzy waits for a translator."""
    return _pairs(path, read_text(path)) if (path := catalogue_file(language, name)) else {}


@cache
def _pairs(path: Path, text: str) -> dict[str, str]:
    """The text is part of the cache's key, so a correction takes effect at once."""
    return {str(x.id): str(x.string) for x in read_catalogue(path) if x.id and x.string and not x.fuzzy}


def language_here() -> str:
    """A notebook runs in its own folder, so editions that stand side by side each speak their own language."""
    with suppress(OSError):  # The working folder has been deleted.
        for language in LANGUAGES:
            if Path.cwd().is_relative_to(COURSE / f"notebooks-{language}"):
                return language
    return edition_of(COURSE).notebooks


def translated(message: str, *catalogues: str, language: str = "") -> str:
    """A finished English message, in this notebook's language. So the code that words it needs no marks."""
    language = language or language_here()
    return _matched(message, {k: v for name in (KIT, *catalogues) for k, v in translations(language, name).items()})


def _matched(message: str, known: dict[str, str]) -> str:
    """An entry with {0} fits any text in that place. That text may be a message too."""
    text = message.strip()
    if text in known:
        return message.replace(text, known[text])
    for english in sorted(filter(PLACEHOLDER.search, known), key=len, reverse=True):
        if found := re.fullmatch("(.*?)".join(map(re.escape, PLACEHOLDER.split(english)[::2])), message, re.DOTALL):
            parts = [_matched(part, known) for part in found.groups()]
            return _filled(known[english], parts)
    return message


def _filled(text: str, parts: list[str]) -> str:
    return PLACEHOLDER.sub(lambda place: "".join(parts[int(place[1]) :][:1]), text)
