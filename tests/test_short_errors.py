"""A missing name and an interrupt each get a line or three in a notebook, and the kernel goes on."""

import os
import threading

from tests.support.kernel import kernel
from tests.support.strict_server import LoopbackServer


def test_a_missing_name_says_what_to_run_even_before_setup():
    with kernel() as run:
        error, line, _, advice, _ = run("agent.invoke('Hi')")
    assert "'agent' is not defined" in error and "agent.invoke" in line and "Run All Above" in advice


def test_an_interrupt_is_one_line_that_says_whether_the_python_tool_lost_its_variables():
    finished = threading.Event()
    with LoopbackServer(lambda *request: finished.wait(180) and (200, "text/plain", "")) as silent:
        os.environ.update(COURSE_MODEL="openai:m", OPENAI_BASE_URL=silent.url, COURSE_LOOKUPS="offline")
        with kernel() as run:
            assert not run("from agent_course import *; from helpers.tools import python_repl; setup()")
            assert not run("llm, python = load_model(), python_repl(); python.invoke('1')")
            in_the_tool = run("print('go', flush=True); python.invoke('while True: pass')", interrupt_after="go")
            in_a_request = run("print('go', flush=True); llm.invoke('Hi')", interrupt_after="go")
            finished.set()
            assert not run("assert python.invoke('6 * 7').strip() == '42'")
    assert in_the_tool == ["Interrupted. The Python tool was stopped too, and has lost its variables."]
    assert in_a_request == ["Interrupted."]
