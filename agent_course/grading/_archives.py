"""List all that was handed in: the files in a folder or a zip, and those in the zips among them."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tool_runtime.errors import Explained, short
from tool_runtime.files import encoding_of

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_FILES = 50_000
MAX_ZIP_DEPTH = 3
_NEEDED = re.compile(r"(?i)\.(ipynb(\.\w+)?|py|zip)$")
_LITTER = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|site-packages|Thumbs\.db|desktop\.ini")
_UTF8 = 0x800


class Sent(NamedTuple):
    """A file, or an empty folder. `parts` is its path from the top, on which a zip counts as a folder."""

    parts: tuple[str, ...]
    path: Path
    problem: str = ""  # Why a zip or a link could not be opened.


class Unpacker:
    """The limits hold for all that it unpacks together, zips inside zips included."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._bytes, self._files, self._zips = scratch, 0, 0, 0

    def everything_in(self, place: Path) -> list[Sent]:
        try:
            if place.is_file() and _NEEDED.search(place.name):
                return list(self._walk(self._unpack(place), (), 1)) if _is_zip(place) else [Sent((place.name,), place)]
            return list(self._walk(place, (), 0))
        except OSError as problem:
            fix = "Name the folder or the zip that holds the notebooks."
            raise Explained(f"Cannot read the folder {place}: {problem.strerror}. {fix}") from None

    def _walk(self, folder: Path, parts: tuple[str, ...], zips: int) -> Iterator[Sent]:
        entries = sorted(path for path in folder.iterdir() if not _LITTER.fullmatch(path.name))
        if parts and not entries:
            yield Sent(parts, folder)
        for path in entries:
            here = (*parts, os.fsencode(path.name).decode("utf-8", "replace"))
            if path.is_symlink():  # In a cloned repository, it could lead to a classmate's work or to a solution.
                yield Sent(here, path, f"{path.name} is a link, and links are not followed")
            elif path.is_dir():
                yield from self._walk(path, here, zips)
            elif _is_zip(path) and zips < MAX_ZIP_DEPTH:
                try:
                    yield from self._walk(self._unpack(path), here, zips + 1)
                except Explained as problem:
                    yield Sent(here, path, str(problem).rpartition(". ")[0])
            else:
                yield Sent(here, path)

    def _unpack(self, path: Path) -> Path:
        """A new folder with the zip's files. Those that cannot be graded are there, but empty."""
        self._zips += 1
        folder = self._scratch / str(self._zips)
        try:
            with zipfile.ZipFile(path) as archive:
                members = [each for each in archive.infolist() if not _is_litter(each.filename)]
                _decode_names(members)
                self._admit(path, members)
                folder.mkdir()
                for member in members:
                    _extract(archive, member, folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as problem:
            fix = "Download it again, or unpack it yourself and give the folder."
            raise Explained(f"{path.name} is damaged, locked or not a zip ({short(str(problem))}). {fix}") from None
        return folder

    def _admit(self, path: Path, members: list[zipfile.ZipInfo]) -> None:
        for member in members:
            if re.search(r"^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)", member.filename):
                raise Explained(f"{path.name} holds a path that leaves it, {short(member.filename)}. Ask for it again.")
        size, files = self._bytes + sum(member.file_size for member in members), self._files + len(members)
        if size > MAX_UNPACKED_BYTES or files > MAX_FILES:
            limit = f"{MAX_UNPACKED_BYTES / 1e9:g} GB or {MAX_FILES:,} files"
            raise Explained(
                f"{path.name} unpacks to over the limit of {limit}. Unpack what you need, and give the folder."
            )
        self._bytes, self._files = size, files


def _is_litter(name: str) -> bool:
    """Such as a student's .venv, which has more files than a whole class's work."""
    return any(_LITTER.fullmatch(part) for part in re.split(r"[/\\]", name) if part not in (".", ".."))


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def _decode_names(members: list[zipfile.ZipInfo]) -> None:
    """Windows and macOS write names in their own encoding without saying which. Python has read them as cp437."""
    names = {member: member.orig_filename.encode("cp437") for member in members if not member.flag_bits & _UTF8}
    encoding = encoding_of(b"\n".join(names.values()), "cp850")
    for member, name in names.items():
        member.filename = name.decode(encoding, "replace")


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path) -> None:
    member.filename = re.sub(r'[:<>|"?*]', "_", member.filename.replace("\\", "/"))
    if member.is_dir() or _NEEDED.search(member.filename):
        archive.extract(member, folder)
    else:
        (folder / member.filename).parent.mkdir(parents=True, exist_ok=True)
        (folder / member.filename).touch()
