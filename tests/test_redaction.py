"""Every kind of key, through every way in which text leaves the course. All the keys are made up."""

import json
import os

import openai
import pytest

from agent_course import load_model, scripted_model, trace
from agent_course.models._recording import header_line
from agent_course.models.failures import explain
from agent_course.models.providers import PROVIDERS, choose_model
from agent_course.workspace import doctor as _doctor
from tests.support.failing_server import WAYS, completion, serving

# The text that holds a secret, and the variable that is set, if any. Each has "zq7" in it.
KEYS = {
    "long": ("sk-proj-" + "zq7Ab1" * 6, {}),
    "short": ("sk-zq7Ab1Cd2", {}),
    "Google's": ("AIza" + "zq7Ab1C" * 5, {}),
    "Groq's": ("gsk_" + "zq7Ab1" * 8, {}),
    "masked": ("sk-proj-Ab1Cd2Ef3Gh4********zq7x", {}),
    "after an escape": ("\\nsk-zq7Ab1Cd2Ef3Gh4Ij5", {}),
    "after an underscore": ("my_sk-zq7Ab1Cd2Ef3Gh4Ij5", {}),
    "in quotes in the shell": ("zq7-value", {"SCHOOL_TOKEN": ' "zq7-value" '}),
    "escaped in JSON": ('zq7\\"caf\\u00e9-1', {"SCHOOL_SECRET": 'zq7"café-1'}),
    "with a slash escaped": ("zq7\\/value", {"SCHOOL_SECRET": "zq7/value"}),
    "holding another": ("zq7:inner-value", {"DB_CREDENTIALS": "zq7:inner-value", "DB_PASSWORD": "inner-value"}),
    **{
        name: ("zq7-value", {name: "zq7-value"})
        for name in ("SCHOOL_API_KEY", "SCHOOLKEY", "API_KEY_2", "API_KEYS", "DB_PASSWD", "DB_PASS", "SECRET_VALUE")
    },
}


def in_a_trace(text, tmp_path, monkeypatch):
    trace(scripted_model(text), text).save(tmp_path / "run.json")
    return (tmp_path / "run.json").read_text(encoding="utf-8")


def in_a_recording(text, tmp_path, monkeypatch):
    os.environ["_COURSE_RECORD_TO"] = str(tmp_path / "run.jsonl")
    with serving((200, completion(text))):
        load_model().invoke(text)
    return (tmp_path / "run.jsonl").read_text(encoding="utf-8")


def in_a_servers_error(text, tmp_path, monkeypatch):
    with serving((401, text, {"x-note": text})), pytest.raises(openai.AuthenticationError) as caught:
        load_model().invoke("Go")
    return f"{caught.value.response.text} {caught.value.response.headers['x-note']}"


def in_an_explanation(text, tmp_path, monkeypatch):
    explain(error := openai.OpenAIError(text), choose_model("ollama:m"), PROVIDERS["ollama"])
    return str(error)


def in_the_doctors_report(text, tmp_path, monkeypatch):
    monkeypatch.setattr(_doctor, "CHECKS", {"Model": lambda: [_doctor.Finding(text, text)]})
    return repr(list(_doctor.examine()))


OUTLETS = [in_a_trace, in_a_recording, in_a_servers_error, in_an_explanation, in_the_doctors_report]


@pytest.mark.parametrize("outlet", OUTLETS)
@pytest.mark.parametrize("kind", KEYS)
def test_every_kind_of_key_is_hidden_in_every_outlet(kind, outlet, tmp_path, monkeypatch):
    key, variables = KEYS[kind]
    os.environ.update(variables, DUMMY_KEY="ollama", KEYBOARD="portuguese", SSH_KEY_PATH="portuguese")
    ordinary = "ollama, portuguese and a risk-assessment-for-every-student"
    shown = outlet(f"Use {key} with {ordinary}", tmp_path, monkeypatch)
    assert "zq7" not in shown
    assert f"{'[redacted]' if outlet is in_a_trace else '[hidden]'} with {ordinary}" in shown


@pytest.mark.parametrize("way", WAYS)
def test_a_models_own_words_reach_the_caller_unchanged(way):
    text = "A key looks like sk-zq7Ab1Cd2Ef3Gh4Ij5"
    with serving((200, {**completion(text), "error": None})):
        assert WAYS[way](load_model()).content == text


@pytest.mark.parametrize(
    ("kind", "stored"),
    [
        ("long", "[hidden]"),
        ("short", "sk-zq7Ab1Cd2"),
        ("in quotes in the shell", "[hidden]"),
        ("DB_PASS", "zq7-value"),
    ],
)
def test_a_recording_in_which_less_was_hidden_replays_as_it_is(kind, stored, tmp_path):
    key, variables = KEYS[kind]
    os.environ.update(variables)
    turns = [("user", f"Is {stored} mine?"), ("assistant", f"Yes, {stored} is."), ("user", "Sure?")]
    messages = [{"role": role, "content": content} for role, content in turns]
    calls = [
        {"request": {"messages": messages[:length]}, "reply": {"content": reply}, "finish_reason": "stop"}
        for length, reply in [(1, turns[1][1]), (3, "Quite.")]
    ]
    file = tmp_path / "run.jsonl"
    file.write_bytes(header_line("tiny") + "\n".join(map(json.dumps, calls)).encode())
    llm, question = load_model(f"replay:{file}"), f"Is {key} mine?"
    reply = llm.invoke(question)
    assert reply.content == f"Yes, {stored} is."
    assert llm.invoke([question, reply, "Sure?"]).content == "Quite."
