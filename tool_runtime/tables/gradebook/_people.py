"""Who is in a table, for those who need its people and not its marks."""

from pathlib import Path

from tool_runtime.tables.gradebook._columns import column, role
from tool_runtime.tables.gradebook._plan import detail_columns
from tool_runtime.tables.gradebook._sheet import read_sheet
from tool_runtime.tables.gradebook._who import person
from tool_runtime.tables.reading import read_lines


def read_people(path: Path) -> list[tuple[str, dict[str, str]]]:
    """Each row's name, and its cells by header. A plain list of names needs no header."""
    lines = [cells for _, cells in read_lines(path, skip_spaces=True)[0]]
    if not any(role(cell) == "name" for cells in lines for cell in cells) and max(map(len, lines)) == 1:
        return [(person(cells[0])[0], {}) for cells in lines]
    sheet = read_sheet(path)
    places = detail_columns(sheet, [column(header, ()) for header in sheet.headers])
    people = []
    for number, cells in sheet.rows:
        try:
            name, _ = person(*(cells[places[field, ""]] for field in ("name", "surname") if (field, "") in places))
        except ValueError as error:
            raise sheet.error(number, places["name", ""], error) from None
        people.append(
            (name, {header[0]: cell.strip() for header, cell in zip(sheet.headers, cells, strict=True) if header})
        )
    return people
