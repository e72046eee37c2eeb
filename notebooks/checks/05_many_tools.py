"""Checks for lesson 05, Many tools."""

import re
from typing import Any

from langchain_classic.agents import AgentType, initialize_agent
from langchain_core.language_models import FakeListChatModel
from langchain_core.tools import BaseTool, Tool

from agent_course import trace
from agent_course.exercises import Hint, attempted, claims, exercise, expect, try_agent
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
    for year, leap in [("2028", True), ("2027", False), ("1900", False), ("2000", True)]:
        try:
            got = leap_tool.invoke(year)
        except TypeError:
            raise Hint(f"An agent sends the text {year!r}. Write a function that turns it into a number.") from None
        expect(got is not None, "Your function gave nothing back. Use return, not print.")
        expect(str(got) == str(leap), f"For {year} I expected '{leap}' and got {got!r}. Let calendar.isleap decide.")
    try:
        got = leap_tool.invoke("next year")
    except ValueError:
        raise Hint("'next year' raised ValueError, which would end the run. Catch it and return a message.") from None
    expect(str(got).startswith("Error:"), f"For 'next year' you returned {got!r}. Start the message with 'Error:'.")
    expect(
        re.search(r"leap|366|29th|february 29|29 february|bissext|闰", claims(leap_tool.description)),
        "The code works, but a model sees only the description. Say what it finds out about a year.",
    )
    return (
        "Your tool takes text, survives a bad year, and its description speaks of leap years. "
        "A rule cannot tell whether a model would choose it, so try it in an agent."
    )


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
    for steps, stuck, hint in [
        (["search owls"] * 3, True, "Three of the same call are enough."),
        (["search owls", "search bats", "search moths"], False, "New arguments are progress: compare them too."),
        (["search owls", "wikipedia owls", "python owls"], False, "Another tool is progress: compare the names too."),
        (["search owls", "search owls", "python 1+1"], False, "Trying twice is allowed. It takes three."),
        (["python 1+1", *["search owls", "wikipedia owls"] * 3], True, "The repeats need not be next to each other."),
        (["search owls"] * 4, True, "More than three count too."),
        ([], False, "A run with no tool calls has repeated nothing."),
    ]:
        got = is_stuck(_scripted_run(steps, limit=len(steps) or 1))
        if stuck:
            attempted(got)
        expect(got is stuck, f"For the calls {steps} I expected {stuck}, and you returned {got!r:.100}. {hint}")
    return "Your function tells an agent that is going round in circles from one that only needs more steps."


@exercise(
    "05.4",
    hints=[
        "Try each tool alone, as in tools[0].invoke('a b'). All three are wrong.",
        "len counts letters, and text * 2 repeats text. Use .split() and float().",
        "The answer takes a step of its own.",
    ],
)
def exercise_4(make_agent: Any) -> str:
    jobs = [("shout", "Mind the gap", "MIND THE GAP"), ("count", "one  two three", "3"), ("double", "10.25", "20.5")]
    steps = [f"Action: {name}\nAction Input: {text}" for name, text, _ in jobs]
    for step, (name, text, wanted) in zip(steps, jobs, strict=True):
        run = try_agent(make_agent, [step, "Final Answer: Done."])
        got = run.tool_calls[0].result if run.tool_calls else run.reason
        expect(got == wanted, f"{name}({text!r}) should give {wanted}, and gave {got!r:.100}.")
    run = try_agent(make_agent, [*steps, "Final Answer: Done."])
    expect(run.stopped == "answered", "After three tools the agent was stopped before it could answer.")
    expect(len(try_agent(make_agent, steps).tool_calls) == 4, "The limit has steps to spare. Make it the smallest.")
    return "Every tool now does what its label says, and the limit is just enough."
