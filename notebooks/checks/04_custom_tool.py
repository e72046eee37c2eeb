"""Checks for lesson 04, A custom tool."""

import re
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool, StructuredTool

from agent_course import load_model
from agent_course.exercises import Hint, attempted, exercise, expect
from helpers.tools import calculator, today

_NOT_A_TOOL = "That is not a tool yet. Write @tool on the line above def, and give the function a docstring."


def _chooses(wanted: BaseTool, rivals: list[BaseTool], question: str) -> bool:
    """Whether the practice model turns to this tool first. It is offered last, so that it cannot win by position."""
    reply = load_model("practice").bind_tools([*rivals, wanted]).invoke(question)
    assert isinstance(reply, AIMessage)
    if reply.tool_calls:
        return reply.tool_calls[0]["name"] == wanted.name
    return f"`{wanted.name}`" in reply.text  # It chose the tool, and is asking for an argument.


@exercise("04.1")
def exercise_1(my_tool: Any) -> str:
    if callable(my_tool) and not isinstance(my_tool, BaseTool):
        attempted(my_tool("one two"))
    expect(isinstance(my_tool, BaseTool), _NOT_A_TOOL)
    expect(len(my_tool.args) == 1, "The tool should take exactly one argument: the text.")
    attempted(my_tool.invoke("one two"))
    for text, words, hint in [
        ("the quick brown fox", 4, "Count the words, not the characters or the spaces."),
        ("to be or not to be", 6, "Count every word, even one that comes twice."),
        ("wide  gaps\nand lines ", 4, "split() with no argument copes with double spaces and line breaks."),
    ]:
        got = str(my_tool.invoke(text))
        expect(str(words) in re.findall(r"\d+", got), f"{text!r} has {words} words, and you returned {got!r}. {hint}")
    rivals = [calculator, today]
    unnamed = my_tool.model_copy(update={"name": "my_tool"})
    question = "How many words are in 'the quick brown fox'?"
    expect(
        _chooses(unnamed, rivals, question),
        f"The code works, but an agent did not choose it for {question!r} Say in the docstring what it counts.",
    )
    for other in ("What is 12 * 12?", "What is the date today?"):
        expect(not _chooses(unnamed, rivals, other), f"An agent also chose it for {other!r} Narrow the docstring.")
    return "Your tool counts correctly, and an agent chose it from your description alone."


def _converter(name: str, description: str) -> BaseTool:
    def convert(value: float) -> str:
        return str(value)

    return StructuredTool.from_function(convert, name=name, description=description)


@exercise("04.2")
def exercise_2(description: Any) -> str:
    expect(isinstance(description, str) and description.strip(), "Write the description as text, in quotes.")
    mine = _converter("converter_c", description)
    rivals = [
        _converter("converter_a", "Converts a weight in pounds to kilograms."),
        _converter("converter_b", "Converts a length in feet to metres."),
    ]
    for question in ("Convert 10 miles to kilometres.", "How far is 26 miles in km?"):
        expect(
            _chooses(mine, rivals, question),
            f"An agent did not choose it for {question!r} Name the unit that goes in and the unit that comes out.",
        )
    for question in ("Convert 10 pounds to kilograms.", "Convert 6 feet to metres.", "How many litres is 3 gallons?"):
        expect(not _chooses(mine, rivals, question), f"An agent chose it for {question!r} Claim only what it does.")
    # The practice model ignores word order, and a real model would not.
    miles, km = r"\bmi(le|lha)?s?\b", r"\b(km|kilomet|quil[oô]met)\w*"
    said = description.lower()
    expect(re.search(miles, said), "A model still could not tell what number to send. Name the unit that goes in.")
    expect(re.search(km, said), "A model still could not tell what it would get back. Name the unit that comes out.")
    expect(
        not re.search(rf"{km}\)? (to|into|->) {miles}", said),
        "The tool turned 26.2 into 42.2 km, and it works in only that direction. Which unit goes in?",
    )
    return "With your description, an agent chose the tool for miles and left it alone for other units."


@exercise("04.3")
def exercise_3(days_between: Any) -> str:
    expect(isinstance(days_between, BaseTool), _NOT_A_TOOL)
    expect(set(days_between.args) == {"start", "end"}, "Keep the two arguments, start and end.")
    for start, end, days in [("2030-01-01", "2030-01-31", 30), ("2027-12-25", "2028-03-01", 67)]:
        got = days_between.invoke({"start": start, "end": end})
        attempted(got)
        number = re.findall(r"-?\d+", re.sub(r"\d{4}-\d\d-\d\d", "", str(got)))
        expect(number != [str(-days)], "Your answer is negative. Subtract the start from the end.")
        expect(
            number == [str(days)],
            f"From {start} to {end} is {days} days, and you returned {str(got)!r}. Subtract the dates and take .days.",
        )
    for start, end in [("next week", "2030-01-31"), ("2030-01-01", "2030-02-30")]:
        case = f"With start={start!r} and end={end!r}"
        try:
            got = str(days_between.invoke({"start": start, "end": end}))
        except ValueError:
            raise Hint(f"{case} your tool raised ValueError. Read both dates inside try, as weekday does.") from None
        expect(got.startswith("Error:"), f"{case} you returned {got!r}. Start the message with 'Error:'.")
        expect(
            re.search(r"YYYY-MM-DD|\d{4}-\d\d-\d\d", got.replace(start, "").replace(end, ""), re.IGNORECASE),
            f"A model that reads {got!r} cannot tell what to send instead. Give the format, YYYY-MM-DD.",
        )
    return "Your tool counts the days, and tells a model how to mend a bad date."
