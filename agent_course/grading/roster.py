"""A class list: who should have handed in, and how the platform knows them."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from agent_course.grading._names import Sender
from tool_runtime.folding import letters, name_words, words
from tool_runtime.tables.gradebook import read_people

# A roster's headers, without case, accents or spaces, under the name that a platform's import has for them.
_COLUMNS = {
    "Identifier": ("identifier", "identificador"),
    "ID": ("id", "canvasuserid"),
    "SIS User ID": ("sisuserid",),
    "SIS Login ID": ("sisloginid", "username", "login", "loginid", "usuario"),
    "ID number": ("idnumber", "studentid", "studentnumber", "matricula", "numerodeidentificacao", "ra", "学号", "學號"),
    "Email address": ("emailaddress", "email", "enderecodeemail"),
    "Anonymous ID": ("anonymousid", "anonid"),
    "Status": ("status",),
    "Section": ("section", "class", "turma"),
    "Group": ("group", "groups", "groupname", "grupo", "grupos", "小组"),
    "Maximum Grade": ("maximumgrade",),
}
_LOGINS = ("SIS User ID", "SIS Login ID", "ID number", "Email address")
_NUMBERS = {"canvas": "ID", "moodle": "Identifier", "anonymous": "Anonymous ID"}
MAX_WORDS = 20  # Of a file's name.


class Match(NamedTuple):
    """The rows that some work belongs to or, if it is not certain, may belong to."""

    rows: list[int]
    is_certain: bool = False
    group: str = ""


class Roster:
    def __init__(self, path: Path | None) -> None:
        self.is_given = path is not None
        self.rows = [_row(name, cells) for name, cells in read_people(path)] if path else []
        self._index: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number, row in enumerate(self.rows):
            for key in _keys(row):
                self._index[key].append(number)
        self._kinds = {kind for kind, _ in self._index}

    def _find(self, kind: str, key: str) -> list[int]:
        return self._index.get((kind, key), [])

    def of_sender(self, sender: Sender) -> Match:
        """A group's work has the group's name, with a number that may be anybody's. So the two have to agree."""
        if sender.platform == "blackboard":  # The assignment's name and the login may both hold an underscore.
            parts = sender.name.split("_")
            logins = (self._find("login", letters("_".join(parts[start:]))) for start in range(1, len(parts)))
            return Match(rows := next(filter(None, logins), []), len(rows) == 1)
        name, numbered = letters(sender.name), self._find(sender.platform, sender.id)
        if sender.platform == "anonymous":
            return Match(numbered, len(numbered) == 1)
        named = self._find("name", name)
        if sender.platform in self._kinds:
            agreed = [row for row in numbered if row in named or name in _other_names(self.rows[row])]
        else:
            agreed = [row for row in named if sender.id in self.rows[row].values()] or named
        if len(agreed) == 1:
            row = self.rows[agreed[0]]
            is_the_groups = agreed != named and name.endswith(letters(row["name"]))
            return Match(agreed, True, row.get("Group", "") if is_the_groups else "")
        if members := self._find("group", name):
            return Match(members, True, self.rows[members[0]]["Group"])
        return Match(agreed or named)

    def of_name(self, name: str, folders: list[str]) -> Match:
        """Certain if the name, or a part of it between dashes, is one person's whole name, login or address."""
        pieces = [piece for piece in name.split(" - ") if not piece.strip().isdecimal() or len(piece.strip()) > 4]
        pieces += [name, " ".join(word for word in words(name) if not word.isdecimal())]
        found = {row for piece in pieces for kind in ("login", "name") for row in self._find(kind, letters(piece))}
        sections = {letters(folder) for folder in folders}
        found = {row for row in found if letters(self.rows[row].get("Section", "")) in sections - {""}} or found
        if found:
            is_a_mere_count = re.fullmatch(r"\d{,3}|20\d\d", letters(name))  # Such as a lesson's number, or a year.
            return Match(sorted(found), len(found) == 1 and not is_a_mere_count)
        parts = words(name)[:MAX_WORDS]
        runs = {"".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end)}
        inside = {row for run in runs for kind in ("login", "name") for row in self._find(kind, run)}
        sharing = [set(self._find("word", part)) for part in parts]
        return Match(sorted(inside or (set.intersection(*sharing) if sharing else ())))


def _row(name: str, cells: dict[str, str]) -> dict[str, str]:
    given = {letters(header): cell for header, cell in cells.items()}
    row = {column: given[key] for column, keys in _COLUMNS.items() for key in keys if key in given}
    if "id" in given and given.keys().isdisjoint(("sisloginid", "sisuserid")):  # The school's number, not Canvas's.
        row["ID number"] = row.pop("ID")
    return row | {"name": name}


def _keys(row: dict[str, str]) -> set[tuple[str, str]]:
    """Canvas runs a name together, surname first. So a name is known in each order that it can be cut into."""
    parts = name_words(row["name"])
    keys = {("name", "".join(parts[cut:] + parts[:cut])) for cut in range(len(parts))}
    keys |= {("word", part) for part in parts}
    keys |= {("login", letters(row.get(column, ""))) for column in _LOGINS}
    keys |= {
        ("login", letters(row.get("Email address", "").partition("@")[0])),
        ("group", letters(row.get("Group", ""))),
    }
    keys |= {(platform, row.get(column, "").rpartition(" ")[2]) for platform, column in _NUMBERS.items()}
    return {key for key in keys if key[1]}


def _other_names(row: dict[str, str]) -> set[str]:
    """Moodle's names for a member's own folder: in anonymous marking, and with the group's name in front."""
    identifier = letters(row.get("Identifier", ""))
    return {identifier, identifier.rstrip("0123456789"), letters(f"{row.get('Group', '')} {row['name']}")} - {""}
