"""Find answers that are the same but for their names and layout. A finding never changes a mark."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from agent_course.grading._cells import Cell, cells_or_none
from agent_course.grading._runs import runs_in, runs_of_words
from agent_course.grading.assignment import Assignment, Lesson
from agent_course.grading.results import Likeness, Student
from agent_course.text import Cleaner
from agent_course.workspace.course import LABEL

ALIKE = 0.8  # Two answers are alike if this share of the shorter one's own runs is in the other.
SHORTEST = 8  # An answer with fewer runs of its own is too short to differ.
# About ten lines. Less is too short to differ, as is the code alone of our solutions to lessons 00, 01, 02 and 20.
ENOUGH = 50  # The runs that two authors must share, over all their like answers.
COMMON, FEW = 2 / 3, 4  # What more than this share of a class has, and more than a few students, was given to them.
MAX_CODE_CHARS = 20_000  # Of one cell.
SOLUTION = -1  # As an author. A student is known by their place in the class.
_UP_TO_A_CHECK = re.compile(r"(?s).*?\bcheck\([^\n]*\)|.+")


class Answer(NamedTuple):
    author: int
    label: str
    text: str
    code: set[int]  # Its runs.
    wording: set[int]


def find_copies(students: list[Student], assignment: Assignment) -> list[Likeness]:
    """Also gives a note to each student who is in one."""
    answers = _own_answers(students, assignment)
    shared: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for label, found in answers.items():
        for first, second, runs in _alike(found):
            if first == SOLUTION or not students[first].group or students[first].group != students[second].group:
                shared[first, second][label] += runs
    own: dict[int, set[int]] = defaultdict(set)
    for each in (each for found in answers.values() for each in found):
        own[each.author] |= each.code | each.wording
    pairs = {
        pair: set(labels)
        for pair, labels in shared.items()
        if min(labels.total(), *(len(own[x]) for x in pair)) >= ENOUGH
    }
    return [_report(authors, students, answers) for authors in _circles(pairs)]


def _own_answers(students: list[Student], assignment: Assignment) -> dict[str, list[Answer]]:
    """Each exercise's answers, without what the lesson or the hints gave to everybody."""
    given = {run for source in assignment.visible.sources.values() for run in runs_of_words(source)}
    for cell in (cell for lesson in assignment.lessons for cell in lesson.cells):
        for code in [cell.source] if cell.is_code else re.findall(r"`+([^`]+)`", cell.source):
            given.update(*runs_in(code))
        given |= runs_of_words(cell.source)
    solutions = [cells_or_none(lesson.solution) for lesson in assignment.lessons]
    prose = {run for cells in solutions for cell in cells for run in runs_of_words(cell.source)}
    ours = [answer for cells in solutions for answer in _answers(SOLUTION, cells, given, prose)]
    theirs = [
        answer
        for author, student in enumerate(students)
        for path in student.files
        for answer in _with_the_rest(
            [*_answers(author, cells_or_none(path), given, prose)], assignment.lessons_of(path)
        )
    ]
    # The lesson may have been edited since it was handed out.
    counts = Counter(run for _, run in {(each.author, run) for each in theirs for run in each.code | each.wording})
    most = max(FEW, COMMON * sum(bool(student.files) for student in students))
    common = {run for run, times in counts.items() if times > most}.difference(
        *(each.code | each.wording for each in ours)
    )
    answers: dict[str, list[Answer]] = {question.label: [] for question in assignment.questions}
    for each in ours + theirs:
        answers.get(each.label, []).append(each._replace(code=each.code - common, wording=each.wording - common))
    return answers


def _answers(author: int, cells: list[Cell], given: set[int], prose: set[int]) -> Iterator[Answer]:
    """An exercise's answer is all that is not the lesson's own, from the check before it up to its own check.

    Of a text cell, only what is in the solutions' `prose` counts. The rest may be from another version of the lesson.
    """
    texts, code, wording = list[str](), set[int](), set[int]()
    for cell in cells:
        source = cell.source[:MAX_CODE_CHARS]
        for piece in _UP_TO_A_CHECK.findall(source) if cell.is_code else [source]:
            runs = runs_in(piece) if cell.is_code else (frozenset(), runs_of_words(piece) & prose)
            if not given.issuperset(runs[0] | runs[1]):
                texts.append(piece.strip())
                code, wording = code | (runs[0] - given), wording | (runs[1] - given)
            if cell.is_code and (found := LABEL.search(piece)):
                yield Answer(author, found[1], "\n\n".join(texts), code, wording)
                texts, code, wording = [], set(), set()
    yield Answer(author, "", "\n\n".join(texts), code, wording)


def _with_the_rest(answers: list[Answer], lessons: list[Lesson]) -> list[Answer]:
    """Where a check was deleted, its answer may be anywhere in the notebook."""
    text = "\n\n".join(each.text for each in answers)
    code, wording = (set().union(*(getattr(each, part) for each in answers)) for part in ("code", "wording"))
    missing = {label for lesson in lessons for label in lesson.labels} - {each.label for each in answers}
    return answers + [Answer(answers[0].author, label, text, code, wording) for label in sorted(missing)]


def _alike(answers: list[Answer]) -> Iterator[tuple[int, int, int]]:
    """Two authors, and how many runs they share: once for their code, and once for their wording."""
    for part in ("code", "wording"):
        long = [(each.author, sorted(getattr(each, part))) for each in answers if len(getattr(each, part)) >= SHORTEST]
        runs = [each for _, each in long]
        for n, row in enumerate(cdist(runs, runs, scorer=LCSseq.similarity).tolist()):
            for (author, other), common in zip(long[n + 1 :], row[n + 1 :], strict=True):
                if author != long[n][0] and common >= ALIKE * min(len(other), len(runs[n])):
                    yield long[n][0], author, common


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
    names = {author: "the solution" if author == SOLUTION else students[author].name for author in sorted(authors)}
    for author in names.keys() - {SOLUTION}:
        others = [name for each, name in names.items() if each != author]
        whose = ", ".join(others[:4]) + f" and {len(others) - 4} more" * (len(others) > 4)
        labels = ", ".join(sorted(authors[author]))
        students[author].notes.append(f"possible copy: the work for {labels} is much the same as that of {whose}")
    clean = Cleaner().text
    code = {
        label: [(names[each.author], clean(each.text)) for each in found if label in authors.get(each.author, ())]
        for label, found in answers.items()
    }
    return Likeness({label: found for label, found in code.items() if found})
