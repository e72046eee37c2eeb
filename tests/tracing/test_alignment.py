"""Which steps a comparison puts side by side."""

import re

import pytest
from langchain.agents import create_agent
from langchain_core.tools import tool

from agent_course import trace
from agent_course.tracing.views.alignment import aligned
from agent_course.tracing.views.story import walk


def says(*texts):
    return [("echo", {"text": text}) for text in texts]


def written(*texts):
    return [{"name": "echo", "args": {"text": text}} for text in texts]


def pairs(a, b):
    return list(aligned(a, list(walk(a, a.steps)), b, list(walk(b, b.steps))))


def model_calls(a, b):
    """Such as "1:1 2:- 3:2", where a dash is a gap."""
    labels = [":".join(row.label if row else "-" for row in pair) for pair in pairs(a, b)]
    return " ".join(label.replace("Model call ", "") for label in labels if "Model call" in label)


@pytest.mark.parametrize(
    ("call", "change", "then", "expected"),
    [
        (0, {"reply": written("x")}, [says("b"), "Done"], "1:1 2:2 3:3"),
        (0, {"reply": written("b")}, ["Done"], "1:1 2:- 3:2"),
        (0, {"reply": written("x")}, [says("a"), says("b"), "Done"], "1:1 -:2 2:3 3:4"),
        (0, {"reply": written("x", "a")}, [says("y"), "Done"], "1:1 2:2 3:3"),
        (0, {"reply": "No idea"}, [], "1:1 2:- 3:-"),
        (2, {"reply": written("c")}, ["Done"], "1:1 2:2 3:3 -:4"),
        (0, {"system_prompt": "Be brief."}, [says("a"), says("b"), "Done"], "1:1 2:2 3:3"),
    ],
)
def test_an_edited_call_is_beside_the_one_that_it_replaced(scripted, echo, call, change, then, expected):
    run = trace(create_agent(scripted(says("a"), says("b"), "Done", *then), [echo]), "Go")
    branch = run.what_if(run.model_calls[call], **change)
    assert model_calls(run, branch) == expected
    assert model_calls(branch, run) == re.sub(r"(\S):(\S)", r"\2:\1", expected)


@pytest.mark.parametrize("change", [{"result": "wrong"}, {"arguments": {"text": "x"}}])
def test_an_edited_tool_call_stays_in_place_when_the_model_then_repeats_the_original(scripted, echo, change):
    run = trace(create_agent(scripted(says("a"), "Done", says("a"), "Done"), [echo]), "Go")
    assert model_calls(run, run.what_if(run.tool_calls[0], **change)) == "1:1 -:2 2:3"


def test_a_turn_is_paired_with_one_that_uses_the_same_tool_and_keeps_its_result(scripted, echo, times):
    a = trace(create_agent(scripted(says("6"), [("times", {"a": 1, "b": 2})], "Done"), [echo, times]), "Go")
    b = trace(create_agent(scripted([("times", {"a": 2, "b": 3})], "Done"), [echo, times]), "Go")
    assert model_calls(a, b) == "1:- 2:1 3:2"
    results = [(left.text, right and right.text) for left, right in pairs(a, b) if left.is_result]
    assert results == [("6", None), ("2", "6")]


def test_steps_inside_a_tool_are_paired_only_with_each_other(scripted, echo):
    def run(*replies):
        @tool
        def inner() -> str:
            """Ask another agent."""
            return create_agent(scripted(*replies), [echo]).invoke({"messages": "Go"})["messages"][-1].text

        return trace(create_agent(scripted([("inner", {})], "Done"), [inner]), "Go")

    assert model_calls(run(says("a"), "So"), run("Thus")) == "1:1 2:- 3:2 4:3"
