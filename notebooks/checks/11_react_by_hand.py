"""Checks for lesson 11, ReAct by hand."""

from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.graph import END, StateGraph

from agent_course import scripted_model, trace
from agent_course.exercises import (
    Hint,
    attempted,
    draw,
    exercise,
    expect,
    fresh_words,
)


def _asks(*ids: str) -> AIMessage:
    return AIMessage("", tool_calls=[{"name": "multiply", "args": {"a": 2, "b": 3}, "id": each} for each in ids])


def _answer(call_id: str) -> ToolMessage:
    return ToolMessage("6", tool_call_id=call_id)


@exercise("11.1")
def exercise_1(unanswered: Any) -> str:
    a, b, c = sorted(f"call_{word}" for word in fresh_words(3))
    cases: list[tuple[list[Any], list[str], str]] = [
        ([_asks(a)], [a], 'Collect call["id"] for each call in a message\'s tool_calls.'),
        ([_asks(a), _answer(a)], [], "Leave out each id that is a tool message's tool_call_id."),
        ([_asks(a, b, c), _answer(b)], [a, c], "One reply can hold several calls. Match them by id."),
        ([_asks(a), HumanMessage("Next"), _asks(b), _answer(b)], [a], "Look at every reply, not only the last."),
        ([AIMessage("Hello")], [], "A reply with no calls leaves nothing to answer."),
    ]
    for messages, wanted, hint in cases:
        try:
            got = unanswered([HumanMessage("Go"), *messages])
        except AttributeError as error:
            raise Hint(
                f"Your function should return {wanted}, and stopped because {error}. "
                'Test each message\'s .type first. A call is a dictionary: use call["id"].'
            ) from None
        if wanted:  # Otherwise None may only mean that one path has no return.
            attempted(got)
        expect(isinstance(got, list | set | tuple), f"Return a list of ids. You returned {got!r}.")
        expect(sorted(got, key=str) == wanted, f"The unanswered calls were {wanted}, and you returned {got!r}. {hint}")
    return "You find every call that has no answer, wherever it is."


@exercise("11.2")
def exercise_2(careful_router: Any) -> str:
    def turn(steps: int) -> list[Any]:
        ids = ["abcd", "e"] if steps < 3 else ["a", "b", "c", "d"]  # A letter a call. Fewer replies, yet more calls.
        rounds = [[_asks(*each), *map(_answer, each)] for each in ids[:steps]]
        return [HumanMessage("Go"), *(message for each in rounds for message in each)]

    attempted(careful_router({"messages": turn(1)}) or careful_router({"messages": turn(3)}))
    cases = [
        (turn(1), "call_llm", 'That was after one reply. Count only messages whose type is "ai".'),
        (turn(2), "call_llm", 'Two replies are under the limit. Count only messages whose type is "ai".'),
        (turn(3), END, "The model has replied three times to this question, so it is time to stop."),
        (turn(4), END, "Four replies are over the limit too. Compare with >=."),
        (turn(3) + turn(2), "call_llm", 'A new question gets a new count. Start again at each "human" message.'),
        (turn(1) + turn(3), END, "The latest question has had its three replies."),
    ]
    for _ in range(20):
        earlier = [message for _ in range(draw.randint(1, 3)) for message in turn(draw.randint(1, 4))]
        replies = draw.randint(1, 4)
        hint = f'The model has replied {replies} time(s) since the last "human" message.'
        cases.append((earlier + turn(replies), END if replies >= 3 else "call_llm", hint))
    for messages, wanted, hint in cases:
        got = careful_router({"messages": messages})
        expect(got is not None, 'You returned nothing. Every path needs a return: END or "call_llm".')
        expect(got in ("call_llm", END), f'Return "call_llm" or END (no quotes round END). You returned {got!r}.')
        shown = {END: "END", "call_llm": '"call_llm"'}
        expect(got == wanted, f"I expected {shown[wanted]}, and you returned {shown[got]}. {hint}")
    return "Your router stops after three replies, and counts afresh for each question."


@exercise(
    "11.3",
    hints=[
        "You need a state, two nodes and a router. Write them inside make_agent.",
        "Bind the tools to the model. In the tool node, answer each call with a ToolMessage that has its id.",
        "Put try and except round each tool, and send the error back as that call's answer.",
    ],
)
def exercise_3(make_agent: Any) -> str:
    @tool
    def halve(number: int) -> str:
        """Halve an even number."""
        if number % 2:
            raise ValueError("that number is odd")
        return str(number // 2)

    def halving(number: int) -> dict[str, Any]:
        return {"name": "halve", "args": {"number": number}}

    def run_with(*replies: Any) -> tuple[Any, list[str]]:
        """The run, and the tool results that the model was last sent."""
        agent = make_agent(scripted_model(*replies, "Done."), [halve])
        attempted(agent)
        expect(not isinstance(agent, StateGraph), "That is still the builder. Return builder.compile().")
        expect(hasattr(agent, "invoke"), f"Return the compiled graph. You returned {type(agent).__name__}.")
        run = trace(agent, "Go", {"recursion_limit": 20, "configurable": {"thread_id": str(replies)}})
        sent = run.model_calls[-1].messages if run.model_calls else []
        expect(
            [message["role"] for message in sent[-2:]] != ["assistant", "user"],
            "A result came back as plain text, which counts as the user's words. Answer each call with a ToolMessage.",
        )
        asked = [call["id"] for message in sent for call in message.get("tool_calls") or []]
        expect(
            not asked or all(message["tool_call_id"] in asked for message in sent if message["role"] == "tool"),
            'A result does not carry its call\'s id, so a server would refuse it. Use tool_call_id=call["id"].',
        )
        return run, [str(message["content"]) for message in sent if message["role"] == "tool"]

    run, _ = run_with()
    expect(run.stopped != "step_limit", "Your agent never stops. Go to END when a reply has no tool calls.")
    expect(not run.error, f"A question that needs no tool should get an answer. The run ended early: {run.reason:.200}")
    expect(run.answer == "Done.", "Call the llm that make_agent is given, and return its reply in the messages.")
    expect("halve" in str(run.model_calls[0].tools), "The model was not told of its tools. Use llm.bind_tools(tools).")

    a, b = (str(number) for number in draw.sample(range(10, 1000), 2))
    both = [halving(2 * int(a)), halving(2 * int(b))]
    run, results = run_with(*both)
    expect(not run.error, f"Look each tool up among those that you are given. The run ended early: {run.reason:.200}")
    expect(len(run.model_calls) == 3, "Go to the tools when a reply has calls, and add an edge back to the model.")
    expect(run.model_calls[-1].messages[0]["role"] != "tool", "The model saw only the last message. Use add_messages.")
    expect(results == [a, b], f"The model should read {[a, b]}, and read {results}. Use the tools you are given.")

    _, results = run_with(both)
    expect(sorted(results) == sorted([a, b]), f"One reply made two calls, and got back {results}. Answer every call.")

    for call, trouble in [
        (halving(7), "A tool raised an error"),
        ({"name": fresh_words(1)[0]}, "The model invented a tool"),
    ]:
        run, results = run_with(call)
        expect(
            run.answer == "Done." and len(results) == 1 and results[0].strip(),
            f"{trouble}, and the model was not told. Catch it, and answer with a ToolMessage that says what happened.",
        )
    return "Your agent loops, answers every call, and lets the model hear of its mistakes. You have written an agent."
