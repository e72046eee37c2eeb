from datetime import date

import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool

from helpers.tools import multiply, random_number, today


@pytest.mark.parametrize(
    ("a", "b", "reply"),
    [
        (2.13, 3.12, "2.13 * 3.12 = 6.6456"),
        (123, 456.0, "123 * 456 = 56088"),
        (1.1, -3, "1.1 * -3 = -3.3"),
        ("6.6456", "2", "6.6456 * 2 = 13.2912"),
        (10**20 + 1, 3, f"{10**20 + 1} * 3 = {3 * 10**20 + 3}"),
    ],
)
def test_multiply_gives_a_clean_product(a, b, reply):
    assert multiply.invoke({"a": a, "b": b}) == reply


@pytest.mark.parametrize("arguments", [{"a": 1}, {"a": "two", "b": 1}, {"a": float("nan"), "b": 1}, "2, 3"])
def test_multiply_explains_wrong_arguments(arguments):
    assert multiply.invoke(arguments).startswith("Error: invalid arguments")


def test_multiply_asks_the_model_for_two_plain_numbers():
    parameters = convert_to_openai_tool(multiply)["function"]["parameters"]
    assert parameters["properties"] == {"a": {"type": "number"}, "b": {"type": "number"}}


@pytest.mark.parametrize("arguments", [{}, "", "None", {"text": "now"}])
def test_today_gives_the_date_and_weekday_whatever_it_is_sent(arguments):
    before = date.today()
    reply = today.invoke(arguments)
    assert reply in {f"Today is {day:%A}, {day.day} {day:%B %Y}." for day in (before, date.today())}


def test_random_number_covers_nought_to_five():
    assert {random_number.invoke({}) for _ in range(200)} == {f"The random number is {n}." for n in range(6)}
