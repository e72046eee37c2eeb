"""Tell students apart by files and folders alone, where no platform and no roster does. No mark is imported so."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from agent_course.grading._archives import Sent
from tool_runtime.folding import fold


class Entry(NamedTuple):
    sent: Sent
    names: list[str]  # The parts of its path that could be somebody's name.
    lesson: str | None  # None, unless it is a notebook.


class Owner(NamedTuple):
    name: str
    group: str
    sent: list[Sent]
    doubt: str = ""
    note: str = ""


def owners_of(entries: list[Entry]) -> list[Owner]:
    found = list(_owners(entries, 0, ""))
    bearers = Counter(fold(owner.name) for owner in found)
    return [
        owner._replace(name=f"{owner.name} ({owner.group})") if owner.group and bearers[fold(owner.name)] > 1 else owner
        for owner in found
    ]


def _owners(entries: list[Entry], depth: int, group: str) -> Iterator[Owner]:
    nameless = defaultdict(list)
    for entry in entries:
        if not entry.names[depth:]:
            nameless[entry.sent.parts[min(depth, len(entry.sent.parts) - 1)].removesuffix(".ipynb")].append(entry.sent)
    for part, sent in nameless.items():
        yield Owner(part, group, sent, "its name does not say whose it is. Put the student's name in it")
    named = _by_name(entries, depth)
    for name, inside in named.items():
        if _is_group(inside, depth + 1, is_alone=len(named) == 1):
            yield from _owners(inside, depth + 1, name)
        else:
            rivals = " and ".join(_rivals(inside, depth + 1)[:3])
            note = f"{rivals} were read as one student's. If they are not, add --roster"
            yield Owner(name, group, [entry.sent for entry in inside], note=rivals and note)


def _by_name(entries: list[Entry], depth: int) -> dict[str, list[Entry]]:
    """`Ana.ipynb` and the folder `ana` have the same name."""
    spellings: dict[str, str] = {}
    named = defaultdict(list)
    for entry in entries:
        for name in entry.names[depth : depth + 1]:
            named[spellings.setdefault(fold(name), name)].append(entry)
    return named


def _rivals(entries: list[Entry], depth: int) -> list[str]:
    """The names at this depth that have a lesson in common."""
    names = defaultdict(list)
    for name, inside in _by_name(entries, depth).items():
        for lesson in sorted({entry.lesson for entry in inside if entry.lesson}):
            names[lesson].append(name)
    return next((found for found in names.values() if len(found) > 1), [])


def _is_group(entries: list[Entry], depth: int, is_alone: bool) -> bool:
    """One student may have the same lesson in `old` and `final`, but people's names start with capitals."""
    named = _by_name([entry for entry in entries if entry.lesson is not None], depth)
    if is_alone:
        return len(named) > 1 or any(_is_group(inside, depth + 1, True) for inside in named.values())
    return sum(not name[0].islower() for name in _rivals(entries, depth)) > 1
