"""A question that the planner has not wholly read gets the right value, or a refusal that calls no tool."""

import json
import re

import pytest
from langchain_core.output_parsers import JsonOutputParser
from langchain_core.tools import tool
from pydantic import create_model

from agent_course import load_model, trace
from helpers import tools as kit
from helpers.agents import build_agent

CUSTOMERS = '[["Harrison", "Chase"], ["Lang", "Chain"], ["Dolly", "Too"]]'


@tool
def to_fahrenheit(celsius: float) -> float:
    """Convert a temperature in Celsius to Fahrenheit."""
    return celsius * 9 / 5 + 32


def ask(question, tools):
    return trace(build_agent(load_model("practice"), tools), question)


@pytest.fixture(scope="module")
def everything():
    return [*kit.general_tools(), *kit.advisor_tools(), to_fahrenheit]


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("What is the sum of 1 to 100?", " 5050"),
        ("What is the product of 1 to 5?", " 120"),
        ("What is 80 with a 15% tip?", " 92"),
        ("What is the average of 1 to 8 and 10?", " 5.11111111111111"),
        ("Add up the numbers 1 to 10", " 55"),
        ("What is 100 - 10% - 10%?", " 81"),
        ("What is 2 1/2 times 2?", " 5"),
        ("What is nineteen eighty four plus 1?", " 1985"),
        ("What is twenty-five plus 1?", " 26"),
        ("What is the square root of 16!", " 4"),
        ("What is the total of 1,200, 300, 50?", " 1550"),
        ("Sum these even numbers: [1, 2, 3, 4]", " 6"),
        ("What is 15% of 2 billion?", " 300000000"),
        ("What is 10% of 50k?", " 5000"),
        ("What is 3 times 4 and a half?", " 13.5"),
        ("What is 1/2 divided by 1/4?", " 2"),
        ("quanto é 15% de 1.200?", " 180"),
        ("What is minus 5 Celsius in Fahrenheit?", " 23.0"),
        (f"How many customers have a last name beginning with C? {CUSTOMERS}", " 2"),
    ],
)
def test_a_sum_is_right_or_refused(everything, question, value):
    run = ask(question, everything)
    assert run.answer.endswith(value) if run.tool_calls else "cannot answer" in run.answer


@pytest.mark.parametrize(
    "question",
    [
        "What is the price of an apple?",
        "Compare USP and UNICAMP",
        "Compare cats and dogs",
        "Recommend USP",
        "Summarise Hamlet",
        "Get the data of Ana's friend",
        "What is Ana's best mark?",
        "Which is the largest? ['elephant', 'mouse', 'zebra']",
        "Order a pizza, salad, coke",
        "Take 3 of 12",
        "Smallest and largest of [3, 1, 2]",
        "How many days in a week?",
        "Roll a die",
        "When was 9/11?",
        "What happened on 9/11?",
        "Who won the 1939-1945 war?",
        "Que dia é amanhã?",
        "Recommend a university for Ana, but not UNICAMP",
        "Recommend a university for Ana outside Brazil",
        "Recommend a university for Ana except USP",
        "Recommend a university for Ana, leave UNICAMP out",
        "Recommend a university for Ana, exclude UNICAMP",
        "List the universities that are not in Brazil.",
        "Which university is the worst fit for Ana?",
        "Which students are failing math?",
        "What did Ana get in physics?",
        "Does Ana speak German?",
        "What is the next day?",
        "Sum the whole numbers in [1, 2.5, 3]",
        "Pick a number from one to five",
        "Oi, tudo bem?",
    ],
)
def test_a_word_that_no_call_would_honour_means_no_call(everything, question):
    run = ask(question, everything)
    assert not run.tool_calls and re.search("cannot (answer|work out)", run.answer)


def test_numbers_are_not_shared_out_by_their_order():
    @tool
    def bmi(weight: float, height: float) -> float:
        """Work out a BMI from kg and m."""
        return weight / height**2

    assert not ask("BMI for 2 m and 80 kg", [bmi]).tool_calls
    assert ask("BMI for height 2 and weight 80", [bmi]).answer.endswith(" 20.0")


def test_a_range_is_not_taken_for_a_list_of_its_ends():
    @tool
    def total(values: list[int]) -> int:
        """Total some numbers."""
        return sum(values)

    assert not ask("Total of 1 to 9", [total]).tool_calls
    assert ask("Total of 1, 2 and 9", [total]).answer.endswith(" 12")


def test_a_general_question_does_not_go_to_the_schools_tools(everything):
    assert {call.name for call in ask("What is an agent?", everything).tool_calls} <= {"wikipedia", "web_search"}


def test_a_third_factor_is_not_dropped():
    run = ask("Multiply 3 by 4 by 5", [kit.multiply])
    assert not run.tool_calls or "60" in run.answer


def test_a_capital_after_please_is_no_name():
    instructions = JsonOutputParser(pydantic_object=create_model("Found", universidade=(str, ...)))
    prompt = f'Por favor Leia a frase "Fale da UFRJ" e diga a universidade.\n{instructions.get_format_instructions()}'
    assert json.loads(load_model("practice").invoke(prompt).content)["universidade"] in ("UFRJ", None)


def test_a_result_that_begins_with_the_word_error_is_no_failure():
    @tool
    def uncertainty() -> str:
        """Give the uncertainty."""
        return "Error bars: plus or minus 2"

    run = ask("What is the uncertainty?", [uncertainty])
    assert run.answer == "[practice model] Error bars: plus or minus 2" and run.tool_calls[0].ok


def test_the_whole_question_is_never_taken_for_the_text():
    @tool
    def reverse(text: str) -> str:
        """Reverse a text."""
        return text[::-1]

    assert not ask("Reverse hello", [reverse]).tool_calls
    assert not ask("Reverse the text of Hamlet", [reverse]).tool_calls
    assert ask('Reverse "hello"', [reverse]).answer.endswith("olleh")


def test_a_percentage_reaches_a_students_tool_as_typed():
    @tool
    def tip(bill: float, percent: float) -> float:
        """Work out the tip for a bill."""
        return bill * percent / 100

    run = ask("15% tip on a $80 bill", [tip])
    assert not run.tool_calls or run.answer.endswith(" 12.0")
    assert not ask("What is 15% of 80?", [kit.multiply]).tool_calls
