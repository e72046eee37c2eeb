"""The course's tools, one short file each.

A tool that cannot do its job returns a message starting "Error:", so that the model can read it and try something else.
"""

from langchain_core.tools import BaseTool

from helpers.school import School
from helpers.tools.advisor import MAKERS as _MAKERS
from helpers.tools.advisor import find_students as _find_students
from helpers.tools.advisor import student_progress as _student_progress
from helpers.tools.calculator import calculator
from helpers.tools.document_search import document_search
from helpers.tools.multiply import multiply
from helpers.tools.python_repl import python_repl
from helpers.tools.random_number import random_number
from helpers.tools.today import today
from helpers.tools.web_search import web_search
from helpers.tools.wikipedia import wikipedia

__all__ = [
    "academic_profile",
    "advisor_tools",
    "calculator",
    "class_tools",
    "compare_students",
    "document_search",
    "find_contacts",
    "general_tools",
    "list_universities",
    "multiply",
    "python_repl",
    "random_number",
    "recommend_universities",
    "student_data",
    "study_partner",
    "today",
    "university_data",
    "web_search",
    "wikipedia",
]


def general_tools() -> list[BaseTool]:
    """The everyday tools, with a Python sandbox of their own. `multiply` is left out: the calculator covers it."""
    return [calculator, python_repl(), wikipedia, web_search, today, random_number]


def advisor_tools(school: School | None = None) -> list[BaseTool]:
    """The student advisor's eight tools, over `school` or else the default one (COURSE_DATA, or the sample)."""
    school = School.load() if school is None else school
    return [make(school) for make in _MAKERS.values()]


def class_tools(school: School | None = None, pass_mark: float | str | None = None) -> list[BaseTool]:
    """`find_students` and `student_progress`, for questions about a whole class.

    `pass_mark` is on the school's own scale. Without it, the school's is used: COURSE_PASS_MARK, or else half the top.
    """
    school = School.load() if school is None else school
    return [_find_students.make(school, pass_mark), _student_progress.make(school)]


def __getattr__(name: str) -> BaseTool:
    """Build an advisor tool for the default school when it is imported, so that other tools need no tables."""
    if name in _MAKERS:
        return _MAKERS[name](None)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
