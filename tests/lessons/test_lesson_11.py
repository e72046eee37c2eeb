import re

import pytest

from agent_course import check
from helpers.agents import build_agent, build_graph
from tests.support.lessons import committed, ran


def tool_results(fragment):
    return re.findall(r"^ tool: (.*)", ran("11").output_of(fragment), re.MULTILINE)


def test_a_greeting_needs_no_tool_and_a_product_needs_one():
    assert "ai:" in ran("11").output_of("Olá!") and tool_results("Olá!") == []
    assert "content='56088'" in ran("11").output_of("results = ")
    assert tool_results('[HumanMessage("quanto é 123') == ["56088"]


def test_the_second_call_uses_the_first_ones_result():
    assert re.findall(r"^Result +(.*)", ran("11").output_of("two_steps = "), re.MULTILINE) == ["6.6456", "13.2912"]
    nodes = re.findall(r"^\[(\w+)\]", ran("11").output_of('"updates"'), re.MULTILINE)
    assert nodes == ["call_llm", "tool_node", "call_llm", "tool_node", "call_llm"]


def test_the_graph_is_drawn_from_its_own_edges():
    (diagram,) = [out["data"]["text/markdown"] for out in ran("11").outputs if "text/markdown" in out.get("data", {})]
    assert all(edge in diagram for edge in ("```mermaid", "call_llm -.-> tool_node", "tool_node --> call_llm"))


def test_only_the_same_thread_remembers():
    assert tool_results('thread="ana"') == ["42", "84"]
    assert tool_results('thread="bianca"') == []


def test_the_chat_loop_remembers_and_ends_at_q():
    assert re.findall(r"^Agent: .*?(\d+)$", ran("11").output_of("def chat"), re.MULTILINE) == ["144", "1440"]


def test_every_call_is_answered_and_a_loop_is_stopped():
    assert [result[:6] for result in tool_results("clumsy = ")] == ["Error:", "Error:", "42"]
    assert "step limit" in ran("11").output_of("stuck = ")


def solution(number, old="", new=""):
    """The published solution's verdict, with one change made to it."""
    cells = ["".join(cell["source"]) for cell in committed("solutions/11").code_cells]
    source = next(cell for cell in cells if f'check("11.{number}"' in cell)
    assert old in source
    verdicts = []
    names = {"check": lambda *answer: verdicts.append(check(*answer)), "END": "__end__"}
    exec(source.replace(old, new), names)
    return verdicts[0]


@pytest.mark.parametrize(
    ("number", "old", "new", "hint"),
    [
        (1, " if call_id not in answered", "", "tool_call_id"),
        (1, "in m.tool_calls", "in m.tool_calls[-1:]", "several calls"),
        (1, ' if m.type == "ai"', "", ".type first"),
        (1, "not in answered]", "not in answered] or None", "You returned None"),
        (2, ' else "call_llm"', " else None", "needs a return"),
        (2, 'message.type == "ai"', 'message.type == "tool"', "Count only"),
        (3, 'tool_call_id=call["id"]', 'tool_call_id=call["name"]', "its call's id"),
        (3, ".invoke(call)", '.invoke(call["args"])', "plain text"),
        (2, ">= 3", "== 3", ">="),
        (2, ">= 3", "> 3", "time to stop"),
        (2, "            replies = 0", "            pass", "new count"),
        (2, 'message.type == "ai"', "True", "Count only"),
        (2, "return END", 'return "END"', "no quotes"),
        (3, "builder.compile()", "builder", "compile()"),
        (3, "llm.bind_tools(tools)", "llm", "bind_tools"),
        (3, 'add_edge("tool_node", "call_llm")', 'add_edge("tool_node", END)', "edge back"),
        (3, "Annotated[list, add_messages]", "list", "add_messages"),
        (3, "in calls]}", "in calls[-1:]]}", "every call"),
        (3, "except Exception", "except KeyError", "raised an error"),
        (3, "except Exception", "except ValueError", "invented a tool"),
    ],
)
def test_a_wrong_answer_gets_its_hint(number, old, new, hint):
    verdict = solution(number, old, new)
    assert verdict.status == "failed"
    assert hint in verdict.message


@pytest.mark.parametrize("make_agent", [build_graph, build_agent])
def test_an_agent_of_another_shape_passes_too(make_agent):
    assert check("11.3", make_agent).passed
