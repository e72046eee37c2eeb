import json
import os
import subprocess
import sys
from collections import Counter
from datetime import date

import nbformat
import pytest
import typer
from typer.testing import CliRunner

from agent_course import load_model, trace
from agent_course.cli._errors import refusing
from agent_course.cli._record import record
from agent_course.models import _recorder
from agent_course.workspace import recording
from agent_course.workspace.notebooks import NotebookRun
from tests.support.failing_server import completion, serving
from tests.support.strict_server import KEY, StrictServer

ASK = "from agent_course import load_model\nload_model().invoke('Olá, 世界')"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with StrictServer() as server:
        os.environ.update(server.env)
        write("mine.ipynb", ASK)
        yield server


def write(name, *cells):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells]), name)


def run(*arguments):
    app = typer.Typer()
    app.command()(refusing(record))
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def lesson(monkeypatch):
    """Stand a function in for the kernel, which takes seconds to start."""

    def use(work):
        def run_notebook(path, env, **options):
            os.environ.update(env)
            return NotebookRun(None, work(), 0.0)

        monkeypatch.setattr(recording, "run_notebook", run_notebook)

    return use


def ask():
    load_model().invoke("Hello")


def test_a_notebook_is_recorded_up_to_its_failing_cell_and_replays(server, tmp_path):
    write("mine.ipynb", ASK, f"load_model().invoke('My key is {KEY}')", "1 / 0")
    to = tmp_path / "new" / "run.jsonl"
    result = run(tmp_path / "mine.ipynb", "--to", to, "--model", "openai:tiny")
    assert result.exit_code == 1
    assert "ZeroDivisionError" in result.output
    header, first, second = lines(to)
    assert header == {
        "format": "agent-course recording",
        "version": 1,
        "model": "tiny",
        "date": str(date.today()),
        "command": "agent-course record mine.ipynb --to new/run.jsonl --model openai:tiny",
    }
    assert second["question"] == "My key is [hidden]"
    text = to.read_text(encoding="utf-8")
    assert "Olá, 世界" in text
    assert not [private for private in (KEY, server.host, str(tmp_path), "Bearer") if private in text]
    assert list(to.parent.iterdir()) == [to]
    assert load_model(f"replay:{to}").invoke("Olá, 世界").content == first["reply"]["content"]


def test_by_default_the_replies_go_beside_the_courses_own_and_are_played(server, tmp_path, lesson, monkeypatch):
    monkeypatch.setattr(recording.offline, "folder", lambda: tmp_path)
    lesson(ask)
    assert run("mine.ipynb", "--model", "openai:SmolLM3-3B").exit_code == 0
    assert [path.name for path in tmp_path.glob("*.jsonl")] == ["my-SmolLM3-3B.jsonl"]
    del os.environ["_COURSE_RECORD_TO"]
    assert trace(load_model("recorded"), "Hello").model.startswith("recording of SmolLM3-3B")


def test_only_a_real_model_is_recorded(server, tmp_path, lesson):
    lesson(ask)
    assert run("mine.ipynb", "--to", "first.jsonl").exit_code == 0
    for model in ("practice", "replay:first.jsonl"):
        result = run("mine.ipynb", "--to", "second.jsonl", "--model", model)
        assert result.exit_code == 2
        assert "Only a real model" in result.output
    assert not (tmp_path / "second.jsonl").exists()


def test_an_existing_file_is_replaced_only_on_request(server, tmp_path, lesson):
    lesson(ask)
    to = tmp_path / "run.jsonl"
    to.write_text("precious")
    assert "--overwrite" in run("mine.ipynb", "--to", to).output
    assert to.read_text() == "precious"
    assert run("mine.ipynb", "--to", to, "--overwrite").exit_code == 0
    assert len(lines(to)) == 2


def test_ctrl_c_keeps_the_old_file_and_the_whole_lines_of_the_new(server, tmp_path, lesson):
    def interrupted():
        ask()
        with open(os.environ["_COURSE_RECORD_TO"], "a") as draft:  # noqa: PTH123
            draft.write('{"question": "cut sh')
        raise KeyboardInterrupt

    lesson(interrupted)
    to = tmp_path / "run.jsonl"
    to.write_text("precious")
    assert run("mine.ipynb", "--to", to, "--overwrite").exit_code == 1
    assert to.read_text() == "precious"
    assert [line.get("question") for line in lines(tmp_path / "run.partial-1.jsonl")] == [None, "Hello"]


