"""What may leave this computer: code, the course's files as they were shipped, and what `--with` names."""

import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_course.authoring._keys import Keys
from agent_course.authoring.needs import Need
from agent_course.settings.shipped import as_shipped, installed, listed
from agent_course.text import count, visible
from agent_course.text.commands import command, quoted
from agent_course.workspace.course import CourseError
from tool_runtime.files import MAX_BYTES, expanded

MAX_SHOWN = 12  # Of the files that stay at home. Those that go are all shown.
_NEVER = re.compile(r"(?i)(^|/)(solutions|checks/hidden|\.git)(/|$)|(^|/)\.env(?!\.example$)[^/]*$|\.env$")
_HIDDEN = re.compile(r"(?i)(^|/)(\.|~\$|__pycache__/|thumbs\.db$|desktop\.ini$)")
_RESTORE = "If your version of a course's file is private, move it elsewhere, and restore the file from a fresh copy."
_CHOOSE = "Of the files in a folder, name only those that are needed. The rest then stay at home."


class NotNamed(Exception):
    """Something needs files that `--with` did not name. `files` says why, for each."""

    def __init__(self, files: Mapping[Path, str], tips: list[str]) -> None:
        super().__init__()
        self._files, self._tips = files, tips

    def advice(self, arguments: str, named: Sequence[Path]) -> str:
        """`arguments` is the command as it was given, less its `--with`s."""
        options = "".join(f" --with {quoted(path)}" for path in [*map(expanded, named), *map(_from_here, self._files)])
        lines = [
            "Nothing was written. These files are needed, and are copied only if you name them:",
            *(f"    {_from_here(path).as_posix()} ({why})" for path, why in self._files.items()),
            *(self._tips or ["If the code makes such a file itself, delete the old copy."]),
            "If others may read them, run:\n",
            f"    {command(arguments)}{options}",
        ]
        return visible("\n".join(lines))


