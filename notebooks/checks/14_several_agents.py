"""Checks for lesson 14, Several agents."""

from math import isclose
from types import SimpleNamespace
from typing import Any

from langchain_core.tools import BaseTool

from agent_course import scripted_model, trace
from agent_course.exercises import Hint, attempted, draw, exercise, expect, fresh_words, try_agent, written
from helpers.agents import build_agent
from helpers.tools import multiply


@exercise("14.1")
def exercise_1(as_tool: Any) -> str:
    a, b = draw.sample(range(11, 100), 2)
    answer, question = f"That makes {a * b}.", f"What is {a} times {b}?"
    agent = build_agent(scripted_model({"name": "multiply", "args": {"a": a, "b": b}}, answer), [multiply])
    name = fresh_words(1)[0]
    description = f"Asks {name} to do sums."
    attempted(made := as_tool(agent, name, description))
    expect(isinstance(made, BaseTool), "as_tool should return the tool. Keep the @tool line and `return ask`.")
    expect((made.name, made.description) == (name, description), "Use the name and description that you are given.")
    with trace() as run:
        got = made.invoke(question)
    attempted(got)
    expect(isinstance(got, str), f'You returned {type(got).__name__}, not text. Take ["messages"][-1].text.')
    expect(got == answer, f"The agent answered {answer!r}, and you returned {got[:80]!r}. Use its last message only.")
    asked = [message["content"] for call in run.model_calls for message in call.messages]
    expect(any(question in str(text) for text in asked), "The agent never got the question. Pass `question` on.")
    return "Your tool hands the question over, and brings back only the answer."


written(
    "14.2",
    points=0,
    compare_with="Ask about the school library: which books a student can borrow, and when it is open. "
    "It knows nothing about marks or professors.",
)


def _run(*counts: tuple[int | None, int | None]) -> Any:
    return SimpleNamespace(model_calls=[SimpleNamespace(input_tokens=i, output_tokens=o) for i, o in counts])


@exercise("14.3")
def exercise_3(cost: Any) -> str:
    # These are in steps of 20,000 tokens and whole prices, so that rounding to cents changes nothing.
    drawn = [(draw.randint(1, 90) * 20_000, draw.randint(1, 9) * 20_000) for _ in range(draw.randint(2, 5))]
    for counts, price_in, price_out in [
        ([(300_000, 20_000), (700_000, 80_000), (500_000, 0)], 2.5, 10),
        (drawn, draw.randint(1, 5), draw.randint(6, 20)),
    ]:
        got = cost(_run(*counts), price_in, price_out)
        expect(got is not None, "Every count was known, and you returned None. Test with `is None`: 0 is a count.")
        attempted(got)
        expect(isinstance(got, int | float), f"Return the cost as a number. You returned {got!r}.")
        tokens_in, tokens_out = map(sum, zip(*counts, strict=True))
        wanted = (tokens_in * price_in + tokens_out * price_out) / 1_000_000
        seen = (
            f"{tokens_in:,} tokens in at {price_in} and {tokens_out:,} out at {price_out} cost {wanted:g}, not {got}."
        )
        expect(not isclose(got, wanted * 1_000_000), f"{seen} The prices are for a million, so divide by 1_000_000.")
        expect(isclose(got, wanted), f"{seen} Add up every call, with each kind of token at its own price.")
    hint = "One count was None, so the cost is unknown. Test both counts of each call, and return None."
    for unknown in [(None, 5), (5, None)]:
        try:
            got = cost(_run((5, 5), unknown, (5, 5)), 2, 10)
        except TypeError:
            raise Hint(f"Your function tried to calculate with None. {hint}") from None
        expect(got is None, f"You returned {got!r}. {hint}")
    return "You price every call, and do not pass off an unknown cost as a low one."


@exercise(
    "14.4",
    hints=[
        "One fault is in the last line, and the other is inside the tool.",
        'Give the middleware exit_behavior="error", so that the limit raises an exception.',
        "Put the librarian's invoke in a try. Catch ModelCallLimitExceededError, and return an Error: message.",
    ],
)
def exercise_4(make_agent: Any) -> str:
    labels = [each["function"] for each in try_agent(make_agent, ["Hello."], [multiply]).model_calls[0].tools]
    offered = [label["name"] for label in labels]
    expect(offered == ["ask_librarian"], f"The supervisor is offered {offered}. It needs only ask_librarian.")
    days, cents = draw.sample(range(11, 100), 2)
    question, answer = f"What is the fine for {days} days?", f"The fine is {days * cents}."
    ask = {"name": "ask_librarian", "args": dict.fromkeys(labels[0]["parameters"].get("required", ()), question)}
    work = {"name": "multiply", "args": {"a": days, "b": cents}}
    run = try_agent(make_agent, [ask, work, answer, "Done."], [multiply])
    got = run.tool_calls[0].result
    expect(
        answer in got and not got.startswith("Error:"),
        f"The librarian answered {answer!r}, and the supervisor was told {got!r:.80}.",
    )
    expect(question in str(run.model_calls[1].messages), "The librarian never got the question. Pass it on.")
    used = [call.name for call in run.tool_calls if call.ok]
    expect("multiply" in used, "The librarian could not use the library's tools. It should keep them.")
    got = try_agent(make_agent, [ask, work, work, work, "Sorry."], [multiply]).tool_calls[0].result
    expect(
        got.startswith("Error:"),
        f"The librarian ran out of steps. The supervisor should get an 'Error:', and was told {got!r:.80}.",
    )
    return "The supervisor delegates, and can tell an answer from a failure."
