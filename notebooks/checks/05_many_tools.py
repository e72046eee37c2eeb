"""Checks for lesson 05, Many tools."""

import calendar
from typing import Any

from langchain_classic.agents import AgentType, initialize_agent
from langchain_core.language_models import FakeListChatModel
from langchain_core.tools import BaseTool, Tool

from agent_course import trace
from agent_course.exercises import Hint, attempted, draw, exercise, expect, fresh_words, numbers_in, try_agent
from agent_course.tracing import Run


def _scripted_run(steps: list[str], limit: int) -> Run:
    """The run of an agent that takes these steps, each written "tool input", and then answers if the limit allows."""
    actions = ["Action: {}\nAction Input: {}".format(*step.split()) for step in steps]
    agent = initialize_agent(
        [Tool(name, lambda text: "Nothing new.", "A tool.") for name in ("search", "wikipedia", "python")],
        FakeListChatModel(responses=[*actions, "Final Answer: Done."]),
        agent=AgentType.ZERO_SHOT_REACT_DESCRIPTION,
        max_iterations=limit,
    )
    return trace(agent, "Go.")


@exercise("05.1")
def exercise_1(leap_tool: Any) -> str:
    expect(isinstance(leap_tool, BaseTool), "Wrap your function: Tool(name=..., func=..., description=...).")
    for year in [2028, 2027, 1900, 2000, *draw.sample(range(1600, 2400, 2), 20)]:
        try:
            got = leap_tool.invoke(str(year))
        except TypeError:
            raise Hint(f"An agent sends the text '{year}'. Write a function that turns it into a number.") from None
        expect(got is not None, "Your function gave nothing back. Use return, not print.")
        wanted = str(calendar.isleap(year))
        expect(str(got) == wanted, f"For {year} I expected {wanted!r} and got {got!r:.80}. Let calendar.isleap decide.")
    for text in ("next year", *fresh_words(1)):
        try:
            got = str(leap_tool.invoke(text))
        except ValueError:
            raise Hint(f"{text!r} raised ValueError, which would end the run. Catch it and return a message.") from None
        expect(got.startswith("Error:"), f"For {text!r} you returned {got!r:.80}. Start the message with 'Error:'.")
    expect(leap_tool.description.strip(), "The code works, but the description is empty. A model sees nothing else.")
    return "Your tool takes text, and survives a bad year. The check did not judge its description: try it in an agent."


@exercise("05.2")
def exercise_2(smallest_limit: Any) -> str:
    expect(type(smallest_limit) is int and smallest_limit > 0, "Give a whole number above 0, without quotes.")
    steps = ["python pick", "python multiply", "python add"]
    run = _scripted_run(steps, smallest_limit)
    expect(
        run.stopped == "answered",
        f"The agent made {len(run.tool_calls)} of its {len(steps)} tool calls and was stopped before it answered. "
        "What has to happen after the last tool returns?",
    )
    expect(len(run.model_calls) == smallest_limit, "The agent answered with steps to spare. Try a smaller limit.")
    return "Three steps for the tools, and one more to read the last result and answer."


@exercise("05.3")
def exercise_3(is_stuck: Any) -> str:
    expect(callable(is_stuck), "Pass the function itself, with no brackets after its name.")
    a, b, c = fresh_words(3)
    cases = [
        ([f"search {a}"] * 3, True, "Three of the same call are enough."),
        ([f"search {a}", f"search {b}", f"search {c}"], False, "New arguments are progress: compare them too."),
        ([f"search {a}", f"wikipedia {a}", f"python {a}"], False, "Another tool is progress: compare the names too."),
        ([f"search {a}", f"search {a}", f"python {b}"], False, "Trying twice is allowed. It takes three."),
        ([f"python {b}", *[f"search {a}", f"wikipedia {a}"] * 3], True, "The repeats need not be next to each other."),
        ([f"search {a}", f"python {b}"] * 2, False, "Each call was made only twice. Count each by itself."),
        ([*[f"search {c}"] * 4, f"python {b}"], True, "More than three count too, wherever they are in the run."),
        ([], False, "A run with no tool calls has repeated nothing."),
    ]
    runs = [(_scripted_run(steps, limit=len(steps) or 1), steps, stuck, hint) for steps, stuck, hint in cases]
    for run, steps, stuck, hint in runs + draw.choices(runs, k=20):  # Then again, in an order that nobody can foresee.
        got = is_stuck(run)
        if stuck:
            attempted(got)
        expect(got is stuck, f"For the calls {steps} I expected {stuck}, and you returned {got!r:.100}. {hint}")
    return "Your function tells an agent that is going round in circles from one that only needs more steps."


@exercise(
    "05.4",
    hints=[
        "Try each function alone: str.lower('a b'), len('a b') and '2.5' * 2. All three are wrong.",
        "len counts letters, and text * 2 repeats text. Use .split() and float().",
        "The answer takes a step of its own.",
    ],
)
def exercise_4(make_agent: Any) -> str:
    words, number = fresh_words(draw.randint(3, 12)), draw.randint(10, 99) + 0.25
    jobs = [
        ("shout", f"Mind the {words[0]}", f"MIND THE {words[0].upper()}"),
        ("count", "  ".join(words), len(words)),
        ("double", str(number), number * 2),
    ]
    steps = [f"Action: {name}\nAction Input: {text}" for name, text, _ in jobs]
    for step, (name, text, wanted) in zip(steps, jobs, strict=True):
        run = try_agent(make_agent, [step, "Final Answer: Done."])
        got = run.tool_calls[0].result if run.tool_calls else run.reason
        is_right = got == wanted if isinstance(wanted, str) else numbers_in(got) == [wanted]
        expect(is_right, f"{name}({text!r}) should give {wanted}, and gave {got!r:.100}.")
    run = try_agent(make_agent, [*steps, "Final Answer: Done."])
    expect(run.stopped == "answered", "After three tools the agent was stopped before it could answer.")
    run = try_agent(make_agent, steps * 7 + ["Final Answer: Done."])
    rounds = sum(call.asked_by is not None for call in run.tool_calls)  # A tool may itself call another.
    expect(rounds == 4, f"The agent was allowed {rounds} steps, so it has steps to spare. Make the limit the smallest.")
    return "Every tool now does what its label says, and the limit is just enough."
