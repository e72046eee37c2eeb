"""Which language a course folder is in, and the course's messages in that language."""

import io
import json
import re
from collections.abc import Sequence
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
MAX_MESSAGE_CHARS = 2_000  # A longer one quotes a huge answer, and would be slow to match.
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
        return read_po(io.StringIO(read_text(path) if path.is_file() else "", newline=None), abort_invalid=True)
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
    known = dict(pair for name in (KIT, *catalogues) for pair in translations(language, name).items())
    return _matched(message, known)[1] if len(message) <= MAX_MESSAGE_CHARS else message


def _matched(message: str, known: dict[str, str]) -> tuple[int, str]:
    """How many characters are left in English, and the translation that leaves the fewest.

    An entry with {0} fits any text in that place. That text may be a message too.
    """
    if (text := message.strip()) in known:
        return 0, message.replace(text, known[text])
    readings = [(len(message), message)]
    for english in filter(PLACEHOLDER.search, known):
        if found := re.fullmatch("(.*?)".join(map(re.escape, PLACEHOLDER.split(english)[::2])), message, re.DOTALL):
            left, parts = zip(*(_matched(part, known) for part in found.groups()), strict=True)
            readings.append((sum(left), _filled(known[english], parts)))
    return min(readings)


def _filled(text: str, parts: Sequence[str]) -> str:
    """A placeholder that the English lacks becomes nothing."""
    return PLACEHOLDER.sub(lambda place: "".join(parts[int(place[1]) :][:1]), text)
