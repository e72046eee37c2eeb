import asyncio
import gc
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from langchain_core.language_models import FakeListLLM

from helpers.tools import python_repl
from tests.support.processes import running, wait_until
from tool_runtime.compute import limits
from tool_runtime.confinement import why_unconfinable

both = pytest.mark.parametrize("full", [False, True], ids=["sandbox", "full"])


@pytest.fixture(scope="module", params=[False, True], ids=["sandbox", "full"])
def python(request):
    return python_repl(full=request.param)


@pytest.mark.parametrize(
    ("code", "reply"),
    [
        ("17*6", "102"),
        ("print('a')\n'é'; 'ü' * 2  # twice", "a\n'üü'"),
        ("print('西游记', end='')", "西游记"),
        ("python_score = 9\npython_score", "9"),
        ("def f():\n    return g() + 1\ndef g():\n    return 1\nf()", "2"),
        ("```python\nprint(1)\n```", "1"),
        ("Here it is:\r\n```py\r\nx = 2\r\nx\r\n```\r\nDone.", "2"),
        ("`python_score = 3; python_score`", "3"),
        ("```python print(4)```", "4"),
        ("    x = 5\n    x", "5"),
        ('print("""\n```\nx\n```""")', "\n```\nx\n```"),
        ('"a" + "b', "'ab'"),
        ('ab".upper()', "'AB'"),
        ("x = 1", "The code ran and printed nothing. Use print(...) to see a value."),
    ],
)
def test_runs_code_as_models_write_it(python, code, reply):
    assert python.invoke(code) == reply


def test_an_error_keeps_the_output_and_the_variables(python):
    reply = python.invoke("kept = 7\nprint('so far')\n1/0")
    assert reply.startswith("Error: ZeroDivisionError")
    assert "line 3" in reply and "so far" in reply
    assert python.invoke({"query": "kept"}) == "7"


@pytest.mark.parametrize(
    "code", ["", "1 +", "input()", "exit()", "\0", "'\ud800'", {"code": "1"}, "1;" * 30_000], ids=range(8)
)
def test_bad_code_gets_an_error_and_the_next_call_works(python, code):
    assert python.invoke(code).startswith("Error: ")
    assert python.invoke("1 + 1") == "2"


def test_long_output_is_cut(python):
    reply = python.invoke("for i in range(20000): print(i)")
    assert reply.endswith("Print less.]")
    assert len(reply) < limits.MAX_OUTPUT + 100


def test_threads_and_async_calls_get_their_own_output(python):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(python.invoke, [f"print({n})" for n in range(12)])) == [str(n) for n in range(12)]
    assert asyncio.run(python.ainvoke({"query": "6 * 7"})) == "42"


@both
@pytest.mark.parametrize("code", ["while True: pass", "while True: print('x' * 99)", "import time\ntime.sleep(60)"])
def test_the_next_call_works_after_a_time_out(full, code, monkeypatch):
    python = python_repl(full)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAX_SECONDS", 0.5)
        reply = python.invoke("old = 1\n" + code)
    assert reply.startswith("Error: ") and "time limit" in reply and "variables are lost" in reply
    assert python.invoke("1 + 1") == "2"
    assert "NameError" in python.invoke("old")


@both
def test_the_next_call_works_after_a_memory_bomb(full, monkeypatch):
    monkeypatch.setattr(limits, "FULL_MEGABYTES", 100)
    python = python_repl(full)
    reply = python.invoke("import time\nheap = ['x' * (10**7 + n) for n in range(40)]\ntime.sleep(5)")
    assert reply.startswith("Error: ") and "memory limit" in reply and "variables are lost" in reply
    assert python.invoke("1 + 1") == "2"


def test_the_sandbox_recovers_when_its_system_calls_run_out(monkeypatch):
    monkeypatch.setattr("tool_runtime.compute.sandbox.MAX_HOST_CALLS", 10)
    python = python_repl()
    assert "variables are lost" in python.invoke("import time\nwhile True: time.sleep(0)")
    assert python.invoke("import time\ntime.sleep(0)\n2") == "2"


def test_full_python_recovers_when_the_code_ends_its_process():
    python = python_repl(full=True)
    assert "variables are lost" in python.invoke("import os; os._exit(1)")
    assert python.invoke("def g():\n    yield 1\nlist(g())") == "[1]"


