import pytest
from langchain_core.messages import AIMessageChunk

from agent_course import scripted_model, trace
from helpers.agents import build_agent
from helpers.tools import calculator
from tests.support.failing_server import WAYS

SUM = {"name": "calculator", "args": {"expression": "2+3"}}


def test_the_script_plays_in_order_with_real_tools_and_is_labelled():
    agent = build_agent(scripted_model([SUM, SUM], "Five."), [calculator])
    for _ in range(2):
        run = trace(agent, "Anything")
        assert [call.result for call in run.tool_calls] == ["2+3 = 5"] * 2
        assert run.answer == "Five." and "scripted" in run.model


def test_arguments_that_are_not_json_can_be_staged():
    reply = scripted_model({"name": "calculator", "args": "{2+"}).invoke("Anything")
    assert reply.invalid_tool_calls[0]["args"] == "{2+"


@pytest.mark.parametrize(("arguments", "valid"), [('{"a": 1', True), ("not JSON", False)])
def test_a_stream_carries_the_arguments_as_written_and_langchain_closes_them_if_it_can(arguments, valid):
    reply = WAYS["stream"](scripted_model({"name": "add", "args": arguments}))
    assert reply.tool_call_chunks[0]["args"] == arguments
    by_langchain_alone = AIMessageChunk("", tool_call_chunks=[{"name": "add", "args": arguments, "id": "1"}])
    for message in (reply, by_langchain_alone):
        assert (bool(message.tool_calls), bool(message.invalid_tool_calls)) == (valid, not valid)


@pytest.mark.parametrize("replies", [(), (["one", "two"],), ({"name": "a", "arguments": {}},)])
def test_a_malformed_script_says_what_a_reply_is(replies):
    with pytest.raises(ValueError, match="tool call such as"):
        scripted_model(*replies)
