"""Mark students' notebooks."""

from agent_course.grading._marks import grade_all
from agent_course.grading._submissions import find_submissions
from agent_course.grading._table import check_destination, table, write_csv

__all__ = ["check_destination", "find_submissions", "grade_all", "table", "write_csv"]
