import os
from contextlib import nullcontext

import openai
import pytest

from agent_course import load_model
from agent_course.models.providers import choose_model
from agent_course.settings import SettingsError
from agent_course.workspace.doctor import check_model
from tests.support.failing_server import WAYS, completion, serving
from tests.support.strict_server import KEY

CALL = {"id": "c", "type": "function", "function": {"name": "multiply", "arguments": '{"a": 1, "b": 2}'}}


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":99", "http://127.0.0.1:99"),
        ("localhost", "http://localhost:11434"),
        ("localhost:99/", "http://localhost:99"),
        ("::", "http://[::1]:11434"),
        ("[::1]:99", "http://[::1]:99"),
        ("http://0.0.0.0:99/v1/", "http://127.0.0.1:99"),
        ("https://lab.example/ollama", "https://lab.example/ollama"),
    ],
)
def test_each_spelling_of_the_host_is_understood(host, url):
    os.environ["OLLAMA_HOST"] = host
    choice = choose_model("Ollama:qwen3:4b")
    assert (choice.kind, choice.name, choice.live, choice._url) == ("ollama", "qwen3:4b", True, f"{url}/v1")


@pytest.mark.parametrize("host", ["ftp://x", "a b", "x:port", "x:99999"])
def test_a_host_that_is_no_address_is_named(host):
    os.environ["OLLAMA_HOST"] = host
    with pytest.raises(SettingsError, match="OLLAMA_HOST"):
        choose_model("ollama:m")


@pytest.mark.parametrize("ask", WAYS.values(), ids=WAYS)
def test_ollama_gets_the_token_limit_it_reads_and_never_the_key(ask):
    with serving((200, completion())) as seen:
        llm = load_model("ollama:m", max_tokens=5)
        assert ask(llm).content == "Hello"
    [(_, headers, body)] = seen
    assert KEY not in str(headers) and llm.request_timeout == 600
    assert body["max_tokens"] == 5 and "max_completion_tokens" not in body


LOADED = 200, {"models": [{"name": "m:latest", "context_length": 4096}]}
TOO_LONG = 400, {"error": "the input length exceeds the context length"}


def counted(tokens):
    return 200, completion() | {"usage": {"prompt_tokens": tokens, "completion_tokens": 2, "total_tokens": tokens + 2}}


@pytest.mark.parametrize("ask", WAYS.values(), ids=WAYS)
@pytest.mark.parametrize(
    ("question", "replies", "is_cut"),
    [
        ("word " * 2500, [counted(2500), LOADED], False),
        ("word " * 5000, [(200, completion()), LOADED], True),
        ("1 2 3 " * 800, [counted(4096), LOADED], True),  # Few bytes, and many tokens.
        (["1 2 3 " * 800, ("ai", "Yes"), "And?"], [counted(30), LOADED, TOO_LONG], True),  # Whole messages dropped.
        (["word " * 900, ("ai", "Yes"), "And?"], [counted(930), LOADED, (200, {})], False),
    ],
    ids=["fits", "far over", "just over", "conversation over", "conversation fits"],
)
def test_a_request_that_ollama_has_cut_is_an_error(ask, question, replies, is_cut):
    outcome = pytest.raises(openai.BadRequestError, match="OLLAMA_CONTEXT_LENGTH") if is_cut else nullcontext()
    with serving(*replies) as seen, outcome:
        assert ask(load_model("ollama:m"), question).content == "Hello"
    assert [path for path, *_ in seen] == ["/v1/chat/completions", "/api/ps", "/api/chat"][: len(replies)]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((200, completion(None, "tool_calls", tool_calls=[CALL])), "made a tool call"),
        ((200, completion()), "did not call the tool"),
        ((404, {"error": {"message": "model 'm' not found"}}), "ollama pull m"),
        ((400, {"error": {"message": "m does not support tools"}}), "supports tool calling"),
    ],
)
def test_the_doctor_tells_each_state_of_ollama(reply, words):
    with serving(reply):
        os.environ["COURSE_MODEL"] = "ollama:m"
        [finding] = check_model()
    assert words in finding.text + finding.fix and bool(finding.fix) == (words != "made a tool call")
    [stopped] = check_model()
    assert "ollama serve" in stopped.fix
