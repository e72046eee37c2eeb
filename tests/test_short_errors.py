"""What a real kernel shows when a cell raises."""

import os
import threading

from tests.support.kernel import kernel
from tests.support.strict_server import LoopbackServer


def test_advice_follows_the_real_error_even_before_setup():
    with kernel() as run:
        error, line, advice = run("agent.invoke('Hi')")
        assert not run("import sys; assert not hasattr(sys.last_value, '_render_traceback_')")
        *traceback, todays = run("from langchain.agents import load_tools")
        assert not run("assert 'Today' not in str(sys.last_value)")
        unknown = run("1 / 0")
        short = run("from tool_runtime.errors import Explained; raise Explained('Do this.')")
    assert "'agent' is not defined" in error and "agent.invoke" in line and "Run All Above" in advice
    assert "cannot import name 'load_tools'" in traceback[-1] and "Traceback" in "".join(traceback)
    assert todays == "Today, write: from langchain_community.agent_toolkits.load_tools import load_tools"
    assert "division by zero" in unknown[-1] and short == ["Explained: Do this."]


def test_an_interrupt_is_one_line_that_says_whether_the_python_tool_lost_its_variables():
    finished = threading.Event()
    with LoopbackServer(lambda *request: finished.wait(180) and (200, "text/plain", "")) as silent:
        os.environ.update(COURSE_MODEL="openai:m", OPENAI_BASE_URL=silent.url, COURSE_LOOKUPS="offline")
        with kernel() as run:
            assert not run("from agent_course import *; from helpers.tools import python_repl; setup()")
            assert not run("llm, python = load_model(), python_repl(); python.invoke('1')")
            in_the_tool = run("print('go', flush=True); python.invoke('while True: pass')", interrupt_after="go")
            in_a_request = run("print('go', flush=True); llm.invoke('Hi')", interrupt_after="go")
            in_a_trace = run("print('go', flush=True); trace(llm, 'Hi')", interrupt_after="go")
            assert not run("import sys; assert sys.last_value.run.question == 'Hi'")
            finished.set()
            assert not run("assert python.invoke('6 * 7').strip() == '42'")
    assert in_the_tool == ["Interrupted. The Python tool was stopped too, and has lost its variables."]
    assert in_a_request == ["Interrupted."]
    assert in_a_trace[0] == "Interrupted." and "sys.last_value.run" in in_a_trace[1]
