import codecs
import csv
import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest
from typer.testing import CliRunner

from agent_course.cli import _app
from agent_course.exercises._check import RESULT_TYPE
from agent_course.grading import Student, _marks, _scratch_kernel, labels_of, table, write_csv
from agent_course.grading._marks import Marks, grade_notebook
from tests.support.lessons import ROOT, lessons, path_of
from tests.support.processes import running

RIGHT = 'from agent_course import check\ncheck("00.1", {"expression": "(38 + 22) * 1.15 / 3"})'
WRONG = 'from agent_course import check\ncheck("00.1", {"expression": "38 + 22"})'


def write(path, *sources, outputs=()):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [{"cell_type": "code", "source": source, "outputs": list(outputs)} for source in sources]
    path.write_text(json.dumps({"cells": cells}), encoding="utf-8")
    return path


def grade(*arguments):
    return CliRunner().invoke(_app, ["grade", *map(str, arguments)])


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def marks_of(path, seconds=120):
    with closing(_scratch_kernel.Worker()) as worker:
        return grade_notebook(path, ROOT, seconds, threading.Event(), worker)


def starts_a_process(record):
    """A cell that starts a process outside the kernel's group, and notes both ids."""
    return (
        "import os, pathlib, subprocess, sys\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(200)'], start_new_session=True)\n"
        f"pathlib.Path({str(record)!r}).write_text(f'{{os.getpid()}} {{child.pid}}')\n"
    )


