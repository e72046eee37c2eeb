"""Servers and models that bend OpenAI's chat protocol, each as its documentation or its bug tracker describes."""

import json

import openai
import pytest
from langchain.agents import create_agent
from langchain_classic.agents import AgentType, initialize_agent
from pydantic import BaseModel

from agent_course import load_model, trace
from agent_course.models._loop_guard import MAX_REPEATS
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


def test_what_gemini_and_deepseek_want_back_is_sent_back():
    signature = {"google": {"thought_signature": "abc"}}
    sent, _ = second_request(completion(None, tool_calls=[call(extra_content=signature)], reasoning_content="Hmm"))
    assert (sent["tool_calls"][0]["extra_content"], sent["reasoning_content"]) == (signature, "Hmm")


def test_malformed_arguments_are_not_sent_again():
    sent, result = second_request(completion(None, tool_calls=[call('{"a": ')]))
    assert sent["tool_calls"][0]["function"]["arguments"] == "{}" and result["tool_call_id"] == "c1"


def test_a_server_that_refuses_schemas_is_given_one_in_words():
    class Mark(BaseModel):
        mark: int

    refusal = {"error": {"message": "This response_format type is unavailable now"}}
    with serving((400, refusal), (200, completion('{"mark": 7}'))) as seen:
        llm = load_model().with_structured_output(Mark)
        assert [llm.invoke("Go"), llm.invoke("Go")] == [Mark(mark=7)] * 2
    assert [body["response_format"]["type"] for _, _, body in seen] == ["json_schema", "json_object", "json_object"]
    assert '"mark"' in seen[1][2]["messages"][0]["content"]


def test_token_counts_in_every_chunk_are_not_added_up():
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12}
    with serving((200, events({"role": "assistant", "content": "a"}, {"content": "b"}, usage=usage))):
        assert WAYS["stream"](load_model()).usage_metadata["total_tokens"] == 12


def test_an_async_stream_has_no_limit_besides_the_timeout():
    with serving((200, "")):
        assert load_model(timeout=900).stream_chunk_timeout is None


def test_an_empty_success_keeps_its_own_status():
    with serving((200, "")), pytest.raises(openai.APIStatusError) as caught:
        load_model().invoke("Go")
    assert caught.value.status_code == 200 and "502" not in str(caught.value)


def text_agent_run(*replies):
    with serving(*((200, completion(reply)) for reply in replies)):
        return trace(initialize_agent([calculator], load_model(), agent=AgentType.ZERO_SHOT_REACT_DESCRIPTION), "Go")


@pytest.mark.parametrize("action", ["Action: [calculator]", "Action: Use calculator", "**Action:** `Calculator`"])
def test_a_text_agent_reads_a_decorated_action(action):
    run = text_agent_run(f"{action}\nAction Input: 6*7", "Final Answer: 42")
    assert [each.result for each in run.tool_calls] == ["6*7 = 42"] and run.answer == "42"


def test_a_text_agents_greeting_is_its_answer():
    run = text_agent_run("Hello! How can I help?")
    assert (run.answer, len(run.model_calls)) == ("Hello! How can I help?", 1)


def test_a_model_that_repeats_itself_is_not_paid_for_ever():
    replies = [(200, completion(None, tool_calls=[call() | {"id": f"c{n}"}])) for n in range(MAX_REPEATS + 5)]
    with serving(*replies) as seen:
        run = trace(create_agent(load_model(), [multiply]), "Go")
    assert (run.stopped, len(seen)) == ("step_limit", MAX_REPEATS)
