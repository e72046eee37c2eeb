"""`--agent FILE.py`, and `export`."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from agent_course.cli import _app

AGENT = '''\
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver


@tool
def halve(number: float) -> str:
    """Halve a number."""
    return f"half is {1 / (2 / number)}"


def make_agent(llm):
    return create_agent(llm, [halve], checkpointer=InMemorySaver())
'''
GUARDED = AGENT.replace("[halve],", '[halve], middleware=[HumanInTheLoopMiddleware({"halve": True})],')
CLASSIC = AGENT.rpartition("    return")[0] + (
    "    from langchain_classic.agents import initialize_agent\n"
    "    from helpers.tools import calculator\n"
    "    return initialize_agent([calculator], llm)\n"
)


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def command(source, *arguments, typed=None, status=0):
        (tmp_path / "mine.py").write_text(source, encoding="utf-8")
        result = CliRunner().invoke(_app, list(arguments), input=typed)
        assert result.exit_code == status and "Traceback" not in result.output, result.output
        return result.output

    return command


def test_ask_chat_and_eval_use_the_students_agent(command, tmp_path):
    (tmp_path / "questions.jsonl").write_text('{"question": "Halve 9", "tools": ["halve"], "facts": [4.5]}')
    assert "half is 4.5" in command(AGENT, "ask", "Halve 9", "--agent", "mine.py")
    assert command(AGENT, "chat", "--agent", "mine.py", typed="Halve 9\nHalve 8\nq\n").count("Result") == 2
    assert "1 of 1" in command(AGENT, "eval", "--agent", "mine.py")
    assert "102" in command(CLASSIC, "chat", "--agent", "mine.py", typed="What is 17*6?\n")


@pytest.mark.parametrize(("reply", "runs"), [("yes", True), ("maybe", False)])
def test_chat_asks_for_approval(command, reply, runs):
    said = command(GUARDED, "chat", "--agent", "mine.py", typed=f"Halve 9\n{reply}\nq\n")
    assert "Run halve?" in said and ("half is" in said) == runs


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (AGENT.replace("(llm):", "(llm)"), "mine.py, line 13:\n    def make_agent(llm)\nSyntaxError"),
        (AGENT.replace("[halve]", "[half]"), "mine.py, line 14:\n    return create_agent(llm, [half]"),
        ("import no_such_thing", "mine.py, line 1:"),
        ("", "has no make_agent"),
        ("def make_agent(): ...", "def make_agent(llm):"),
        ("def make_agent(llm): ...", "returned NoneType"),
    ],
)
@pytest.mark.parametrize("arguments", [["ask", "Hi", "--agent", "mine.py"], ["export", "mine.py", "out"]])
def test_a_mistake_shows_the_students_line(command, source, message, arguments):
    assert message in command(source, *arguments, status=2)


def test_so_does_one_in_a_tool(command):
    assert "mine.py, line 10" in command(AGENT, "ask", "Halve 0", "--agent", "mine.py", status=1)
    assert "mine.py, line 10" in command(AGENT, "chat", "--agent", "mine.py", typed="Halve 0\n", status=1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("from agent_course import load_model", "line 15:\n    from agent_course import load_model"),
        ("import helpers.tools", "from MODULE import NAME"),
        ('KEY = "sk-zq7Ab1Cd2Ef3Gh4Ij5"', "line 15, holds what looks like a key"),
    ],
)
def test_what_cannot_leave_the_kit_is_named_and_nothing_is_written(command, tmp_path, line, message):
    assert message in command(AGENT + line, "export", "mine.py", "out", status=2)
    assert not (tmp_path / "out").exists()


def test_a_folder_is_never_overwritten_and_no_key_is_copied(command, tmp_path):
    for name in (".env", "stock.txt", "other.txt"):
        (tmp_path / name).write_text("x")
    command(AGENT + 'FILES = ["stock.txt", ".env"]', "export", "mine.py", "out", "--with", "stock.txt")
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert {"stock.txt", ".env.example", "langgraph.json"} <= written and not {".env", "other.txt", "toolkit"} & written
    assert "already there" in command(AGENT, "export", "mine.py", "out", status=2)


@pytest.mark.parametrize(
    "line", ["from helpers.lookups import mode", "from helpers import lookups\nmode = lookups.mode"]
)
def test_a_module_of_the_kit_is_copied_with_all_that_it_imports(command, line):
    command(AGENT + line, "export", "mine.py", "out")
    done = subprocess.run([sys.executable, "-c", "from agent import mode; print(mode)"], cwd="out", capture_output=True)
    assert b"function mode" in done.stdout, done.stderr


def test_a_classic_agent_that_runs_out_of_steps_has_not_answered(command):
    source = CLASSIC.replace("], llm)", "], llm, max_iterations=1)")
    assert "Agent stopped" in command(source, "chat", "--agent", "mine.py", typed="What is 17*6?\n", status=1)
