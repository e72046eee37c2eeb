"""A school's tables as records, found by name. Plain Python and pandas: no LangChain here."""

from helpers.school.advice import Pairing, Profile, best_partners, judge_pair, profile
from helpers.school.fit import WEIGHTS, Fit, recommend
from helpers.school.records import Contact, Student, University
from helpers.school.school import School
from tool_runtime.errors import DataError, NotFound
from tool_runtime.folding import fold
from tool_runtime.tables.reading import read_table

__all__ = [
    "WEIGHTS",
    "Contact",
    "DataError",
    "Fit",
    "NotFound",
    "Pairing",
    "Profile",
    "School",
    "Student",
    "University",
    "best_partners",
    "fold",
    "judge_pair",
    "profile",
    "read_table",
    "recommend",
]
