"""Whose a file or a folder is, by the name that a platform or a person gave it."""

import re
from typing import NamedTuple

from tool_runtime.folding import words

_CANVAS = re.compile(
    r"([^\W\d_][^_\s]*|[^\W\d]+)_(late_)?(\d{3,}|\d+(?=_\d+_.))_(?:\d+_.+|text\.html|link\.html)", re.I
)
_MOODLE = re.compile(r"(.+?)_(\d+)_assign(?:submission|feedback)_.*")
_ENDING = re.compile(r"(?i)(\.ipynb)?\.[a-z\d]{1,5}$")
_GROUP = re.compile(r"(?i)^(class(?![a-z]{2})|turma|section|period|group|grupo|cohort)|submissions|entregas|班")
_WORK_WORDS = """
    notebook notebooks homework hw lesson lessons licao aula week semana exercise exercises exercicio exercicios
    assignment tarefa trabalho lab labs part old new final draft backup copy copia version attempt redo fixed course
    curso agent agents src code work my untitled answers project capstone main data docs first second desktop
    downloads start tools tool debug built custom
"""
_WORK = frozenset(_WORK_WORDS.split())


class Owner(NamedTuple):
    name: str
    id: str = ""
    platform: str = ""  # "canvas" or "moodle"
    late: bool = False


def owner_of(name: str, is_file: bool) -> Owner:
    if found := _MOODLE.fullmatch(name):
        return Owner(found[1], found[2], "moodle")
    if is_file and (found := _CANVAS.fullmatch(name)) and not _WORK.intersection(words(found[1])):
        return Owner(found[1], found[3], "canvas", bool(found[2]))
    name = _ENDING.sub("", name) if is_file else name
    parts = name.split(" - ")  # Google Classroom writes the student's name, and then the file's.
    people = [part for part in parts if is_persons(part)]
    return Owner(people[0].strip() if is_file and parts[1:] and people else name)


def is_persons(name: str) -> bool:
    """Could it be somebody's name or number, rather than a lesson's or a version's?"""
    if re.fullmatch(r"[A-Za-z]{0,3}\d{4,}|\S+@\S+|(?i:student|aluno)[ _]?\d+", name.strip()):
        return not re.fullmatch(r"(19|20)\d\d", name.strip())
    return bool(words(name)) and not re.search(r"\d", name) and _WORK.isdisjoint(words(name)) and not is_groups(name)


def is_groups(name: str) -> bool:
    return bool(_GROUP.search(name) or re.fullmatch(r"\d\d?[º°]? ?[A-Za-z]", name))
