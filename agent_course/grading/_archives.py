"""Unpack a zip that somebody else made."""

import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from tool_runtime.errors import Explained, short

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_FILES = 50_000
_NEEDED = re.compile(r"(?i)\.(ipynb(\.\w+)?|py|zip)$")
_UTF8 = 0x800


class Unpacker:
    """The limits hold for all that it unpacks together, zips inside zips included."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._bytes, self._files, self._zips = scratch, 0, 0, 0

    def unpack(self, path: Path) -> Path:
        """A new folder with the zip's files. Those that cannot be graded are there, but empty."""
        self._zips += 1
        folder = self._scratch / str(self._zips)
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
                self._admit(path, members)
                folder.mkdir()
                for member in members:
                    _extract(archive, member, folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as problem:
            if isinstance(problem, Explained):
                raise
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


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path) -> None:
    with suppress(UnicodeError):  # A Mac writes names in UTF-8 without saying so.
        member.filename = member.filename if member.flag_bits & _UTF8 else member.filename.encode("cp437").decode()
    member.filename = re.sub(r'[:<>|"?*]', "_", member.filename.replace("\\", "/"))
    if member.is_dir() or _NEEDED.search(member.filename):
        archive.extract(member, folder)
    else:
        (folder / member.filename).parent.mkdir(parents=True, exist_ok=True)
        (folder / member.filename).touch()
