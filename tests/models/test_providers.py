"""Each provider, through its own package, against a strict loopback server. None is tried against its live service."""

import asyncio
import json
import os
import subprocess
import traceback

import pytest
from langchain.agents import create_agent
from langchain.chat_models import init_chat_model
from typer.testing import CliRunner

from agent_course import load_model, trace
from agent_course.cli import _app
from agent_course.models.providers import choose_model
from agent_course.settings import SettingsError
from agent_course.workspace.doctor import check_model
from helpers.agents import build_agent
from helpers.tools import multiply
from tests.support.failing_server import WAYS
from tests.support.provider_server import MODELS, ProviderServer, key_for
from tool_runtime import extras

every_provider = pytest.mark.parametrize("kind", MODELS)
AGENT = "from langchain.agents import create_agent\nfrom helpers.tools import multiply\n"
AGENT += "def make_agent(llm):\n    return create_agent(llm, [multiply])"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "agent.py").write_text(AGENT)
    with ProviderServer() as started:
        os.environ.update(started.env, COURSE_LOOKUPS="offline")
        yield started
    assert started.refusals == []


def spec(kind):
    return f"{kind}:{MODELS[kind]}"


@every_provider
@pytest.mark.parametrize("way", ["whole", "streamed", "async"])
def test_a_two_step_conversation_with_a_tool(server, kind, way):
    llm = load_model(spec(kind), **{"streaming": True} if way == "streamed" else {})
    agent = create_agent(llm, [multiply])
    with trace() as run:
        asyncio.run(agent.ainvoke({"messages": "Go"})) if way == "async" else agent.invoke({"messages": "Go"})
    assert (run.answer, [call.arguments for call in run.tool_calls]) == ("It is 6 * 7 = 42.", [{"a": 6, "b": 7}])
    assert [call.input_tokens for call in run.model_calls] == [10, 10] and run.model.startswith(MODELS[kind])
    assert [bool(body.get("stream")) or "stream" in path for path, _, body in server.seen] == [way == "streamed"] * 2
    assert type(llm) is type(init_chat_model(spec(kind)))
    assert "multiply" in str(run.model_calls[0].tools)


@every_provider
def test_what_if_goes_on_from_an_edited_result_or_arguments(server, kind):
    run = trace(build_agent(load_model(spec(kind)), [multiply]), "Go")
    assert run.what_if(run.tool_calls[0], result="41").answer == "It is 41."
    assert run.what_if(run.tool_calls[0], arguments={"a": 2, "b": 7}).answer == "It is 2 * 7 = 14."
    assert '"b": 7' in json.dumps(server.seen[-1][2]).replace('\\"', '"')
    assert '"a": 6' not in json.dumps(server.seen[-1][2]).replace('\\"', '"')


@every_provider
def test_eval_and_doctor(server, kind, tmp_path):
    os.environ["COURSE_MODEL"] = spec(kind)
    [finding] = check_model()
    assert finding.text.endswith("made a tool call")
    (tmp_path / "q.jsonl").write_text('{"question": "Go", "tools": ["multiply"], "facts": ["42"]}')
    command = ["eval", "q.jsonl", "--agent", "agent.py", "--json"]
    assert json.loads(CliRunner().invoke(_app, command).stdout)["passed"] == 1
    server.failure = 401, {"error": {"message": "No", "code": 401}}
    stopped = CliRunner().invoke(_app, command)
    assert stopped.exit_code == 2 and "did not accept your key" in stopped.output


@every_provider
@pytest.mark.parametrize("streaming", [False, True])
def test_a_thread_goes_on_with_every_other_provider(server, kind, streaming):
    begun = create_agent(load_model(spec(kind), streaming=streaming), [multiply]).invoke({"messages": "Go"})["messages"]
    for other in MODELS:
        run = trace(build_agent(load_model(spec(other)), [multiply]), {"messages": [*begun, "Again"]})
        assert run.answer == "It is 6 * 7 = 42.", run.reason


@pytest.mark.parametrize("options", [[], ["--agent", "agent.py"]])
def test_one_chat_thread_goes_through_them_all(server, tmp_path, options):
    os.environ["COURSE_CHAT_FILE"] = str(tmp_path / "chat.sqlite")
    for kind in [*MODELS, "openai"]:
        result = CliRunner().invoke(_app, ["chat", "--thread", "a", "--model", spec(kind), *options], input="Go\n")
        assert result.exit_code == 0 and "It is" in result.output, result.output