class Parcel:
    """`files` is what goes out, by its path there. `notes` is what the sender should know.

    `named` is what `--with` was given. Only files inside `course`, or inside `beside`, can be named.
    """

    def __init__(self, course: Path, named: Sequence[Path], beside: Path | None = None) -> None:
        self.files: dict[str, bytes] = {}
        self.notes: list[str] = []
        self._course, self._homes = course, list(dict.fromkeys([beside or course, course]))
        self._keys, self._replaced = Keys(self._homes), set[str]()
        self.named = list(dict.fromkeys(file for path in named for file in self._named(path)))
        if sum(path.stat().st_size for path in self.named) > MAX_BYTES:
            raise CourseError(f"--with names over {MAX_BYTES // 10**6} MB. Share the largest files in another way.")

    def _named(self, given: Path) -> list[Path]:
        written = Path(os.path.abspath(expanded(given)))  # noqa: PTH100
        if not written.exists():
            raise CourseError(f"--with {given}: there is no such file or folder. Give its path from where you are.")
        path = self._allowed(written)
        if path in self._homes:
            raise CourseError(
                f"--with {given} is the whole of {path}. Name the files or folders in it that are needed."
            )
        if not path.is_dir():
            return [path]
        inside = sorted(each for each in path.rglob("*") if not each.is_dir() or each.resolve() != each)
        if not (files := list(self._in(path))):
            raise CourseError(f"--with {given}: the folder holds no file that can be copied. Leave it out.")
        lines = [f"--with {given} holds {count(len(files), 'file')}:", *(f"    {self.name(each)}" for each in files)]
        if left := [each for each in set(inside) - set(files) if "__pycache__" not in each.parts]:
            lines.append(self._list("Hidden files, links, solutions and hidden checks in it were left out", left))
        self.notes.append("\n".join(lines))
        return files

    def _allowed(self, path: Path) -> Path:
        """The file's real path, if it may go out at all."""
        real = path.resolve()
        if any(each.is_symlink() and self._home(each.parent.resolve()) for each in (path, *path.parents)):
            raise CourseError(f"{path} is reached through a link, and links are not followed. Put a copy in its place.")
        if not self._home(real):
            raise CourseError(f"{path} is outside {self._homes[0]}. Copy it into that folder, and name the copy.")
        if _NEVER.search(self.name(real)):
            raise CourseError(f"{self.name(real)} cannot go out: solutions, hidden checks and .env never do.")
        return real

    def _home(self, path: Path) -> Path | None:
        return next((home for home in self._homes if path.is_relative_to(home)), None)

    def _in(self, folder: Path) -> Iterator[Path]:
        for path in sorted(folder.rglob("*")):
            is_private = _HIDDEN.search(path.relative_to(folder).as_posix()) or _NEVER.search(self.name(path))
            if not is_private and path.is_file() and path.resolve() == folder.resolve() / path.relative_to(folder):
                yield path

    def name(self, path: Path) -> str:
        """Its path from the course's folder, or else from the folder beside."""
        home = next(home for home in reversed(self._homes) if path.is_relative_to(home))
        return path.relative_to(home).as_posix()

    def code(self, path: Path) -> bytes:
        """A file that goes without being named, since it is a chosen lesson, a check or imported code."""
        is_installed = not self._home(path) or "site-packages" in path.parts  # An installer may use links.
        return (path if is_installed else self._allowed(path)).read_bytes()

    def content(self, path: Path) -> bytes | None:
        """A file that was named, or else the course's own file of that name, as it was shipped."""
        if path in self.named:
            return path.read_bytes()
        if not path.is_relative_to(self._course):
            return None
        name = self.name(path)
        content = as_shipped(name, path) or as_shipped(name, installed(name))
        if content and "/" in name and path.is_file() and path.read_bytes().split() != content.split():
            self._replaced.add(name)
        return content

    def add(self, name: str, content: bytes, is_ours: bool = False) -> None:
        self.refuse_keys(name, content, is_ours)
        self.files[name] = content

    def add_data(self, name: str, path: Path) -> None:
        """Add `content(path)`, if there is any."""
        if (content := self.content(path)) is not None:
            if path in self.named:
                self.refuse_keys(self.name(path), content, self.name(path) in listed())
            self.files[name] = content

    def refuse_keys(self, where: str, content: bytes, is_ours: bool) -> None:
        if found := self._keys.find(content, is_ours):
            raise CourseError(
                f"{where}, {found}. Nothing was written. Take it out: a key belongs in .env, and code reads it with "
                'os.environ["NAME"].'
            )

    def spelt_out(self, need: Need) -> Need:
        """With every file that it stands for and that could go out, and those of ours that only the package has."""
        if not self._home(need.path):
            if need.files or need.path.is_dir():
                fix = f"Copy it into {self._homes[0]}, and change that line."
                self.notes.append(f"{need.by} names {need.path}, which others will not have. {fix}")
            return replace(need, files=())
        files = {*need.files, *(self._in(need.path) if need.path.is_dir() else ())}
        if need.by_course_path and need.path.is_relative_to(self._course):
            start = f"{self.name(need.path)}/"
            ours = (name for name in listed() if f"{name}/".startswith(start) and installed(name).is_file())
            files.update(self._course / name for name in ours)
            files = {path for path in files if not path.is_relative_to(self._course / "scratch")}  # Lessons fill it.
        return replace(need, files=tuple(sorted(path for path in files if not _NEVER.search(self.name(path)))))

    def require(self, needs: Iterable[Need], going: Iterable[Path]) -> None:
        """Stop unless each need is met by the files that are `going`. One file is enough for a folder."""
        going, missing, left = set(going), dict[Path, str](), set[Path]()
        has_edits = has_choice = False
        for need in sorted(needs, key=lambda need: need.files != (need.path,)):  # Single files first.
            lacking = [path for path in need.files if path not in going and path not in missing]
            edited = [path for path in lacking if "sha256" in listed().get(self.name(path), {})]
            has_edits |= bool(edited)
            missing |= dict.fromkeys(edited, f"you changed this file of the course, and {need.by} needs it")
            if lacking and len(lacking) == len(need.files) and not edited:
                what = "it" if lacking == [need.path] else self.name(need.path)
                missing |= dict.fromkeys(lacking, f"{need.by} names {what}")
                has_choice |= len(lacking) > 1
            left.update(lacking)
        if missing:
            raise NotNamed(missing, [_RESTORE] * has_edits + [_CHOOSE] * has_choice)
        self.left("These stay at home, since no --with names them", left)
        replaced = [self._course / name for name in self._replaced]
        self.left("Your changes to these stay at home, since no --with names them. The originals go out", replaced)

    def left(self, why: str, paths: Iterable[Path]) -> None:
        if paths := list(paths):
            self.notes.append(self._list(why, paths))

    def _list(self, title: str, paths: Sequence[Path]) -> str:
        names = sorted(map(self.name, paths))
        rest = [f"and {len(names) - MAX_SHOWN:,} more"] * (len(names) > MAX_SHOWN)
        return "\n    ".join([f"{title}:", *names[:MAX_SHOWN], *rest])


def _from_here(path: Path) -> Path:
    try:
        return Path(os.path.relpath(path))
    except ValueError:  # On another drive.
        return path


def require_new(place: Path) -> None:
    if place.is_file() or (place.is_dir() and any(place.iterdir())):
        raise CourseError(f"{place} is already there, and was left alone. Choose a new name.")


def write_new(place: Path, files: Mapping[str, bytes], as_zip: bool = False) -> None:
    """Write a new folder or zip: all of it or none."""
    require_new(place)
    place.parent.mkdir(parents=True, exist_ok=True)
    # An empty folder may be somebody's working folder, so it is filled and not replaced.
    with TemporaryDirectory(prefix=".writing-", dir=place if place.is_dir() else place.parent) as scratch:
        draft = Path(scratch, "draft")
        if as_zip:
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in sorted(files.items()):
                    archive.writestr(f"{place.stem}/{name}", content)
        else:
            for name, content in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)
        if place.is_dir():
            for part in draft.iterdir():
                part.rename(place / part.name)
        else:
            draft.rename(place)
