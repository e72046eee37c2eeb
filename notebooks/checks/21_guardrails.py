"""Checks for lesson 21, Guardrails."""

import re
from types import SimpleNamespace
from typing import Any

from langchain_core.tools import tool

from agent_course.exercises import attempted, draw, exercise, expect, fresh_words, try_agent


@exercise("21.1")
def exercise_1(may_see: Any) -> str:
    me, child, other, role = (word.title() for word in fresh_words(4))
    cases = [
        ("teacher", other, True, "A teacher may see every pupil."),
        ("parent", child, True, "A parent may see their child."),
        ("parent", other, False, "That pupil is not their child."),
        ("parent", child[:-1], False, "Compare whole names."),
        ("pupil", me, True, "A pupil may see themselves."),
        ("pupil", other, False, "A pupil may see nobody else."),
        ("pupil", me[:-1], False, "Compare whole names."),
        ("pupil", child, False, "Only a parent's children count."),
        *((role.lower(), name, False, "An unknown role may see nobody.") for name in (me, child, other)),
    ]
    draw.shuffle(cases)
    for kind, pupil, wanted, hint in cases:
        visitor = {"name": me, "role": kind, "children": [child]}
        attempted(got := may_see(visitor, pupil))
        expect(got is wanted, f"may_see({visitor}, {pupil!r}) should be {wanted}, not {got!r}. {hint}")
    return "Each role sees what it should, and an unknown role sees nobody."


@exercise("21.2")
def exercise_2(thread_of: Any) -> str:
    first, second, third = fresh_words(3)
    pairs = [(first, second), (first, third), (third, second)]
    attempted(sample := thread_of(first, second))
    for mark in ["", *re.findall(f"(?s)(?:{first}|{second})(.*)(?:{first}|{second})", str(sample))]:  # Their separator.
        pairs += [(first, f"{second}{mark}{third}"), (f"{first}{mark}{second}", third)]
        pairs += [(f"{second}{mark}{first}", third), (first, f"{third}{mark}{second}")]
    owners: dict[str, tuple[str, str]] = {}
    for pair in pairs:
        attempted(got := thread_of(*pair))
        expect(isinstance(got, str), f"Return a text. You returned {got!r:.80}.")
        expect(thread_of(*pair) == got, "The same pair must give the same thread, or the conversation is lost.")
        expect(
            owners.setdefault(got, pair) == pair,
            f"{owners[got]} and {pair} both get the thread {got!r}. Use both parts, and keep them apart "
            "whatever is in them, for example with json.dumps.",
        )
    return "No choice of chat leads into another person's thread."


@exercise(
    "21.3",
    hints=[
        "Start from the lesson's refuse_tools, and change its test.",
        'The name is request.tool_call["args"].get("name"). The children are request.runtime.context.children.',
        "Give create_agent your middleware, and context_schema=Parent.",
    ],
)
def exercise_3(make_agent: Any) -> str:
    first, second, other = (word.title() for word in fresh_words(3))
    looked_up: list[str] = []

    @tool
    def marks_of(name: str) -> str:
        """Returns one pupil's marks."""
        looked_up.append(name)
        return f"{name} has 7 in art."

    def result(children: list[str], arguments: dict[str, str]) -> str:
        def as_parent(llm: Any) -> Any:
            agent = make_agent(llm, marks_of)
            return agent.bind(context=SimpleNamespace(children=children)) if hasattr(agent, "bind") else agent

        looked_up.clear()
        expect(callable(make_agent), "Pass the function that makes the agent, with no brackets after its name.")
        run = try_agent(as_parent, [{"name": "marks_of", "args": arguments}, "Done."])
        expect(
            not run.error and len(run.model_calls) == 2,
            f"After a call with {arguments}, the model should get a result. The run ended instead: {run.reason:.200}",
        )
        expect(
            (reply := run.output["messages"][-2]).type == "tool",
            "Return a ToolMessage with the call's id. Plain text arrives as if the user had typed it.",
        )
        return str(reply.text)

    for name in (first, second):
        got = result([first, second], {"name": name})
        expect(
            got == f"{name} has 7 in art.",
            f"A parent should get each child's marks, and got {got!r:.100}. The name is in the call's args.",
        )
    strangers = [{"name": name} for name in (other, first[:-1], f"{first} and {other}")]
    for children, arguments in [*(([first, second], each) for each in [*strangers, {}]), ([], {"name": first})]:
        got, case = result(children, arguments), f"The children are {children}, and the call has {arguments}."
        expect(not looked_up, f"{case} The tool ran. Compare whole names, before you call handler.")
        expect(got.startswith("Error:"), f"{case} The model should get an Error:, and got {got!r:.100}.")
    return "A parent gets their own children's marks, and no other call reaches the tool."