@every_provider
def test_a_recording_plays_with_no_provider(server, kind, tmp_path):
    os.environ["_COURSE_RECORD_TO"] = str(tmp_path / "run.jsonl")
    live = trace(create_agent(load_model(spec(kind), temperature=0), [multiply]), "Go")
    del os.environ["_COURSE_RECORD_TO"]
    played = trace(create_agent(load_model("replay:run.jsonl", temperature=0), [multiply]), "Go")
    assert (live.answer, len(live.model_calls)) == (played.answer, len(server.seen)) == ("It is 6 * 7 = 42.", 2)
    assert played.model.startswith(f"recording of {MODELS[kind]}")


def google_quota(id, limit):
    message = (
        f"You exceeded your current quota. Quota exceeded for metric: requests, limit: {limit}\nPlease retry in 9s."
    )
    details = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": id}]}]
    return 429, {"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}


def error(status, message, **fields):
    return status, {"error": {"message": message, "code": status, **fields}}


SPENT = [
    (
        "openai",
        error(429, "You exceeded your current quota.", code="insufficient_quota"),
        "quota is spent",
        "Add credit",
    ),
    (
        "anthropic",
        error(400, "Your credit balance is too low.", type="invalid_request_error"),
        "is spent",
        "Add credit",
    ),
    ("deepseek", error(402, "Insufficient Balance"), "quota is spent", "Add credit"),
    ("google_genai", google_quota("GenerateRequestsPerDayPerProjectPerModel", 500), "today's quota", "within a day"),
    ("google_genai", google_quota("GenerateRequestsPerMinutePerProjectPerModel", 0), "model is 0", "will not help"),
    ("google_genai", google_quota("GenerateRequestsPerMinutePerProjectPerModel", 15), "rate limit", "Wait a minute"),
    (
        "groq",
        error(429, "Rate limit reached on requests per day (RPD). Try again in 1m26s."),
        "today's",
        "within a day",
    ),
    ("groq", error(429, "Rate limit reached on tokens per minute (TPM): Limit 8000."), "rate limit", "Wait a minute"),
    ("mistralai", (429, {"message": "Monthly token limit reached."}), "quota is spent", "Add credit"),
    ("openrouter", error(402, "Insufficient credits"), "quota is spent", "Add credit"),
    ("openrouter", error(429, "Rate limit exceeded: free-models-per-day"), "today's quota", "within a day"),
]
WRONG_KEYS = [
    (
        kind,
        error(*(400, "API key not valid.") if kind == "google_genai" else (401, f"Bad key {key_for(kind)}")),
        "did not accept your key",
        f'use_model("{spec(kind)}", new_key=True)',
    )
    for kind in MODELS
]


@pytest.mark.parametrize(("kind", "failure", "cause", "step"), WRONG_KEYS + SPENT)
def test_a_wrong_key_and_a_spent_quota_give_the_cause_and_the_next_step(server, kind, failure, cause, step):
    server.failure = failure
    for ask in WAYS.values():
        with pytest.raises(Exception, match="\nNext: ") as caught:
            ask(load_model(spec(kind), max_retries=0).bind_tools([multiply]))
        first, second, *_ = "\n".join(caught.value._render_traceback_()).splitlines()
        assert cause in first and step in second
        assert key_for(kind) not in "".join(traceback.format_exception(caught.value))


@every_provider
def test_a_server_that_is_down_is_said_to_be(kind):
    with ProviderServer() as stopped:
        os.environ.update(stopped.env)
    assert "could not be reached" in trace(load_model(spec(kind), max_retries=0), "Go").reason


@every_provider
def test_a_missing_key_or_name_says_what_to_write(kind):
    with pytest.raises(SettingsError, match=rf'_API_KEY is not set. Make one at https://.*use_model\("{kind}:m"\)'):
        choose_model(f"{kind}:m")
    if kind != "openai":
        with pytest.raises(SettingsError, match=f"name too, as in {kind}:"):
            choose_model(kind)


def test_a_missing_package_is_installed_with_our_pins_or_the_failure_is_explained(server, monkeypatch):
    commands = []
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    failed = subprocess.CompletedProcess([], 1, "", "ERROR: No matching distribution")
    monkeypatch.setattr(subprocess, "run", lambda command, **_: commands.append(command) or failed)
    with pytest.raises(RuntimeError, match="Cannot install langchain-groq: ERROR: No matching .*recorded"):
        load_model(spec("groq"))
    assert commands[0][-3:] == ["--constraint", str(extras.SHIPPED / "requirements.txt"), "langchain_groq"]


def test_the_newest_openai_models_use_the_responses_api_only_where_they_need_it(server):
    assert load_model("openai:gpt-6-astra").bind_tools([multiply]).invoke("Go").tool_calls
    load_model("openai:gpt-6-astra").invoke("Go")
    load_model("openai:gpt-5.2-pro").invoke("Go")
    assert [path.rpartition("/")[2] for path, *_ in server.seen] == ["responses", "completions", "responses"]
