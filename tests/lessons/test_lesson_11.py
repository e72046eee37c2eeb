import re

import pytest

from agent_course import check
from helpers.agents import build_agent, build_graph
from tests.support.lessons import ran


def tool_results(fragment):
    return re.findall(r"^Result +(.*)", ran("11").output_of(fragment), re.MULTILINE)


def test_a_greeting_needs_no_tool_and_a_product_needs_one():
    assert "Answer" in ran("11").output_of("Hello!") and tool_results("Hello!") == []
    assert "content='56088'" in ran("11").output_of("results = ")
    assert tool_results('{"messages": "what is 123') == ["56088"]


def test_the_second_call_uses_the_first_ones_result():
    assert re.findall(r"^Result +(.*)", ran("11").output_of("two_steps = "), re.MULTILINE) == ["6.6456", "13.2912"]
    nodes = re.findall(r"^\[(\w+)\]", ran("11").output_of('"updates"'), re.MULTILINE)
    assert nodes == ["call_llm", "tool_node", "call_llm", "tool_node", "call_llm"]


def test_the_graph_is_drawn_from_its_own_edges():
    (diagram,) = [out["data"]["text/markdown"] for out in ran("11").outputs if "text/markdown" in out.get("data", {})]
    assert all(edge in diagram for edge in ("```mermaid", "call_llm -.-> tool_node", "tool_node --> call_llm"))


def test_only_the_same_thread_remembers():
    assert tool_results("remembering = ") == ["42", "84"]
    assert ran("11").printed_by("bianca = ")[-1] == "Bianca's thread: {}"


def test_the_chat_loop_remembers_and_ends_at_q():
    assert re.findall(r"^Agent: .*?(\d+)\.?$", ran("11").output_of("rehearsal"), re.MULTILINE) == ["144", "1440"]


def test_every_call_is_answered_and_a_loop_is_stopped():
    assert [result[:6] for result in ran("11").printed_by("clumsy = ")] == ["Error:", "Error:", "42"]
    assert "step limit" in ran("11").output_of("stuck = ")


@pytest.mark.parametrize("make_agent", [build_graph, build_agent])
def test_an_agent_of_another_shape_passes_too(make_agent):
    assert check("11.3", make_agent).passed
