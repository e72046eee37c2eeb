"""Finding people and universities by name. A person is never corrected; a university is, when that is safe."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from tool_runtime.errors import NotFound, short
from tool_runtime.folding import fold, letters, name_words, words

MAX_SUGGESTIONS = 5
MAX_LISTED = 30
MAX_NAME_LENGTH = 200

Student = Any  # A record with a name and a username.
University = Any  # A record with a name and aliases.

_JOINING = {"of", "the", "at", "in", "and", "a", "o", "e", "de", "da", "do", "das", "dos", "em", "di", "zu"}
_UNIVERSITY = re.compile(r"uni|univ|univ\w{4,7}[yetda]")  # in several languages, and with a slip
_COMMON = re.compile(r"federal|estadual|state|na[tc]ional|te[ch]+n\w+|institut[eo]|college|school|escola|faculdade")


def _which(kind: str, typed: str, labels: Sequence[str], advice: str = "") -> NotFound:
    shown = labels[:MAX_SUGGESTIONS]
    more = f", and {len(labels) - len(shown):,} more" if len(labels) > len(shown) else ""
    message = f'{len(labels):,} {kind} match "{short(typed)}": {", ".join(shown)}{more}. Which one do you mean?{advice}'
    return NotFound(message, shown)


def _unknown(kind: str, typed: str, near: Sequence[str], advice: str = "") -> NotFound:
    shown = list(dict.fromkeys(near))[:MAX_SUGGESTIONS]
    usual = f"Similar names: {', '.join(shown)}. Ask which was meant; do not guess." if shown else "Check the name."
    return NotFound(f'There is no {kind} called "{short(typed)}" in the school\'s data. {advice or usual}', shown)


def _nearest(key: str, keys: Sequence[str]) -> list[str]:
    from rapidfuzz import fuzz, process

    return [hit[0] for hit in process.extract(key, keys, scorer=fuzz.ratio, score_cutoff=65, limit=MAX_SUGGESTIONS)]


class StudentIndex:
    """Finds a student by user name, full name or first names."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._users = {fold(s.username): [s] for s in students if s.username}
        self._full: dict[str, list[Student]] = defaultdict(list)
        self._first: dict[str, list[Student]] = defaultdict(list)
        for student in students:
            parts = name_words(student.name)
            self._full["".join(parts)].append(student)
            for count in range(1, min(len(parts), 4)):  # Ana Clara Lima answers to Ana and to Ana Clara
                self._first["".join(parts[:count])].append(student)

    def find(self, typed: str) -> Student:
        if len(typed) > MAX_NAME_LENGTH or not fold(typed):
            raise _unknown("student", typed, [])
        parts = name_words(typed)
        key = "".join(parts)
        user, full = self._users.get(fold(typed)), self._full.get(key)
        # "Ana Lima" is a full name before it is the user name analima, so two Ana Limas get a question.
        found = ((full or user) if len(typed.split()) > 1 else (user or full)) or self._first.get(key)
        if found and len(found) == 1:
            return found[0]
        if found:
            labels = [f"{s.name} ({s.username})" if s.username else s.name for s in found]
            advice = " Give the full name or the user name."
            if len(set(labels)) < len(labels):
                advice = " Students with the same name need a username column in the table."
            raise _which("students", typed, labels, advice)
        raise _unknown("student", typed, [student.name for student in self._similar(parts)])

    def _similar(self, parts: list[str]) -> list[Student]:
        similar = [s for key, group in self._full.items() if parts and all(p in key for p in parts) for s in group]
        for index in (self._full, self._first, self._users):
            similar += [s for key in _nearest("".join(parts), list(index)) for s in index[key][:MAX_SUGGESTIONS]]
        return similar + (self._first.get(parts[0], []) if parts else [])


def _is_slip(typed: str, word: str, label: str) -> bool:
    """Is `typed` one slip of the finger away from this word of a university's name?"""
    from rapidfuzz.distance import OSA

    if len(word) < 6 or typed[0] != word[0] or not (typed + word).isalpha() or OSA.distance(typed, word) > 1:
        return False
    if not word.startswith("u") and word.upper() not in label:
        return True

    # One letter is all that parts many acronyms (UNIFESP, UNIFESO; UNICAMP, UNICAP), so these must still sound alike.
    def sound(text: str) -> str:
        return re.sub("[aeiou]", "a", re.sub(r"(.)\1", r"\1", text)).replace("n", "m").replace("k", "c")

    return len(word) > 6 and (sorted(typed) == sorted(word) or (typed[-1] == word[-1] and sound(typed) == sound(word)))


def _distinctive(text: str) -> list[str]:
    return [word for word in words(text) if word not in _JOINING and not _UNIVERSITY.fullmatch(word)]


class UniversityIndex:
    """Finds a university by its name or an alias, then by a part of one, then in spite of a slip."""

    def __init__(self, universities: Sequence[University]) -> None:
        self._labels = [(label, _distinctive(label), u) for u in universities for label in (u.name, *u.aliases)]
        self._names = {letters(u.name): [u] for u in universities}
        self._exact: dict[str, list[University]] = defaultdict(list)
        for label, _, university in self._labels:
            self._exact[letters(label)].append(university)

    def find(self, typed: str) -> University:
        if len(typed) > MAX_NAME_LENGTH or not (key := letters(typed)):
            raise _unknown("university", typed, [])
        found = self._names.get(key) or self._exact.get(key) or self._like(typed, False) or self._like(typed, True)
        names = list(dict.fromkeys(university.name for university in found))
        if len(names) == 1:
            return found[0]
        if names:
            raise _which("universities", typed, names)
        telling = {word for word in _distinctive(typed) if not _COMMON.fullmatch(word)}
        near = [u.name for _, parts, u in self._labels if telling.intersection(parts)]
        near += [u.name for hit in _nearest(key, list(self._exact)) for u in self._exact[hit]]
        if len(set(near)) > 1 and len(self._names) <= MAX_LISTED:  # No match stands out, so it may be none of them.
            every = ", ".join(university.name for (university,) in self._names.values())
            raise _unknown("university", typed, near, f"Its universities are: {every}.")
        raise _unknown("university", typed, near)

    def _like(self, typed: str, slips: bool) -> list[University]:
        wanted, key = _distinctive(typed), letters(typed)
        if all(_COMMON.fullmatch(word) for word in wanted):
            return []
        # "Toronto" may be part of a name. "Columbia University" is a whole one, and is not British Columbia.
        whole = any(_UNIVERSITY.fullmatch(word) for word in words(typed))
        found = []
        for label, parts, university in self._labels:
            has_all = all(any(w == p or (slips and _is_slip(w, p, label)) for p in parts) for w in wanted)
            joined = key == "".join(parts) or (slips and len(parts) == 1 and _is_slip(key, parts[0], label))
            if joined or (has_all and (not whole or len(parts) == len(wanted))):
                found.append(university)
        return found
