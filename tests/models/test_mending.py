"""Servers and models that bend OpenAI's chat protocol, each as its documentation or its bug tracker describes."""

import json
import re

import openai
import pytest
from langchain.agents import create_agent
from langchain_classic.agents import initialize_agent

from agent_course import load_model, trace
from agent_course.models._watching import MAX_REPEATS, LoopError
from helpers.agents import build_agent
from helpers.tools import calculator, multiply
from tests.support.failing_server import WAYS, completion, serving

ARGUMENTS = {"a": 6, "b": 7}
WRITTEN = json.dumps({"name": "multiply", "arguments": ARGUMENTS})
every_way = pytest.mark.parametrize("way", WAYS)


def call(arguments='{"a": 6, "b": 7}', **extra):
    return {"id": "c1", "type": "function", "function": {"name": "multiply", "arguments": arguments}, **extra}


def events(*deltas, **fields):
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": "stop"}]
    return (
        *(f"data: {json.dumps({'choices': [{'index': 0} | each], **fields})}\n\n" for each in choices),
        "data: [DONE]\n\n",
    )


def reply_to(way, content=None, **message):
    """What LangChain makes of this message, sent whole or three characters at a time."""
    pieces = [{"content": content[at : at + 3]} for at in range(0, len(content or ""), 3)]
    body = events({"role": "assistant", **message}, *pieces) if "stream" in way else completion(content, **message)
    with serving((200, body)):
        return WAYS[way](load_model().bind_tools([multiply]))


@every_way
@pytest.mark.parametrize(
    "message",
    [
        {"content": f"<tool_call>{WRITTEN}</tool_call>"},
        {"content": WRITTEN},
        {"content": f"<think>Six sevens.</think>\n```json\n{WRITTEN}\n```"},
        {"function_call": call()["function"]},
        {"tool_calls": [call(ARGUMENTS, index=0)]},
    ],
    ids=["tagged", "bare", "fenced", "function_call", "object"],
)
def test_a_call_in_another_form_is_a_call(way, message):
    reply = reply_to(way, **message)
    assert [(each["name"], each["args"]) for each in reply.tool_calls] == [("multiply", ARGUMENTS)]
    assert not reply.text.strip()


@every_way
@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("<think>Six sevens.</think>\nIt is 42.", "It is 42."),
        ('{"name": "Ana"}', '{"name": "Ana"}'),
        ("Models write <think> first, and 1 <", "Models write <think> first, and 1 <"),
    ],
)
def test_a_thought_is_dropped_and_other_text_is_kept(way, sent, shown):
    reply = reply_to(way, sent)
    assert (reply.text, reply.tool_calls) == (shown, [])


def second_request(first_reply):
    with serving((200, first_reply), (200, completion("Done"))) as seen:
        build_agent(load_model(), [multiply]).invoke({"messages": "Go"})
    return [message for message in seen[1][2]["messages"] if message["role"] in ("assistant", "tool")]


def test_malformed_arguments_are_not_sent_again():
    sent, result = second_request(completion(None, tool_calls=[call('{"a": ')]))
    assert sent["tool_calls"][0]["function"]["arguments"] == "{}" and result["tool_call_id"] == "c1"


def test_an_async_stream_has_no_limit_besides_the_timeout():
    with serving((200, "")):
        assert load_model(timeout=900).stream_chunk_timeout is None


def test_an_empty_success_keeps_its_own_status():
    with serving((200, "")), pytest.raises(openai.APIStatusError) as caught:
        load_model().invoke("Go")
    assert caught.value.status_code == 200 and not re.search(r"\b502\b", str(caught.value))


@pytest.mark.parametrize("said", ["Action: [calculator]\nAction Input: 6*7", "Hello! How can I help?"])
def test_what_a_model_says_to_a_text_agent_is_not_rewritten(said):
    with serving((200, completion(said))):
        run = trace(initialize_agent([calculator], load_model(), max_iterations=1), "Go")
    assert run.model_calls[0].reply.content == said and run.stopped != "answered"


def test_a_model_that_repeats_itself_raises_and_is_not_paid_for_ever(caplog):
    replies = [(200, completion(None, tool_calls=[call() | {"id": f"c{n}"}])) for n in range(2 * MAX_REPEATS)]
    with serving(*replies) as seen:
        agent = create_agent(load_model(), [multiply])
        with pytest.raises(LoopError, match="keeps repeating"):
            agent.invoke({"messages": "Go"})
        assert (len(seen), caplog.text) == (MAX_REPEATS, "")
        assert trace(agent, "Go").stopped == "step_limit"
