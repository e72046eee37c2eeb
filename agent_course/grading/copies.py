"""Find answers that are the same but for their names and layout. A finding never changes a mark."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from agent_course._text import Cleaner
from agent_course.authoring.imports import parse
from agent_course.grading._cells import Cell, cells_or_none, code_of
from agent_course.grading.assignment import Assignment
from agent_course.grading.results import Likeness, Student
from agent_course.workspace.course import LABEL

SOLUTION = "The solution"
RUN = 4  # Code is compared in runs of this many tokens.
ALIKE = 0.8  # Two answers are alike if this share of the shorter one's own runs is in the other.
SHORTEST = 8  # An answer with fewer runs of its own is too short to differ.
ENOUGH = 50  # The runs that two authors must share, over all their like answers.
MAX_CODE_CHARS = 20_000  # Of one cell.
_UP_TO_A_CHECK = re.compile(r"(?s).*?\bcheck\([^\n]*\)|.+")


class Answer(NamedTuple):
    author: int  # A student's place in the class, or -1 for the solution.
    code: str
    runs: list[int]


def find_copies(students: list[Student], assignment: Assignment) -> list[Likeness]:
    """Also gives a note to each student who is in one."""
    given = {run for lesson in assignment.lessons for _, source in code_of(lesson.cells) for run in _runs(source)}
    files = {-1: [lesson.solution for lesson in assignment.lessons]} | dict(enumerate(each.files for each in students))
    answers: dict[str, list[Answer]] = defaultdict(list)
    for author, path in ((author, path) for author, paths in files.items() for path in paths):
        for label, code, runs in _answers(cells_or_none(path), given):
            answers[label].append(Answer(author, code, runs))
    shared: dict[tuple[int, int], dict[str, int]] = defaultdict(dict)
    for question in assignment.questions:
        for first, second, runs in _alike(answers[question.label]):
            if first == -1 or set(students[first].files).isdisjoint(students[second].files):  # Not one group's.
                shared[first, second][question.label] = runs
    pairs = {pair: set(labels) for pair, labels in shared.items() if sum(labels.values()) >= ENOUGH}
    return [_report(authors, students, answers) for authors in _circles(pairs)]


def _alike(answers: list[Answer]) -> Iterator[tuple[int, int, int]]:
    runs = [answer.runs for answer in answers]
    for n, row in enumerate(cdist(runs, runs, scorer=LCSseq.similarity).tolist() if answers else []):
        for other, common in zip(answers[n + 1 :], row[n + 1 :], strict=True):
            if other.author != answers[n].author and common >= ALIKE * min(len(other.runs), len(runs[n])):
                yield answers[n].author, other.author, common


def _circles(pairs: dict[tuple[int, int], set[str]]) -> list[dict[int, set[str]]]:
    """Authors who are linked by like answers, each with the exercises that link them."""
    circles: dict[int, dict[int, set[str]]] = {}
    for (first, second), labels in pairs.items():
        circle, other = circles.setdefault(first, {first: set()}), circles.setdefault(second, {second: set()})
        if circle is not other:
            circle |= other
            circles |= dict.fromkeys(other, circle)
        circle[first] |= labels
        circle[second] |= labels
    return list({id(circle): circle for circle in circles.values()}.values())


def _report(authors: dict[int, set[str]], students: list[Student], answers: dict[str, list[Answer]]) -> Likeness:
    names = {author: students[author].name if author >= 0 else SOLUTION for author in sorted(authors)}
    for author in (author for author in names if author >= 0):
        others = [name if each >= 0 else "the solution" for each, name in names.items() if each != author]
        whose = ", ".join(others[:4]) + f" and {len(others) - 4} more" * (len(others) > 4)
        labels = ", ".join(sorted(authors[author]))
        students[author].notes.append(f"possible copy: the code for {labels} is much the same as that of {whose}")
    clean = Cleaner().text
    return Likeness(
        {
            label: [(names[each.author], clean(each.code)) for each in found if label in authors.get(each.author, ())]
            for label, found in sorted(answers.items())
            if any(label in labels for labels in authors.values())
        }
    )


def _answers(cells: list[Cell], given: set[int]) -> Iterator[tuple[str, str, list[int]]]:
    """An exercise's code is all that is not the lesson's own, from the check before it up to its own check."""
    code, runs = list[str](), set[int]()
    for _, source in code_of(cells):
        for piece in _UP_TO_A_CHECK.findall(source[:MAX_CODE_CHARS]):
            if own := _runs(piece) - given:
                code.append(piece.strip())
                runs |= own
            if found := LABEL.search(piece):
                if len(runs) >= SHORTEST:
                    yield found[1], "\n\n".join(code), sorted(runs)
                code, runs = [], set()


@lru_cache(maxsize=2000)  # Most cells are the lesson's own, and the same in every notebook.
def _runs(code: str) -> frozenset[int]:
    runs: set[int] = set()
    with suppress(RecursionError, MemoryError):
        for statement in parse(code).body:
            tokens = list(_tokens(statement))
            runs.update(hash(tuple(tokens[n : n + RUN])) for n in range(len(tokens) - RUN + 1))
    return frozenset(runs)


def _tokens(node: ast.AST) -> Iterator[str]:
    """The code's structure, its values, and the names that are not the author's to choose."""
    match node:
        case ast.Import() | ast.ImportFrom() | ast.expr_context() | ast.Expr(ast.Constant()):
            return
        case ast.Name(name):
            yield name if hasattr(builtins, name) else "name"
        case ast.Attribute(attr=name) | ast.keyword(arg=str(name)):
            yield name
        case ast.Constant(value):
            yield repr(value)
        case _:
            yield type(node).__name__
    for child in ast.iter_child_nodes(node):
        yield from _tokens(child)
