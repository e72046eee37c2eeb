"""However a run ends, its kernel and all that the cells started end too."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from agent_course.workspace import kernel
from agent_course.workspace.notebooks import run_notebook
from tests.support.engine import engine
from tests.support.processes import running, wait_until

POSIX_ONLY = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signal")
BUSY = "open('busy', 'w').close(); sum(range(10**15))"  # One call, in which no other thread or signal handler runs.
START = """
import json, os, subprocess, sys
nap = [sys.executable, "-c", "import time; time.sleep(600)"]
bare = {name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ}

def orphan(**options):
    code = f"import subprocess; print(subprocess.Popen({nap}, stdout=subprocess.DEVNULL, **{options}).pid)"
    return int(subprocess.check_output([sys.executable, "-c", code]))

pids = [os.getppid(), os.getpid(), subprocess.Popen(nap).pid, subprocess.Popen(nap, start_new_session=True).pid]
pids += [orphan(start_new_session=True)]
if sys.platform != "win32":
    pids += [orphan(env=bare)]
if ADOPTS:
    pids += [orphan(env=bare, start_new_session=True)]
with open("pids.json", "w") as file:
    json.dump(pids, file)
"""


@pytest.fixture
def family(tmp_path):
    """Gives those of the notebook's processes that are still running."""

    def left():
        return list(filter(running, json.loads((tmp_path / "pids.json").read_bytes())))

    yield left
    with suppress(OSError):
        for pid in left():
            with suppress(psutil.Error):
                psutil.Process(pid).kill()


def notebook(folder, last_cell, adopts=sys.platform == "linux"):
    cells = [new_code_cell(START.replace("ADOPTS", str(adopts))), new_code_cell(last_cell)]
    nbformat.write(new_notebook(cells=cells), folder / "mine.ipynb")
    return folder / "mine.ipynb"


ENDINGS = pytest.mark.parametrize(
    ("last_cell", "timeout", "error"),
    [("pass", 120, "None"), ("os._exit(1)", 120, "ended the kernel"), (BUSY, 8, "still running at the limit")],
    ids=["normal end", "crash", "time-out"],
)


@ENDINGS
def test_nothing_is_left_when_a_run_returns(tmp_path, family, last_cell, timeout, error):
    assert error in str(run_notebook(notebook(tmp_path, last_cell), timeout=timeout).error)
    assert family() == []


@ENDINGS
def test_nor_where_orphans_cannot_be_adopted_as_on_macos(tmp_path, monkeypatch, family, last_cell, timeout, error):
    code = f"import runpy, sys; runpy.run_path({kernel.GUARD[-1]!r})['guard'](sys.argv[1:], adopts=False)"
    monkeypatch.setattr(kernel, "GUARD", [sys.executable, "-c", code])
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        assert error in str(run_notebook(notebook(tmp_path, last_cell, adopts=False), timeout=timeout).error)
        assert family() == [] and running(bystander.pid)
        bystander.kill()


def start(command, folder):
    def as_in_a_terminal():  # A background job ignores these.
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    words = [sys.executable, "-m", "agent_course", *command]
    options = {} if sys.platform == "win32" else {"preexec_fn": as_in_a_terminal, "start_new_session": True}
    return subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, **options)


@pytest.mark.parametrize(
    "ending", ["SIGKILL", *(pytest.param(name, marks=POSIX_ONLY) for name in ("SIGHUP", "SIGTERM", "SIGINT"))]
)
@pytest.mark.parametrize("command", [["run"], ["record", "--to", "mine.jsonl"]], ids=["run", "record"])
def test_nothing_is_left_when_the_command_is_ended_during_a_busy_cell(tmp_path, family, command, ending):
    with engine(), start([*command, notebook(tmp_path, BUSY).name], tmp_path) as process:
        try:
            wait_until(lambda: (tmp_path / "busy").exists() or process.poll() is not None)
            assert len(family()) >= 5
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, getattr(signal, ending))  # A terminal signals the whole job.
            assert process.wait(120) != 0
            wait_until(lambda: not family())
        finally:
            process.kill()


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_nor_when_it_is_ended_while_the_kernel_starts(tmp_path, ending):
    def kernels():
        with suppress(psutil.Error):
            children = psutil.Process(process.pid).children(recursive=True)
            return [each for each in children if "ipykernel_launcher" in each.cmdline()]

    nbformat.write(new_notebook(cells=[new_code_cell(BUSY)]), tmp_path / "mine.ipynb")
    with start(["run", "mine.ipynb"], tmp_path) as process:
        try:
            wait_until(lambda: len(kernels() or []) >= 2)  # The guard's command ends with the kernel's.
            started = kernels()
            getattr(process, ending)()
            assert process.wait(120) != 0
            wait_until(lambda: not any(map(running, started)))
        finally:
            process.kill()


def test_an_interrupted_cell_still_cleans_up_after_itself(tmp_path):
    cell = "import time\ntry:\n    time.sleep(600)\nfinally:\n    open('tidied', 'w').close()"
    nbformat.write(new_notebook(cells=[new_code_cell(cell)]), tmp_path / "mine.ipynb")
    assert "still running" in run_notebook(tmp_path / "mine.ipynb", timeout=3).error
    assert (tmp_path / "tidied").exists()
