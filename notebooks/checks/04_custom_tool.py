"""Checks for lesson 04, A custom tool.

A program cannot judge prose. These checks try what a text says against the tool, and leave the rest to a person.
"""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from langchain_core.tools import BaseTool

from agent_course.exercises import (
    Hint,
    NotDone,
    NotJudged,
    attempted,
    claims,
    draw,
    exercise,
    expect,
    fresh_words,
    numbers_in,
    try_agent,
    try_tool,
)
from tool_runtime.folding import plain

_NOT_A_TOOL = "That is not a tool yet. Write @tool on the line above def, and give the function a docstring."
_TRY_IT = "The check did not judge whether a model would choose the tool, so try it in an agent."


def _says_it_counts(things: str, description: str) -> bool:
    said = claims(re.sub(r"(?i)\bno\. ", "number ", description))
    counts = r"count(s|ing)?|number of|how many|conta|numero de|quant[ao]s"
    return bool(re.search(rf"\b({counts})( all| the| as| os)*( \w+ and)? ({things})\b", said))


@exercise("04.1")
def exercise_1(my_tool: Any) -> str:
    if callable(my_tool) and not isinstance(my_tool, BaseTool):
        attempted(my_tool("one two"))
    expect(isinstance(my_tool, BaseTool), _NOT_A_TOOL)
    expect(len(my_tool.args) == 1, f"The tool should take one argument, the text, and takes {list(my_tool.args)}.")
    attempted(my_tool.invoke("one two"))
    cases = [
        ("the quick brown fox", "Count the words, not the characters or the spaces."),
        ("to be or not to be", "Count every word, even one that comes twice."),
        ("wide  gaps\nand  lines ", "split() with no argument copes with double spaces and line breaks."),
        *((" ".join(fresh_words(draw.randint(5, 30))), "Count the words of the text given.") for _ in range(3)),
    ]
    for text, hint in cases:
        got, words = str(my_tool.invoke(text)), len(text.split())
        letters = {len(text), len("".join(text.split()))}  # A tool may give these as well.
        expect(
            set(numbers_in(got)) - letters == {words},
            f"{text!r} has {words} words, and you returned {got!r:.80}. {hint}",
        )
    description = my_tool.description
    if _says_it_counts("letters|characters|letras|caracteres", description) and not letters & set(numbers_in(got)):
        problem = "The code counts words, but the docstring speaks of counting letters, which the tool does not do."
        if _says_it_counts("words|palavras", description):
            raise NotJudged(f"{problem} Would a model know which you mean?", description)
        raise Hint(f"{problem} A model sees only the docstring.")
    return f"Your code counts words correctly. {_TRY_IT}"


# A description of the converter is read in two steps. First each word becomes its meaning, or nothing.
_MEANINGS = {
    "MILES": "miles mi milhas 英里",
    "KM": "kilometres kilometers km kms quilometros 公里 千米",
    "CONVERTS": "convert converts converting converter conversion turn turns change changes express expresses converte",
    "TO": "to into -> → para 转换为 转换成 换算成",
    "IN": "in as em",
    "OUT": "out",
    "FROM": "from given",
    "TAKES": "take takes accept accepts expects receives input send pass recebe entrada",
    "RETURNS": "return returns output outputs result produces gives devolve retorna saida",
    "NOT": "not never",
    "": "a an and the this it its is are be must should does of for only use used when you need want tool that "
    "same equivalent distance distances length lengths value number uma um o e de distancia 将 把",
}
# Then the whole text must be a row of these phrases.
_BOTH = r"(TO )?CONVERTS (IN )?MILES IN KM |(TO )?(CONVERTS )?(FROM )?(IN )?MILES TO (IN )?KM (CONVERTS )?"
_GOES_IN = r"(TAKES|FROM) (IN )?MILES |MILES IN "
_COMES_OUT = r"(RETURNS|CONVERTS TO) (IN )?KM |KM OUT "
_ONE_WAY = r"NOT (CONVERTS )?(FROM )?KM TO MILES "


def _is_miles_to_km(description: str) -> bool:
    """True only if every word is understood, and together they say that miles go in and kilometres come out."""
    meanings = {word: meaning for meaning, words in _MEANINGS.items() for word in words.split()}
    words = re.findall(r"->|英里|公里|千米|转换[为成]|换算成|[a-z]+|[^\s.,;:()。-]", plain(description))
    said = "".join(f"{meanings.get(word, '?')} " for word in words if meanings.get(word) != "")
    said = re.sub(r"\b(MILES |KM )\1", r"\1", said)  # As in "kilometres (km)".
    if not re.fullmatch(f"({_BOTH}|{_GOES_IN}|{_COMES_OUT}|{_ONE_WAY})+", said):
        return False
    return bool(re.search(_BOTH, said) or (re.search(_GOES_IN, said) and re.search(_COMES_OUT, said)))


