from itertools import pairwise

import pytest

from tests.support.lessons import committed


@pytest.mark.parametrize("lesson", ["11", "12", "13", "14", "15", "16"])
def test_a_section_starts_its_own_cell_so_that_it_starts_its_own_slide(lesson):
    cells = ["".join(cell["source"]) for cell in committed(lesson).cells if cell["cell_type"] == "markdown"]
    pairs = [pair for cell in cells for pair in pairwise(cell.split("\n\n"))]
    buried = [block for before, block in pairs if block.startswith("##") and not before.startswith("#")]
    assert buried == ["## Recap"]  # It follows the one line that links to the solutions.
