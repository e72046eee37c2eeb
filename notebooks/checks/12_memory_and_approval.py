"""Checks for lesson 12, Memory and approval."""

from typing import Any

from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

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
from helpers.agents import build_agent


def _decisions_offered(gate: Any, name: str) -> set[str]:
    """What a person may decide when a model calls this tool. Empty if the tool runs without a pause."""
    tool = StructuredTool.from_function(lambda: "Done.", name=name, description=name)
    agent = build_agent(
        scripted_model({"name": name}, "Done."), [tool], middleware=[gate], checkpointer=InMemorySaver()
    )
    state = agent.invoke({"messages": "Go ahead."}, {"configurable": {"thread_id": "check"}})
    reviews = [review for pause in state.get("__interrupt__", ()) for review in pause.value["review_configs"]]
    return {decision for review in reviews for decision in review["allowed_decisions"]}


@exercise("12.1")
def exercise_1(gate: Any) -> str:
    attempted(gate)
    expect(isinstance(gate, HumanInTheLoopMiddleware), "Give the check a HumanInTheLoopMiddleware(interrupt_on={...}).")
    expect(gate.interrupt_mode == "batched", "Leave interrupt_mode out, as the lesson does.")
    expect(not _decisions_offered(gate, "read_mark"), "read_mark paused, but reading changes nothing. Leave it out.")
    for name, wanted in [("change_mark", ["approve", "edit", "reject"]), ("remove_student", ["approve", "reject"])]:
        offered = _decisions_offered(gate, name)
        expect(offered, f"{name} ran without asking. Add it to interrupt_on, spelt exactly so.")
        expect(offered == set(wanted), f'{name} offers {sorted(offered)}. Set its "allowed_decisions" to {wanted}.')
    return "Reading goes ahead, and both risky tools wait for the right decisions."


@exercise("12.2")
def exercise_2(review: Any) -> str:
    addresses = [f"{word}@example.org" for word in fresh_words(draw.randint(3, 6))]
    for known in (addresses[1:], addresses[:1], draw.sample(addresses, 2)):
        calls = [{"name": "save_email", "args": {"to": to, "subject": "Hello", "body": "Hello."}} for to in addresses]
        command = review(calls, list(known))
        attempted(command)
        decisions: Any = (
            isinstance(command, Command) and isinstance(command.resume, dict) and command.resume.get("decisions")
        )
        expect(isinstance(decisions, list), 'Return Command(resume={"decisions": [...]}), with your list inside.')
        expect(
            len(decisions) == len(calls),
            f"{len(calls)} calls wait, and you decided {len(decisions)}. Give one decision for each call.",
        )
        for to, decision in zip(addresses, decisions, strict=True):
            expect(isinstance(decision, dict), 'Each decision is a dictionary, such as {"type": "approve"}.')
            wanted = "approve" if to in known else "reject"
            expect(
                decision.get("type") == wanted,
                f'With known={known}, the "type" for {to} should be "{wanted}", and is {decision.get("type")!r}. '
                'Test call["args"]["to"], and keep the order of the calls.',
            )
            expect(to in known or to in str(decision.get("message")), f'Name {to} in the rejection\'s "message".')
    return "Each letter gets its own decision, and each rejection tells the model why."


@exercise("12.3")
def exercise_3(book_visit: Any) -> str:
    diary: list[Any] = []
    student, classmate, here, there = (word.title() for word in fresh_words(4))
    visits = [(student, here), (student, there), (classmate, here)]
    for count, visit in enumerate(visits, start=1):
        said = book_visit(diary, *visit)
        if not diary:
            attempted(said)
        expect(
            diary == visits[:count],
            f"After booking {visit} the diary holds {diary}. Append (student, university) unless that pair is there.",
        )
        expect(isinstance(said, str) and said, "Return a sentence, so that the model knows what happened.")
        expect("already" not in said.lower(), f'{visit} is a new booking, so do not say "already".')
    for visit in visits:
        said = book_visit(diary, *visit)
        expect(diary == visits, f"Booking {visit} twice changed the diary. Look for the pair before you append.")
        expect("already" in str(said).lower(), 'After a repeat, tell the model that the visit is "already" booked.')
    diary = [(classmate, there)]
    book_visit(diary, classmate, there)
    expect(len(diary) == 1, f"The diary came with that visit in it, and now holds {diary}. Look in the diary itself.")
    return "A repeat books nothing, and a different visit still gets through."


@exercise(
    "12.4",
    hints=[
        "Ask first, and pay last.",
        "Call interrupt only if amount > 50, and use what it returns.",
        "Pass checkpointer=InMemorySaver() to create_agent.",
    ],
)
def exercise_4(make_agent: Any) -> str:
    labels = [each["function"] for each in try_agent(make_agent, ["Hello."], []).model_calls[0].tools]
    expect(len(labels) == 1, f"The agent should have one tool, and has {len(labels)}.")
    name, arguments = labels[0]["name"], list(labels[0]["parameters"].get("properties", {}))
    expect(len(arguments) == 1, f"The tool should take one argument, the amount, and takes {arguments}.")

    def ask_for(amount: float) -> tuple[Any, list[float]]:
        paid: list[float] = []
        return try_agent(make_agent, [{"name": name, "args": {arguments[0]: amount}}, "Done."], paid), paid

    for small in (50, draw.randint(1, 49)):
        run, paid = ask_for(small)
        seen = f"The run's state is {run.stopped!r}, and the payments are {paid}."
        expect(run.stopped == "answered" and paid == [small], f"{small} should be paid at once. {seen}")
    for large in (50.5, draw.randint(51, 999)):
        told = []
        for reply, wanted in [(True, [large]), (False, [])]:
            run, paid = ask_for(large)
            seen = f"The run's state is {run.stopped!r}, and the payments are {paid}."
            expect(run.stopped == "paused" and not paid, f"{large} should wait, unpaid. {seen}")
            try:
                run = run.resume(reply)
            except ValueError:
                raise Hint("The run paused, and cannot be resumed. Give the agent a checkpointer.") from None
            expect(paid == wanted, f"After the reply {reply}, the payments should be {wanted}, and are {paid}.")
            told.append(run.tool_calls[-1].result)
        expect(told[0] != told[1], f"The model is told {told[0]!r:.80} whether you paid or not. Say when you did not.")
    return "Small refunds go through, large ones wait, and none is paid twice."
