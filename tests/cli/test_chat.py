import io
import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import pytest
from rich.console import Console
from typer.testing import CliRunner

from agent_course import scripted_model
from agent_course.chat import store as chat_store
from agent_course.chat._screen import Reply, Screen
from agent_course.cli import _app
from agent_course.text import MAX_QUESTION_CHARS
from tests.support.strict_server import KEY, StrictServer

FIRST, FOLLOW_UP = "What is 6 times 7?", "and that times 2?"
PATIENCE_SECONDS = 120


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch, _isolated):
    monkeypatch.setenv("COURSE_CHAT_FILE", str(tmp_path / "chats.sqlite"))
    return tmp_path / "chats.sqlite"


def chat(*lines, options=()):
    return CliRunner().invoke(_app, ["chat", "--tools", "general", *options], input="\n".join(lines))


def in_thread(name, *lines):
    return chat(*lines, options=["--thread", name])


def script(monkeypatch, *replies):
    monkeypatch.setattr("agent_course.workspace.agents.connect", lambda choice: scripted_model(*replies))


class Troubled(StrictServer):
    """Once the tool has worked out 5 times 5, this server refuses, or says nothing until it is closed."""

    def __init__(self, hang):
        super().__init__()
        self.hang, self.reached, self.closing = hang, threading.Event(), threading.Event()

    def _answer(self, path, headers, body):
        if not json.loads(body)["messages"][-1]["content"].endswith("= 25"):
            return super()._answer(path, headers, body)
        self.reached.set()
        if self.hang:
            self.closing.wait(PATIENCE_SECONDS * 2)
        return 401, "application/json", json.dumps({"error": {"message": f"Incorrect API key: {KEY}"}})

    def __exit__(self, *error):
        self.closing.set()
        super().__exit__(*error)


@contextmanager
def process(server, *lines):
    # A shell's background job would otherwise pass on its deafness to Ctrl-C.
    start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); import agent_course.cli as c"
    command = [sys.executable, "-c", f"{start}; c.main()", "chat", "--tools", "general", "--thread", "work"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=os.environ | server.env, encoding="utf-8", **pipes) as child:
        try:
            print(*lines, sep="\n", file=child.stdin, flush=True)
            yield child
        finally:
            child.kill()


def test_a_kill_in_mid_turn_loses_no_finished_turn():
    with Troubled(hang=True) as server:
        with process(server, FIRST, "What is 5 times 5?") as child:
            assert server.reached.wait(PATIENCE_SECONDS)
            child.kill()
            assert "5 * 5" in child.communicate()[0]  # The call was shown as it happened.
        with process(server, FOLLOW_UP) as child:
            shown, errors = child.communicate(timeout=PATIENCE_SECONDS)
    assert (child.returncode, errors, server.refusals) == (0, "", [])
    assert "(resumed)" in shown and "42 * 2 = 84" in shown
    assert all(request["stream"] for request in server.requests)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_stops_a_silent_model_and_the_chat_goes_on():
    with Troubled(hang=True) as server, process(server, FIRST, "What is 5 times 5?") as child:
        assert server.reached.wait(PATIENCE_SECONDS)
        child.send_signal(signal.SIGINT)
        shown, errors = child.communicate(f"{FOLLOW_UP}\nq\n", timeout=PATIENCE_SECONDS)
    assert "42 * 2 = 84" in shown
    assert "Stopped" in errors and "Traceback" not in errors
    assert server.refusals == []


def test_a_model_error_costs_only_its_own_turn_and_shows_no_key():
    with Troubled(hang=False) as server:
        os.environ.update(server.env)
        result = chat(FIRST, "What is 5 times 5?", FOLLOW_UP)
    assert (result.exit_code, server.refusals) == (1, [])
    assert "42 * 2 = 84" in result.stdout and "left out" in result.stderr
    assert KEY not in result.output


@pytest.mark.parametrize("name", ["homework", "../a b/'; DROP TABLE turns; --", "João"])
def test_a_follow_up_is_understood_only_in_its_own_thread(name, store):
    in_thread(name, FIRST)
    assert "42 * 2 = 84" in in_thread(name, FOLLOW_UP).stdout
    assert "do not understand" in in_thread("another", FOLLOW_UP).stdout
    assert list(store.parent.iterdir()) == [store]


