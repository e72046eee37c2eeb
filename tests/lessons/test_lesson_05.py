import calendar
import re

import pytest
from langchain_core.tools import Tool

from tests.support.lessons import ran

LEAP = "Says whether a year is a leap year."


def test_the_template_lists_all_four_tools():
    assert "[Python REPL, Wikipedia, DuckDuckGo Search, Random number]" in ran("05").output_of("prompt.template")


@pytest.mark.parametrize(
    ("question", "tool", "answer"),
    [
        ("Can you give me a random number?", "Random number", r"\b[0-5]\b"),
        ("When was Joe Biden born?", "Wikipedia", "20 November 1942"),
        ("What is 17*6?", "Python REPL", r"\b102\b"),
        ("what is the current price of AAPL", "DuckDuckGo Search", "No real quote"),
    ],
)
def test_each_question_reaches_its_tool_and_its_answer(question, tool, answer):
    steps, _, final = ran("05").output_of(f'agent.invoke("{question}")').rpartition("[practice model]")
    assert tool in steps
    assert re.search(answer, final)


def test_one_step_runs_the_tool_but_leaves_no_room_to_answer():
    assert re.search(r"(?s)^Agent stopped.*Result +102.*step limit", ran("05").output_of("hasty_agent.invoke"))


def test_todays_form_feeds_one_result_into_the_next_tool():
    number, product = re.search(r"(\d) ?\* ?17 = (\d+)", ran("05").output_of("two_part_question")).groups()
    assert int(number) * 17 == int(product)


def test_an_exception_ends_the_run_until_the_middleware_reports_it():
    lesson = ran("05", "nobody")
    assert "ended with an exception" in lesson.output_of("impossible = ")
    assert re.search(r"(?s)Error: square_root failed.*Stopped +answered", lesson.output_of("build_agent(llm, [sq"))


def test_the_recorded_model_keeps_the_warning_when_asked_to():
    assert "made-up" in ran("05", "nobody").output_of("Say whether the price is real").partition("\nAnswer")[2]


def repeats(key, times=3, last=99):
    def is_stuck(run):
        calls = [key(call) for call in run.tool_calls[-last:]]
        return any(calls.count(call) >= times for call in calls)

    return is_stuck


def careful(is_leap):
    return lambda text: str(is_leap(int(text))) if text.isdigit() else "Error: send a year in digits."


MISTAKES = [
    ("05.1", calendar.isleap, "Wrap your function"),
    ("05.1", Tool("leap", calendar.isleap, LEAP), "turns it into a number"),
    ("05.1", Tool("leap", lambda text: str(calendar.isleap(int(text))), LEAP), "Catch it"),
    ("05.1", Tool("leap", careful(lambda year: year % 4 == 0), LEAP), "1900"),
    ("05.1", Tool("leap", careful(calendar.isleap), ""), "description"),
    ("05.2", 3, "after the last tool"),
    ("05.2", 5, "steps to spare"),
    ("05.2", "4", "without quotes"),
    ("05.3", lambda run: run.stopped == "step_limit", "New arguments are progress"),
    ("05.3", repeats(lambda call: call.name), "New arguments are progress"),
    ("05.3", repeats(lambda call: call.arguments), "compare the names"),
    ("05.3", repeats(lambda call: (call.name, call.arguments), times=2), "twice is allowed"),
    ("05.3", repeats(lambda call: (call.name, call.arguments), last=3), "next to each other"),
]
