"""Checks for lesson 00, Start here."""

import math
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool

from agent_course import scripted_model, trace
from agent_course.exercises import (
    Hint,
    NotDone,
    attempted,
    draw,
    exercise,
    expect,
    numbers_in,
)
from helpers.tools import calculator

_SHARE = 23
_WRONG_SHARES = {
    69: "That is the whole bill with its tip. Now share it between three.",
    20: "That is each share without the tip. Adding 15% is multiplying by 1.15.",
    3: "That is each share of the tip alone. They pay the bill as well.",
    20.05: "That adds 0.15 to the bill, not 15% of it. Adding 15% is multiplying by 1.15.",
}


@exercise("00.1")
def exercise_1(arguments: Any) -> str:
    shape = 'A tool call\'s arguments are a dictionary, like {"expression": "1 + 2"}.'
    expect(isinstance(arguments, dict), shape)
    expect(list(arguments) == ["expression"], f'The calculator has one argument, called "expression". {shape}')
    expression = arguments["expression"]
    attempted(expression)
    expect(
        isinstance(expression, str),
        "Put the calculation in quotes. Without them, Python does it before the tool sees it.",
    )
    result = calculator.invoke(arguments)
    expect(not result.startswith("Error:"), f"The calculator replied: {result}")
    share = float(result.rpartition(" = ")[2])
    if not math.isclose(share, _SHARE):
        hint = _WRONG_SHARES.get(round(share, 2), "Check your brackets: * and / are done before +.")
        raise Hint(f"The calculator returned {result}. {hint}")
    expect(
        {38, 22} <= set(numbers_in(expression)),
        "The number is right, but you did some of the arithmetic yourself. Start from the 38 and the 22.",
    )
    return f"The calculator returned {result}. You chose the calculation and the tool did it, just as in an agent."


@exercise("00.2")
def exercise_2(toolbox: Any) -> str:
    expect(
        isinstance(toolbox, list | tuple) and all(isinstance(tool, BaseTool) for tool in toolbox),
        "Make a list of the tools themselves, with no quotes round their names, like [wikipedia, multiply].",
    )
    names = [tool.name for tool in toolbox]
    expect("today" in names, "Nothing in your toolbox can read a clock, so the date would be a guess.")
    expect(
        "calculator" in names,
        "Which tool can take 17.5% of 2480 as it stands? With multiply, the model must work out 0.175 by itself."
        if "multiply" in names
        else "Nothing in your toolbox can do arithmetic, so both sums would be guesses.",
    )
    expect("multiply" not in names, "That works, but one of your tools can already do all that multiply does.")
    spare = [name for name in names if name not in ("calculator", "today")]
    expect(not spare, f"That works, but none of the questions needs {' or '.join(spare)}.")
    expect(len(names) == 2, "Each tool need be listed only once: an agent can call it as often as it likes.")
    return "Two tools cover all three questions, because one tool can serve many."


@exercise("00.3")
def exercise_3(has_evidence: Any) -> str:
    expect(callable(has_evidence), "Give check the function itself, with no brackets after its name.")
    cases = [
        ([True], "one tool result that worked", "Look at every message before you return False."),
        ([], "no tool results", 'Only a message whose .type is "tool" can be evidence.'),
        ([False], "one tool result that failed", 'A result that starts with "Error:" is no evidence.'),
        (
            [False, True],
            "a failed result and then a good one",
            "Look at every message before you return False.",
        ),
        ([True, False], "a good result and then a failed one", "One success is enough, wherever it comes."),
    ]
    mixed = [[draw.random() < 0.2 for _ in range(draw.randint(2, 6))] for _ in range(20)]
    for outcomes in [[False, True, False], *mixed]:
        story = ", ".join("worked" if worked else "failed" for worked in outcomes)
        cases.append((outcomes, f"these tool results: {story}", "Look at every message."))
    for outcomes, story, hint in cases:
        try:
            verdict = has_evidence(_conversation(outcomes))
        except IndexError:
            raise Hint(f"Your function fails on a conversation with {story}. Loop over the messages instead.") from None
        if verdict is ...:
            raise NotDone
        hint = "Make sure that every path ends in return True or return False." if verdict is None else hint
        wanted = any(outcomes)
        expect(
            verdict is wanted, f"For a conversation with {story}, I expected {wanted} and got {verdict!r:.80}. {hint}"
        )
    return "It knows whether a working tool is behind an answer."


def _conversation(outcomes: list[bool]) -> list[AnyMessage]:
    """A question, one tool call and its result for each outcome, and an answer."""
    messages: list[AnyMessage] = [HumanMessage("What is 6/3?")]
    for number, worked in enumerate(outcomes):
        call = {"name": "calculator", "args": {"expression": "6/3" if worked else "6/0"}, "id": str(number)}
        result = "6/3 = 2" if worked else "Error: division by zero."
        messages += [AIMessage("", tool_calls=[call]), ToolMessage(result, tool_call_id=str(number))]
    return [*messages, AIMessage("It is 2.")]


@exercise(
    "00.4",
    hints=[
        "Three steps: build the agent, invoke it, and look at its messages.",
        'create_agent(llm, [calculator, today]) makes it. agent.invoke({"messages": question}) gives the result.',
        "Exercise 00.3's has_evidence(result[\"messages\"]) decides between the last message's .text and the apology.",
    ],
)
def exercise_4(careful_answer: Any) -> str:
    expect(callable(careful_answer), "Pass the function itself, with no brackets after its name.")
    share, guess, day = draw.sample(range(11, 1000), 3)
    works, fails = ({"name": "calculator", "args": {"expression": f"{share * 7} / {by}"}} for by in (7, 0))
    right, dated, sorry = f"Each gets {share}.", f"It is day {day}.", "I could not check that."
    cases: list[tuple[list[Any], str, str]] = [
        (
            [works, right],
            right,
            "The calculator worked, so return the last message's .text. Use the llm you are given.",
        ),
        ([f"About {guess}."], sorry, "This model used no tool, so its answer is a guess."),
        ([fails, right], sorry, "This model's only call failed. Its result starts with Error:."),
        ([{"name": "today"}, dated], dated, "This model asked for the date. Give the agent both tools."),
        ([fails, works, right], right, "One call that worked is enough, even after one that failed."),
        ([works, fails, right], right, "One call that worked is enough, even before one that failed."),
    ]
    question = f"What do you make of {share * 7}?"
    for replies, wanted, hint in cases:
        with trace() as run:
            got = careful_answer(scripted_model(*replies), question)
        attempted(got)
        expect(got == wanted, f"I expected {wanted!r}, and you returned {got!r:.80}. {hint}")
        expect(run.question in ("", question), f"The question was {question!r}, and you asked {run.question!r:.80}.")
    return "Your agent answers when it has evidence, and says so when it has none."
