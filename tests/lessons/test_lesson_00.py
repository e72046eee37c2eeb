import re

import pytest

from agent_course import check
from helpers.tools import calculator, multiply, random_number, today
from tests.support.lessons import ran


def test_an_agent_has_used_the_calculator_by_the_third_cell():
    assert "What is 1234 * 5678?" in ran("00").code_cells[2]["source"]
    assert "= 7006652" in ran("00").output_of("What is 1234 * 5678?")


def test_a_model_without_the_loop_only_asks():
    shown = ran("00").output_of("bind_tools")
    assert "Request: calculator" in shown
    assert "7006652" not in shown


def test_two_steps_take_two_tool_calls_and_three_model_calls():
    shown = ran("00").output_of("for message in result")
    assert re.findall(r"(?m)^tool \| .* = (\d+)", shown) == ["2496", "7488"]
    assert len(re.findall(r"(?m)^ai \|", shown)) == 3


def test_the_recorded_model_names_the_author():
    assert "Wu Cheng" in ran("00", "nobody").output_of("Who wrote Journey").rpartition("Answer")[2]


def test_without_a_clock_no_date_appears():
    assert not re.search(r"(?m)^Answer.*20\d\d", ran("00").output_of("What is the date today?"))


def worked(messages):
    return [not each.text.startswith("Error:") for each in messages if each.type == "tool"]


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
    ("00.3", lambda messages: len(worked(messages)) > 0, "no evidence"),
    ("00.3", lambda messages: all(worked(messages)), "no tool results"),
    ("00.3", lambda messages: any(not each.text.startswith("Error:") for each in messages), ".type"),
    ("00.3", lambda messages: worked(messages)[0], "Loop over"),
    ("00.3", lambda messages: worked(messages)[:1] == [True], "every message"),
    ("00.3", lambda messages: any(worked(messages)) or None, "every path"),
]


@pytest.mark.parametrize("expression", ["(38 + 22 + 15% of (38 + 22)) / 3", "(22+38)/3*115/100", "1.15*(38+22)/3"])
def test_any_right_sum_passes(expression):
    assert check("00.1", {"expression": expression})
