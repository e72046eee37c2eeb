"""Mark students' notebooks."""

from agent_course.grading._feedback import write_feedback
from agent_course.grading._marks import grade_all
from agent_course.grading._roster import Roster
from agent_course.grading._submissions import Finder, Student
from agent_course.grading._table import (
    broken_checks,
    check_destination,
    for_import,
    keys_of,
    labels_of,
    table,
    write_csv,
    writing,
)

__all__ = [
    "Finder",
    "Roster",
    "Student",
    "broken_checks",
    "check_destination",
    "for_import",
    "grade_all",
    "keys_of",
    "labels_of",
    "table",
    "write_csv",
    "write_feedback",
    "writing",
]
