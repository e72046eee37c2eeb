import json
import sys
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from typer.testing import CliRunner

from agent_course import load_trace, trace
from agent_course.cli import _app
from agent_course.tracing import _saved
from agent_course.tracing.views import html as _html
from helpers.agents import build_agent

VERSION_1 = Path(__file__).with_name("trace-version-1.json")
TEXT = VERSION_1.read_text(encoding="utf-8")


def test_a_run_comes_back_whole(scripted, times, echo, tmp_path):
    @tool
    def delegate() -> str:
        """Ask another agent."""
        return create_agent(scripted([("times", {"a": 2, "b": 3})], "6"), [times]).invoke({"messages": "Go"}) and "6"

    llm = scripted([("delegate", {}), ("echo", {"text": "raise"})], [("times", {"a": 6, "b": 7})])
    options = {"middleware": [HumanInTheLoopMiddleware(interrupt_on={"times": True})], "checkpointer": InMemorySaver()}
    run = trace(build_agent(llm, [delegate, echo, times], **options), "São 你好", {"configurable": {"thread_id": "1"}})
    run.save(tmp_path / "run.json")
    loaded = load_trace(str(tmp_path / "run.json"))
    assert (loaded.stopped, len(loaded.tool_calls)) == ("paused", 4)
    for view in (
        str,
        lambda run: _html.fragment(run, _html.MAX_PAGE_BYTES),
        _html.fragment,
        lambda run: run.to_dict(),
        lambda run: run.debug_text,
    ):
        assert view(loaded) == view(run)
    assert "Traceback" in loaded.debug_text
    assert not any(folder in loaded.debug_text for folder in (sys.prefix, "site-packages", str(VERSION_1.parent)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_version_1_file_loads_however_it_is_encoded(tmp_path, encoding):
    (tmp_path / "run.json").write_text(TEXT, encoding=encoding, newline="\r\n")
    run = load_trace(tmp_path / "run.json")
    assert (run.question, run.tool_calls[0].result) == ("300的25%是多少？", "0.25 * 300 = 75")
    assert run.model_calls[1].messages[-1].role == "tool" and "[tool/start]" in run.debug_text


@pytest.mark.parametrize(("model", "stopped"), [("practice", "answered"), ("nonsense", "error")])
def test_the_output_of_ask_loads(tmp_path, monkeypatch, model, stopped):
    monkeypatch.setenv("COURSE_MODEL", "practice")
    printed = CliRunner().invoke(_app, ["ask", "What is 17*6?", "--json", "--model", model]).stdout
    (tmp_path / "run.json").write_text(printed, encoding="utf-16")
    run = load_trace(tmp_path / "run.json")
    assert (run.to_dict(), run.stopped, run.debug_text) == (json.loads(printed), stopped, _saved.NO_DEBUG_TEXT)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "not JSON"),
        (TEXT[:500], "damaged"),
        ("<!doctype html>", "not JSON"),
        ("[" * 100_000, "damaged"),
        ("[1]", "not a saved trace"),
        ('{"version": 1, "results": []}', "not a saved trace"),
        ('{"version": 3}', "version 3.*Update the course"),
        (TEXT.replace('"status": "ok"', '"status": 5'), r"tool_calls\.0\.status"),
        (TEXT.replace('"call": 1', '"call": 0'), "do not fit"),
        (TEXT.replace('"asked_by": 0', '"asked_by": 9'), "do not fit"),
        (TEXT.replace('"role"', '"part"'), "do not fit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, says):
    (tmp_path / "run.json").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=f"run.json.*{says}"):
        load_trace(tmp_path / "run.json")


def test_a_missing_or_huge_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="Cannot open"):
        load_trace(tmp_path / "none.json")
    monkeypatch.setattr(_saved, "MAX_FILE_BYTES", 100)
    with pytest.raises(ValueError, match="over the limit"):
        load_trace(VERSION_1)


@pytest.mark.parametrize("name", ["mine.json", "mine.html"])
def test_saving_replaces_an_earlier_save_and_nothing_else(tmp_path, name):
    run, path = load_trace(VERSION_1), tmp_path / name
    run.save(path)
    run.save(path)
    path.write_text('{"version": 1}')
    with pytest.raises(ValueError, match="left alone"):
        run.save(path)
    assert path.read_text() == '{"version": 1}'
