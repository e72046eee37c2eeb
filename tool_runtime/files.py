"""Read a text file however it was saved, and write one whole or not at all."""

import errno
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from tool_runtime.errors import NotOurs

MAX_BYTES = 200_000_000
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030", "big5hkscs")


def expanded(path: str | Path) -> Path:
    """With `~` spelt out. Path.expanduser would raise on an unknown `~name`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: Path, max_bytes: int = MAX_BYTES) -> bytes:
    """Raises OSError, whose `strerror` suits a message. A file that is too large is not read."""
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        if status.st_size > max_bytes:
            raise OSError(errno.EFBIG, f"it is over the limit of {max_bytes:,} bytes")
        # read(n) reserves n bytes, so only a pipe or a device, which may have no end, is asked for the limit.
        return file.read(status.st_size if stat.S_ISREG(status.st_mode) else max_bytes)


def encoding_of(data: bytes, *others: str) -> str:
    import chardet  # slow to import

    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS + others)["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    """Bytes that are no text at all come out as nonsense, for the caller's parser to refuse."""
    return data.decode(encoding_of(data), "replace")


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, max_bytes))


@contextmanager
def replacing(path: Path, mode: int | None = None) -> Iterator[Path]:
    """Give a draft to fill, and put it in the file's place in one step.

    A link stays a link, and a read-only file is refused. Without `mode`, the permissions stay.
    """
    path = Path(os.path.realpath(path))
    if path.exists():
        if not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only", str(path))
        mode = mode or stat.S_IMODE(path.stat().st_mode)
    draft = path.with_name(f".{uuid4().hex}.saving")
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


def require_ours(path: Path, kind: str, is_ours: Callable[[str], object]) -> None:
    """Raise NotOurs if writing here would replace something that is not a `kind` of ours."""
    if path.exists() and (text := read_text(path)).strip() and not is_ours(text):
        raise NotOurs(f"{path} holds something other than {kind}, so it was left alone. Choose another name.")
