"""Checks for lesson 04, A custom tool."""

import re
from datetime import date
from typing import Any

from langchain_core.tools import BaseTool

from agent_course.exercises import Hint, attempted, claims, exercise, expect, try_agent, try_tool

_NOT_A_TOOL = "That is not a tool yet. Write @tool on the line above def, and give the function a docstring."
_UNJUDGED = "A rule cannot tell whether a model would choose it by that description, so try it in an agent."
_A_FORMAT = r"(YYYY|AAAA|%Y).%?MM?.%?DD?|\d{4}-\d\d-\d\d|year\W+(then )?month\W+(and |then )*day|\bISO\b"
_HOW_MANY = r"count|number|how many|how long|tall(y|ies)|total|length|amount|quantit|size|cont[ae]|quant|numero|数"
_MILES, _KM = r"\bmi(?:le|lha)?s?\b|英里", r"\bkms?\b|\b(?:kilom|quilom)\w*|公里"
_GOES_IN = "takes?|given|give it|send|pass|from|inputs?|accepts?|converts?|turns?|changes?|converte"
_COMES_OUT = "to|into|as|returns?|gives|outputs?|get|result|produces|yields|how many|para|->|→"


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
    said = claims(my_tool.description)
    expect(
        re.search(_HOW_MANY, said) and re.search(r"word|palavra|词", said),
        "The code works, but the docstring has to say that it counts words: a model sees nothing else.",
    )
    return f"Your tool counts correctly, and its docstring speaks of counting words. {_UNJUDGED}"


def _role(unit: str, said: str) -> str:
    """Is the unit said to go "in" or come "out"? The nearest cue before its first mention tells, or else nothing."""
    before = re.split(unit, said)[0]
    cues = re.findall(rf"(?<!\w)(?:({_GOES_IN})|{_COMES_OUT})(?!\w)", re.split(f"{_MILES}|{_KM}|[.;]", before)[-1])
    return "" if not cues else "in" if cues[-1] else "out"


@exercise("04.2")
def exercise_2(description: Any) -> str:
    expect(isinstance(description, str) and description.strip(), "Write the description as text, in quotes.")
    said = claims(description)
    expect(re.search(_MILES, said), "A model still could not tell what number to send. Name the unit that goes in.")
    expect(re.search(_KM, said), "A model still could not tell what it would get back. Name the unit that comes out.")
    other = re.search(
        r"\b(pounds?|kilograms?|kg|feet|foot|gallons?|litres?|liters?|any units?|all units|anything)\b", said
    )
    expect(not other, f"A model would send it questions about {other and other[0]} too. Claim only what it does.")
    miles, km = _role(_MILES, said), _role(_KM, said)
    backwards = (miles == "out" and km != "out") or (km == "in" and miles != "in")
    expect(
        not backwards and not re.search(r"vice versa|both (ways|directions)|and back|either way", said),
        "The tool turned 26.2 into 42.2 km, and it works in only that direction. Which unit goes in?",
    )
    if miles == "in" != km or km == "out" != miles:
        return f"Your description has miles going in and kilometres coming out. {_UNJUDGED}"
    return f"Your description names both units. The check could not tell whether it says which goes in. {_UNJUDGED}"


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
    for start, end in [("next week", "2041-07-19"), ("2041-01-09", "2041-02-30")]:
        case = f"With start={start!r} and end={end!r}"
        try:
            got = str(days_between.invoke({"start": start, "end": end}))
        except ValueError:
            raise Hint(f"{case} your tool raised ValueError. Read both dates inside try, as weekday does.") from None
        expect(got.startswith("Error:"), f"{case} you returned {got!r}. Start the message with 'Error:'.")
        expect(
            re.search(_A_FORMAT, got.replace(start, "").replace(end, ""), re.IGNORECASE),
            f"A model that reads {got!r} cannot tell what to send instead. Give the format, YYYY-MM-DD.",
        )
    return "Your tool counts the days, and tells a model how to mend a bad date."


@exercise(
    "04.4",
    hints=[
        "Define the tool inside make_agent, with @tool and a docstring, then pass it to create_agent.",
        "A date that cannot be read raises ValueError. Catch it with try and except.",
        "End with: return create_agent(llm, [your_tool])",
    ],
)
def exercise_4(make_agent: Any) -> str:
    for day in (date(2024, 2, 29), date(1999, 12, 31)):
        got = try_tool(make_agent, [str(day)])
        expect(f"{day:%A}" in got, f"{day} was a {day:%A}, and the model was told {got!r:.80}.")
    for text in ("2023-02-29", "next week"):
        got = try_tool(make_agent, [text])
        expect(got.startswith("Error:"), f"For {text!r} the model was told {got!r:.80}. Start with 'Error:'.")
    label = claims(str(try_agent(make_agent, ["Hello."]).model_calls[0].tools[0]))
    expect(re.search(r"week|semana|星期", label), "Nothing on the tool's label speaks of the day of the week.")
    expect(re.search(r"yyyy|aaaa|\biso\b|\d{4}-\d\d", label), "Say in the description how to write the date.")
    return "Your agent has a tool that works, fails helpfully, and says how to use it."
