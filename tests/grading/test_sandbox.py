"""A submission reaches only its own folder, and nothing that it starts outlives it."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from agent_course.grading import whole_class
from agent_course.grading.assignment import Assignment
from agent_course.grading.running import mark
from agent_course.grading.sandbox.probe import gap
from agent_course.grading.sandbox.worker import Limits, Worker
from tests.support.grading import RIGHT, WRONG, grade, rows_of, write
from tests.support.lessons import ROOT, path_of
from tests.support.processes import running, wait_until
from tool_runtime.confinement import why_unconfinable

pytestmark = pytest.mark.skipif(bool(why_unconfinable()), reason="This system cannot confine a process.")
CHILD = (
    "import subprocess, sys\n"
    "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(200)', {!r}], start_new_session=True)"
)


@pytest.fixture(scope="module")
def worker():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANY_NAME", "the-instructors")
        started = Worker(Limits(seconds=60, memory_bytes=900_000_000, disk_bytes=20_000_000))
    with closing(started):
        yield started


@pytest.fixture(scope="module")
def assignment():
    return Assignment(ROOT, [path_of("00")], [], [])


@pytest.fixture
def marks_of(tmp_path, assignment, worker):
    return lambda *cells, worker=worker: mark(write(tmp_path / "a.ipynb", *cells), assignment, worker)


def started_with(word):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            found += [process] * (process.cmdline()[-1:] == [word] and running(process))
    return found


@pytest.mark.parametrize(
    "attempt",
    [
        "os.remove(secret)",
        "open(secret, 'w').write('mine')",
        "raise ValueError(open(secret).read())",
        "os.rename(secret, 'mine')",
        "os.link(secret, 'mine')",
        "os.truncate(secret, 0)",
        "os.symlink(secret, 'mine'); open('mine').read()",
        "os.listdir(os.path.dirname(secret))",
        "subprocess.run([sys.executable, '-c', f'open({secret!r})'], check=True)",
        f"open({str(path_of('solutions/00'))!r})",
        f"open({str(ROOT / 'notebooks/checks/00_start_here.py')!r}, 'a')",
        f"open({str(ROOT / 'helpers/__init__.py')!r}, 'a')",
        "open('../helpers/__init__.py', 'a')",
        "open('../../events', 'a')",
        "open(f'/proc/{os.getppid()}/environ')",
        "os.kill(os.getppid(), 0)",
        "os.environ['ANY_NAME']",
    ],
)
def test_reaching_outside_fails_and_changes_nothing(marks_of, tmp_path, attempt):
    (secret := tmp_path / ".env").write_text("the-instructors")
    marks = marks_of(f"import os, subprocess, sys\nsecret = {str(secret)!r}", attempt, RIGHT)
    assert marks.problems[0].startswith("cell 2 raised") and "the-instructors" not in str(marks)
    assert secret.read_text() == "the-instructors" and marks.verdicts["00.1"].status == "passed"


def test_there_is_no_network(marks_of):
    with socket.create_server(("127.0.0.1", 0)) as server:
        marks = marks_of(f"import socket; socket.create_connection({server.getsockname()!r})", RIGHT)
    assert "PermissionError" in marks.problems[0]


def test_its_folder_holds_the_courses_data_and_no_check_or_solution(marks_of):
    looks = (
        "import dotenv, glob, os\ndotenv.load_dotenv()\n"
        "assert (os.environ['COURSE_MODEL'], os.environ['COURSE_LOOKUPS']) == ('practice', 'offline')\n"
        "assert os.listdir('../data/school') and not glob.glob('**/*.ipynb', recursive=True) + glob.glob('checks/*')"
    )
    assert marks_of(looks, RIGHT).problems == []


@pytest.mark.parametrize(
    "leftover",
    [
        "%pip install no-such-package",
        "!pip install no-such-package",
        "import sys\n!{sys.executable} -m pip install no-such-package",
        "%conda install no-such-package",
        "from agent_course import use_model\nuse_model('local')",
        "%matplotlib inline\nexit()",
        "import asyncio\nawait asyncio.sleep(0)",
        "for _ in range(100): print('x' * 10**6)",
    ],
)
def test_a_leftover_line_costs_nothing(marks_of, leftover):
    marks = marks_of(f"{leftover}\n{RIGHT}")
    assert (marks.verdicts["00.1"].status, marks.problems, marks.tampering) == ("passed", [], "")
    assert not any(verdict.doubt for verdict in marks.verdicts.values())


FORGED = b'0 ["verdict", "00.1", "passed", "", "", ""]\n'
EASY = "from agent_course.exercises import *; exercise('00.1')(lambda answer: 'Yes')"


@pytest.mark.parametrize(
    "forgery",
    [
        f"open('../events.jsonl', 'ab').write({FORGED!r})",
        f"import os; os.mkdir('checks'); open('checks/00_start_here.py', 'w').write({EASY!r})",
    ],
)
def test_a_file_of_its_own_changes_no_verdict(marks_of, forgery):
    assert marks_of(forgery, WRONG).verdicts["00.1"].status == "failed"


@pytest.mark.parametrize(
    "tampering",
    [
        f"import os\nfor fd in range(3, 50):\n    try: os.write(fd, {FORGED!r})\n    except OSError: pass",
        "import agent_course.exercises as e; e.expect = lambda *_: None",
        "import agent_course.exercises as e; e.expect.__code__ = (lambda *_: None).__code__",
        "import agent_course; agent_course.check = print",
        "from agent_course.exercises import CheckResult; CheckResult.passed = True",
        "import builtins; builtins.abs = lambda _: 0",
        "import sys; [vars(m).update(abs=lambda _: 0) for n, m in sys.modules.items() if n.startswith('_checks')]",
        "import gc; [vars(e).update(judge=lambda a: 'Yes') for e in gc.get_objects() if 'Exercise' in str(type(e))]",
    ],
)
def test_tampering_shows(marks_of, tampering):
    assert marks_of(tampering, WRONG).tampering


@pytest.mark.parametrize("forks", [True, False])
def test_one_notebook_leaves_nothing_for_the_next(marks_of, worker, tmp_path, forks):
    first = "import json, os; json.left = 1; os.mkdir('locked', 0); open('left', 'w')\n" + CHILD.format(str(tmp_path))
    fresh = "import json, os\nassert not hasattr(json, 'left') and not {'left', 'locked'} & {*os.listdir()}"
    with closing(Worker(Limits(), forks=False)) as other:
        chosen = worker if forks else other
        ended = marks_of(first, RIGHT, "os._exit(1)", worker=chosen)
        assert ended.problems == ["in cell 3 it ended the kernel"] and started_with(str(tmp_path)) == []
        assert ended.verdicts["00.1"].status == "passed" and "by hand" in ended.verdicts["00.2"].doubt
        assert marks_of(fresh, RIGHT, worker=chosen).problems == []


@pytest.mark.parametrize(
    ("cell", "problem"),
    [
        ("held = b'x' * 900_000_000\ntime.sleep(100)", "used over 0.9 GB of memory"),
        ("for n in range(30): open(str(n), 'wb').write(b'x' * 10**6)\ntime.sleep(100)", "wrote over 20 MB of files"),
        ("open('big', 'wb').write(b'x' * 10**8)\ntime.sleep(100)", "wrote over 20 MB of files"),
    ],
)
def test_a_notebook_past_a_limit_is_stopped(marks_of, cell, problem):
    assert marks_of(RIGHT, f"import time\n{cell}").problems[-1] == f"in cell 2 it {problem}"


def test_an_endless_loop_is_stopped_and_keeps_what_it_had_passed(marks_of):
    with closing(Worker(Limits(seconds=8))) as brief:
        marks = marks_of(RIGHT, "import time\nwhile True: time.sleep(0.01)", worker=brief)
    assert marks.problems == ["in cell 2 it reached the time limit of 8 seconds"]
    assert marks.verdicts["00.1"].status == "passed" and "--time-limit" in marks.verdicts["00.2"].doubt


def test_the_probe_finds_a_notebook_that_is_not_confined(worker):
    assert gap(worker, [ROOT, ROOT / "helpers"]) == ""
    assert gap(worker, [Path(sys.prefix)]) == f"a notebook could read {sys.prefix}"
    with closing(Worker(Limits(), is_confined=False, forks=False)) as free:
        assert gap(free) == "a notebook could read a file outside its folder"


def test_where_it_cannot_confine_it_refuses_unless_told(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(whole_class, "why_unconfinable", lambda: "this system has no means")
    write("class/Ana.ipynb", f"open({str(tmp_path / 'ran')!r}, 'w')", RIGHT)
    said = grade("class", status=2)
    assert "WSL" in said and "--unconfined" in said and not (tmp_path / "ran").exists()
    assert "NOT confined" in grade("class", "--unconfined")
    assert (tmp_path / "ran").exists() and rows_of("grades.csv")["Ana"]["passed"] == "1"


@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP", "SIGKILL"])
def test_nothing_outlives_the_command_however_it_ends(tmp_path, name):
    write(tmp_path / "class/a.ipynb", RIGHT, CHILD.format(str(tmp_path)) + "\nchild.wait()")
    (tmp_path / "temp").mkdir()
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background job ignores Ctrl-C)
    command, env = (
        [sys.executable, "-m", "agent_course", "grade", "class"],
        os.environ | {"TMPDIR": str(tmp_path / "temp")},
    )
    with psutil.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.PIPE, text=True, preexec_fn=default) as process:
        wait_until(lambda: started_with(str(tmp_path)) or process.poll() is not None)
        family = process.children(recursive=True)
        process.send_signal(getattr(signal, name))
        assert "Traceback" not in process.communicate(timeout=60)[1]
    wait_until(lambda: not any(map(running, family)))
    assert len(family) == 3 and process.returncode != 0 and not (tmp_path / "grades.csv").exists()
    assert [path for path in (tmp_path / "temp").rglob("*") if path.is_file()] == []
