"""A school's tables as records, found by name. Plain Python and pandas: no LangChain here."""

from .errors import DataError, NotFound
from .records import Contact, Student, University
from .school import School
from .tables import read_table

__all__ = ["Contact", "DataError", "NotFound", "School", "Student", "University", "read_table"]
