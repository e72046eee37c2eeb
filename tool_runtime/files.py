"""Read a text file however it was saved, and write one whole or not at all."""

import errno
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

MAX_BYTES = 200_000_000
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030", "big5hkscs")


def read_bytes(path: Path, max_bytes: int = MAX_BYTES) -> bytes:
    """Raises OSError, whose `strerror` suits a message. A file that is too large is not read."""
    if path.stat().st_size > max_bytes:
        raise OSError(errno.EFBIG, f"it is over the limit of {max_bytes:,} bytes")
    with path.open("rb") as file:
        return file.read(max_bytes)


def decode(data: bytes) -> str:
    """Bytes that are no text at all come out as nonsense, for the caller's parser to refuse."""
    import chardet  # slow to import

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    return data.decode(found["encoding"] or "utf-8", "replace")


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, max_bytes))


@contextmanager
def replacing(path: Path, mode: int | None = None) -> Iterator[Path]:
    """Give a draft to fill, and put it in the file's place in one step. Without `mode`, the permissions stay."""
    draft = path.with_name(f".{uuid4().hex}.saving")
    if mode is None and path.exists():
        mode = stat.S_IMODE(path.stat().st_mode)
    try:
        draft.touch(0o666 if mode is None else 0o600)
        yield draft
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str, mode: int | None = None) -> None:
    with replacing(path, mode) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