@pytest.mark.parametrize("word", ["q", " QUIT "])
def test_without_a_thread_it_remembers_until_you_leave_and_keeps_nothing(word, store):
    result = chat(FIRST, "", FOLLOW_UP, word, "What is 9 times 9?")
    assert result.exit_code == 0
    assert result.stdout.startswith("Model: practice model")
    assert "= 84" in result.stdout and "81" not in result.stdout
    assert not store.exists()


def test_the_usual_file_is_in_a_folder_that_git_ignores(tmp_path, monkeypatch):
    monkeypatch.delenv("COURSE_CHAT_FILE")
    monkeypatch.setattr(chat_store, "course_root", lambda: tmp_path)
    in_thread("a", FIRST, f"My key is {KEY}")
    assert (tmp_path / ".chat/.gitignore").read_text(encoding="utf-8") == "*\n"
    kept = (tmp_path / ".chat/threads.sqlite").read_bytes()
    assert FIRST.encode() in kept and KEY.encode() not in kept


def test_only_the_latest_turns_are_sent(monkeypatch):
    monkeypatch.setattr(chat_store, "MAX_TURNS", 2)
    in_thread("a", "one", "two", "three")
    memory = chat_store.Memory("a")
    assert [turn[0].text for turn in memory.turns] == ["two", "three"]
    memory.add(memory.turns[0])
    assert [turn[0].text for turn in memory.turns] == ["three", "two"]


class Small(StrictServer):
    """This server's model holds eight messages, none of them long."""

    def _answer(self, path, headers, body):
        messages = json.loads(body)["messages"]
        if len(messages) > 8 or len(messages[-1]["content"]) > 100:
            return 400, "application/json", json.dumps({"error": {"message": "The prompt is too long"}})
        return super()._answer(path, headers, body)


def test_a_thread_that_outgrows_the_model_goes_on_with_its_latest_turns(store):
    with Small() as server:
        os.environ.update(server.env)
        result = in_thread("a", FIRST, *[FOLLOW_UP] * 3)
        resumed = in_thread("a", FOLLOW_UP)
    assert (result.exit_code, resumed.exit_code, server.refusals) == (0, 0, [])
    assert "Trying with 1 earlier turn." in result.stderr and "336 * 2 = 672" in resumed.stdout
    assert result.stdout.count("  Tool ") == 4 and len(chat_store.Memory("a").turns) == 5


def test_a_question_too_big_for_the_model_costs_no_earlier_turn():
    with Small() as server:
        os.environ.update(server.env)
        result = chat(FIRST, "word " * 50, FOLLOW_UP)
    assert "left out" in result.stderr and "42 * 2 = 84" in result.stdout


