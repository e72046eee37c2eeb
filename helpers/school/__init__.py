"""A school's tables as records, found by name. Plain Python and pandas: no LangChain here."""

from .advice import Pairing, Profile, best_partners, judge_pair, profile
from .errors import DataError, NotFound
from .fit import WEIGHTS, Fit, recommend
from .records import Contact, Student, University
from .school import School
from .tables import read_table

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
    "judge_pair",
    "profile",
    "read_table",
    "recommend",
]