def test_another_models_replies_are_not_saved_under_this_ones_name(server, tmp_path, lesson):
    lesson(lambda: load_model("openai:other").invoke("Hello") and None)
    result = run("mine.ipynb", "--to", "run.jsonl")
    assert result.exit_code == 1
    assert "another model" in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["mine.ipynb"]


@pytest.mark.parametrize("to", [".", "mine.ipynb", "mine.ipynb/run.jsonl"])
def test_an_unusable_destination_is_refused_before_any_call(server, to):
    assert run("mine.ipynb", "--to", to, "--overwrite").exit_code == 2
    assert not server.requests


def questions(path):
    return [line["question"] for line in lines(path)[1:]]


@pytest.fixture
def asking(server, lesson, monkeypatch):
    """Record a lesson that asks these questions, and return those that reached the server."""

    def record_them(*asked, options=(), stop=False, **model_options):
        def work():
            monkeypatch.setattr(_recorder, "_played", Counter())  # As in a new kernel.
            for question in asked:
                load_model(**model_options).invoke(question)
            if stop:
                raise KeyboardInterrupt

        lesson(work)
        server.requests.clear()
        assert run("mine.ipynb", "--to", "run.jsonl", *options).exit_code == stop
        return [request["messages"][0]["content"] for request in server.requests]

    return record_them


def test_a_stopped_recording_resumes_even_after_a_line_was_cut_short(asking, tmp_path):
    assert asking("a", "a", stop=True) == ["a", "a"]
    with (tmp_path / "run.jsonl").open("ab") as file:
        file.write('{"question": "世'.encode()[:-1])
    assert asking("a", "a", "a", "b") == ["a", "b"]
    assert asking("a", "b") == []
    assert questions(tmp_path / "run.jsonl") == ["a", "a", "a", "b"]


def test_a_repeat_at_a_temperature_of_0_is_not_sent(asking):
    assert asking("a", "a", temperature=0) == ["a"]


def test_a_stopped_replacement_resumes_and_then_takes_the_old_ones_place(asking, tmp_path):
    asking("old")
    assert asking("a", options=["--overwrite"], stop=True) == ["a"]
    assert asking("a", "old", options=["--overwrite"]) == ["old"]
    assert [(path.name, questions(path)) for path in tmp_path.glob("*.jsonl")] == [("run.jsonl", ["a", "old"])]


def test_prune_drops_unused_replies_only_after_a_whole_run(asking, tmp_path):
    asking("a", "b", "c")
    asking("b", options=["--prune"], stop=True)
    assert questions(tmp_path / "run.jsonl") == ["a", "b", "c"]
    asking("b", "d", options=["--prune"])
    assert questions(tmp_path / "run.jsonl") == ["b", "d"]


def test_each_reply_is_in_the_file_as_it_arrives(server, tmp_path, lesson):
    seen = []
    lesson(lambda: ask() or seen.extend(questions(tmp_path / "run.jsonl")))
    run("mine.ipynb", "--to", "run.jsonl")
    assert seen == ["Hello"]


def test_a_server_that_fails_half_way_does_not_replace_a_good_recording(server, tmp_path):
    write("mine.ipynb", ASK, "from agent_course import trace\ntrace(load_model(), 'Again')")
    (to := tmp_path / "run.jsonl").write_text("precious")
    with serving((200, completion()), (400, {"error": {"message": "No"}})):
        assert run("mine.ipynb", "--to", to, "--overwrite").exit_code == 1
    assert to.read_text() == "precious"


def test_the_next_run_has_the_replies_of_one_that_was_ended_from_outside(server, tmp_path):
    write("mine.ipynb", ASK, "import os\nos.kill(os.getppid(), 15)\nos._exit(0)")
    command = [sys.executable, "-m", "agent_course", "record", "mine.ipynb", "--to", "run.jsonl"]
    assert subprocess.run(command, capture_output=True).returncode != 0
    write("mine.ipynb", ASK)
    assert run("mine.ipynb", "--to", "run.jsonl").exit_code == 0
    assert (len(server.requests), questions(tmp_path / "run.jsonl")) == (1, ["Olá, 世界"])
