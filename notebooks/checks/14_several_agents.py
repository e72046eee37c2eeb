"""Checks for lesson 14, Several agents."""

import re
from math import isclose
from types import SimpleNamespace
from typing import Any

from langchain_core.tools import BaseTool

from agent_course import scripted_model, trace
from agent_course.exercises import Hint, attempted, claims, exercise, expect, try_agent
from helpers.agents import build_agent
from helpers.tools import multiply


@exercise("14.1")
def exercise_1(as_tool: Any) -> str:
    answer, question = "That makes forty-two.", "What is 6 times 7?"
    agent = build_agent(scripted_model({"name": "multiply", "args": {"a": 6, "b": 7}}, answer), [multiply])
    made = as_tool(agent, "sums", "Does sums.")
    expect(isinstance(made, BaseTool), "as_tool should return the tool. Keep the @tool line and `return ask`.")
    expect((made.name, made.description) == ("sums", "Does sums."), "Use the name and description that you are given.")
    with trace() as run:
        got = made.invoke(question)
    attempted(got)
    expect(isinstance(got, str), f'You returned {type(got).__name__}, not text. Take ["messages"][-1].text.')
    expect(got == answer, f"The agent answered {answer!r}, and you returned {got[:80]!r}. Use its last message only.")
    asked = [message["content"] for call in run.model_calls for message in call.messages]
    expect(any(question in str(text) for text in asked), "The agent never got the question. Pass `question` on.")
    return "Your tool hands the question over, and brings back only the answer."


@exercise("14.2")
def exercise_2(description: Any) -> str:
    attempted(description)
    expect(isinstance(description, str) and description.strip(), "Write the description as text, between quotes.")
    said = claims(description)
    expect(
        re.search(r"librar|bibliote|图书", said),
        "'When does the library open?' might not reach your specialist. Say that it knows about the library.",
    )
    taken = re.search(
        r"\b(marks?|grades?|professors?|universit\w+|everything|anything)\b(?! (about|on|in|to do|related))", said
    )
    expect(not taken, f"Your specialist would be sent questions on {taken and taken[0]}, which is a colleague's work.")
    return (
        "Your description names the library, and claims none of a colleague's work. "
        "A rule cannot tell how a real supervisor would read it, so try it in the team."
    )


def _run(*counts: tuple[int | None, int | None]) -> Any:
    return SimpleNamespace(model_calls=[SimpleNamespace(input_tokens=i, output_tokens=o) for i, o in counts])


@exercise("14.3")
def exercise_3(cost: Any) -> str:
    got = cost(_run((300_000, 20_000), (700_000, 80_000), (500_000, 0)), 2.5, 10)
    expect(got is not None, "Every count was known, and you returned None. Test with `is None`, and return the total.")
    attempted(got)
    expect(isinstance(got, int | float), f"Return the cost as a number. You returned {got!r}.")
    expect(not isclose(got, 4_750_000), "The prices are for a million tokens, so divide by 1_000_000.")
    expect(
        isclose(got, 4.75),
        f"1,500,000 tokens in at 2.5 and 100,000 out at 10 cost 4.75, and you returned {got}. "
        "Add up every call, with price_in for input_tokens and price_out for output_tokens.",
    )
    hint = "One count was None, so the cost is unknown. Test both counts of each call, and return None."
    for unknown in [(None, 5), (5, None)]:
        try:
            expect(cost(_run((5, 5), unknown), 2, 10) is None, hint)
        except TypeError:
            raise Hint(hint) from None
    return "You price every call, and do not pass off an unknown cost as a low one."


@exercise(
    "14.4",
    hints=[
        "One fault is in the last line, and the other is inside the tool.",
        "trace(librarian, question) gives a run, and run.stopped says how it ended.",
        'Return run.answer if run.stopped == "answered", and otherwise an Error: message.',
    ],
)
def exercise_4(make_agent: Any) -> str:
    ask, work = (
        {"name": "ask_librarian", "args": {"question": "Fines?"}},
        {"name": "multiply", "args": {"a": 4, "b": 6}},
    )
    run = try_agent(make_agent, [ask, work, "The fine is 24.", "Done."], [multiply])
    offered = [each["function"]["name"] for each in run.model_calls[0].tools]
    expect(offered == ["ask_librarian"], f"The supervisor is offered {offered}. It needs only the librarian.")
    results = [call.result for call in run.tool_calls]
    expect(results[0] == "The fine is 24." and "24" in results[-1], f"A librarian who finishes gave {results}.")
    got = try_agent(make_agent, [ask, work, work, work, "Sorry."], [multiply]).tool_calls[0].result
    expect(got.startswith("Error:"), f"The librarian ran out of steps, and the supervisor was told {got!r:.80}.")
    return "The supervisor delegates, and can tell an answer from a failure."
