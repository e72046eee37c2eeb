import asyncio
import json
import os
import time
import traceback
from base64 import b64encode

import openai
import pytest
from langchain.agents import create_agent
from langchain_core.load import dumps
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

from agent_course import load_model
from agent_course.models import _remote
from agent_course.settings import SettingsError
from tests.support.strict_server import KEY, LoopbackServer, StrictServer

TEXT = "Action: go\nObservation: invented\nEND"


@tool
def multiply(a: int, b: int) -> int:
    """Multiply two numbers."""
    return a * b


async def _astream(llm, question, **options):
    return [chunk async for chunk in llm.astream(question, **options)]


def _joined(chunks):
    return sum(chunks[1:], chunks[0])


WAYS = {
    "invoke": lambda llm, question, **options: llm.invoke(question, **options),
    "stream": lambda llm, question, **options: _joined(list(llm.stream(question, **options))),
    "ainvoke": lambda llm, question, **options: asyncio.run(llm.ainvoke(question, **options)),
    "astream": lambda llm, question, **options: _joined(asyncio.run(_astream(llm, question, **options))),
}
every_way = pytest.mark.parametrize("ask", WAYS.values(), ids=WAYS)


class Plain(LoopbackServer):
    """A compatible server that sends the fewest fields it can, and keeps what it was sent."""

    def __init__(self):
        super().__init__(self.answer)
        self.seen = []

    def answer(self, path, headers, body):
        self.seen.append((path, headers, json.loads(body)))
        choice = {"index": 0, "message": {"role": "assistant", "content": TEXT}, "finish_reason": "length"}
        return 200, "application/json", json.dumps({"choices": [choice]})


@pytest.fixture
def server():
    with Plain() as plain:
        os.environ.update(OPENAI_BASE_URL=plain.url, COURSE_MODEL="openai:local")
        yield plain


@every_way
@pytest.mark.parametrize("spec", ["practice", "openai"])
def test_tool_calls_and_token_counts_arrive(ask, spec):
    with StrictServer() as strict:
        os.environ.update(strict.env)
        llm = load_model(spec)
        reply = ask(llm.bind_tools([multiply]), "Multiply 17 by 6")
    assert type(llm) is ChatOpenAI
    assert reply.tool_calls[0]["args"] == {"a": 17, "b": 6}
    assert reply.usage_metadata["total_tokens"] > 0
    assert (len(strict.requests), strict.refusals) == (spec == "openai", [])


def test_the_practice_model_uses_no_key_server_or_proxy(server):
    os.environ.update(OPENAI_API_KEY=KEY, HTTP_PROXY=server.url, OPENAI_PROXY=server.url, LANGSMITH_GATEWAY="true")
    llm = load_model("practice", metadata={"mine": 1})
    result = create_agent(llm, [multiply]).invoke({"messages": "Multiply 17 by 6"})
    assert "102" in result["messages"][-1].content
    assert llm.get_num_tokens("12345678") == 2
    assert server.seen == []
    assert llm.root_client.api_key != KEY
    assert llm.metadata["mine"] == 1 and "not a language model" in llm.metadata["course_model"]


@every_way
def test_stop_is_not_sent_and_the_reply_is_cut_at_the_earliest(ask, server):
    reply = ask(load_model(), "Go", stop=["END", "\nObservation:", ""])
    assert (reply.content, reply.response_metadata["finish_reason"]) == ("Action: go", "stop")
    assert not {"stop", "stream", "stream_options"} & server.seen[0][2].keys()


def test_stop_may_be_one_string_or_absent_from_the_reply(server):
    assert load_model(stop="\nEND").invoke("Go").content == "Action: go\nObservation: invented"
    reply = load_model().invoke("Go", stop=["absent"])
    assert (reply.content, reply.response_metadata["finish_reason"]) == (TEXT, "length")


