"""A student with nothing installed sees a real model in every cell of a lesson that is recorded."""

import re

import pytest

from tests.lessons.test_every_lesson import NOTEBOOKS, assert_clean
from tests.support.lessons import Ran, committed, ran

FILE = "data/recordings/lessons/SmolLM3-3B.jsonl"
RECORDED = [name for name in NOTEBOOKS if 'default="recorded"' in "".join(committed(name).code_cells[0]["source"])]


def lost(run):
    """The cells that the practice model answered. One tagged `varies` may go over to it, after a date or a draw."""
    for cell in run.code_cells[1:]:
        shown = Ran([cell], [], []).text
        varies = "varies" in cell["metadata"].get("tags", []) and "recording of SmolLM3" in shown
        if re.search(r"practice model( \(|\])", shown) and not varies:
            yield f"cell {run.cells.index(cell) + 1}: {''.join(cell['source']).strip().splitlines()[-1]}"


def test_every_lesson_and_solution_is_recorded():
    assert list(NOTEBOOKS) == RECORDED


@pytest.mark.parametrize("notebook", RECORDED)
def test_no_cell_has_lost_its_recording(notebook):
    run = ran(notebook, "nobody")
    assert_clean(run)
    assert list(lost(run)) == [], f"Record these again with: python3 start.py record LESSON --model local --to {FILE}"


@pytest.mark.parametrize("lesson", [name for name in RECORDED if name.isdecimal()])
def test_the_saved_outputs_are_the_real_models(lesson):
    assert list(lost(committed(lesson))) == []
    assert "recording of SmolLM3-3B, made on" in Ran(committed(lesson).code_cells[1:], [], []).text


def test_a_cell_that_the_practice_model_answers_is_named():
    assert next(lost(ran("00", "practice"))).startswith('cell 5: result = agent.invoke({"messages": "What is 1234')
