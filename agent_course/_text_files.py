"""Read a text file that a person may have saved on Windows, and write one whole or not at all."""

import codecs
import stat
from pathlib import Path


class TooLarge(Exception):
    """The file is over its limit."""


def read_text(path: Path, max_bytes: int, *, lenient: bool = False) -> str:
    """UTF-16 where a byte-order mark says so, and otherwise UTF-8. Raises OSError, TooLarge or UnicodeError.

    `lenient` makes the best of any other bytes, for a file whose useful lines are ASCII.
    """
    with path.open("rb") as file:
        data = file.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise TooLarge
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace" if lenient else "strict")
    data = data.removeprefix(codecs.BOM_UTF8)
    if not lenient:
        return data.decode("utf-8")
    data = data.replace(b"\0", b"")  # From PowerShell's >>, which appends UTF-16 to a UTF-8 file.
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def write_text(path: Path, text: str, mode: int | None = None) -> None:
    """Replace the file in one step, so that an interruption loses nothing. Without `mode`, its permissions stay."""
    draft = path.with_name(f".{path.name}.saving")
    if mode is None and path.exists():
        mode = stat.S_IMODE(path.stat().st_mode)
    try:
        draft.touch(0o666 if mode is None else 0o600)
        draft.write_text(text, encoding="utf-8", newline="\n")
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
