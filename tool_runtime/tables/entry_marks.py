"""Universities' entry marks, which a school may write on its own scale or out of 10."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from tool_runtime.tables import cells
from tool_runtime.tables.gradebook import Scale, without_top
from tool_runtime.tables.reading import Table

Reader = Callable[[str], float | None]


def entry_readers(table: Table, places: Iterable[int], scale: Scale) -> tuple[dict[int, Reader], list[str]]:
    """How to read each of these columns as marks out of 10, and a note if the table did not say."""
    tops = {i: without_top(table.header[i])[1] for i in places}
    numbers = [n for i in tops if not tops[i] for _, row in table.rows if (n := cells.number(row[i])) is not None]
    smaller, larger = sorted((10, scale.top))
    assumed = smaller if max(numbers, default=larger) <= smaller else larger
    readers = {i: _reader(scale, top or assumed) for i, top in tops.items()}
    if smaller == larger or not numbers:
        return readers, []
    other = larger if assumed == smaller else smaller
    fix = f'If they are not, say so in each header, as in "Entry maths (out of {other:g})".'
    return readers, [f"Entry marks were read as out of {assumed:g}, since the highest is {max(numbers):g}. {fix}"]


def _reader(scale: Scale, top: float) -> Reader:
    def read(cell: str) -> float | None:
        if scale.letters and cells.number(cell) is None:
            return scale.read(cell)
        return replace(scale, letters={}).read(cell, top)

    return read if scale.is_set or top != 10 else cells.mark
