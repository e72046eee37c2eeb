"""A real model through a real Ollama. It shows that the protocol works: this model is too small to teach with."""

import os
from datetime import date

import openai
import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from agent_course import load_model, trace
from helpers.agents import build_agent
from helpers.tools import calculator
from tests.support import ollama


def worked_example(expression):
    call = {"name": calculator.name, "args": {"expression": expression}, "id": f"example_{len(expression)}"}
    result = calculator.invoke(call["args"])
    return [
        HumanMessage(f"What is {expression}?"),
        AIMessage("", tool_calls=[call]),
        ToolMessage(result, tool_call_id=call["id"]),
        AIMessage(f"The answer is {result.rpartition(' ')[2]}."),
    ]


def ask(model):
    messages = [*worked_example("12*4"), *worked_example("250+31"), HumanMessage("What is 17*6?")]
    return trace(build_agent(load_model(model, temperature=0), [calculator]), {"messages": messages})


@pytest.mark.slow
def test_a_real_model_calls_a_tool_and_replays_with_the_server_stopped(tmp_path):
    ollama.require()
    file = tmp_path / "real.jsonl"
    with ollama.serving(tmp_path) as host:
        os.environ.update(OLLAMA_HOST=host, _COURSE_RECORD_TO=str(file))
        live = ask(f"ollama:{ollama.MODEL}")
    assert live.stopped == "answered", live
    assert [(call.name, call.result.rpartition(" = ")[2]) for call in live.tool_calls] == [(calculator.name, "102")]
    assert "102" in live.answer
    assert live.to_dict()["model"] == f"{ollama.MODEL} (Ollama)"

    assert not ollama.listening(host)
    again = ask(f"replay:{file}")
    assert again.answer == live.answer
    assert [(c.name, c.arguments, c.result) for c in again.tool_calls] == [
        (c.name, c.arguments, c.result) for c in live.tool_calls
    ]
    assert again.to_dict()["model"] == f"recording of {ollama.MODEL}, made on {date.today()}"


@pytest.mark.slow
def test_a_request_just_over_the_context_is_an_error_and_one_just_under_is_answered(tmp_path):
    """The context is 2,048 tokens, and each of these digits is one."""
    ollama.require()
    with ollama.serving(tmp_path) as host:
        os.environ["OLLAMA_HOST"] = host
        llm = load_model(f"ollama:{ollama.MODEL}", max_tokens=2)
        for rest in ([], [AIMessage("Yes."), "Go on."]):
            assert llm.invoke(["7" * 1900, *rest]).usage_metadata["input_tokens"] > 1900
            with pytest.raises(openai.BadRequestError, match="OLLAMA_CONTEXT_LENGTH"):
                llm.invoke(["7" * 2100, *rest])
