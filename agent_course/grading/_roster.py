"""A class list: who should have handed in, and how the platform knows them."""

from pathlib import Path

from agent_course.grading._submissions import Student
from tool_runtime.folding import fold, letters, words
from tool_runtime.tables.gradebook import read_people

# A roster's headers, without case, accents or spaces, under the name that a platform's import has for them.
_COLUMNS = {
    "Identifier": ("identifier", "identificador"),
    "ID": ("id",),
    "SIS User ID": ("sisuserid",),
    "SIS Login ID": ("sisloginid", "username", "login", "usuario"),
    "ID number": ("idnumber", "studentid", "studentnumber", "matricula", "numerodeidentificacao", "ra", "学号", "學號"),
    "Email address": ("emailaddress", "email", "enderecodeemail"),
    "Status": ("status",),
    "Section": ("section", "class", "turma"),
}
_KEYS = ("SIS User ID", "SIS Login ID", "ID number", "Email address")


class Roster:
    def __init__(self, path: Path | None) -> None:
        self._rows = [_row(name, cells) for name, cells in read_people(path)] if path else []
        self.is_given = path is not None

    def knows(self, name: str) -> bool:
        return bool(self._by_name(name))

    def _by_name(self, name: str) -> list[dict[str, str]]:
        """Canvas runs a name together, surname first. A first name alone will do if nothing fits better."""
        typed, parts = letters(name), words(name)
        found = [row for row in self._rows if typed and typed in map(letters, (row.get(key, "") for key in _KEYS))]
        found = found or [row for row in self._rows if typed in _spellings(row["name"])]
        return found or [row for row in self._rows if parts and parts == _spoken(row["name"])[: len(parts)]]

    def _matches(self, student: Student) -> list[dict[str, str]]:
        key = {"canvas": "ID", "moodle": "Identifier"}.get(student.platform, "")
        if any(row.get(key) for row in self._rows):  # The platform's own list, so its number decides.
            return [row for row in self._rows if row.get(key, "").rpartition(" ")[2] == student.id]
        name, _, group = student.name.removesuffix(")").rpartition(" (")
        found = self._by_name(student.name) or self._by_name(name)
        by_number = [row for row in found if student.id and student.id in row.values()]
        return by_number or [row for row in found if fold(row.get("Section", "")) == fold(group)] or found

    def joined(self, students: list[Student]) -> list[Student]:
        """A student for each row of the roster, with their work, and then those who match no row."""
        listed = [Student(row["name"], listed=row) for row in self._rows]
        strangers = []
        for student in students:
            found = self._matches(student)
            own = next((each for each in listed if found and each.listed is found[0]), None)
            if not own or found[1:] or (own.id and student.id and own.id != student.id):
                why = "more than one person" if found else "nobody"
                student.notes += [f"matches {why} on the roster"] if self.is_given else []
                strangers.append(student)
                continue
            if own.files or not (student.id or letters(student.name) in _spellings(own.name)):
                student.notes.append(f"handed in as {student.name}")
            own.id, own.platform = own.id or student.id, own.platform or student.platform
            own.files, own.late, own.notes = (
                own.files + student.files,
                own.late + student.late,
                own.notes + student.notes,
            )
        for own in listed:  # Moodle says so only on its worksheet.
            if own.files and not own.late and "late" in words((own.listed or {}).get("Status", "")):
                own.late = ["the work"]
        return listed + strangers


def _row(name: str, cells: dict[str, str]) -> dict[str, str]:
    given = {letters(header): cell for header, cell in cells.items()}
    row = {column: given[key] for column, keys in _COLUMNS.items() for key in keys if key in given}
    if "sisloginid" not in given and "sisuserid" not in given and "ID" in row:  # The school's number, not Canvas's.
        row["ID number"] = row.pop("ID")
    return row | {"name": name}


def _spoken(name: str) -> list[str]:
    surname, _, given = name.partition(",")
    return words(f"{given} {surname}")


def _spellings(name: str) -> set[str]:
    parts = _spoken(name)
    return {"".join(parts[cut:] + parts[:cut]) for cut in range(len(parts))}
