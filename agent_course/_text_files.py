"""Read a text file that a person may have saved on Windows."""

import codecs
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
