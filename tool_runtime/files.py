"""Read a text file or say where it is damaged, and write one whole or not at all."""

import errno
import json
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from tool_runtime.errors import BadText, NotOurs

MAX_BYTES = 200_000_000
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030", "big5hkscs")
_NO_ACCENTS = re.compile(r"[\0-\x7f\ue000-\uf8ff]+")  # ASCII, and the private codes that GBK can pass for.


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
    """A few accents can mislead it. UTF-8 whose only byte outside ASCII is a bad one passes for Windows-1252."""
    import chardet  # slow to import

    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS + others)["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    """A user's text, in the encoding that chardet finds. Raises BadText, whose message does not name the file."""
    return decode_as(data, encoding_of(data))


def decode_as(data: bytes, encoding: str) -> str:
    """The text in the encoding that chardet found. Its two known mistakes are refused, and no other is tried."""
    if encoding.lower().startswith("utf"):
        return _strictly(data, encoding)
    # One bad byte rules UTF-8 out for chardet, and none of its options allows for one.
    sound = data.decode("utf-8", "ignore")
    accents, bad_bytes = len(_NO_ACCENTS.sub("", sound)), len(data) - len(sound.encode())
    is_chinese = encoding.lower().startswith(("gb", "big5"))
    if accents and (bad_bytes == 1 or accents >= bad_bytes * (3 if is_chinese else 0.5)):
        _strictly(data, "utf-8")  # This names the bad byte.
    text = _strictly(data, encoding)
    # An accent and the letter after it can pass for a Chinese character, in the middle of a Western word.
    words = (found[0] for found in re.finditer(r"[A-Za-z]?[^\0-\x7f]+[A-Za-z]?", text))
    if is_chinese and all(len(word) <= 4 and re.search("[A-Za-z]", word) for word in words):
        raise BadText("it has too few accents to show its encoding. Open it, and save it as UTF-8.")
    return text


def decode_named(data: bytes, name: str) -> str:
    """As `decode`, with the file's name in the error."""
    with _naming(name):
        return decode(data)


def read_users_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """A file that a person typed, in any editor. Raises OSError or BadText."""
    return decode_named(read_bytes(path, max_bytes), path.name)


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """A notebook, JSON or a file of ours, with no guess. Raises OSError or BadText.

    It is UTF-8, unless its first bytes show UTF-16 or UTF-32, as after PowerShell's `>`. That is `json.loads`' rule.
    """
    data = read_bytes(path, max_bytes)
    with _naming(path.name):
        return _strictly(data, json.detect_encoding(data))


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except BadText as problem:
        raise BadText(f"{name}: {problem}") from None


def _strictly(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        lines = re.split(r"\r\n?|\n", error.object[: error.start].decode(encoding, "replace").lstrip("\ufeff"))
        place = f"line {len(lines)}, column {len(lines[-1]) + 1}"
        problem = f"a byte (0x{error.object[error.start]:02X}) that is not {encoding.upper().removesuffix('-SIG')}"
        raise BadText(f"{place} has {problem}. Retype that character, and save the file as UTF-8.") from None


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
    data = read_bytes(path) if path.exists() else b""
    if (text := data.decode(json.detect_encoding(data), "replace")).strip() and not is_ours(text):
        raise NotOurs(f"{path} holds something other than {kind}, so it was left alone. Choose another name.")
