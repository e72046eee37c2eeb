import re
from datetime import date

import pytest
from langchain_core.tools import StructuredTool

from agent_course import check
from tests.support.lessons import answers_in, ran, solution_of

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
    def first_call(cell):
        return re.findall(r"(?m)^Tool +(\w+)", ran("04").output_of(cell))[:1]

    assert first_call("experiment(time.description") == ["tool_a"]
    assert first_call('experiment("A useful helper."') != ["tool_a"]
    assert first_call("experiment(motto.description") == ["tool_b"]


def test_a_typed_argument_is_filled_and_a_bad_one_explained():
    assert ran("04").output_of("def weekday").startswith("1969-07-20 is a Sunday.\nError:")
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
    ("04.1", StructuredTool.from_function(prints, description=COUNTS), "returned nothing"),
    ("04.1", counter(lambda text: len(text.split()), "Counts the letters in a word."), "counting letters"),
    ("04.1", counter(lambda text: len(text.split()), "Gives the no. of characters."), "counting letters"),
    ("04.1", counter(lambda text: list(range(100))), "has 4 words"),
    ("04.2", 1.609, "as text"),
    ("04.3", day_counter(lambda start, end: (start - end).days), "negative"),
    ("04.3", day_counter(lambda start, end: end.day - start.day), "67 days"),
    ("04.3", day_counter(error=None), "inside try"),
    ("04.3", day_counter(error="Error: write DD/MM/YYYY."), "your tool refuses it"),
]


@pytest.mark.parametrize(
    "description",
    [
        COUNTS,
        "Calculates the number of words in a text.",
        "Returns the number of words in a text.",
        "Word counter.",
        "Returns the no. of words in the text.",
        "Counts words, not letters.",
        "Says how long a text is. It does not count characters.",
        "Counts the words, which are runs of letters.",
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
        "Use this to express miles in kilometres.",
        "Miles in, kilometres out.",
        "Takes a distance in miles and returns it in kilometres.",
        "Given a distance in miles, returns kilometres.",
        "Converts to km from miles.",
        "Input: miles. Output: km.",
        "Converte milhas em quilômetros.",
        "将英里转换为公里。",
    ],
)
def test_any_description_that_can_only_mean_miles_to_km_passes(description):
    assert check("04.2", description)


def test_an_error_may_show_the_format_by_an_example():
    assert check("04.3", day_counter(error="Error: I cannot read that date. Write it like 2030-01-31."))


@pytest.mark.parametrize(
    "description",
    [
        "Kilometres in, miles out.",
        "Takes kilometres and returns miles.",
        "Converts kilometres to miles.",
        "Converts to miles from km.",
        "Returns the number of miles in km.",
        "Converts miles to km and back.",
        "Converts miles to km. Converts km to miles.",
        "Does not convert miles to km.",
        "Converts miles, kilometres, km, gallons and litres.",
        "Converts a distance to kilometres (km).",
        "Converts miles.",
        "Does the conversion.",
        "miles kilometres banana",
        "Tell it how far you ran in miles, and it says how far that is in kilometres.",  # Right, but beyond a rule.
    ],
)
def test_any_other_description_of_the_converter_goes_to_a_person(description):
    result = check("04.2", description)
    assert (result.status, result.answer) == ("not_judged", description) and "Compare" in result.message


def test_a_docstring_that_claims_both_words_and_letters_goes_to_a_person():
    assert check("04.1", counter(lambda text: len(text.split()), "Counts words and letters.")).status == "not_judged"


def test_an_error_that_shows_no_format_goes_to_a_person():
    assert check("04.3", day_counter(error="Error: bad date")).status == "not_judged"


@pytest.mark.parametrize(
    ("description", "status"),
    [
        ("Tells you which day (Monday, Tuesday, ...) a date falls on. Write the date as YYYY-MM-DD.", "passed"),
        ("Names the day. Use YYYY-MM-DD, not DD/MM/YYYY.", "passed"),
        ("Names the day of an ISO 8601 date.", "passed"),
        ("Names the day of a date such as 2030-01-31.", "passed"),
        ("Diz o dia da semana. Escreva AAAA-MM-DD.", "passed"),
        ("Write the date as DD/MM/YYYY.", "failed"),
        ("Write the date as %d %m %Y.", "failed"),
        ("Write the date as YYYY-MM-DD or DD/MM/YYYY.", "not_judged"),
        ("Says on which day of the week a date falls.", "not_judged"),
    ],
)
def test_a_date_format_is_tried_on_the_tool(description, status):
    solution = re.sub('"""Says on which day.*"""', repr(description), solution_of("04.4"))
    assert check("04.4", *answers_in(solution, "04.4")).status == status
