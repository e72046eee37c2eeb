import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from agent_course.cli import _app
from agent_course.text import MAX_QUESTION_CHARS
from tests.support.strict_server import LoopbackServer, StrictServer
from tool_runtime import lookups


@pytest.fixture(autouse=True)
def _back_to_offline():
    yield
    lookups.install("offline")


def ask(*arguments):
    return CliRunner().invoke(_app, ["ask", *map(str, arguments)])


def test_json_is_alone_on_standard_output_even_with_a_page_saved(tmp_path):
    result = ask("What is 17*6?", "--json", "--tools", "general", "--html", tmp_path / "run.html")
    run = json.loads(result.stdout)
    assert (result.exit_code, run["stopped"]) == (0, "answered")
    assert "102" in run["answer"] and "practice" in run["model"]
    assert "102" in (tmp_path / "run.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("words", [["-5 + 3 is what?"], ["What", "is", "-5", "+", "3"]])
def test_a_question_may_start_with_a_minus_or_lack_quotes(words):
    assert json.loads(ask(*words, "--json").stdout)["question"] == " ".join(words)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["  "], "empty"),
        (["x" * (MAX_QUESTION_CHARS + 1)], "Shorten"),
        (["Hello", "--jsno"], "no option --jsno"),
        (["Hello", "--html", "start.py"], "ends in .html"),
        (["Hello", "--model", "nobody"], "not a valid COURSE_MODEL"),
        (["Hello", "--model", "openai"], "OPENAI_API_KEY"),
    ],
)
def test_bad_input_is_refused_in_words(arguments, message):
    result = ask(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_the_model_option_outranks_the_setting_and_decides_the_look_ups():
    with StrictServer() as server:
        os.environ.update(OPENAI_BASE_URL=server.url, COURSE_MODEL="openai:other")
        assert ask("What is 2+2?", "--model", "practice").exit_code == 0
        assert (server.requests, lookups.mode()) == ([], "offline")
        assert ask("What is 2+2?", "--model", "openai:mine").exit_code == 0
        assert (server.requests[0]["model"], lookups.mode()) == ("mine", "live")


def test_an_unanswered_question_exits_with_failure():
    with LoopbackServer(lambda *request: (400, "application/json", '{"error": {"message": "No"}}')) as server:
        os.environ["OPENAI_BASE_URL"] = server.url
        result = ask("What is 2+2?", "--model", "openai:mine", "--json")
    assert (result.exit_code, json.loads(result.stdout)["stopped"]) == (1, "error")


def test_a_legacy_console_still_shows_the_answer():
    command = [sys.executable, "-m", "agent_course", "ask", "300\u768425%\u662f\u591a\u5c11\uff1f"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"75" in done.stdout
