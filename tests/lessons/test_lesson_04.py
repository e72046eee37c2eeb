import re
from datetime import date

import pytest
from langchain_core.tools import StructuredTool

from agent_course import check
from tests.support.lessons import ran

DATE = r"\d{4}-\d\d-\d\d"
COUNTS = "Counts the words in a text."


def test_the_model_alone_gives_no_date():
    assert not re.search(DATE, ran("04").output_of("llm.invoke(question)"))


@pytest.mark.parametrize("cell", ["result = agent.invoke(question)", "[calculator, wikipedia, today]"])
def test_with_the_tool_both_kinds_of_agent_give_todays_date(cell):
    answer = ran("04").output_of(cell).rpartition("[practice model]")[2]
    given = date.fromisoformat(re.search(DATE, answer)[0])
    assert (date.today() - given).days in (0, 1)  # The lesson may have run just before midnight.


def test_the_date_tool_survives_an_action_with_no_input():
    names = {"date": date}
    exec(next(cell["source"] for cell in ran("04").code_cells if "def time(" in cell["source"]), names)
    assert re.fullmatch(DATE, names["time"].invoke({}))  # What the chat parser sends in that case.


def test_the_docstring_appears_in_the_prompt():
    assert "Returns today's date. Use it for" in ran("04").output_of("instructions.splitlines()")


def test_the_choice_follows_the_description():
    lesson = ran("04")
    assert "Tools called: ['tool_a']" in lesson.output_of("experiment(time.description")
    assert "tool_a'" not in lesson.output_of('experiment("A useful helper."').splitlines()[0]
    assert "Tools called: ['tool_b']" in lesson.output_of("experiment(motto.description")


def test_a_typed_argument_is_filled_and_a_bad_one_explained():
    assert ran("04").output_of("def weekday").startswith("Sunday\nError:")
    assert "Sunday" in ran("04").output_of("[today, weekday]")


def counter(count, description=COUNTS):
    def my_tool(text: str) -> str:
        return str(count(text))

    return StructuredTool.from_function(my_tool, description=description)


def day_counter(count=lambda start, end: (end - start).days, error="Error: write dates as YYYY-MM-DD."):
    def days_between(start: str, end: str) -> str:
        try:
            return str(count(date.fromisoformat(start), date.fromisoformat(end)))
        except ValueError:
            if error is None:
                raise
            return error

    return StructuredTool.from_function(days_between, description="Counts days.")


def prints(text: str) -> None:
    print(len(text.split()))


MISTAKES = [
    ("04.1", lambda text: str(len(text.split())), "@tool"),
    ("04.1", counter(len), "not the characters"),
    ("04.1", counter(lambda text: len(text.split(" "))), "double spaces"),
    ("04.1", counter(lambda text: len(text.split()), "My first tool."), "docstring"),
    ("04.1", counter(lambda text: len(text.split()), "Translates words into French."), "docstring"),
    ("04.1", StructuredTool.from_function(prints, description=COUNTS), "returned nothing"),
    ("04.2", "Takes kilometres and returns miles.", "only that direction"),
    ("04.2", "Does the conversion.", "Name the unit"),
    ("04.2", "Converts any unit to any other unit.", "Name the unit"),
    ("04.2", "Converts a distance to kilometres (km).", "unit that goes in"),
    ("04.2", "Converts kilometres to miles.", "only that direction"),
    ("04.2", "Converts miles.", "unit that comes out"),
    ("04.2", "Converts miles, kilometres, km, gallons and litres.", "Claim only"),
    ("04.3", day_counter(lambda start, end: (start - end).days), "negative"),
    ("04.3", day_counter(lambda start, end: end.day - start.day), "67 days"),
    ("04.3", day_counter(error=None), "inside try"),
    ("04.3", day_counter(error="Error: bad date"), "Give the format"),
]


@pytest.mark.parametrize(
    "description",
    [
        COUNTS,
        "Calculates the number of words in a text.",
        "Returns the number of words in a text.",
        "Word counter.",
        "Tells you how many words there are.",
    ],
)
def test_any_plain_description_of_the_word_counter_passes(description):
    assert check("04.1", counter(lambda text: len(text.split()), description))


@pytest.mark.parametrize(
    "description",
    [
        "Miles to km.",
        "Converts miles to km. Not for km to miles.",
        "Converts miles to kilometers.",
        "Turns miles into kilometres.",
    ],
)
def test_any_description_that_names_both_units_passes(description):
    assert check("04.2", description)


def test_an_error_may_show_the_format_by_an_example():
    assert check("04.3", day_counter(error="Error: I cannot read that date. Write it like 2030-01-31."))