@exercise("04.2")
def exercise_2(description: Any) -> str:
    expect(isinstance(description, str), f"Write the description as text, in quotes. You gave {description!r:.60}.")
    if not description.strip(" \n."):
        raise NotDone
    if not _is_miles_to_km(description):
        raise NotJudged(
            "The check could not read all of your description, so it may be right or wrong. Does it say which unit "
            "goes in and which comes out, and claim nothing more? Compare it with this one: "
            "Converts a distance in miles to kilometres.",
            description,
        )
    return f"Your description has miles going in and kilometres coming out. {_TRY_IT}"


def _any_day() -> date:
    """A date whose day cannot be mistaken for a month."""
    return date(draw.randint(1950, 2090), draw.randint(1, 12), draw.randint(13, 28))


def _dates_shown(text: str, day: date) -> list[str]:
    """A date for each way of writing one that the text shows: by an example, or by a pattern such as DD/MM/YYYY."""
    text = re.sub(r"\biso\b|\byear\W+(then )?month\W+(and |then )*day\b", "yyyy-mm-dd", plain(text))
    year, month, of_month = f"{day:%Y %m %d}".split()
    parts = {"yyyy|aaaa|%y": year, "yy": year[2:], "mm|%m": month, "dd|%d": of_month}
    part = "|".join(parts)
    dates = re.findall(r"\b\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b", text)
    for pattern in re.findall(rf"(?<![a-z])(?:(?:{part})[-/. ]?){{2}}(?:{part})(?![a-z])", text):
        for letters, digits in parts.items():
            pattern = re.sub(letters, digits, pattern)
        dates.append(pattern)
    return dates


def _follow(text: str, what: str, is_read: Callable[[str], bool]) -> None:
    """Write a date as the text says to, as a model would, and see whether the tool reads it."""
    day = _any_day()
    read = [each for each in _dates_shown(text, day) if is_read(each)]
    refused = [each for each in _dates_shown(claims(text), day) if each not in read]
    if refused and not read:
        raise Hint(f"A model that follows {what} writes {refused[0]}, and your tool refuses it. Ask for YYYY-MM-DD.")
    if refused or not read:
        raise NotJudged(
            f"The code works. The check could not tell whether {what} says how to write a date. "
            "Compare it with this: Write the date as YYYY-MM-DD.",
            text,
        )


@exercise("04.3")
def exercise_3(days_between: Any) -> str:
    expect(isinstance(days_between, BaseTool), _NOT_A_TOOL)
    names = list(days_between.args)
    expect(len(names) == 2, f"The tool should take two arguments, start and end, and takes {names}.")

    def ask(start: str, end: str) -> str:
        try:
            attempted(got := days_between.invoke(dict(zip(names, (start, end), strict=True))))
        except ValueError:
            raise Hint(
                f"With start={start!r} and end={end!r} your tool should return text, and it raised ValueError. "
                "Read both dates inside try, as weekday does."
            ) from None
        return str(got)

    for first, days in [(date(2030, 1, 1), 30), (date(2027, 12, 25), 67), (_any_day(), draw.randint(400, 9000))]:
        start, end = str(first), str(first + timedelta(days))
        got = ask(start, end)
        numbers = numbers_in(got.replace(start, "").replace(end, ""))
        seen = f"From {start} to {end} is {days} days, and you returned {got!r:.80}."
        expect(numbers != [-days], f"{seen} That is negative. Subtract the start from the end.")
        expect(numbers == [days], f"{seen} Subtract the dates and take .days.")
    advice = []
    for start, end in [("next week", "2041-07-19"), ("2041-01-09", "2041-02-30")]:
        got = ask(start, end)
        expect(got.startswith("Error:"), f"For {start!r} and {end!r} you returned {got!r:.80}. Start with 'Error:'.")
        advice.append(got.replace(start, "...").replace(end, "..."))  # To repeat a bad date is not to advise it.
    for text in advice:
        _follow(text, "your error message", lambda day: not ask(day, day).startswith("Error:"))
    return "Your tool counts the days, and its error message shows a way to write a date that it can read."


@exercise(
    "04.4",
    hints=[
        "Define the tool inside make_agent, with @tool and a docstring, then pass it to create_agent.",
        "A date that cannot be read raises ValueError. Catch it with try and except.",
        "End with: return create_agent(llm, [your_tool])",
    ],
)
def exercise_4(make_agent: Any) -> str:
    for day in [date(2024, 2, 29), date(1999, 12, 31), *(_any_day() for _ in range(4))]:
        got = try_tool(make_agent, [str(day)])
        named = [name for name in calendar.day_name if name.lower() in got.lower()]
        expect(named == [f"{day:%A}"], f"{day} is a {day:%A}, and the model was told {got!r:.80}.")
    for text in ("2023-02-29", "next week"):
        got = try_tool(make_agent, [text])
        expect(got.startswith("Error:"), f"For {text!r} the model was told {got!r:.80}. Start with 'Error:'.")
    label = try_agent(make_agent, ["Hello."]).model_calls[0].tools[0]["function"]
    text = "\n".join(each.get("description", "") for each in [label, *label["parameters"]["properties"].values()])
    _follow(text.strip(), "your description", lambda day: not try_tool(make_agent, [day]).startswith("Error:"))
    return f"Your tool works, refuses a bad date, and reads a date written as its description says. {_TRY_IT}"