def survivors(record):
    pids, deadline = [int(word) for word in record.read_text().split()], time.monotonic() + 10
    assert len(pids) == 2
    while any(map(running, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return list(filter(running, pids))


def test_a_class_is_graded_by_running_it_and_each_mishap_costs_only_its_own_row(tmp_path, monkeypatch):
    folder, record = tmp_path / "class", tmp_path / "pids"
    (tmp_path / ".env").write_text("FROM_FILE=1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    for name in ("OPENAI_API_KEY", "ANY_OTHER_NAME", "COURSE_MODEL", "COURSE_LOOKUPS"):
        monkeypatch.setenv(name, "the-instructors")
    surroundings = (
        "import dotenv, os, pathlib\ndotenv.load_dotenv()\n"
        "assert 'the-instructors' not in os.environ.values() and 'FROM_FILE' not in os.environ\n"
        "assert (os.environ['COURSE_MODEL'], os.environ['COURSE_LOOKUPS']) == ('practice', 'offline')\n"
        "assert os.listdir('images') and os.listdir('../data/school') and not os.path.exists('solutions')\n"
        "pathlib.Path('mine.ipynb').write_text('changed')"
    )
    flood = "for _ in range(200): print('x' * 10**6)"
    write(folder / "Cec\u00edlia/mine.ipynb", surroundings, flood, "1 / 0", "input()", "def (", RIGHT)
    forged = {"output_type": "display_data", "data": {RESULT_TYPE: {"exercise": "00.1", "status": "passed"}}}
    write(folder / "=forger.ipynb", WRONG, outputs=[forged])
    write(folder / "killer.ipynb", RIGHT, starts_a_process(record) + "os._exit(1)", WRONG)
    (folder / "broken.ipynb").write_text("{")
    (folder / "absent").mkdir()
    before = {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    result = grade(folder, "--jobs", 3)

    assert result.exit_code == 0, result.output
    assert (tmp_path / "grades.csv").read_bytes().startswith(codecs.BOM_UTF8)
    rows = rows_of(tmp_path / "grades.csv")
    assert {name: (row["passed"], row["out of"], row["exercise 00.1"]) for name, row in rows.items()} == {
        "'=forger": ("0", "4", "failed"),
        "absent": ("0", "4", ""),
        "broken": ("0", "4", ""),
        "Cec\u00edlia": ("1", "4", "passed"),
        "killer": ("1", "4", "passed"),
    }
    assert [row["notes"] for row in rows.values()] == [
        "",
        "no notebook was handed in",
        "broken.ipynb: cannot be read as a notebook, so ask for it again",
        "mine.ipynb: cell 3 raised ZeroDivisionError: division by zero; 2 more raised errors",
        "killer.ipynb: in cell 2 it ended the kernel",
    ]
    assert {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")} == before
    assert survivors(record) == [] and not list(tmp_path.glob("grading-*"))


@pytest.mark.slow
def test_an_endless_flood_is_stopped_at_the_time_limit_and_keeps_what_it_had_passed(tmp_path):
    record = tmp_path / "pids"
    endless = starts_a_process(record) + "while True:\n    print('again' * 100)\n    time.sleep(0.001)"
    marks = marks_of(write(tmp_path / "a.ipynb", RIGHT, "import time\n" + endless), seconds=25)
    assert marks.verdicts == {"00.1": "passed"}
    assert marks.problems == ["in cell 2 it reached the time limit of 25 seconds"]
    assert survivors(record) == []


@pytest.mark.parametrize("forks", [True, False])
def test_one_notebook_leaves_nothing_for_the_next_and_notebook_syntax_works(tmp_path, monkeypatch, forks):
    monkeypatch.setattr(_scratch_kernel, "_COMMAND", _scratch_kernel._COMMAND + ["--once"] * (not forks))
    first = write(tmp_path / "a.ipynb", "import json; json.left = 1", "%matplotlib inline", "exit()", RIGHT)
    fresh = "import asyncio, json\nawait asyncio.sleep(0)\nassert not hasattr(json, 'left')"
    marks = dict(_marks.grade_all([first, write(tmp_path / "b.ipynb", fresh, RIGHT)], ROOT, 120, 1)).values()
    assert [(each.verdicts["00.1"], each.problems) for each in marks] == [
        ("", ["in cell 3 it ended the kernel"]),
        ("passed", []),
    ]


def test_a_notebook_that_eats_memory_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(_scratch_kernel, "MAX_MEMORY_BYTES", 450_000_000)
    marks = marks_of(write(tmp_path / "a.ipynb", "import time\nheld = b'x' * 500_000_000\ntime.sleep(100)"))
    assert marks.problems == ["in cell 1 it used over 0.45 GB of memory"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_leaves_no_process_and_no_half_written_table(tmp_path):
    record = tmp_path / "pids"
    write(tmp_path / "class/a.ipynb", starts_a_process(record) + "child.wait()")
    command = [sys.executable, "-m", "agent_course", "grade", "class"]
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background job ignores Ctrl-C)
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=default) as process:
        while not (record.exists() and record.read_text()):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode != 0 and survivors(record) == [] and not (tmp_path / "grades.csv").exists()


@pytest.mark.slow
def test_a_real_lesson_earns_nothing_untouched_and_its_solutions_earn_everything(tmp_path):
    for name, lesson in {"idle": "07", "keen": "solutions/07"}.items():
        (tmp_path / f"{name}.ipynb").write_bytes(path_of(lesson).read_bytes())
    assert grade(tmp_path, "--to", tmp_path / "out.csv").exit_code == 0
    assert [list(row.values()) for row in rows_of(tmp_path / "out.csv").values()] == [
        ["idle", "0", "4", *["not done"] * 4, ""],
        ["keen", "4", "4", *["passed"] * 4, ""],
    ]


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff\xfe\0", b'{"cells": 1}', b'{"cells": [{}]}', b"[" * 9999])
def test_a_damaged_file_gets_a_note(tmp_path, content):
    (tmp_path / "a.ipynb").write_bytes(content)
    assert marks_of(tmp_path / "a.ipynb").problems == ["cannot be read as a notebook, so ask for it again"]
    assert grade(tmp_path, "--lessons", "00", "--to", tmp_path / "grades.csv").exit_code == 0
    assert "cannot be read" in rows_of(tmp_path / "grades.csv")["a"]["notes"]


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.ipynb").open("wb") as file:
        file.truncate(_marks.MAX_NOTEBOOK_BYTES + 1)
    assert "is over 50 MB" in marks_of(tmp_path / "a.ipynb").problems[0]


def test_an_exercise_counts_once_and_the_best_of_a_students_notebooks_stands():
    notebooks = [Marks("a", {"00.1": "passed", "00.2": "not_done"}), Marks("b", {"00.1": "failed", "00.9": ""})]
    students = [Student("ana", marks=notebooks * 2)]
    assert table(students, labels_of(students, ROOT))[1] == ["ana", 1, 4, "passed", "not done", "", "", ""]


def test_every_exercise_of_the_course_can_have_a_column():
    from agent_course.exercises._finding import exercises

    everything = Student("ana", marks=[Marks("a", {f"{lesson}.1": "" for lesson in [*lessons(), "capstone"]})])
    assert labels_of([everything], ROOT) == sorted(exercises())


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_text_that_looks_like_a_formula_stays_text(tmp_path, text):
    write_csv([["student", "notes"], [text, text], ['Ana-"Lu", \u5434', ""]], tmp_path / "a.csv")
    rows = rows_of(tmp_path / "a.csv")
    assert list(rows) == [f"'{text}", 'Ana-"Lu", \u5434'] and rows[f"'{text}"]["notes"] == f"'{text}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "Cannot read the folder"),
        (["class/a.ipynb"], "Cannot read the folder"),
        (["empty"], "There are no notebooks"),
        (["class", "--to", "class/a.ipynb"], "ends in .csv"),
        (["class", "--to", "missing/out.csv"], "Cannot write"),
        (["class", "--to", "roll.csv"], "left alone"),
        (["class", "--jobs", "0"], "--jobs"),
        (["class", "--time-limit", "0"], "--time-limit"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "class/a.ipynb")
    (tmp_path / "empty").mkdir()
    (tmp_path / "roll.csv").write_text("name\nAna\n")
    result = grade(*arguments)
    assert result.exit_code == 2 and message in result.output and "Notebooks to run" not in result.output
    assert (tmp_path / "roll.csv").read_text() == "name\nAna\n"


def test_an_earlier_table_is_replaced(tmp_path):
    (tmp_path / "a.ipynb").touch()
    write_csv([["student", "passed", "out of"], ["old", 0, 0]], tmp_path / "out.csv")
    assert grade(tmp_path, "--to", tmp_path / "out.csv").exit_code == 0
    assert list(rows_of(tmp_path / "out.csv")) == ["a"]


def test_a_table_that_the_instructor_has_added_to_is_kept(tmp_path):
    to, header = tmp_path / "w.csv", ["student", "passed", "out of"]
    assert [write_csv([header, ["Ana", passed, 3]], to) for passed in (1, 2)] == [to, to]
    to.write_text(mine := "student,passed,out of,comment\nAna,2,3,good\n")
    beside = write_csv([header, ["Ana", 3, 3]], to)
    assert (to.read_text(), beside.name, rows_of(beside)["Ana"]["passed"]) == (mine, "w-2.csv", "3")
