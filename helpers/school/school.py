"""A school: its tables, read once and indexed by name."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from helpers.school.records import Contact, Student, University
from tool_runtime.errors import DataError, NotFound
from tool_runtime.files import expanded
from tool_runtime.folding import letters
from tool_runtime.names import StudentIndex, UniversityIndex
from tool_runtime.paths import DATA
from tool_runtime.tables.gradebook import OUT_OF_TEN, Scale
from tool_runtime.tables.loading import FILE_NAMES, collector_paused, read_folder

if TYPE_CHECKING:
    import pandas


class School:
    """Its records keep every mark out of 10. `scale.show(mark)` gives one back as the school writes it."""

    def __init__(
        self,
        students: Iterable[Student] = (),
        universities: Iterable[University] = (),
        contacts: Iterable[Contact] = (),
        folder: Path | None = None,
        ignored_columns: Iterable[str] = (),
        notes: Iterable[str] = (),
        scale: Scale = OUT_OF_TEN,
        pass_mark: float | str | None = None,
    ) -> None:
        self.students, self.universities, self.contacts = tuple(students), tuple(universities), tuple(contacts)
        self.subjects = tuple(dict.fromkeys(subject for student in self.students for subject in student.scores))
        self.folder, self.ignored_columns = folder, tuple(ignored_columns)
        self.notes = list(notes)  # A sentence on each thing that loading skipped, converted or assumed.
        self.scale = scale
        self._pass_mark = None if pass_mark is None else scale.bound(pass_mark, "pass_mark")
        self._students, self._universities = StudentIndex(self.students), UniversityIndex(self.universities)

    @classmethod
    @collector_paused()
    def load(
        cls,
        folder: str | Path | None = None,
        scale: float | str | None = None,
        subjects: Sequence[str] | None = None,
        pass_mark: float | str | None = None,
    ) -> "School":
        """Read a folder's tables. With no folder: the one that COURSE_DATA names, or else the sample school.

        `scale` is the top mark or "letters" (COURSE_SCALE, or else 10). `subjects` names any that were not recognised.
        `pass_mark` is on that scale (COURSE_PASS_MARK, or else half of the top mark).
        """
        is_named = bool(folder)
        folder = expanded(folder or os.environ.get("COURSE_DATA", "").strip() or DATA / "school").absolute()
        if scale is None and not _is_sample(folder):
            scale = os.environ.get("COURSE_SCALE")
        read = read_folder(folder, scale, subjects)
        # The lessons name the sample's folder, so another school's pass mark does not change their answers.
        is_for_another = _is_sample(folder) and (is_named or os.environ.get("COURSE_SCALE"))
        if pass_mark is None and not is_for_another:
            pass_mark = pass_mark_setting(read.scale)
        students = [Student(**fields) for fields in read.rows["students"]]
        universities = [University(**fields) for fields in read.rows["universities"]]
        contacts = [Contact(**fields) for fields in read.rows["contacts"]]
        return cls(students, universities, contacts, folder, read.ignored, read.notes, read.scale, pass_mark)

    @property
    def pass_mark(self) -> float | None:
        """The lowest mark that passes, on the school's own scale. None if nobody has set it."""
        if self._pass_mark is None and not self.is_sample:
            return pass_mark_setting(self.scale)
        return self._pass_mark

    @property
    def is_sample(self) -> bool:
        """Is this the course's own made-up school?"""
        return bool(self.folder and _is_sample(self.folder))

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
        return f"<School with {counts}{unread}{'; see .notes' if self.notes else ''}>"

    def preview(self, students: int = 5, subjects: int = 6) -> "pandas.DataFrame":
        """A small table of what was read: the first students' last three marks, out of 10, oldest first."""
        import pandas

        first = self.students[:students]
        marks = {
            subject: [" > ".join(f"{mark:.3g}" for _, mark in each.history.get(subject, ())[-3:]) for each in first]
            for subject in self.subjects[:subjects]
        }
        return pandas.DataFrame(marks, index=[student.name for student in first])


def pass_mark_setting(scale: Scale) -> float | None:
    """COURSE_PASS_MARK, as a number on this scale."""
    setting = os.environ.get("COURSE_PASS_MARK", "").strip()
    try:
        return scale.bound(setting, "COURSE_PASS_MARK") if setting else None
    except DataError as error:
        raise DataError(f"{error} If the marks are on another scale, set COURSE_SCALE too.") from None


def _is_sample(folder: Path) -> bool:
    return folder.resolve() == (DATA / "school").resolve()
