"""Reading a school's grade book, whatever its layout. docs/school.md shows the usual layouts."""

from tool_runtime.tables.gradebook._book import read_book
from tool_runtime.tables.gradebook._columns import without_top
from tool_runtime.tables.gradebook._earlier import add_earlier
from tool_runtime.tables.gradebook._people import read_people
from tool_runtime.tables.gradebook._scales import OUT_OF_TEN, Scale, chosen_scale

__all__ = ["OUT_OF_TEN", "Scale", "add_earlier", "chosen_scale", "read_book", "read_people", "without_top"]
