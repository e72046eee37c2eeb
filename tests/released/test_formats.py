"""A file that a release wrote, in each of our formats, still opens whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from langchain_core.messages import messages_to_dict
from typer.testing import CliRunner

from agent_course import check, load_model, load_trace
from agent_course.chat.store import Memory
from agent_course.cli import _app
from agent_course.evaluation._questions import read_questions
from helpers.providers import load_database, sql_tool
from tool_runtime.lookups import _samples

FILES = Path(__file__).parent / "4d545c6"


def stored(name):
    text = (FILES / name).read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()] if name.endswith(".jsonl") else json.loads(text)


def rows(file, query):
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
        return database.execute(query).fetchall()


def kept(new, old):
    """The part of `new` that `old` has, since a format may gain fields."""
    if isinstance(old, dict):
        return {name: kept(new[name], value) for name, value in old.items()}
    return [kept(*both) for both in zip(new, old, strict=True)] if isinstance(old, list) else new


def test_a_trace():
    old, run = stored("trace.json"), load_trace(FILES / "trace.json")
    assert kept(run.to_dict() | {"debug_text": run.debug_text, "version": 1}, old) == old
    assert "Ana mora em Campinas." in run._repr_mimebundle_()["text/html"]


def test_a_recording():
    llm, calls = load_model(f"replay:{FILES / 'recording.jsonl'}"), stored("recording.jsonl")[1:]
    played = [llm.invoke(call["request"]["messages"]).content for call in calls]
    assert played == [call["reply"]["content"] for call in calls] != []


def test_a_check_result(monkeypatch):
    shown, old = [], stored("check.json")
    monkeypatch.setattr("IPython.get_ipython", object)
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle))
    check("00.1", {"expression": "(38+22)*1.15/3"})
    (kind,) = old
    old[kind]["message"] = shown[0][kind]["message"]  # Its words are no part of the format.
    assert kept(shown[0], old) == old


def test_a_question_set():
    def choices(items):
        return [tuple(item) if isinstance(item, list) else (item,) for item in items]

    read = [(each.text, each.tools, each.facts, each.offer) for each in read_questions(FILES / "questions.jsonl")]
    old = stored("questions.jsonl")
    assert read == [(r["question"], choices(r["tools"]), choices(r["facts"]), r.get("offer", "all")) for r in old]


def test_an_evaluation(tmp_path):
    old, questions, trace = stored("eval.json"), tmp_path / "q.jsonl", tmp_path / "trace.json"
    trace.write_text(json.dumps(old["results"][1]["trace"]), encoding="utf-8")
    assert load_trace(trace).answer == old["results"][1]["answer"]

    asked = [{"question": each["question"], "facts": ["102"], "offer": "general"} for each in old["results"]]
    questions.write_text("\n".join(map(json.dumps, asked)), encoding="utf-8")
    new = kept(json.loads(CliRunner().invoke(_app, ["eval", str(questions), "--json"]).stdout), old)
    same = ("version", "passed", "total", "planned", "questions", "rate", "interval", "model_calls", "tool_calls")
    assert [new[name] for name in same] == [old[name] for name in same]


def test_a_chat_store(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_CHAT_FILE", str(shutil.copy(FILES / "chat.sqlite", tmp_path)))
    old = [json.loads(text) for (text,) in rows(FILES / "chat.sqlite", "SELECT messages FROM turns ORDER BY id")]
    assert len(old) == 2
    assert kept([messages_to_dict(turn) for turn in Memory("lição").turns], old) == old


def test_a_school_database():
    file = FILES / "school.db"
    school = load_database(file)
    marks = rows(file, "SELECT name, subject, mark FROM students JOIN marks ON id = student_id ORDER BY marks.rowid")
    assert [(each.name, *mark) for each in school.students for mark in each.scores.items()] == marks
    for table in ("students", "universities", "contacts"):
        assert [(each.name,) for each in getattr(school, table)] == rows(file, f"SELECT name FROM {table}")
    assert school.student("Ana").favourite_universities and school.university("usp").entry_marks and school.is_sample
    assert sql_tool(file).invoke("SELECT COUNT(*) FROM marks").endswith(f"\n{len(marks)}")


@pytest.fixture
def released_samples(tmp_path, monkeypatch):
    (tmp_path / "samples").mkdir()
    shutil.copy(FILES / "results.json", tmp_path / "samples")
    monkeypatch.setattr(_samples, "DATA", tmp_path)
    monkeypatch.setattr(_samples, "_read", _samples._read.__wrapped__)


def test_samples(released_samples):
    old = stored("results.json")["results"]
    assert kept([vars(sample) for sample in _samples.results()], old) == old
