import json
import os

import pytest
from typer.testing import CliRunner

from agent_course import settings
from agent_course.cli import _app
from helpers.school import School


def ask(*arguments):
    return CliRunner().invoke(_app, ["ask", "Show the student data for Ana", *map(str, arguments)])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/students.csv").write_text("name,score_latin\nAna,9\n", encoding="utf-8")
    return tmp_path / "mine"


@pytest.mark.parametrize(
    ("choice", "general", "advisor"), [("all", True, True), ("general", True, False), ("advisor", False, True)]
)
def test_the_tools_option_decides_what_the_model_is_sent(choice, general, advisor):
    sent = str(json.loads(ask("--tools", choice, "--json").stdout)["model_calls"][0]["tools"])
    assert ("calculator" in sent, "student_data" in sent) == (general, advisor)


def test_the_data_option_outranks_the_setting(folder, monkeypatch):
    monkeypatch.setenv("COURSE_DATA", str(folder / "elsewhere"))
    assert "9 in Latin" in json.loads(ask("--data", folder, "--json").stdout)["answer"]


def test_a_faulty_table_is_refused_in_words(folder):
    (folder / "students.csv").write_text("name,score_latin\nAna,99\n", encoding="utf-8")
    result = ask("--data", folder)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "students.csv, row 2" in result.stderr and "Traceback" not in result.stderr
    assert "--tools advisor" in ask("--data", folder, "--tools", "general").stderr


def test_a_relative_folder_in_the_env_file_starts_beside_that_file(folder, monkeypatch):
    (folder.parent / ".env").write_text("COURSE_DATA=mine\n", encoding="utf-8")
    (folder.parent / "notebooks").mkdir()
    monkeypatch.chdir(folder.parent / "notebooks")
    monkeypatch.delenv("COURSE_ENV_FILE", raising=False)
    assert settings.env_problems() == []
    assert os.environ["COURSE_DATA"] == str(folder) and School.load().subjects == ("latin",)
