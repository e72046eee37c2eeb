"""`new` and `address`, in an instructor's own folder. All names are fictional."""

import json
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from agent_course import check
from agent_course.cli import _app
from agent_course.exercises import _finding
from agent_course.workspace.course import copy_course, lessons
from agent_course.workspace.notebooks import run_notebook
from tests.support.lessons import ROOT, Ran


@pytest.fixture
def course(tmp_path, monkeypatch):
    copy_course(root := tmp_path.resolve() / "mine")
    monkeypatch.chdir(root)
    monkeypatch.setattr(_finding, "COURSE", root)
    return root


def command(*arguments, status=0):
    result = CliRunner().invoke(_app, [*map(str, arguments)])
    assert result.exit_code == status, result.output
    return result.output


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_new_lesson_works_and_is_one_of_the_lessons(course):
    command("new", "Química lab")
    shutil.copy(course / "notebooks/04_custom_tool.ipynb", course / "notebooks/my copy.ipynb")
    assert [path.stem for path in lessons() if not path.name[0].isdigit()] == ["capstone", "Química_lab"]
    for name, status, words in [
        ("Química_lab", "not_done", "not_done"),
        ("solutions/Química_lab", "passed", "not_judged"),
    ]:
        run = run_notebook(course / f"notebooks/{name}.ipynb")
        assert Ran(run.notebook.cells, [], []).checks == {"Química_lab.1": status, "Química_lab.2": words}, run.error
        assert status == "passed" or "in_stock(" in Ran(run.notebook.cells, [], []).output_of(".invoke(")


@pytest.mark.parametrize("name", ["04_custom_tool", "04_mine", "../lab", 'a"b', "", "CON"])
def test_a_name_that_is_taken_or_unusable_changes_nothing(course, name):
    before = files_in(course)
    command("new", name, status=2)
    assert files_in(course) == before


@pytest.mark.parametrize(
    ("source", "line"),
    [("# lab.1 05.2\ndef (", 2), ("# lab.1\n\nimport nothing_such", 3), ("# lab.1\nraise SystemExit", 2)],
)
def test_a_mistake_in_a_file_of_checks_is_placed_and_stops_no_other_lesson(course, source, line):
    (course / "notebooks/checks/0.py").write_text(source, encoding="utf-8")
    with pytest.raises(ValueError, match=f"notebooks/checks/0.py, line {line}"):
        check("lab.1", 1)
    assert check("05.2", 4).passed and len(_finding.mistakes()) == 1


def test_a_mistake_inside_a_check_is_not_blamed_on_the_student(course):
    source = "from agent_course.exercises import *\n@exercise('lab.1')\ndef one(answer):\n    expct(answer)"
    (course / "notebooks/checks/lab.py").write_text(source, encoding="utf-8")
    assert "The check itself has a mistake, in notebooks/checks/lab.py, line 4" in check("lab.1", 1).message


def test_a_wrong_check_fails_its_solution_and_holds_back_the_marks_and_a_broken_one_the_handout(course):
    command("new", "90_lab")
    checks = course / "notebooks/checks/90_lab.py"
    checks.write_text(checks.read_text(encoding="utf-8").replace("got ==", "gott =="), encoding="utf-8")
    assert "Exercise 90.1: not done yet. The check itself" in command("run", "solutions/90", status=1)
    (course / "sent").mkdir()
    shutil.copy(course / "notebooks/solutions/90_lab.ipynb", course / "sent/limaana_101_9001_lab.ipynb")
    assert "marks may be too low" in command("grade", "sent", "--format", "canvas", status=2)
    assert not (course / "grades.csv").exists()
    checks.write_text("# 90.1\ndef (", encoding="utf-8")
    assert "90_lab.py, line 2" in command("handout", "../week", "90", status=2)


def test_the_address_is_set_once_for_every_lesson_and_new_ones(course):
    assert f"{len(lessons())} lessons" in command("address", "https://example.org/me/course.git")
    command("new", "lab")
    assert all("https://example.org/me/course.git" in path.read_text(encoding="utf-8") for path in lessons())
    for wrong in ("https://me:token@example.org/c", 'https://example.org/"', "example.org"):
        assert "https address" in command("address", wrong, status=2)


@pytest.mark.slow
@pytest.mark.parametrize("lesson", ["07", "13", "16"])
def test_a_lesson_runs_from_any_working_folder(tmp_path, lesson):
    (tmp_path / "lesson.ipynb").write_bytes(next(ROOT.glob(f"notebooks/{lesson}_*")).read_bytes())
    assert run_notebook(tmp_path / "lesson.ipynb").error is None


def test_the_dev_container_installs_with_a_command_of_ours():
    settings = json.loads((ROOT / ".devcontainer/devcontainer.json").read_text(encoding="utf-8"))
    python, script, name = settings["postCreateCommand"].split()
    assert (ROOT / script).is_file() and "Usage" in command(name, "--help")


@pytest.mark.parametrize("content", ["[]", '{"nbformat": 4}', "not JSON"])
@pytest.mark.parametrize("arguments", [["address", "https://example.org/course"], ["handout", "../out", "04"]])
def test_a_damaged_lesson_is_named(course, content, arguments):
    (course / "notebooks" / "04_custom_tool.ipynb").write_text(content)
    assert "04_custom_tool.ipynb cannot be read as a notebook" in command(*arguments, status=2)


def test_a_course_folder_without_the_sample_school_still_has_its_own_checks(course):
    command("new", "lab")
    shutil.rmtree(course / "data" / "school")
    code = "from agent_course import check; print(check('lab.1', ...).status)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.strip().endswith("not_done"), done.stderr
