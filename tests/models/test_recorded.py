"""`recorded`: a real model's reply only to the very request that it answered."""

import json
import os
from datetime import date

import pytest
from langchain_core.tools import Tool

from agent_course import load_model, setup, trace
from agent_course.models.providers import choose_model, offline
from agent_course.settings import SettingsError
from helpers.agents import build_agent
from tests.support.failing_server import WAYS, completion, serving

ROLL = {"id": "real_1", "type": "function", "function": {"name": "die", "arguments": '{"__arg1": "6"}'}}
REAL, STAND_IN = f"recording of m, made on {date.today()}", "practice model"


@pytest.fixture
def record(tmp_path, monkeypatch):
    monkeypatch.setattr(offline, "folder", lambda: tmp_path)

    def run(work, *replies, spec="openai:m"):
        with serving(*[(200, reply) for reply in replies]):
            os.environ["_COURSE_RECORD_TO"] = str(tmp_path / "m.jsonl")
            work(load_model(spec))
        os.environ["COURSE_MODEL"] = "recorded"

    return run


def roll(llm, question="Roll the die.", result="4", description="Roll a die.", **options):
    return trace(build_agent(llm, [Tool("die", lambda sides: result, description)], **options), question)


def authors(run):
    return [call.name.partition(" (")[0] for call in run.model_calls]


@pytest.mark.parametrize("spec", ["openai:m", "ollama:m"])
@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, [REAL, REAL]),
        ({"result": "5"}, [REAL, STAND_IN]),
        ({"question": "Roll the die"}, [STAND_IN] * 2),
        ({"description": "Roll a fair die."}, [STAND_IN] * 2),
        ({"system_prompt": "Be brief."}, [STAND_IN] * 2),
    ],
)
def test_any_change_goes_to_the_practice_model_even_in_the_middle_of_a_run(record, spec, change, expected):
    record(roll, completion(None, "tool_calls", tool_calls=[ROLL]), completion("A four."), spec=spec)
    run = roll(load_model(), **change)
    assert authors(run) == expected
    assert run.answer == "A four." if expected[-1] == REAL else run.answer.startswith("[practice model]")
    assert [call.tokens_estimated for call in run.model_calls] == [each == STAND_IN for each in expected]
    assert (f"asks for die ({REAL})" in str(run)) == (len(set(expected)) == 2)


@pytest.mark.parametrize("options", [{"temperature": 1}, {"max_tokens": 5}, {"stop": ["x"]}, {"seed": 1}])
def test_an_option_is_part_of_the_request(record, options):
    record(lambda llm: llm.invoke("Go"), completion("Real"))
    assert load_model(**options).invoke("Go").content.startswith("[practice model]")


@pytest.mark.parametrize("ask", WAYS.values(), ids=WAYS)
def test_streaming_and_call_ids_are_not(record, ask):
    def history(id):
        asked = {"role": "assistant", "content": "", "tool_calls": [ROLL | {"id": id}]}
        return ["Roll", asked, {"role": "tool", "content": "4", "tool_call_id": id}]

    record(lambda llm: llm.invoke(history("one")), completion("A four."))
    with trace() as run:
        assert ask(load_model(), history("another")).content == "A four."
    assert authors(run) == [REAL]


def test_repeats_play_in_turn_each_under_its_own_date(record, tmp_path):
    record(lambda llm: [llm.invoke("Go") for _ in range(2)], completion("First"), completion("Second"))
    *lines, last = (tmp_path / "m.jsonl").read_text().splitlines()
    (tmp_path / "m.jsonl").write_text("\n".join([*lines, json.dumps(json.loads(last) | {"date": "2030-01-31"})]))
    llm = load_model()
    runs = [trace(llm, "Go") for _ in range(3)]
    assert [(run.answer, run.model) for run in runs] == [
        ("First", REAL),
        ("Second", "recording of m, made on 2030-01-31"),
        ("First", REAL),
    ]


def test_a_request_that_holds_something_like_a_key_plays(record):
    record(lambda llm: llm.invoke("Is sk-demo12345678 a key?"), completion("Real"))
    assert load_model().invoke("Is sk-demo12345678 a key?").content == "Real"


def test_a_damaged_line_is_named(record, tmp_path):
    record(lambda llm: llm.invoke("Go"), completion("Real"))
    with (tmp_path / "m.jsonl").open("a") as file:
        file.write("{}\n")
    with pytest.raises(SettingsError, match="Line 3 of m.jsonl is damaged"):
        load_model()


def test_the_default_yields_to_a_setting_or_a_key(capsys):
    setup(default="recorded")
    assert choose_model().kind == "recorded"
    banner = capsys.readouterr().out
    assert "recording of SmolLM3-3B, begun on 20" in banner and "not a language model" in banner
    assert 'use_model("local")' in banner
    os.environ["OPENAI_API_KEY"] = "sk-" + "a1" * 12
    assert choose_model().kind == "openai"
    os.environ["COURSE_MODEL"] = "practice"
    assert choose_model().kind == "practice"
    with pytest.raises(SettingsError, match="not a valid"):
        setup(default="recording")
