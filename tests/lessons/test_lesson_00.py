import re
import runpy

import pytest

from agent_course import check, load_model, trace
from helpers.agents import build_agent
from helpers.tools import calculator, multiply, random_number, today
from tests.support.lessons import NOTEBOOKS, ran


def test_the_second_cell_shows_an_agent_using_the_calculator():
    assert "What is 1234 * 5678?" in ran("00").code_cells[1]["source"]
    assert "= 7006652" in ran("00").output_of("What is 1234 * 5678?")


def test_a_model_without_the_loop_only_asks():
    shown = ran("00").output_of("bind_tools")
    assert "Request: calculator" in shown
    assert "7006652" not in shown


def test_two_steps_take_two_tool_calls_and_three_model_calls():
    shown = ran("00").output_of("len(run.model_calls)")
    assert re.findall(r"returned .* = (\d+)", shown) == ["2496", "7488"]
    assert "Model calls: 3" in shown


def test_each_question_gets_its_own_tool():
    assert re.findall(r"-> (.*)", ran("00").output_of('"->"')) == ["['today']", "['wikipedia']", "['calculator']"]


def test_without_a_clock_no_date_appears():
    assert not re.search(r"20\d\d", ran("00").output_of("trace(build_agent"))


MISTAKES = [
    ("00.1", "(38 + 22) * 1.15 / 3", "dictionary"),
    ("00.1", {"input": "(38 + 22) * 1.15 / 3"}, 'called "expression"'),
    ("00.1", {"expression": 23.0}, "quotes"),
    ("00.1", {"expression": "38 + 22 * 1.15 / 3"}, "brackets"),
    ("00.1", {"expression": "(38 + 22) * 1.15"}, "share it"),
    ("00.1", {"expression": "(38 + 22) * 0.15 / 3"}, "tip alone"),
    ("00.1", {"expression": "69 / 3"}, "yourself"),
    ("00.1", {"expression": "(38 + 22"}, "Error:"),
    ("00.2", ["calculator", "today"], "no quotes"),
    ("00.2", [calculator], "clock"),
    ("00.2", [multiply, today], "17.5%"),
    ("00.2", [calculator, multiply, today], "already do"),
    ("00.2", [calculator, today, random_number], "random_number"),
    ("00.2", [calculator, today, calculator], "only once"),
    ("00.3", lambda run: len(run.tool_calls) > 0, "call.ok"),
    ("00.3", lambda run: all(call.ok for call in run.tool_calls), "no calls"),
    ("00.3", lambda run: run.tool_calls[0].ok, "Loop over"),
    ("00.3", lambda run: bool(run.tool_calls) and run.tool_calls[0].ok, "every call"),
    ("00.3", lambda run: True if run.tool_calls else None, "every path"),
]


@pytest.mark.parametrize("expression", ["(38 + 22 + 15% of (38 + 22)) / 3", "(22+38)/3*115/100", "1.15*(38+22)/3"])
def test_any_right_sum_passes(expression):
    assert check("00.1", {"expression": expression})


def test_the_checks_stand_in_run_has_the_fields_of_a_real_one():
    real = trace(build_agent(load_model("practice"), [calculator]), "What is 6/3?")
    stand_in = runpy.run_path(str(NOTEBOOKS / "checks" / "00_start_here.py"))["_run_with"]([True])
    assert all(hasattr(real, name) for name in vars(stand_in))
    assert all(hasattr(real.tool_calls[0], name) for name in vars(stand_in.tool_calls[0]))
