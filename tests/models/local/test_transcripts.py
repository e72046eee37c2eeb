"""A trace of the local model opens the very text that the engine was given, and what it wrote."""

import os

import pytest

from agent_course import load_model, load_trace, trace
from helpers.agents import build_agent
from helpers.tools import today
from tests.support.engine import engine

SCRIPT = ["today", "\n", {"It": 0.9}, "It is <b>today."]


@pytest.mark.parametrize("streaming", [False, True])
def test_each_step_is_kept_shown_and_saved(tmp_path, streaming):
    with engine(*SCRIPT) as seen:
        run = trace(build_agent(load_model(streaming=streaming), [today]), "What day is it?")
    steps = [step for call in run.model_calls for step in call.engine]
    assert [step["read"] for step in steps] == seen.prompts and steps[0]["read"].startswith("<|im_start|>system")
    assert (steps[0]["wrote"], steps[-1]["wrote"]) == ("today", "It is <b>today.")
    html = run._repr_mimebundle_()["text/html"]
    assert html.count("What the model really read and wrote") == 2 and "&lt;|im_start|&gt;assistant" in html
    assert "<b>today" not in html
    run.save(tmp_path / "run.json")
    assert load_trace(tmp_path / "run.json").model_calls[1].engine == run.model_calls[1].engine


def test_a_key_in_a_prompt_is_hidden_there_too():
    os.environ["MY_API_KEY"] = "planted-0123456789"
    with engine("It is planted-0123456789."):
        run = trace(load_model(), "Repeat planted-0123456789.")
    assert run.model_calls[0].engine and "planted" not in str(run.to_dict())


def test_another_models_trace_has_no_such_part():
    run = trace(build_agent(load_model("practice"), [today]), "What is the date today?")
    assert "really read" not in run._repr_mimebundle_()["text/html"] and "engine" not in run.to_dict()["model_calls"][0]