def test_a_web_page_in_place_of_a_reply_is_an_error_not_an_empty_stream():
    with LoopbackServer(lambda *request: (200, "text/html", "<p>Sign in to the Wi-Fi")) as portal:
        os.environ["OPENAI_BASE_URL"] = portal.url
        with pytest.raises(openai.APIStatusError) as caught:
            list(load_model("openai").stream("Go", stop=["x"]))
    assert "Sign in" in caught.value.body


def test_one_model_serves_several_event_loops(server):
    llm = load_model(max_retries=0)
    assert [asyncio.run(llm.ainvoke("Go")).content for _ in range(2)] == [TEXT, TEXT]


@pytest.mark.parametrize(
    ("name", "options", "sent"),
    [
        ("gpt-6-luna", {}, "none"),
        ("gpt-6-luna", {"reasoning_effort": "low"}, "low"),
        ("gpt-6-astra", {}, None),
        ("gpt-4.1", {}, None),
    ],
)
def test_reasoning_is_switched_off_only_where_it_can_be(server, name, options, sent):
    load_model(f"openai:{name}", **options).invoke("Go")
    [(path, _, body)] = server.seen
    assert (path, body["model"], body.get("reasoning_effort")) == ("/v1/chat/completions", name, sent)
    assert "temperature" not in body


@pytest.mark.parametrize("ask", [WAYS["invoke"], WAYS["ainvoke"]])
@pytest.mark.parametrize("variable", ["HTTP_PROXY", "OPENAI_PROXY"])
def test_a_proxy_is_used_except_for_loopback(server, monkeypatch, ask, variable):
    with Plain() as proxy:
        os.environ.update({variable: f"http://{proxy.host}", "NO_PROXY": "", "no_proxy": ""})
        ask(load_model(), "Go")
        assert (len(server.seen), len(proxy.seen)) == (1, 0)
        monkeypatch.setattr(_remote, "is_loopback", lambda host: False)
        ask(load_model(), "Go")
        assert (len(server.seen), proxy.seen[0][0]) == (1, f"{server.url}/chat/completions")


@pytest.mark.parametrize("stop", [None, ["x"]])
def test_a_stalled_server_times_out(stop):
    with LoopbackServer(lambda *request: time.sleep(0.5) or (200, "text/plain", "")) as stalled:
        os.environ["OPENAI_BASE_URL"] = stalled.url
        assert load_model("openai").request_timeout == 120
        with pytest.raises(openai.APITimeoutError):
            load_model("openai", timeout=0.05, max_retries=0).invoke("Go", stop=stop)


def test_credentials_in_the_address_are_sent_but_never_shown(server):
    os.environ.update(OPENAI_BASE_URL=f"http://me:pass%40word@{server.host}/v1?token=t0ken", OPENAI_API_KEY=KEY)
    llm = load_model()
    llm.invoke("Go")
    [(path, headers, _)] = server.seen
    assert path == "/v1/chat/completions?token=t0ken"
    assert headers["authorization"] == f"Basic {b64encode(b'me:pass@word').decode()}"
    assert llm.metadata["course_model"] == f"local (at {server.host})"
    shown = repr(llm) + dumps(llm)
    assert not [secret for secret in (KEY, "pass%40word", "pass@word", "t0ken") if secret in shown]


@every_way
@pytest.mark.parametrize("stop", [None, ["x"]])
def test_a_key_that_the_server_quotes_is_hidden(ask, stop):
    def refuse(path, headers, body):
        return 401, "application/json", json.dumps({"error": {"message": f"Bad {headers['authorization']}"}})

    with LoopbackServer(refuse) as rude, pytest.raises(openai.AuthenticationError) as caught:
        os.environ.update(OPENAI_BASE_URL=rude.url, OPENAI_API_KEY=KEY)
        ask(load_model(), "Go", stop=stop)
    assert "Bad Bearer [hidden]" in str(caught.value)
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_an_option_that_would_falsify_the_label_is_refused():
    with pytest.raises(SettingsError, match="openai:NAME"):
        load_model(model="gpt-6-luna")
