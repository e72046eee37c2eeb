"""Read one file with the reader for its format, or say why it cannot be read."""

from pathlib import Path

from tool_runtime.documents import _pdf, _text, _word
from tool_runtime.documents._parts import Contents, Unreadable
from tool_runtime.files import read_bytes

MAX_FILE_BYTES = 50_000_000
MAX_CHARS = 5_000_000
_READERS = {
    ".md": _text.read_markdown,
    ".markdown": _text.read_markdown,
    ".txt": _text.read_plain,
    ".pdf": _pdf.read,
    ".docx": _word.read,
}


def read(path: Path) -> Contents:
    if not (reader := _READERS.get(path.suffix.lower())):
        raise Unreadable("is not Markdown, text, PDF or Word (.docx). Save it as one of those")
    try:
        contents = reader(read_bytes(path, MAX_FILE_BYTES))
    except Unreadable:
        raise
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from None
    except Exception:  # A damaged file fails in many ways, in many layers.
        raise Unreadable("is damaged or locked. Save it again, with no password") from None
    contents.parts = [part for part in contents.parts if part.text.strip()]
    if not contents.parts:
        raise Unreadable("has no text")
    if sum(len(part.text) for part in contents.parts) > MAX_CHARS:
        raise Unreadable(f"is over the limit of {MAX_CHARS:,} characters. Split it")
    return contents