@pytest.mark.parametrize(
    ("damage", "told"),
    [
        (b"My own notes, not a database.", "not a database"),
        (b"x", "not a database"),
        ("PRAGMA user_version = 2", "newer"),
        ("PRAGMA application_id = 0", "another program"),
        ("UPDATE turns SET messages = '[{'", "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_and_left_alone(damage, told, store):
    in_thread("a", FIRST)
    if isinstance(damage, bytes):
        store.write_bytes(damage)
    else:
        with closing(sqlite3.connect(store, isolation_level=None)) as database:
            database.execute(damage)
    before = store.read_bytes()
    result = in_thread("a", FOLLOW_UP)
    assert result.exit_code == 2
    assert told in result.stderr and "COURSE_CHAT_FILE" in result.stderr
    assert store.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "told"),
    [
        (["--thread", " "], "thread's name"),
        (["--thread", "x" * 101], "thread's name"),
        (["--model", "nobody"], "not a valid COURSE_MODEL"),
        (["--data", "."], "advisor's tools"),
        (["--tools", "advisor", "--data", "no-such-folder"], "no-such-folder"),
    ],
)
def test_a_bad_option_is_refused(options, told):
    result = chat(FIRST, options=options)
    assert result.exit_code == 2 and told in result.stderr


def test_an_overlong_question_is_refused_and_the_chat_goes_on():
    result = chat("x" * (MAX_QUESTION_CHARS + 1), FIRST)
    assert "Shorten" in result.stderr and "= 42" in result.stdout


@pytest.mark.parametrize(("reply", "told"), [({"name": "today"}, "limits exceeded"), ("", "No answer came")])
def test_a_loop_or_an_empty_reply_is_no_answer(reply, told, monkeypatch):
    script(monkeypatch, reply)
    result = chat("Go")
    assert result.exit_code == 1 and told in result.output


def test_escapes_and_markup_stay_text_in_a_pipe(monkeypatch):
    script(monkeypatch, {"name": "python_repl", "args": {"query": "[/red]\x1b[2J"}}, "[bold]Hi\x1b[2J")
    shown = chat("Go").stdout
    assert "\x1b" not in shown
    assert "[/red]" in shown and r"[bold]Hi\x1b[2J" in shown


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("**Ana**\n\n- one", "Ana\n\n • one"),
        ("2*3*4 and `2**3`", "2*3*4 and 2**3"),
        ("2*x + 3*y, x**2 + y**2 and 2*-3*4", "2*x + 3*y, x**2 + y**2 and 2*-3*4"),
        ("*so* 是**吴承恩**的 **USP**(SP)", "so 是吴承恩的 USP(SP)"),
        (r"__init__ in C:\_a\.env", r"__init__ in C:\_a\.env"),
        ("```python\nx = 1\n```", "\n x = 1\n"),
        ("42.", "42."),
        ("[Ana]: 9", "[Ana]: 9"),
        ("1. USP\n3. UFRJ", "1. USP\n3. UFRJ"),
        ("| a |\n|---|\n| 1 | 2 |", "| a |\n|---|\n| 1 | 2 |"),
        ("a list<int>\n[bold]b[/]", "a list<int>\n[bold]b[/]"),
        ("a\x1b[2J&#x202e;b", r"a\x1b[2J\u202eb"),
        ("<x-y:a%1b>", r"x-y:a\x1b (x-y:a%1b)"),
    ],
)
def test_markdown_is_drawn_and_loses_no_text(written, shown):
    console = Console(file=io.StringIO(), color_system=None, legacy_windows=False)
    console.print(Reply(written))
    assert "\n".join(line.rstrip() for line in console.file.getvalue().splitlines()) == shown


def test_a_draft_taller_than_the_screen_shows_its_newest_lines():
    console = Console(file=io.StringIO(), color_system=None, width=40, height=10)
    console.print(Reply("".join(f"- line {number}\n" for number in range(50)), draft=True))
    lines = console.file.getvalue().splitlines()
    assert len(lines) < 10 and "line 49" in lines[-1]


def test_a_terminal_sees_a_reply_grow_but_never_half_a_key(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", terminal)
    monkeypatch.setenv("TERM", "xterm")
    screen = Screen()
    screen.on_chat_model_start()
    try:
        screen.on_llm_new_token(f"So far {KEY[:12]}")
        screen._live.refresh()
    finally:
        screen.clear()
    assert "So far" in terminal.getvalue() and KEY[:12] not in terminal.getvalue()


@pytest.mark.parametrize("arguments", ["[6, 7]", "six times seven"])
def test_streamed_arguments_that_are_no_json_object_go_back_to_the_model(arguments, monkeypatch):
    script(monkeypatch, {"name": "calculator", "args": arguments}, "Sorry")
    result = chat("Go")
    assert result.exit_code == 0
    assert "Failed Error: the arguments were not valid JSON" in result.stdout and "Sorry" in result.stdout


def test_a_locked_store_is_said_to_be_in_use(store, monkeypatch):
    in_thread("a", FIRST)
    with closing(sqlite3.connect(store)) as other:
        other.execute("BEGIN EXCLUSIVE")
        connect = sqlite3.connect
        monkeypatch.setattr(sqlite3, "connect", lambda path, **options: connect(path, **options | {"timeout": 0}))
        result = in_thread("a", FOLLOW_UP)
    assert result.exit_code == 2 and "in use" in result.output and "aside" not in result.output


def test_a_stored_turn_with_no_messages_is_named_as_damage(store):
    in_thread("a", FIRST)
    with closing(sqlite3.connect(store)) as database, database:
        database.execute("UPDATE turns SET messages = '[]'")
    result = in_thread("a", FOLLOW_UP)
    assert result.exit_code == 2 and "damaged" in result.output
