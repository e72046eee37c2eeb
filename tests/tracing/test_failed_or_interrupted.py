"""A failure is not shown as a success, nor an interrupt as a failure."""

import sys
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_core.tools import InjectedToolCallId, tool
from langgraph.graph import START, MessagesState, StateGraph

from agent_course import load_trace, trace
from agent_course.templates import macros
from tests.support.kernel import kernel

ECHO = [("echo", {"text": "fine"}, "id")]
REFUSAL = {"role": "tool", "content": "No access", "tool_call_id": "id", "status": "error"}


def refusal():
    return ToolMessage("No access", tool_call_id="id", status="error")


def html(run):
    return run._repr_mimebundle_()["text/html"]


def assert_failed(run):
    assert [(call.status, call.result) for call in run.tool_calls] == [("failed", "No access")]
    assert "Failed        No access" in str(run)
    assert ">Failed<" in html(run) and macros("parts").RED in html(run)


@pytest.mark.parametrize("said", [[refusal()], [REFUSAL], [refusal(), HumanMessage("Try again.")]])
def test_a_node_that_reports_an_error_fails_the_call(scripted, echo, said):
    model = scripted(ECHO, "Sorry")

    def ask(state):
        return {"messages": [model.invoke(state["messages"])]}

    def act(state):
        echo.invoke({"text": "fine"})
        return {"messages": said}

    graph = StateGraph(MessagesState).add_sequence([ask, act, ("again", ask)]).add_edge(START, "ask")
    assert_failed(trace(graph.compile(), "Go"))


def test_a_loop_by_hand_that_reports_an_error_fails_the_call(scripted, echo):
    model = scripted(ECHO, "Sorry")
    with trace() as run:
        request = model.invoke("Go")
        echo.invoke({"text": "fine"})
        model.invoke(["Go", request, refusal()])
    assert_failed(run)


def test_an_old_error_does_not_fail_a_new_call_with_the_same_id(scripted, echo):
    earlier = ["Go", scripted(ECHO).invoke("Go"), refusal(), "Again"]
    run = trace(create_agent(scripted(ECHO, "Done"), [echo]), {"messages": earlier})
    assert [call.status for call in run.tool_calls] == ["ok"]


def test_a_failure_is_still_one_in_a_branch_of_a_saved_run(scripted, tmp_path):
    @tool
    def locked(id: Annotated[str, InjectedToolCallId]) -> ToolMessage:
        """Refuse."""
        return refusal()

    agent = create_agent(scripted([("locked", {}, "id")], "Sorry"), [locked])
    trace(agent, "Go").save(tmp_path / "run.json")
    assert_failed(saved := load_trace(tmp_path / "run.json"))
    assert_failed(saved.what_if(saved.model_calls[1], reply="Oh", agent=agent))


def stopped_by(error, model):
    @tool
    def stop() -> str:
        """Never return."""
        raise error

    with pytest.raises(type(error)) as caught:
        trace(create_agent(model, [stop]), "Go")
    return caught.value.run


def test_no_view_of_an_interrupted_run_speaks_of_a_failure(scripted, tmp_path):
    live = stopped_by(KeyboardInterrupt(), scripted([("stop", {})]))
    live.save(tmp_path / "run.json")
    for run in (live, load_trace(tmp_path / "run.json")):
        assert run.interrupted and macros("parts").RED not in html(run)
        for view in (run, run.timeline(), run.compare(run), run.tool_calls):
            text = str(view).lower()
            assert "interrupted" in text and "fail" not in text and "error" not in text


def test_a_tool_that_exits_is_no_interrupt(scripted):
    run = stopped_by(SystemExit(3), scripted([("stop", {})]))
    assert not run.interrupted and "error. SystemExit: 3" in str(run)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="There, the stop button does not reach the sandbox's process")
def test_the_stop_button_is_not_shown_as_a_crash_of_the_python_tool():
    set_up = """
from langchain.agents import create_agent
from agent_course import scripted_model, trace
from helpers.tools import python_repl
python = python_repl()
python.invoke("1")
agent = create_agent(scripted_model({"name": python.name, "args": {"query": "while True: pass"}}), [python])
"""
    with kernel() as run:
        assert not run(set_up)
        run("print('go', flush=True); trace(agent, 'Go')", interrupt_after="go")
        shown = "\n".join(run("import sys; raise ValueError(str(sys.last_value.run))"))
    assert "(interrupted)" in shown and "crash" not in shown and "Failed" not in shown
