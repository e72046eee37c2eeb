"""A school: its tables, read once and indexed by name."""

import gc
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._paths import DATA
from .errors import DataError, NotFound, short
from .loading import FILE_NAMES, find_file, read_fields
from .names import StudentIndex, UniversityIndex, letters
from .records import Contact, Student, University


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Python's garbage collector would scan the growing tables again and again, and find nothing to free."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class School:
    def __init__(
        self,
        students: Iterable[Student] = (),
        universities: Iterable[University] = (),
        contacts: Iterable[Contact] = (),
        folder: Path | None = None,
        ignored_columns: Iterable[str] = (),
    ) -> None:
        self.students, self.universities, self.contacts = tuple(students), tuple(universities), tuple(contacts)
        self.subjects = tuple(dict.fromkeys(subject for student in self.students for subject in student.scores))
        self.folder, self.ignored_columns = folder, tuple(ignored_columns)
        self._students, self._universities = StudentIndex(self.students), UniversityIndex(self.universities)

    @classmethod
    @_collector_paused()
    def load(cls, folder: str | Path | None = None) -> "School":
        """Read a folder's tables. With no folder: the one that COURSE_DATA names, or else the sample school."""
        folder = Path(folder or os.environ.get("COURSE_DATA", "").strip() or DATA / "school").expanduser().absolute()
        if folder.is_file():
            raise DataError(f"{folder.name} is a file. Give the folder that holds it: {folder.parent}")
        try:
            paths = {kind: path for kind in FILE_NAMES if (path := find_file(folder, kind))}
        except OSError as error:
            raise DataError(f"Cannot open the folder {folder}: {error.strerror}. Check the path.") from None
        if "students" not in paths:
            raise DataError(f"{folder} has no table of students. Call it students or estudantes (.csv, .tsv or .xlsx).")
        rows: dict[str, list[dict[str, Any]]] = {kind: [] for kind in FILE_NAMES}
        ignored = []
        for kind, path in paths.items():
            rows[kind], unread = read_fields(path, kind)
            ignored += [f"{path.name}: {short(header)}" for header in unread]
        if not rows["students"]:
            raise DataError(f"{paths['students'].name} has headers and no students. Add a row for each student.")
        universities = [University(**fields) for fields in rows["universities"]]
        for name in (university.name for university in universities if "," in university.name):
            _mend_favourites(rows["students"], name)
        students = [Student(**fields) for fields in rows["students"]]
        return cls(students, universities, [Contact(**fields) for fields in rows["contacts"]], folder, ignored)

    @property
    def is_sample(self) -> bool:
        """Is this the course's own made-up school?"""
        return bool(self.folder and self.folder.resolve() == (DATA / "school").resolve())

    def student(self, name: str) -> Student:
        """The student with this user name, full name or first name. Raises NotFound; never guesses."""
        return self._students.find(name)

    def university(self, name: str) -> University:
        """The university with this name, alias or part of a name, allowing for a slip. Raises NotFound."""
        if not self.universities:
            raise NotFound("This school's data has no universities. They go in a table called universities.csv.")
        return self._universities.find(name)

    def is_exact(self, typed: str, university: University) -> bool:
        """Was the typed text this university's name or an alias? False means that it was corrected."""
        return letters(typed) in map(letters, (university.name, *university.aliases))

    def __repr__(self) -> str:
        counts = ", ".join(f"{kind}: {len(getattr(self, kind)):,}" for kind in (*FILE_NAMES, "subjects"))
        unread = f"; columns not read: {', '.join(self.ignored_columns)}" if self.ignored_columns else ""
        return f"<School with {counts}{unread}>"


def _mend_favourites(students: list[dict[str, Any]], name: str) -> None:
    """Put back together a name that was split as a list at its comma: "University of California, Berkeley"."""
    size, key = name.count(",") + 1, letters(name)
    for fields in students:
        liked = fields.get("favourite_universities", ())
        for i in range(len(liked) - size + 1):
            if letters("".join(liked[i : i + size])) == key:
                fields["favourite_universities"] = (*liked[:i], name, *liked[i + size :])
                break
