"""Find who handed in what. A platform's file names or the roster settle it; whatever they leave open is held."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from agent_course.grading._archives import Sent, Unpacker
from agent_course.grading._cells import cells_or_none, code_of, labels_of
from agent_course.grading._layout import Entry, owners_of
from agent_course.grading._names import Namer, Sender, is_receipt, sender_in
from agent_course.grading.results import Student
from agent_course.grading.roster import Match, Roster
from agent_course.settings.shipped import listed
from agent_course.text.editions import EDITION
from tool_runtime.folding import letters, words
from tool_runtime.paths import HANDOUT

NOTEBOOK = re.compile(r"(?i)\.ipynb(\.(json|txt))?$")
_INSTRUCTORS = re.compile(r"(?i).*\.(csv|tsv|xlsx)|(readme|index)\b.*|.*-written(-\d+)?\.(html|json)")
_OUR_FOLDERS = {"agent_course", "helpers", "tool_runtime", "checks", "data", "docs", "images", "scratch", "tests"}
_OUR_FOLDERS |= {"translations"}
_UNKNOWN = {
    "anonymous": "this is anonymous work. Post the grades in Canvas and download it again, or give the roster a "
    "column called Anonymous ID",
    "canvas": "no one on the roster has both this name and this number. If it is a group's, give the roster a Group "
    "column",
    "moodle": "no one on the roster has both this name and this number. If it is a group's, give --roster the grading "
    "worksheet, which has a Group column",
}


@dataclass
class _Pile:
    """The files that came under one name."""

    name: str
    sender: Sender | None = None
    match: Match = Match([])
    sent: list[Sent] = field(default_factory=list)
    doubt: str = ""
    note: str = ""


class Finder:
    """`notes` says how the folder was read. `lessons` is all of the course's."""

    def __init__(self, scratch: Path, roster: Roster, lessons: Collection[Path]) -> None:
        self._unpacker, self._roster, self._namer = Unpacker(scratch), roster, Namer(path.stem for path in lessons)
        self._solutions = {path.name: path.parent / "solutions" / path.name for path in lessons}
        self._our_names = {name for name in listed() if "/" not in name} | {HANDOUT, EDITION}
        self.notes: list[str] = []

    def students(self, place: Path, ours: Collection[Path] = ()) -> list[Student]:
        """One for each row of the roster, and then those who match no row. `ours` are the instructor's own files."""
        everything = self._unpacker.everything_in(place)
        feedback = {sent.parts[:-1] for sent in everything if sent.parts[-1] == "class.html"}
        own = {path.resolve() for path in ours}
        piles = self._piles(
            [
                sent
                for sent in everything
                if sent.path.resolve() not in own and not (sent.parts[:-1] in feedback and sent.path.suffix == ".html")
            ]
        )
        rows, strangers = [Student(row["name"], listed=row) for row in self._roster.rows], []
        for pile in sorted(piles, key=lambda pile: pile.name.casefold()):
            if pile.match.is_certain:
                for row in pile.match.rows:
                    self._give(pile, rows[row])
            else:
                strangers.append(self._give(pile, Student(pile.name, doubts=self._doubts(pile))))
                for row in pile.match.rows:
                    rows[row].doubts.append(f"the work called {pile.name} may be theirs. Settle whose it is")
        for student in rows:
            _settle_absence(student, [each.name for each in strangers if each.files or each.unread])
        return rows + strangers

    def _piles(self, everything: list[Sent]) -> Iterator[_Pile]:
        piles: dict[object, _Pile] = {}
        senders, rest = {sent: self._sender_of(sent) for sent in everything}, []
        titles = [sender.name for sender in senders.values() if sender and sender.platform == "blackboard"]
        title = os.path.commonprefix(titles).rpartition("_")[0]  # The name of the assignment in Blackboard.
        for sent, sender in senders.items():
            if sender:
                pile = _Pile(sender.name.removeprefix(f"{title}_"), sender, self._roster.of_sender(sender))
                piles.setdefault(sender[:3], pile).sent.append(sent)
            elif (pile := self._on_roster(sent)).match.rows:
                piles.setdefault((letters(pile.name), *pile.match.rows), pile).sent.append(sent)
            elif len(sent.parts) == 1 and _INSTRUCTORS.fullmatch(sent.parts[0]):
                self.notes.append(f"{sent.parts[0]} was not taken for a student's work.")
            else:
                rest.append(
                    Entry(sent, self._namer.names_in(sent), _lesson_of(sent.path) if _is_notebook(sent) else None)
                )
        yield from piles.values()
        owners = owners_of(rest)
        for group in dict.fromkeys(owner.group for owner in owners if owner.group and not self._roster.is_given):
            self.notes.append(f"The folder {group} was read as several students' work. If it is not, add --roster.")
        yield from (_Pile(owner.name, sent=owner.sent, doubt=owner.doubt, note=owner.note) for owner in owners)

    def _sender_of(self, sent: Sent) -> Sender | None:
        """A file in a student's own folder is theirs, even if its name happens to have the form of Canvas's."""
        for depth, part in enumerate(sent.parts):
            if sender := sender_in(part):
                folder = Sent(sent.parts[:depth], sent.path.parent)
                return None if sender.platform == "canvas" and self._on_roster(folder).match.is_certain else sender
        return None

    def _on_roster(self, sent: Sent) -> _Pile:
        """By the first part of its path that names somebody. A notebook whose path names two people is in doubt."""
        names = self._namer.names_in(sent)
        found = [_Pile(name, match=self._roster.of_name(name, names[:depth])) for depth, name in enumerate(names)]
        certain = [pile for pile in found if pile.match.is_certain]
        if len(rows := {row for pile in certain for row in pile.match.rows}) > 1 and _is_notebook(sent):
            return _Pile("/".join(names), match=Match(sorted(rows)))
        return next((pile for pile in certain + found if pile.match.rows), _Pile(""))

    def _doubts(self, pile: _Pile) -> list[str]:
        if pile.sender and pile.sender.platform in _UNKNOWN:
            is_doubtful = self._roster.is_given or pile.sender.platform == "anonymous"
            return [_UNKNOWN[pile.sender.platform]] * is_doubtful
        if not self._roster.is_given:
            return [pile.doubt] * bool(pile.doubt)
        names = " or ".join(self._roster.rows[row]["name"] for row in pile.match.rows[:3])
        what = f"this may be the work of {names}" if names else "this matches nobody on the roster"
        return [f"{what}. Name the file or folder with the student's whole name or login, as the roster has it"]

    def _give(self, pile: _Pile, student: Student) -> Student:
        if pile.note and not self._roster.is_given:
            student.notes.append(pile.note)
        elif pile.match.group:
            student.group = pile.match.group
            student.notes.append(f"handed in by the group {student.group}")
        elif pile.sender:
            student.id, student.platform = pile.sender.id, pile.sender.platform
        elif student.files or student.unread:
            student.notes.append(f"also handed in as {pile.name}")
        student.late += [x.parts[-1] for x in pile.sent if any(s and s.is_late for s in map(sender_in, x.parts))]
        files = self._work([sent.path for sent in pile.sent if _is_notebook(sent)], pile.sent)
        student.files += files
        others = [sent for sent in pile.sent if not (_is_notebook(sent) or sent.path in files or sent.path.is_dir())]
        student.unread += [
            sent.problem or f"{sent.parts[-1]} cannot be graded"
            for sent in others
            if not (files and (is_receipt(sent.parts[-1]) or self._is_the_courses(sent)))
        ]
        return student

    def _work(self, notebooks: list[Path], everything: list[Sent]) -> list[Path]:
        """They may send the whole course. Our solutions in it are left out, unless they are all that there is."""
        ours = {path for path in notebooks if path.parent.name == "solutions" and self._is_our_solution(path)}
        lessons = {_lesson_of(path) for path in notebooks if path not in ours}
        work = [path for path in notebooks if path not in ours or not lessons]
        scripts = (sent for sent in everything if sent.path.suffix.lower() == ".py" and not sent.problem)
        return work + [sent.path for sent in scripts if not self._is_the_courses(sent) and _lesson_of(sent.path)]

    def _is_the_courses(self, sent: Sent) -> bool:
        """Is it one of the other files of a hand-out? Those hold no answer."""
        return sent.parts[-1] in self._our_names or not _OUR_FOLDERS.isdisjoint(sent.parts[:-1])

    def _is_our_solution(self, path: Path) -> bool:
        theirs, ours = cells_or_none(path), cells_or_none(self._solutions.get(path.name, Path()))
        is_titled_so = bool(theirs) and theirs[0].source.startswith("# Solutions to ")
        return is_titled_so or bool(ours) and code_of(theirs) == code_of(ours)


def _is_notebook(sent: Sent) -> bool:
    return bool(NOTEBOOK.search(sent.parts[-1])) and not sent.problem and sent.path.is_file()


def _lesson_of(path: Path) -> str:
    """By the first exercise that it checks."""
    return next((label.partition(".")[0] for label in labels_of(cells_or_none(path))), "")


def _settle_absence(student: Student, strangers: list[str]) -> None:
    """A 0 is for someone who certainly sent nothing. Moodle's worksheet also says who was late."""
    status = words((student.listed or {}).get("Status", ""))
    if student.files or student.unread:
        student.late = student.late or ["the work"] * ("late" in status)
    elif status[:1] == ["submitted"]:
        student.doubts.append("the roster says that they handed in, but no file of theirs is here. Download it again")
    elif strangers and not student.doubts:
        names = ", ".join(strangers[:3]) + ", ..." * (len(strangers) > 3)
        student.doubts.append(
            f"nothing has their name, but some work has no certain owner ({names}). Settle that first"
        )
