"""Find who handed in what, in a folder or in the zip that a platform gives."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from agent_course.grading._archives import Unpacker
from agent_course.grading._marks import MAX_NOTEBOOK_BYTES, Marks
from agent_course.grading._names import Owner, is_groups, is_persons, owner_of
from agent_course.workspace.course import LABEL, labels_in
from tool_runtime.errors import Explained
from tool_runtime.files import read_text
from tool_runtime.folding import fold

MAX_ZIP_DEPTH = 2
_NOT_THEIR_WORK = (
    "solutions",
    "__MACOSX",
    "__pycache__",
    "Thumbs.db",
    "desktop.ini",
)  # They may send the whole course.
_NOTEBOOK = re.compile(r"(?i)\.ipynb(\.(json|txt))?$")
_INSTRUCTORS = re.compile(r"(?i)\.(csv|tsv|xlsx)$|^(readme|index)\b")


@dataclass
class Student:
    name: str
    id: str = ""
    platform: str = ""
    files: list[Path] = field(default_factory=list)  # Those that can be run.
    late: list[str] = field(default_factory=list)  # The names of files that came late.
    notes: list[str] = field(default_factory=list)
    marks: list[Marks] = field(default_factory=list)
    listed: dict[str, str] | None = None  # Their row of the roster.


class Finder:
    """`notes` says how the folder was read. `is_listed` knows the roster's names, if there is one."""

    def __init__(self, scratch: Path, ours: Collection[Path], is_listed: Callable[[str], bool]) -> None:
        self._unpacker, self._ours, self._is_listed = Unpacker(scratch), {path.resolve() for path in ours}, is_listed
        self.notes: list[str] = []

    def students(self, place: Path) -> list[Student]:
        is_zip = place.is_file() and place.suffix.lower() == ".zip"
        try:
            entries = list(self._entries(self._unpacker.unpack(place) if is_zip else place, ""))
        except OSError as problem:
            fix = "Name the folder or the zip that holds the notebooks."
            raise Explained(f"Cannot read the folder {place}: {problem.strerror}. {fix}") from None
        own: dict[tuple[str, str], list[tuple[Owner, Path]]] = {}
        for group, entry in entries:
            owner = owner_of(entry.name, entry.is_file())
            own.setdefault(("", owner.id) if owner.id else (group, fold(owner.name)), []).append((owner, entry))
        bearers = Counter(name for _, name in own)
        students = [self._student(sent, group if bearers[name] > 1 else "") for (group, name), sent in own.items()]
        return sorted(students, key=lambda student: student.name.casefold())

    def _inside(self, folder: Path) -> list[Path]:
        entries = sorted(folder.iterdir(), key=lambda path: path.name.casefold())
        shown = (path for path in entries if not path.name.startswith((".", "~$")) and path.name not in _NOT_THEIR_WORK)
        return [
            path for path in shown if path.resolve() not in self._ours and not (path.is_symlink() and path.is_dir())
        ]

    def _entries(self, folder: Path, group: str) -> Iterator[tuple[str, Path]]:
        """Each file or folder that is one student's, with the group that it is in."""
        entries = self._inside(folder)
        for entry in entries:
            if entry.is_file() and _INSTRUCTORS.search(entry.name) and not owner_of(entry.name, True).id:
                self.notes.append(f"{entry.name} was not taken for a student's work.")
            elif entry.is_file() and entry.suffix.lower() == ".zip" and is_groups(entry.stem):
                yield from self._entries(self._unpacker.unpack(entry), entry.stem)
            elif entry.is_dir() and self._is_group(entry, is_alone=sum(each.is_dir() for each in entries) == 1):
                self.notes.append(f"The folder {entry.name} was read as a group of students.")
                yield from self._entries(entry, entry.name)
            else:
                yield group, entry

    def _is_group(self, folder: Path, is_alone: bool) -> bool:
        """A student's own folder may hold folders too, but they are not named as people are."""
        if owner_of(folder.name, False).id or self._is_listed(folder.name):
            return False
        inside = {
            entry: owner_of(entry.name, entry.is_file()) for entry in self._inside(folder) if self._work_in(entry)
        }
        if any(owner.id or self._is_listed(owner.name) for owner in inside.values()):
            return True
        people = [entry for entry, owner in inside.items() if is_persons(owner.name)]
        if not is_persons(folder.name):
            below = (entry for entry in inside if entry.is_dir())
            return len(people) > (not is_groups(folder.name)) or any(self._is_group(each, True) for each in below)
        lessons = Counter(lesson for entry in people for lesson in set(map(_first_label, self._work_in(entry))))
        in_folders = sum(entry.is_dir() for entry in people)
        return in_folders > 1 and (is_alone or max(lessons.values()) > 1)

    def _files_in(self, entry: Path) -> list[Path]:
        return [path for each in self._inside(entry) for path in self._files_in(each)] if entry.is_dir() else [entry]

    def _work_in(self, entry: Path) -> list[Path]:
        return [path for path in self._files_in(entry) if _NOTEBOOK.search(path.name) or path.suffix.lower() == ".zip"]

    def _student(self, sent: list[tuple[Owner, Path]], group: str) -> Student:
        owner = sent[0][0]
        student = Student(f"{owner.name} ({group})" if group else owner.name, owner.id, owner.platform)
        student.late = [entry.name for each, entry in sent if each.late]
        if not owner.id and len({entry.is_dir() for _, entry in sent}) > 1:
            student.notes.append(f"{' and '.join(entry.name for _, entry in sent)} were taken as one student's")
        elif not owner.id and sent[0][1].is_file() and re.match(r"\d\d_", owner.name):
            student.notes.append("the file's name does not say whose it is")
        files = [path for _, entry in sent for path in self._unzipped(entry, student, MAX_ZIP_DEPTH)]
        student.files = [path for path in files if _NOTEBOOK.search(path.name)]
        checked = {_first_label(path) for path in student.files} | {""}
        student.files += [path for path in files if path.suffix.lower() == ".py" and _first_label(path) not in checked]
        if files and not student.files:
            names = ", ".join(path.name for path in files[:5])
            student.notes.append(f"{names} cannot be graded: it takes the notebook (.ipynb), with its check() cells")
        return student

    def _unzipped(self, entry: Path, student: Student, depth: int) -> Iterator[Path]:
        for path in self._files_in(entry):
            if path.suffix.lower() != ".zip" or not depth:
                yield path
                continue
            try:
                yield from self._unzipped(self._unpacker.unpack(path), student, depth - 1)
            except Explained as problem:
                student.notes.append(str(problem))


def _first_label(path: Path) -> str:
    """The lesson of the first exercise that a file checks."""
    if not path.is_file() or path.stat().st_size > MAX_NOTEBOOK_BYTES:
        return ""
    labels = LABEL.findall(read_text(path)) if path.suffix.lower() == ".py" else labels_in(path)
    return labels[0].partition(".")[0] if labels else ""
