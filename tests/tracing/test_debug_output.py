import re
from types import ModuleType

import langchain
import pytest
from langchain.agents import create_agent
from langchain_classic.agents import initialize_agent
from langchain_core.globals import get_debug, set_debug
from langchain_core.tracers.stdout import ConsoleCallbackHandler, FunctionCallbackHandler

from agent_course import trace
from agent_course.patches import debug_switch as debug

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

TIMES = [("times", {"a": 17, "b": 6})]


@pytest.fixture(autouse=True)
def not_yet_installed(monkeypatch):
    monkeypatch.setattr(langchain, "__class__", ModuleType)
    debug._tell_once.cache_clear()
    yield
    set_debug(False)


def test_the_old_switch_works_and_names_the_new_one_once(capsys):
    for value in (True, False, True):
        debug.install()
        langchain.debug = value
        assert get_debug() is langchain.debug is value
    assert capsys.readouterr().out.count("set_debug(True)") == 1


def test_a_switch_set_before_installing_takes_effect():
    langchain.debug = True
    debug.install()
    assert get_debug()


def test_tool_start_is_printed_whatever_the_arguments_are_called(times, capsys, caplog):
    debug.install()
    set_debug(True)
    times.invoke({"a": 17, "b": 6})
    assert re.search(r'\[tool/start\].*\n.*{"a": 17, "b": 6}', capsys.readouterr().out)
    assert not caplog.records
    set_debug(False)
    times.invoke({"a": 17, "b": 6})
    assert ConsoleCallbackHandler._on_tool_start is FunctionCallbackHandler._on_tool_start


@pytest.mark.parametrize("classic", [True, False])
def test_debug_text_is_what_set_debug_prints(classic, scripted, times, echo, capsys):
    if classic:
        agent = initialize_agent([echo], scripted("Action: echo\nAction Input: hi", "Final Answer: hi"))
    else:
        agent = create_agent(scripted(TIMES, "102"), [times])
    debug.install()
    set_debug(True)
    run = trace(agent, "Go")
    printed = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)
    durations = re.compile(r"\[[\d.]+m?s\]")
    assert durations.sub("", run.debug_text + "\n") == durations.sub("", printed)
    assert capsys.readouterr().out == ""


def test_debug_text_needs_no_switch_and_keeps_the_runs_own_times(scripted, times):
    run = trace(create_agent(scripted(TIMES, "102"), [times]), "Go")
    assert (run.debug_text.count("[llm/start]"), run.debug_text.count("[tool/start]")) == (2, 1)
    number, unit = re.search(r"\[llm/end\].*\[([\d.]+)(m?s)\]", run.debug_text).groups()
    assert float(number) / (1000 if unit == "ms" else 1) == pytest.approx(run.model_calls[0].seconds, abs=0.006)
