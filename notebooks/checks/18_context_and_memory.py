"""Checks for lesson 18, Context and long-term memory."""

from types import SimpleNamespace
from typing import Any

from langgraph.store.memory import InMemoryStore

from agent_course.exercises import attempted, exercise, expect, try_agent


@exercise("18.1")
def exercise_1(safe_end: Any) -> str:
    kinds = ["human", "ai", "human", "ai", "tool", "ai", "human", "ai"]
    messages = [SimpleNamespace(type=kind, number=n) for n, kind in enumerate(kinds)]
    for most, kept, hint in [
        (6, 6, "The sixth from the end is a human message, so keep all six."),
        (4, 2, "The last four begin with a tool's result. Move on to the next human message."),
        (20, 8, "The whole list fits."),
        (1, 0, "The last message alone is not a human's."),
    ]:
        attempted(got := safe_end(messages, most))
        expect(got == messages[8 - kept :], f"With most={most}, keep the last {kept}. You kept {len(got)}. {hint}")
    return "You cut only where a question begins."


@exercise("18.2")
def exercise_2(turns_to_pay: Any) -> str:
    attempted(turns_to_pay(900, 300))
    for price, saving, wanted, hint in [
        (900, 300, 3, "Three savings of 300 just pay for 900."),
        (1000, 300, 4, "After three you are still 100 short, so round up."),
        (900, -50, None, "This summary is longer than what it replaced."),
        (900, 0, None, "This one saves nothing."),
    ]:
        got = turns_to_pay(price, saving)
        expect(got == wanted, f"turns_to_pay({price}, {saving}) should be {wanted}, not {got}. {hint}")
    return "Now you can tell whether a summary is worth its call."


@exercise(
    "18.3",
    hints=[
        "Replace each tool's student argument with runtime: ToolRuntime[object].",
        'The namespace is ("goals", runtime.context.username).',
        "Two items with one key are one item. The goal's own text makes a good key.",
    ],
)
def exercise_3(make_agent: Any) -> str:
    store = InMemoryStore()

    def visit(username: str, name: str, **arguments: str) -> Any:
        def as_visitor(llm: Any) -> Any:
            return make_agent(llm, store).bind(context=SimpleNamespace(username=username))

        run = try_agent(as_visitor, [{"name": name, "args": arguments}, "Done."])
        expect(run.tool_calls and not run.error, f"Calling {name} ended with: {run.reason:.200}")
        return run

    labels = [each["function"] for each in visit("noa", "my_goals").model_calls[0].tools]
    asked = sorted(name for label in labels for name in label["parameters"].get("properties", {}))
    expect(
        asked == ["goal"], f"The model is asked for {asked}. It should give the goal, and never say who is speaking."
    )
    for username, goal in [("noa", "learn Latin"), ("ivo", "run a mile"), ("noa", "read more")]:
        visit(username, "add_goal", goal=goal)
    got = visit("noa", "my_goals").tool_calls[0].result
    expect("run a mile" not in got, "Noa can see Ivo's goal. Put the username in the namespace.")
    expect("Latin" in got and "read more" in got, f"Noa saved two goals, and has {got!r:.80}. Give each its own key.")
    return "Each student keeps all their goals, and sees nobody else's."