@both
def test_no_key_is_in_the_environment(full, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    reply = python_repl(full).invoke("import os\nprint(os.environ.get('OPENAI_API_KEY'))")
    assert reply == "None" if full else reply.startswith("Error: ")


confined = pytest.mark.skipif(bool(why_unconfinable()), reason="This system cannot confine a process")


def test_only_full_python_reads_files_in_the_folder_that_it_was_given(tmp_path):
    (tmp_path / "note.txt").write_text("private", encoding="utf-8")
    code = f"print(open({str(tmp_path / 'note.txt')!r}).read())"
    assert python_repl().invoke(code).startswith("Error: PermissionError")
    assert python_repl(full=True, folder=tmp_path).invoke(code) == "private"
    with pytest.raises(ValueError, match="a folder that exists"):
        python_repl(full=True, folder=tmp_path / "missing")


@confined
def test_full_python_has_pandas_but_nothing_outside_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (note := tmp_path / ".env").write_text("private", encoding="utf-8")
    python = python_repl(full=True, seconds=100)
    assert python.invoke("import pandas\npandas.Series([1, 2]).to_csv('a.csv')\nlen(pandas.read_csv('a.csv'))") == "2"
    for code in (
        f"open({str(note)!r}).read()",
        f"open({str(note)!r}, 'w')",
        "import socket; socket.socket().bind(('127.0.0.1', 0))",
    ):
        assert "only the files in its working folder" in python.invoke(code)
    assert note.read_text() == "private" and list(tmp_path.iterdir()) == [note]


def test_where_full_python_cannot_be_confined_its_description_says_so(monkeypatch):
    monkeypatch.setattr(sys.modules["helpers.tools.python_repl"], "why_unconfinable", lambda: "this is Windows")
    assert "no sandbox" in python_repl(full=True).description


def test_full_python_is_stopped_at_the_disk_limit(monkeypatch):
    monkeypatch.setattr(limits, "DISK_MEGABYTES", 1)
    code = "import time\nfor n in range(9): open(str(n), 'w').write('x' * 500_000)\ntime.sleep(60)"
    assert "disk limit of 1 MB" in python_repl(full=True).invoke(code)


def test_a_program_that_full_python_started_ends_with_the_tool():
    python = python_repl(full=True)
    sleeper = "[sys.executable, '-c', 'import time; time.sleep(200)'], start_new_session=True, stdout=-3, stderr=-3"
    starter = f"import subprocess, sys; print(subprocess.Popen({sleeper}).pid)"
    orphan = int(
        python.invoke(f"import subprocess, sys; int(subprocess.check_output([sys.executable, '-c', {starter!r}]))")
    )
    assert running(orphan)
    del python
    gc.collect()
    wait_until(lambda: not running(orphan))


@pytest.mark.parametrize("code", ["import pandas", "import socket", "def g():\n    yield 1", "super()"])
def test_what_the_sandbox_lacks_points_to_full_python(code):
    reply = python_repl().invoke(code)
    assert reply.startswith("Error: ") and "full=True" in reply


@pytest.mark.parametrize("full", [False, True])
def test_the_time_limit_can_be_chosen(full):
    assert "time limit of 0.3 seconds" in python_repl(full, seconds=0.3).invoke("while True: pass")


def test_a_typo_is_no_reason_to_leave_the_sandbox():
    assert python_repl().invoke("prnt(1)") == "Error: NameError: name 'prnt' is not defined (line 1)"


def test_a_missing_sandbox_gets_a_plain_message(monkeypatch):
    monkeypatch.setitem(sys.modules, "pydantic_monty", None)
    reply = python_repl().invoke("1")
    assert reply.startswith("Error: the sandbox") and "full=True" in reply


@both
def test_the_process_starts_late_and_ends_with_the_tool(full):
    before = set(psutil.Process().children())
    python = python_repl(full)
    assert set(psutil.Process().children()) <= before
    python.invoke("1")
    started = set(psutil.Process().children()) - before
    assert len(started) == 1
    del python
    gc.collect()
    assert psutil.wait_procs(started, timeout=10)[1] == []


def test_a_program_gets_no_warning_and_leaves_no_process_even_if_it_dies():
    program = (
        "import os, psutil; from helpers.tools import python_repl\n"
        "tools = [python_repl(), python_repl(True)]; [tool.invoke('1') for tool in tools]\n"
        "print(*[child.pid for child in psutil.Process().children()], flush=True); os._exit(0)"
    )
    result = subprocess.run([sys.executable, "-Wd", "-c", program], capture_output=True, text=True, timeout=120)
    assert result.stderr == ""
    assert len(result.stdout.split()) == 2
    for pid in map(int, result.stdout.split()):
        try:
            psutil.Process(pid).wait(5)
        except psutil.TimeoutExpired:
            assert psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            pass


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_works_in_the_classic_python_agent():
    from langchain_experimental.agents.agent_toolkits import create_python_agent
    from langchain_experimental.tools import PythonREPLTool

    python = python_repl()
    llm = FakeListLLM(responses=['Action: Python_REPL\nAction Input: "b" + "a"', "Final Answer: done"])
    agent = create_python_agent(llm, python, agent_executor_kwargs={"return_intermediate_steps": True})
    assert isinstance(python, PythonREPLTool)
    assert agent.invoke("Join them")["intermediate_steps"][0][1] == "'ba'"


def test_a_sandbox_that_was_stopped_between_calls_does_not_fail_the_next_one():
    python = python_repl()
    python.invoke("x = 1")
    worker = psutil.Process(python.python_repl._runner.session.worker_pid)
    worker.kill()
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE or worker.num_threads() > 1:  # Its last thread closes the pipe.
            time.sleep(0.01)
    note, result = python.invoke("17*6").splitlines()
    assert "earlier variables are lost" in note and result == "102"


@pytest.mark.parametrize(
    ("code", "in_python"),
    [("any(1/x>0 for x in [1,0])", "True"), ("g = (x for x in [1, 2])\nprint(sum(g), sum(g))", "3 0")],
)
def test_a_generator_acts_as_in_python_or_the_limit_is_stated(python, code, in_python):
    reply = python.invoke(code).strip()
    assert reply == in_python or "Real Python may give another result" in reply
    assert python.invoke("sum(x for x in [1, 2])").strip() == "3"
