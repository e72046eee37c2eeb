import asyncio
import itertools

import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from helpers.agents import build_agent
from helpers.tools import calculator, python_repl

QUESTION = {"messages": [("user", "Go")]}
THREAD = {"configurable": {"thread_id": "1"}}
ids = map(str, itertools.count())


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **kwargs):
        return self


@tool
def broken() -> str:
    """Always fails."""
    raise KeyError("shelf")


def call(name="calculator", **arguments):
    return {"name": name, "args": arguments, "id": next(ids)}


def unreadable():
    return {"name": "calculator", "args": "{oops", "id": next(ids), "error": None}


def scripted(**reply):
    return Scripted(messages=iter([AIMessage("", **reply), AIMessage("Done")]))


def results(state):
    return [message.content for message in state["messages"] if message.type == "tool"]


@pytest.fixture(params=["sync", "async"])
def run(request):
    return lambda agent: agent.invoke(QUESTION) if request.param == "sync" else asyncio.run(agent.ainvoke(QUESTION))


def test_parallel_calls_are_answered_and_an_exception_goes_back_to_the_model(run):
    llm = scripted(tool_calls=[call("Python_REPL", query="17*6"), call("broken")])
    state = run(build_agent(llm, [python_repl(), broken]))
    assert results(state) == ["102", "Error: broken failed with KeyError: 'shelf'"]
    assert state["messages"][-1].content == "Done"


@pytest.mark.parametrize("readable", [0, 1])
def test_arguments_that_are_not_json_go_back_to_the_model(run, readable):
    llm = scripted(invalid_tool_calls=[unreadable()], tool_calls=[call(expression="1+1")] * readable)
    state = run(build_agent(llm, [calculator]))
    assert results(state)[0].startswith("Error: the arguments were not valid JSON")
    assert results(state)[1:] == ["1+1 = 2"] * readable
    assert state["messages"][-1].content == "Done"


@pytest.mark.parametrize(
    "reply",
    [
        lambda: AIMessage("", tool_calls=[call(expression="1")]),
        lambda: AIMessage("", invalid_tool_calls=[unreadable()]),
    ],
    ids=["readable", "unreadable"],
)
def test_a_loop_stops_at_the_step_limit_which_starts_afresh_for_each_question(reply):
    agent = build_agent(Scripted(messages=iter(reply, None)), [calculator], max_steps=3, checkpointer=InMemorySaver())
    for total in (3, 6):
        state = agent.invoke(QUESTION, THREAD)
        assert len(results(state)) == total
        assert "limit" in state["messages"][-1].content


def test_more_middleware_can_be_added():
    approval = HumanInTheLoopMiddleware(interrupt_on={"calculator": True})
    llm = scripted(tool_calls=[call(expression="2^3")])
    agent = build_agent(llm, [calculator], middleware=[approval], checkpointer=InMemorySaver())
    assert results(agent.invoke(QUESTION, THREAD)) == []
    assert results(agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), THREAD)) == ["2^3 = 8"]


def test_an_agent_needs_no_tools():
    assert build_agent(Scripted(messages=iter(["Hello"])), []).invoke(QUESTION)["messages"][-1].content == "Hello"


@pytest.mark.parametrize("steps", [0, -1, None, "3"])
def test_a_senseless_step_limit_is_refused(steps):
    with pytest.raises(ValueError, match="max_steps"):
        build_agent(scripted(), [], max_steps=steps)
