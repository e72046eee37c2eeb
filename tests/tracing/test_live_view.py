import threading
from types import SimpleNamespace

import nbformat
import pytest
from langchain.agents import create_agent
from langchain_core.tools import tool

from agent_course import trace
from agent_course.notebook import live
from agent_course.workspace.notebooks import _Client, run_notebook

CELL = '''
import time
from langchain_core.tools import tool
from agent_course import load_model, trace
from helpers.agents import build_agent

@tool
def nap() -> str:
    """Take a nap."""
    print("before")
    time.sleep(1.5)
    print("after")
    return "rested"

trace(build_agent(load_model("practice"), [nap]), "Take a nap.")
'''


@pytest.fixture
def shown(monkeypatch):
    sent = []
    publisher = SimpleNamespace(publish=lambda data, update=False, **_: sent.append((data, update)))
    monkeypatch.setattr(live, "notebook", lambda: SimpleNamespace(display_pub=publisher))
    return sent


def test_a_quick_run_shows_nothing(scripted, shown, monkeypatch):
    monkeypatch.setattr(live, "DELAY_SECONDS", 600)
    assert trace(scripted("Hi"), "Hello").answer == "Hi" and shown == []


def test_steps_show_while_parallel_tools_work_and_are_then_removed(scripted, shown, monkeypatch):
    monkeypatch.setattr(live, "DELAY_SECONDS", 0)

    @tool
    def watch(n: int) -> bool:
        """Wait until this call is on the screen."""
        return any(threading.Event().wait(0.05) or f"watch(n={n})" in str(shown) for _ in range(400))

    run = trace(create_agent(scripted([("watch", {"n": 1}), ("watch", {"n": 2})], "Done"), [watch]), "Go")
    assert [call.result for call in run.tool_calls] == ["true", "true"]
    assert [update for _, update in shown].count(False) == 1 and shown[-1] == ({}, True)


def test_an_interrupted_run_stays_on_the_screen(scripted, shown):
    @tool
    def stop() -> str:
        """Press the stop button."""
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        trace(create_agent(scripted([("stop", {})]), [stop]), "Go")
    assert "interrupted" in shown[-1][0]["text/plain"]
    assert caught.value.run.tool_calls[0].name == "stop"


def test_a_real_kernel_shows_steps_and_the_notebook_keeps_one_trace(tmp_path, monkeypatch):
    displays, process = [], _Client.process_message

    def spy(self, message, *rest):
        if message["msg_type"] == "display_data":
            displays.append(message["content"]["data"])
        return process(self, message, *rest)

    monkeypatch.setattr(_Client, "process_message", spy)
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)]), tmp_path / "slow.ipynb")
    done = run_notebook(tmp_path / "slow.ipynb")
    assert done.ok, done.error
    assert len(displays) == 1 and "Take a nap." in displays[0]["text/html"]
    assert [output.output_type for output in done.notebook.cells[0].outputs] == ["stream", "execute_result"]
