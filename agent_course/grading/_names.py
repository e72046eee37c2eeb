"""What the name of a file or a folder says about its owner."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from agent_course.grading._archives import Sent
from tool_runtime.folding import words

_MOODLE = re.compile(r"(.*?)_(\d+)_assign(?:submission|feedback)_.*")
_BLACKBOARD = re.compile(r"(.+_.+)_attempt_\d{4}(?:-\d\d){5}(?:_.+|\.txt)")
_CANVAS_ANONYMOUS = re.compile(r"(?i)anon_(late_)?([a-z\d]{5})_(?:late_)?(?:\d+_.+|text\.html|link\.html)")
_CANVAS = re.compile(
    r"(?i)([^\W\d_][^_\s]*|[^\W\d]+?)_(late_)?(?!(?:19|20)\d\d_\d\d?_)([1-9]\d*)_(?:[1-9]\d*_.+|text\.html|link\.html)"
)  # The year and the month of a date are not Canvas's two numbers.
_ENDING = re.compile(r"(?i)( ?\(\d+\)|-Copy\d+)*(\.ipynb)?\.[a-z\d]{1,5}$")


class Sender(NamedTuple):
    """As a platform wrote it. For Blackboard, `name` is the assignment's name and then the login."""

    platform: str
    name: str
    id: str = ""
    is_late: bool = False


def sender_in(name: str) -> Sender | None:
    if found := _MOODLE.fullmatch(name):
        return Sender("moodle", found[1], found[2])
    if found := _BLACKBOARD.fullmatch(name):
        return Sender("blackboard", found[1])
    if found := _CANVAS_ANONYMOUS.fullmatch(name):
        return Sender("anonymous", f"anon_{found[2]}", found[2], "_late_" in name[:16].lower())
    if (found := _CANVAS.fullmatch(name)) and "." in name:
        return Sender("canvas", found[1], found[3], bool(found[2]))
    return None


def is_receipt(name: str) -> bool:
    """Blackboard adds one to each attempt."""
    return bool(re.search(r"_attempt_[\d-]{19}\.txt$", name))


class Namer:
    """Takes out of a name what belongs to the course: a lesson's name or number, and the names of its folders."""

    def __init__(self, lessons: Iterable[str]) -> None:
        stems = [stem for stem in lessons if words(stem)]
        self._lessons = [set(words(name)) for name in [*stems, "notebooks", "solutions", "untitled"]]
        spelt = ("[ _-]".join(map(re.escape, re.split("[ _-]", stem))) for stem in sorted(stems, key=len, reverse=True))
        self._stem = re.compile(rf"(?i)(?<![^\W_])({'|'.join(spelt) or '$^'})(?![^\W_])")

    def names_in(self, sent: Sent) -> list[str]:
        last = len(sent.parts) - (not sent.path.is_dir())
        return [name for depth, part in enumerate(sent.parts) if (name := self._rest(part, depth == last))]

    def _rest(self, name: str, is_file: bool) -> str:
        """What is left may be a person's name. Google Classroom writes the student's, " - ", and the file's."""
        pieces = (_ENDING.sub("", name) if is_file or name.lower().endswith(".zip") else name).split(" - ")
        kept = [piece for piece in pieces if not any(set(words(piece)) <= lesson for lesson in self._lessons)]
        if kept[1:]:
            kept = [piece for piece in kept if not re.match(r"\d\d[_ ]", piece)] or kept
        return " - ".join(filter(None, (self._stem.sub("", piece).strip(" _-") for piece in kept)))
