"""A page for each student, and one for the instructor on the whole class."""

from collections import Counter
from pathlib import Path

from agent_course._templates import macros
from agent_course.grading._marks import WORDS
from agent_course.grading._submissions import Student
from agent_course.grading._table import best, notes_on, passed, why_unchecked, writing
from tool_runtime.files import write_report
from tool_runtime.folding import words

CLASS_PAGE = "class.html"


def write_feedback(students: list[Student], labels: list[str], folder: Path) -> Path:
    """Returns the class's page. A student's page holds nothing about anybody else."""
    draw, taken, entries = macros("feedback"), Counter({"class": 1}), []

    def write(name: str, page: str) -> Path:
        with writing(folder / name):
            return write_report(folder / name, page.encode("utf-8", "replace"))

    for student in students:
        stem = "-".join([*words(student.name), student.id] if student.id else words(student.name))[:60] or "student"
        stem += "-student" * (len(stem) < 5 and stem.rstrip("0123456789") in ("con", "prn", "aux", "nul", "com", "lpt"))
        taken[stem] += 1
        results = [
            (label, WORDS[verdict] or "not checked", said or why_unchecked(student, label))
            for label in labels
            for verdict, said in [best(student, label)]
        ]
        page = draw.student(student.name, passed(student, labels), results, notes_on(student))
        written = write(f"{stem}{f'_{taken[stem]}' if taken[stem] > 1 else ''}.html", page)
        entries.append((student.name, written.name, passed(student, labels), notes_on(student)))
    exercises = []
    for label in labels:
        verdicts = [best(student, label) for student in students]
        counts = Counter(verdict for verdict, _ in verdicts)
        hints = Counter(said for verdict, said in verdicts if verdict == "failed").most_common()
        exercises.append((label, counts["passed"], counts["failed"], counts["not_done"] + counts[""], hints))
    return write(CLASS_PAGE, draw.whole_class(sorted(exercises, key=lambda each: each[1]), entries))
