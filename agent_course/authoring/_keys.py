"""Find a key in a file, however the file was saved."""

import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from agent_course.settings import load_env
from agent_course.settings.env_file import parse
from agent_course.text.redaction import key_in, secrets_in, spellings
from tool_runtime.files import MAX_BYTES, read_users_text

MAX_NESTING = 3  # A workbook in a zip in a zip.
_PLAIN_WORDS = re.compile(r"[a-z_-]{,19}")  # Such as the "password" or "not-needed" that a local server takes.


class Keys:
    """Knows the providers' keys by their look, and the secrets of the environment and of `.env` by their values."""

    def __init__(self, folders: Iterable[Path]) -> None:
        paths = [load_env(), *(folder / ".env" for folder in folders)]
        # The shell's value hides the file's from the environment, and both are secret.
        settings = [os.environ, *(parse(read_users_text(path), path)[0] for path in paths if path and path.is_file())]
        self._names = {
            form: name for each in settings for name, value in secrets_in(each) for form in spellings([value])
        }

    def find(self, content: bytes, is_ours: bool) -> str | None:
        """Say where the first one is, without quoting it. In the course's own files, a plain word is only a word."""
        secrets = {form: name for form, name in self._names.items() if not (is_ours and _PLAIN_WORDS.fullmatch(form))}
        for where, text in _texts(content):
            found = [(text.find(form), f"the value of {name}") for form, name in secrets.items()]
            for place, what in [*found, (key_in(text), "what looks like a key")]:
                if place >= 0:
                    line = text.count("\n", 0, place) + 1
                    return f"{where or f'line {line}'}, holds {what}"
        return None


def _texts(content: bytes, where: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """The content as each likely encoding reads it, and the same for every part that is packed inside."""
    encodings = ["utf-8"]
    try:
        content.decode()
    except UnicodeDecodeError:
        encodings += ["cp1252", "gb18030"]
    if b"\0" in content:
        encodings += ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
        yield where, content.replace(b"\0", b"").decode("latin-1")  # Windows appends UTF-16 to a file in any encoding.
    yield from ((where, content.decode(encoding, "replace")) for encoding in encodings)
    if content.startswith(b"<?xml"):  # Word cuts a paragraph into runs, even inside a word.
        paragraphs = re.sub(rb"</(\w:p|si|text:p)>", b"\n", content)
        yield where, re.sub(rb"<[^<>]*>", b"", paragraphs).decode("utf-8", "replace")
    if depth < MAX_NESTING:
        for name, part in _parts(content):
            yield from _texts(part, where or name, depth + 1)


def _parts(content: bytes) -> Iterator[tuple[str, bytes]]:
    with suppress(Exception):  # A damaged or locked file raises many kinds of error.
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                for member in archive.infolist():
                    with suppress(Exception), archive.open(member) as file:
                        yield f"in its part {member.filename}", file.read(min(member.file_size, MAX_BYTES))
        elif content.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(content)) as unpacked:
                yield "once unpacked", unpacked.read(MAX_BYTES)
        elif content.startswith(b"%PDF"):
            from pypdfium2 import PdfDocument

            for number, page in enumerate(PdfDocument(content), 1):
                text = page.get_textpage().get_text_range().replace("\ufffe", "-")  # A hyphen at a line's end.
                yield f"page {number}", text.encode("utf-8", "replace")
