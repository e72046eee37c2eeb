import os
import sys

import httpx2
import pytest
from langchain.agents import create_agent
from langchain_core.tools import Tool

from agent_course import load_model, setup
from tests.support import network_guard
from tests.support.outside import outside
from tests.support.strict_server import StrictServer

ASK = {"role": "user", "content": "Hello"}
CALLS = [{"id": name, "type": "function", "function": {"name": "f", "arguments": "{}"}} for name in "ab"]
CALLED = {"role": "assistant", "content": None, "tool_calls": CALLS}
A, B = ({"role": "tool", "tool_call_id": name, "content": "1"} for name in "ab")


def post(server, **body):
    return httpx2.post(f"{server.url}/chat/completions", json={"model": "m", "messages": [ASK], **body})


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"stop": ["x"]}, "'stop' is not supported"),
        ({"stream_options": {"include_usage": True}}, "only allowed"),
        ({"tools": [{"type": "function", "function": {"name": "DuckDuckGo Search"}}]}, "Invalid tool name"),
        ({"messages": [ASK, CALLED, A]}, "no reply: b"),
        ({"messages": [ASK, CALLED, ASK, A, B]}, "no reply: a, b"),
        ({"messages": [ASK, A]}, "preceding tool call"),
        ({"messages": [ASK, CALLED, A, B, B]}, "preceding tool call"),
        ({"messages": None}, "not a chat request"),
        ({"temperature": "hot"}, "fails the schema"),
    ],
)
def test_it_refuses_what_openai_refuses(body, reason):
    if "schema" in reason:
        outside("openai/chat-completions.schema.json")
    with StrictServer() as server:
        response = post(server, **body)
    assert response.status_code == 400
    assert reason in response.json()["error"]["message"]
    assert server.refusals == [response.json()["error"]["message"]]


def test_it_accepts_parallel_calls_answered_in_any_order():
    with StrictServer() as server:
        assert post(server, messages=[ASK, CALLED, B, A]).status_code == 200


def calculator(used):
    return Tool("calculator", lambda text: used.append(text) or "102", "Work out an arithmetic expression.")


@pytest.mark.parametrize("reword", [False, True])
def test_rewording_keeps_the_facts_and_adds_one_tool_call_to_each_question(reword):
    used, messages = [], []
    with StrictServer(reword=reword) as server:
        os.environ.update(server.env)
        agent = create_agent(load_model(), [calculator(used)])
        for question in ("What is 17*6?", "What is 51*2?"):
            messages = agent.invoke({"messages": [*messages, question]})["messages"]
    answer = messages[-1].content
    assert "102" in answer and "[practice model]" not in answer
    assert ("Here is what I found" in answer, len(used), server.refusals) == (reword, 4 if reword else 2, [])


@pytest.mark.parametrize("reword", [False, True])
@pytest.mark.parametrize("kind", ["zero-shot-react-description", "chat-zero-shot-react-description"])
def test_text_react_runs_on_past_the_action_and_the_client_cuts_it(kind, reword):
    setup(quiet=True)
    from langchain_classic.agents import initialize_agent
    from langchain_community.agent_toolkits.load_tools import load_tools

    with StrictServer(reword=reword) as server:
        os.environ.update(server.env)
        llm = load_model()
        agent = initialize_agent(load_tools(["llm-math"], llm=llm), llm, agent=kind, return_intermediate_steps=True)
        result = agent.invoke("What is 17*6?")
        uncut = post(server, **server.requests[0]).json()["choices"][0]["message"]["content"]
    assert "\nObservation: an invented" in uncut
    assert "102" in result["output"] and "[practice model]" not in result["output"]
    assert ("Here is what I found" in result["output"], len(result["intermediate_steps"])) == (reword, 1 + reword)
    assert server.refusals == []


@pytest.mark.parametrize(
    ("event", "args"), [("socket.connect", (None, ("192.0.2.1", 80))), ("socket.getaddrinfo", (b"far.invalid", 80))]
)
def test_the_network_guard_refuses_other_hosts(event, args):
    with pytest.raises(OSError, match="only loopback"):
        sys.audit(event, *args)  # The event alone: no socket is opened.
    assert len(network_guard.take_attempts()) == 1
