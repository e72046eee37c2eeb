"""setup(traces=True) and last_run()."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

import nbformat
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_classic.agents import initialize_agent
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command

from agent_course import last_run, setup, trace
from agent_course.tracing import _watching
from agent_course.workspace.notebooks import _Client, run_notebook
from helpers.agents import build_graph

TIMES = [("times", {"a": 6, "b": 7})]
ASK = {"messages": [("user", "Six sevens?")]}
THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture(autouse=True)
def ended(_isolated, monkeypatch):
    """The runs that a notebook would be given to show."""
    runs, watcher = [], _watching._watcher
    monkeypatch.setattr(watcher, "newest", None)
    monkeypatch.setattr(watcher.cell, "finished", lambda recorder: recorder.has_an_agent and runs.append(recorder.run))
    setup(quiet=True, traces=True)
    yield runs
    setup(quiet=True)
    assert not watcher._recorders


def summary(run):
    return run.question, [call.result for call in run.tool_calls], run.answer, run.stopped


async def astream(agent):
    return [chunk async for chunk in agent.astream(ASK)]


def in_a_thread(action, *arguments):
    with ThreadPoolExecutor() as pool:
        return pool.submit(action, *arguments).result()


@pytest.mark.parametrize("make", [create_agent, build_graph])
@pytest.mark.parametrize(
    "call",
    [
        lambda agent: agent.invoke(ASK),
        lambda agent: list(agent.stream(ASK, stream_mode="messages")),
        lambda agent: asyncio.run(agent.ainvoke(ASK)),
        lambda agent: asyncio.run(astream(agent)),
        lambda agent: in_a_thread(agent.invoke, ASK),
    ],
)
def test_a_run_is_recorded_once_however_it_is_started(scripted, times, ended, make, call, caplog):
    call(make(scripted(TIMES, "42"), [times]))
    assert ended == [last_run()] and summary(last_run()) == ("Six sevens?", ["42"], "42", "answered")
    assert not caplog.records


def test_a_classic_agent_and_a_plain_model(scripted, echo, ended):
    initialize_agent([echo], scripted("Action: echo\nAction Input: hi", "Final Answer: hi")).run("Say hi")
    scripted("Yes").invoke("Well?")
    list(scripted("No").stream("And?"))
    assert [summary(run)[:3] for run in ended] == [("Say hi", ["hi"], "hi"), ("Well?", [], "Yes"), ("And?", [], "No")]


def test_a_sub_agent_is_only_inside_its_parent(scripted, times, ended):
    @tool
    def delegate() -> str:
        """Ask another agent."""
        return create_agent(scripted(TIMES, "42"), [times]).invoke(ASK)["messages"][-1].text

    create_agent(scripted([("delegate", {})], "Done"), [delegate]).invoke({"messages": "Go"})
    assert [summary(run) for run in ended] == [("Go", ["42", "42"], "Done", "answered")]


def test_runs_at_the_same_time_stay_apart(scripted, ended):
    create_agent(scripted("Yes"), []).batch([{"messages": word} for word in "abcd"])
    assert sorted((run.question, len(run.model_calls)) for run in ended) == [(word, 1) for word in "abcd"]


def test_an_error_is_still_raised_and_a_pause_is_seen(scripted, echo, times, ended):
    with pytest.raises(RuntimeError) as caught:
        create_agent(scripted([("echo", {"text": "raise"})]), [echo]).invoke(ASK)
    assert last_run().error is caught.value
    approval = HumanInTheLoopMiddleware(interrupt_on={"times": True})
    agent = create_agent(scripted(TIMES, "42"), [times], middleware=[approval], checkpointer=InMemorySaver())
    agent.invoke(ASK, THREAD)
    agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), THREAD)
    assert [run.stopped for run in ended] == ["error", "paused", "answered"]


def test_a_lone_tool_a_trace_and_a_what_if_are_not_the_last_run(scripted, times, ended):
    agent = create_agent(scripted(TIMES, "42", "41"), [times])
    agent.invoke(ASK)
    times.invoke({"a": 1, "b": 2})
    branch = last_run().what_if(last_run().tool_calls[0], result="41", agent=agent)
    trace(agent, "Again")
    assert summary(branch) == ("Six sevens?", ["41"], "41", "answered")
    assert ended == [last_run()] and last_run().answer == "42"


def test_what_if_starts_from_the_whole_state_that_a_graph_was_given(scripted):
    class State(TypedDict):
        topic: str
        lines: int
        answer: str

    llm = scripted("A poem")
    graph = StateGraph(State).add_edge(START, "write")
    graph = graph.add_node(
        "write", lambda state: {"answer": llm.invoke(state["topic"]).text * state["lines"]}
    ).compile()
    graph.invoke({"topic": "Rain", "lines": 2})
    assert last_run().what_if(last_run().model_calls[0], reply="Ha", agent=graph).answer == "HaHa"


def test_a_plain_setup_turns_it_off_and_last_run_says_what_to_write(scripted):
    setup(quiet=True)
    scripted("Yes").invoke("Well?")
    with pytest.raises(LookupError, match=r"setup\(traces=True\)"):
        last_run()


SET_UP = '''
import time
from concurrent.futures import ThreadPoolExecutor
from agent_course import *
from agent_course.evaluation import evaluate
from langchain.agents import create_agent
from langchain_core.tools import tool
from helpers.tools import calculator

@tool
def nap() -> str:
    """Take a nap."""
    time.sleep(1.5)
    return "rested"

setup(quiet=True, traces=True)
setup(quiet=True, traces=True)
agent, ask = create_agent(load_model(), [calculator, nap]), {"messages": "What is 17*6?"}
agent.invoke(ask);
'''
TRACES_UNDER = {
    SET_UP: 1,
    "result = await agent.ainvoke(ask)": 1,
    "result = ThreadPoolExecutor().submit(agent.invoke, ask).result()": 1,
    "agent.invoke(ask)\nlast_run()": 1,
    "agent.invoke(ask)\nlast_run().explore(agent)": 1,
    "trace(agent, 'What is 1+1?')": 1,
    "branch = last_run().what_if(last_run().tool_calls[0], result='41', agent=agent)": 0,
    "report = evaluate(agent, [{'question': 'What is 17*6?', 'facts': ['102']}])": 0,
    "assert check('01.4', lambda llm: agent.invoke(ask) and agent).status != 'not_done'": 0,
    "calculator.invoke('1+1')": 0,
    "for n in range(40): agent.invoke({'messages': f'What is {n}+1000?'})": 5,
    "result = agent.invoke({'messages': 'Take a nap.'})": 1,
}


def test_what_a_real_kernel_shows_under_each_cell(tmp_path, monkeypatch):
    sent, process = [], _Client.process_message

    def spy(self, message, *rest):
        sent.append(message["content"].get("data", {}).get("text/html", ""))
        return process(self, message, *rest)

    monkeypatch.setattr(_Client, "process_message", spy)
    cells = [nbformat.v4.new_code_cell(source) for source in TRACES_UNDER]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "watched.ipynb")
    done = run_notebook(tmp_path / "watched.ipynb")
    assert done.ok, done.error
    shown = [[out.get("data", {}).get("text/html", "") for out in cell.outputs] for cell in done.notebook.cells]
    assert [sum('class="agent-trace' in html for html in cell) for cell in shown] == [*TRACES_UNDER.values()]
    assert "made 40 runs" in shown[-2][0] and "39+1000" in shown[-2][-1]
    assert any("nap()" in html and "(waiting)" in html for html in sent)
