import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from agent_course import atrace, trace
from helpers.agents import build_agent

TIMES = [("times", {"a": 6, "b": 7})]
ASK = {"messages": [("user", "Six sevens?")]}
THREAD = {"configurable": {"thread_id": "1"}}


def summary(run):
    return run.question, [call.result for call in run.tool_calls], run.answer, run.stopped


@tool
async def remote() -> str:
    """Ask a server."""
    return "far away"


def test_an_async_only_tool_works_with_atrace(scripted):
    run = asyncio.run(atrace(build_agent(scripted([("remote", {})], "Done"), [remote]), "Go"))
    assert summary(run) == ("Go", ["far away"], "Done", "answered")


@pytest.mark.parametrize("make", [build_agent, create_agent])
def test_trace_points_to_atrace_for_an_async_only_tool(scripted, make):
    run = trace(make(scripted([("remote", {})], "Done"), [remote]), "Go")
    assert run.stopped == "error" and "await atrace(" in run.reason


def test_atrace_sees_a_breakpoint(scripted, times):
    agent = create_agent(scripted(TIMES), [times], checkpointer=InMemorySaver(), interrupt_before=["tools"])
    run = asyncio.run(atrace(agent, "Go", THREAD))
    assert (run.stopped, run.steps[-1].detail) == ("paused", "before tools")


@pytest.mark.parametrize(
    "call",
    [
        lambda agent: agent.invoke(ASK),
        lambda agent: asyncio.run(agent.ainvoke(ASK)),
        lambda agent: list(agent.stream(ASK)),
        lambda agent: list(agent.stream(ASK, stream_mode="messages")),
    ],
)
def test_a_block_records_the_students_own_call(scripted, times, call):
    agent = create_agent(scripted(TIMES, "42"), [times])
    with trace() as run:
        call(agent)
    agent.invoke(ASK)
    assert summary(run) == ("Six sevens?", ["42"], "42", "answered")
    assert len(run.model_calls) == 2 and "[tool/start]" in run.debug_text


def test_a_block_records_a_loop_written_by_hand(scripted, times):
    llm = scripted(TIMES, "42")
    with trace() as run:
        reply = llm.invoke("Six sevens?")
        llm.invoke(["Six sevens?", reply, times.invoke(reply.tool_calls[0])])
    assert summary(run) == ("Six sevens?", ["42"], "42", "answered")


def test_a_block_records_a_streamed_chain(scripted):
    with trace() as run:
        list(
            (PromptTemplate.from_template("{question}") | scripted("Yes") | StrOutputParser()).stream({"question": "Q"})
        )
    assert summary(run) == ("Q", [], "Yes", "answered")


def test_a_block_sees_a_pause_and_its_end(scripted, times):
    approval = HumanInTheLoopMiddleware(interrupt_on={"times": True})
    agent = create_agent(scripted(TIMES, "42"), [times], middleware=[approval], checkpointer=InMemorySaver())
    with trace() as paused:
        agent.invoke(ASK, THREAD)
    with trace() as resumed:
        agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), THREAD)
    assert paused.steps[-1].detail["action_requests"][0]["name"] == "times"
    assert (paused.stopped, resumed.stopped, resumed.answer) == ("paused", "answered", "42")


def test_a_block_passes_an_error_on_and_keeps_the_steps(scripted, times, echo):
    agent = create_agent(scripted(TIMES, [("echo", {"text": "raise"})]), [times, echo])
    with pytest.raises(RuntimeError), trace() as run:
        agent.invoke(ASK)
    assert summary(run) == ("Six sevens?", ["42", "RuntimeError: The tool broke."], "", "error")


def test_an_empty_block_or_an_abandoned_stream_says_so(scripted, times):
    with trace() as empty:
        pass
    with trace() as left:
        for _ in create_agent(scripted(TIMES, "42"), [times]).stream(ASK):
            break
    assert "Nothing ran" in empty.reason and "interrupted" in left.reason and len(left.model_calls) == 1


def test_an_interrupt_stops_a_loop_of_traces_and_carries_the_steps(scripted, times):
    @tool
    def stop() -> str:
        """Press the stop button."""
        raise KeyboardInterrupt

    agent = build_agent(scripted(TIMES, [("stop", {})], "Done"), [times, stop])
    with pytest.raises(KeyboardInterrupt) as caught:
        [trace(agent, "Go") for _ in range(2)]
    run = caught.value.run
    assert (run.stopped, [call.status for call in run.tool_calls]) == ("error", ["ok", "failed"])
    assert "interrupted" in run.reason and "[tool/end]" in run.debug_text
    assert trace(agent, "Again").answer == "Done"


def test_a_cancelled_task_stays_cancelled_and_carries_the_steps(scripted, times):
    async def main():
        @tool
        async def wait() -> str:
            """Never finish."""
            task.cancel()
            await asyncio.Event().wait()

        task = asyncio.create_task(atrace(build_agent(scripted(TIMES, [("wait", {})]), [times, wait]), "Go"))
        with pytest.raises(asyncio.CancelledError) as caught:
            await task
        assert task.cancelled()
        return caught.value.run

    run = asyncio.run(main())
    assert "interrupted" in run.reason and [call.status for call in run.tool_calls] == ["ok", "failed"]


def test_traces_in_threads_stay_apart(scripted):
    together = threading.Barrier(3, timeout=30)

    @tool
    def meet(text: str) -> str:
        """Wait for the others."""
        together.wait()
        return text

    def ask(word):
        return summary(trace(create_agent(scripted([("meet", {"text": word})], word), [meet]), word))

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(ask, "abc")) == [(word, [word], word, "answered") for word in "abc"]


def test_a_trace_inside_another_holds_only_its_own_steps(scripted, times, caplog):
    inner = []

    @tool
    def delegate() -> str:
        """Ask another agent."""
        inner.append(trace(create_agent(scripted(TIMES, "42"), [times]), "Inner"))
        return "asked"

    with trace() as block:
        outer = trace(create_agent(scripted([("delegate", {})], "Done"), [delegate]), "Outer")
    assert summary(inner[0]) == ("Inner", ["42"], "42", "answered")
    assert summary(outer) == ("Outer", ["asked", "42"], "Done", "answered")
    assert "delegate" not in inner[0].debug_text and not block.steps and not caplog.records
