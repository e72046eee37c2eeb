"""Checks for lesson 18, Context and long-term memory."""

import warnings
from functools import partial
from types import SimpleNamespace
from typing import Any, get_args, get_origin

from langchain.tools import ToolRuntime
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langgraph.store.memory import InMemoryStore

from agent_course import scripted_model
from agent_course.exercises import (
    Hint,
    attempted,
    draw,
    exercise,
    expect,
    fresh_words,
    try_agent,
)


def _conversation(kinds: list[str]) -> list[BaseMessage]:
    makers: dict[str, Any] = {"human": HumanMessage, "ai": AIMessage, "tool": partial(ToolMessage, tool_call_id="call")}
    return [makers[kind](word) for kind, word in zip(kinds, fresh_words(len(kinds)), strict=True)]


@exercise("18.1")
def exercise_1(safe_end: Any) -> str:
    usual = ["human", "ai", "human", "ai", "tool", "ai", "human", "ai"]
    cases = [
        (usual, 6, 6, "The sixth from the end is a human message, so keep all six."),
        (usual, 4, 2, "The last four begin with a tool's result. Move on to the next human message."),
        (usual, 5, 2, "The last five begin with the model's reply. Move on to the next human message."),
        (usual, 20, 8, "The whole list fits."),
        (usual, 1, 0, "The last message alone is not a human's."),
    ]
    for _ in range(3):
        first, last = (["human", *["ai", "tool"] * draw.randint(0, 3), "ai"] for _ in range(2))
        most = len(last) + draw.randrange(len(first))
        cases.append((first + last, most, len(last), "Only the last question fits whole."))
    for kinds, most, kept, hint in cases:
        messages = _conversation(kinds)
        attempted(got := safe_end(list(messages), most))
        expect(isinstance(got, list), f"Return a list of messages. You returned {got!r:.80}.")
        expect(
            got == messages[len(messages) - kept :],
            f"For {kinds} and most={most}, keep the last {kept} messages, in order. You returned {len(got)}. {hint}",
        )
    return "You cut only where a question begins."


@exercise("18.2")
def exercise_2(turns_to_pay: Any) -> str:
    attempted(turns_to_pay(900, 300))
    turns, each = draw.randint(5, 200), draw.randint(20, 900)
    for price, saving, wanted, hint in [
        (900, 300, 3, "Three savings of 300 just pay for 900."),
        (1000, 300, 4, "After three you are still 100 short, so round up."),
        (900, -50, None, "This summary is longer than what it replaced."),
        (900, 0, None, "This one saves nothing."),
        (turns * each, each, turns, "That many savings just pay the price."),
        (turns * each + 1, each, turns + 1, "With one fewer you are still short, so round up."),
    ]:
        case = f"turns_to_pay({price}, {saving}) should be {wanted}"
        try:
            got = turns_to_pay(price, saving)
        except ZeroDivisionError:
            raise Hint(f"{case}, and you divided by zero. Look at the saving first.") from None
        expect(got == wanted, f"{case}, and you returned {got!r}. {hint}")
    return "Now you can tell whether a summary is worth its call."


def _context_type(agent: Any) -> Any:
    """The class in the brackets of the tools' ToolRuntime[...], or None if they have no brackets."""
    node = getattr(agent, "nodes", {}).get("tools")
    for tool in getattr(getattr(node, "bound", None), "tools_by_name", {}).values():
        for field in tool.get_input_schema().model_fields.values():
            if get_origin(field.annotation) is ToolRuntime:
                return get_args(field.annotation)[0]
    return None


@exercise(
    "18.3",
    hints=[
        "Replace each tool's student argument with runtime: ToolRuntime[Visitor].",
        'The namespace is ("goals", runtime.context.username).',
        "Two items with one key are one item. The goal's own text makes a good key.",
        "store.search(namespace, limit=1000) gives more than ten items.",
    ],
)
def exercise_3(make_agent: Any) -> str:
    store = InMemoryStore()
    labels = [each["function"] for each in try_agent(make_agent, ["Hello."], store).model_calls[0].tools]
    asked = {label["name"]: list(label["parameters"].get("properties", {})) for label in labels}
    expect(asked.keys() == {"add_goal", "my_goals"}, f"The tools should be add_goal and my_goals, not {list(asked)}.")
    expect(
        len(asked["add_goal"]) == 1 and not asked["my_goals"],
        f"The model is asked for {asked}. It should give the goal, and never say who is speaking.",
    )
    declared = _context_type(make_agent(scripted_model("Hello."), store))

    def visit(username: str, name: str, *values: str) -> str:
        def as_visitor(llm: Any) -> Any:
            # LangChain warns at every call if the context is not of the class that the tool declares.
            visitor = SimpleNamespace if declared in (None, object, Any) else declared
            return make_agent(llm, store).bind(context=visitor(username=username))

        with warnings.catch_warnings():
            if declared is None:  # No context would suit this tool. The verdict says so once, in place of LangChain.
                warnings.filterwarnings("ignore", "Pydantic serializer warnings")
            run = try_agent(as_visitor, [{"name": name, "args": dict(zip(asked[name], values, strict=True))}, "Done."])
        expect(run.tool_calls and not run.error, f"{name} should give a result. The run ended early: {run.reason:.200}")
        return run.tool_calls[0].result

    student, other, *words = fresh_words(15)
    private, *goals = (f"visit {word}" for word in words)
    visit(other, "add_goal", private)
    for goal in goals:
        visit(student, "add_goal", goal)
    got = visit(student, "my_goals")
    expect(private not in got, "One student can see another's goal. Put the username in the namespace.")
    listed = sum(goal in got for goal in goals)
    hint = "store.search stops at 10 unless you give it a limit." if listed == 10 else "Give each its own key."
    expect(listed == len(goals), f"A student saved {len(goals)} goals, and my_goals lists {listed}. {hint}")
    advice = "" if declared else " Write ToolRuntime[Visitor]: without the brackets, LangChain warns at each call."
    return f"Each student keeps all their goals, and sees nobody else's.{advice}"
