"""A refusal offers a wording that works, and a lone search gets the whole question."""

import re
from typing import Literal

import pytest
from langchain_core.tools import StructuredTool, Tool, tool

from agent_course import load_model, trace
from helpers import tools as kit
from helpers.agents import build_agent

QUESTION = "My lab starts at 9, so what is due on 3 May? And then tell me who marks it."


@tool
def convert(amount: float, unit: Literal["miles", "feet"]) -> str:
    """Convert a distance in kilometres to another unit."""
    return f"{amount} km in {unit}"


@tool
def word_count(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


@tool
def days_between(start: str, end: str) -> str:
    """Count the days from one date to another. Write both as YYYY-MM-DD."""
    return f"from {start} to {end}"


@tool
def subtract(a: float, b: float) -> float:
    """Subtract b from a."""
    return a - b


@pytest.fixture(scope="module")
def tools():
    own = [convert, word_count, days_between, subtract]
    return {each.name: each for each in [*kit.general_tools(), *kit.advisor_tools(), kit.multiply, *own]}


def ask(question, tools):
    return trace(build_agent(load_model("practice"), tools), question)


def offered(run):
    assert not run.tool_calls and 'use_model("local")' in run.answer
    return re.search(r"I can answer `(.+?)`\.", run.answer)[1]


def called(run):
    assert "cannot" not in run.answer
    return [call.name for call in run.tool_calls if call.ok]


def taking_a_query(name, description):
    def search(query: str) -> str:
        return "The report is due."

    return StructuredTool.from_function(search, name=name, description=description)


NEED_NO_NAME = ["calculator", "Python_REPL", "today", "random_number", "list_universities", "multiply"]


@pytest.mark.parametrize("name", [*NEED_NO_NAME, "convert", "word_count", "days_between", "subtract"])
def test_the_offered_wording_is_answered_by_the_tool_at_hand(tools, name):
    wording = offered(ask("Tell me a joke", [tools[name]]))
    assert called(ask(wording, [tools[name]])) == [name]


@pytest.mark.parametrize(
    ("question", "name"),
    [("Convert 12 kilometres", "convert"), ("Pick a random odd number", "random_number")],
)
def test_among_many_tools_the_offer_is_for_the_nearest(tools, question, name):
    everything = list(tools.values())
    assert called(ask(offered(ask(question, everything)), everything)) == [name]


@pytest.mark.parametrize(
    ("question", "names", "name"),
    [
        ("Recommend a university for Ana, but not UNICAMP", ["Ana"], "recommend_universities"),
        ("Compare USP and UNICAMP", ["Ana", "Bianca"], "compare_students"),
        ("Find a young professor to contact at USP", ["USP"], "find_contacts"),
    ],
)
def test_a_tool_that_needs_a_name_is_offered_with_a_gap_for_it(question, names, name):
    advisor = kit.advisor_tools()
    refused = ask(question, advisor)
    form = re.search("in the form `(.+?)`", refused.answer)[1]
    assert called(ask(re.sub("<.*?>", "{}", form).format(*names), advisor)) == [name]
    assert called(ask(offered(refused), advisor))


def test_with_no_tools_nothing_is_offered_but_a_real_model():
    answer = ask("Tell me a joke", []).answer
    assert "I can answer" not in answer and 'use_model("local")' in answer


@pytest.mark.parametrize(
    "search",
    [
        taking_a_query("my_documents", "Passages from my files."),
        taking_a_query("notes", "Search my notes on Python and maths."),
        taking_a_query("search_notes", "Passages from a calculus and arithmetic course."),
        Tool("handbook", lambda text: "The report is due.", "Answers questions about the handbook."),
    ],
    ids=lambda search: search.name,
)
def test_a_lone_search_gets_the_whole_question_and_is_quoted(search):
    run = ask(QUESTION, [search])
    assert [list(call.arguments.values()) for call in run.tool_calls] == [[QUESTION]]
    assert run.answer == "[practice model] The report is due."


def test_a_lone_searchs_error_is_not_given_as_an_answer():
    run = ask(QUESTION, [Tool("search", lambda text: "Error: no index", "Search my files.")])
    assert len(run.tool_calls) == 1 and "cannot answer" in run.answer and "no index" in run.answer


@pytest.mark.parametrize(
    "lone",
    [
        kit.calculator,
        kit.python_repl(),
        taking_a_query("run", "Run Python code, to sort or search a list."),
        taking_a_query("sums", "Useful for questions about maths."),
        taking_a_query("search_database", "Search the school's tables with SQL."),
        Tool("lucky", lambda text: "4", "Gives a random number."),
    ],
    ids=lambda lone: lone.name,
)
def test_a_lone_tool_that_cannot_read_prose_gets_none(lone):
    assert not ask("Who marks my lab report?", [lone]).tool_calls
