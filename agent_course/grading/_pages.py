"""A page for each student, and the instructor's pages: the whole class, and the answers to mark."""

import re
from collections import Counter, defaultdict

from markdown_it import MarkdownIt
from markupsafe import Markup

from agent_course.grading.results import Question, Results, Student
from agent_course.grading.sheet import to_mark
from agent_course.templates import macros
from tool_runtime.folding import words

CLASS_PAGE = "class.html"
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["link", "image", "autolink"])
_VALUES = re.compile(r"\{.*?}|\[.*?]|'.*?'|[\d.]+")  # One hint has other values for each student.
_DEVICES = ("con", "prn", "aux", "nul", "com", "lpt")  # Windows has no files by these names.


def feedback_pages(results: Results) -> dict[str, str]:
    """Each page by its file's name. A student's page holds nothing about anybody else."""
    draw, pages, entries, asked = macros("feedback"), {CLASS_PAGE: ""}, [], _asked(results)
    for student in results.students:
        scores = [
            (each, asked[each.label], student.score(each), student.best(each.label)) for each in results.questions
        ]
        is_held, name = bool(results.holds(student)), _file_name(student, pages)
        pages[name] = draw.student(student, results, scores, is_held)
        entries.append((student, name, student.points(results.questions), results.notes_on(student)))
    exercises = sorted((_tally(question, results.students) for question in results.questions), key=lambda row: row[1])
    known = [points for student in results.certain() if (points := student.points(results.questions)) is not None]
    return pages | {CLASS_PAGE: draw.whole_class(results, exercises, entries, known)}


def answers_page(results: Results, sheet: str) -> str:
    answers, asked = defaultdict(list), _asked(results)
    for _, question, student in to_mark(results):
        answers[question].append((student.name, student.best(question.label).answer))
    return macros("feedback").answers([(each, asked[each.label], found) for each, found in answers.items()], sheet)


def _asked(results: Results) -> dict[str, Markup]:
    return {question.label: Markup(_MARKDOWN.render(question.text)) for question in results.questions}


def _tally(question: Question, students: list[Student]) -> tuple[Question, int, Counter[str], list[tuple[str, int]]]:
    scores = [student.score(question) for student in students]
    counts = Counter(score.result or "not done" for score in scores)
    alike = defaultdict(list)
    for score in (score for score in scores if score.result == "failed"):
        alike[_VALUES.sub("", score.reason)].append(score.reason)
    hints = [(found[0], len(found)) for found in sorted(alike.values(), key=len, reverse=True)[:5]]
    return question, counts["passed"] + counts["marked"], counts, hints


def _file_name(student: Student, taken: dict[str, str]) -> str:
    stem = "-".join(words(f"{student.name} {student.id}"))[:60] or "student"
    stem += "-student" * (len(stem) < 5 and stem.rstrip("0123456789") in _DEVICES)
    names = (f"{stem}{f'_{n}' if n > 1 else ''}.html" for n in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)
