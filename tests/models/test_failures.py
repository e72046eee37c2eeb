import asyncio
import json
import os
import time
import traceback

import openai
import pytest
from langchain_core.exceptions import IncompleteStreamError
from langchain_core.globals import set_debug
from typer.testing import CliRunner

from agent_course import load_model, trace
from agent_course.cli import _app
from agent_course.settings import SettingsError
from helpers.agents import build_agent
from helpers.tools import multiply
from tests.support.failing_server import WAYS, completion, serving
from tests.support.outside import outside
from tests.support.strict_server import KEY, LoopbackServer

every_way = pytest.mark.parametrize("ask", WAYS.values(), ids=WAYS)
streamed = pytest.mark.parametrize("ask", [WAYS["stream"], WAYS["astream"]], ids=["stream", "astream"])
START = 'data: {"choices": [{"index": 0, "delta": {"role": "assistant", "content": "Half"}}]}\n\n'


def error(message, **fields):
    return {"error": {"message": message, **fields}}


def shown(caught):
    text = "\n".join(caught.value._render_traceback_())
    assert len(text.splitlines()) == 4 and "\nNext: " in text
    return text


@pytest.mark.parametrize(
    ("reply", "kind", "words", "tries"),
    [
        ((401, error("No")), openai.AuthenticationError, "OPENAI_API_KEY", 1),
        ((403, error("No")), openai.PermissionDeniedError, "permissions", 1),
        ((429, error("No", code="insufficient_quota")), openai.RateLimitError, "quota is spent", 1),
        ((402, error("Pay")), openai.APIStatusError, "quota is spent", 1),
        ((429, error("Request too large for m")), openai.RateLimitError, "per-minute", 1),
        ((429, error("Slow down")), openai.RateLimitError, "rate limit", 3),
        ((429, "No", {"retry-after-ms": "", "retry-after": "9000"}), openai.RateLimitError, "9000 seconds", 1),
        ((400, error("No", code="context_length_exceeded")), openai.BadRequestError, "context", 1),
        ((400, {"message": "The maximum context length is 8"}), openai.BadRequestError, "context can hold", 1),
        ((400, error("No", param="temperature")), openai.BadRequestError, "parameter temperature", 1),
        ((400, {"error": "m does not support tools"}), openai.BadRequestError, "supports tool calling", 1),
        ((404, {"detail": "Not Found"}), openai.NotFoundError, "end in /v1", 1),
        ((500, error("{oops}\x1b[2J\n" * 999)), openai.InternalServerError, "fault on its server", 3),
        ((502, "<html><style>p{}</style><h1>Bad gateway</h1>"), openai.InternalServerError, "Details: Bad gateway", 3),
        ((200, "<p>Sign in"), openai.APIStatusError, "web page", 1),
        ((200, ""), openai.APIStatusError, "nothing at all", 1),
        ((200, {"choices": []}), openai.APIStatusError, "not a chat reply", 1),
        ((200, error("Overloaded")), openai.APIStatusError, "fault on its server", 1),
        ((200, error("No", code=401)), openai.AuthenticationError, "your key", 1),
    ],
)
def test_an_error_keeps_its_type_and_gives_cause_and_next_step(reply, kind, words, tries):
    with serving(reply) as seen:
        llm = load_model()
        for ask in WAYS.values():
            seen.clear()
            with pytest.raises(kind) as caught:
                ask(llm)
            assert words in shown(caught) and len(shown(caught)) < 800 and "\x1b" not in shown(caught)
            assert len(seen) == tries and caught.value.response.status_code >= 400
        run = trace(build_agent(llm, [multiply]), "Go")
    assert run.stopped == "error" and words in str(run) and words in run._repr_mimebundle_()["text/html"]
    assert isinstance(run.error, kind) and words in run.error._render_traceback_()[0]


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_asks(monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    with serving((429, error("Wait"), {"retry-after-ms": "", "retry-after": "7"}), (200, completion())):
        assert load_model().invoke("Go").content == "Hello"
    assert sum(waits) == pytest.approx(7, abs=0.5)


@every_way
def test_a_stall_and_a_closed_port_are_told_apart(ask):
    with LoopbackServer(lambda *request: time.sleep(0.3) or (200, "text/plain", "")) as stalled:
        os.environ["OPENAI_BASE_URL"] = stalled.url
        with pytest.raises(openai.APITimeoutError) as caught:
            ask(load_model("openai", timeout=0.05, max_retries=0))
    assert "timed out" in shown(caught)
    with pytest.raises(openai.APIConnectionError) as caught:
        ask(load_model("openai", max_retries=0))
    assert "could not be reached" in shown(caught)


@streamed
@pytest.mark.parametrize(
    "reply",
    [
        (200, ()),
        (200, (START,)),
        (200, (START, "data: [DONE]\n\n")),
        (200, (START, 'data: {"cho\n\n')),
        (200, (START,), {"content-length": "9999"}),
        (200, (START, f"data: {json.dumps(error('Lost'))}\n\n")),
    ],
)
def test_a_stream_that_breaks_is_not_complete(ask, reply):
    with serving(reply), pytest.raises(Exception, match="broke off") as caught:
        ask(load_model())
    assert "Try again" in shown(caught)


def test_a_broken_stream_keeps_what_arrived():
    with serving((200, (START,))), pytest.raises(IncompleteStreamError) as caught:
        WAYS["stream"](load_model())
    assert caught.value.raw_message.content == "Half"


BAD_CALL = {"id": "c", "type": "function", "function": {"name": "multiply", "arguments": "a=1"}}


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (completion("Half", "length"), "cut short"),
        (completion("Half", "content_filter"), "refused"),
        (completion(" "), "empty"),
        (completion(None, "tool_calls", tool_calls=[BAD_CALL]), "not valid JSON"),
    ],
)
def test_a_faulty_reply_is_noted_and_never_answered(reply, words, streaming, caplog):
    with serving((200, reply)):
        llm = load_model(streaming=streaming)
        run = trace(llm, "Go")
        assert (run.stopped, caplog.text) == ("error", "") and words in run.reason
        assert trace(build_agent(llm, [multiply], max_steps=2), "Go").stopped != "answered"
        llm.invoke("Go")
    assert words in caplog.text


def test_a_streamed_refusal_is_not_an_empty_reply():
    refusal = 'data: {"choices": [{"delta": {"role": "assistant", "refusal": "No"}, "finish_reason": "stop"}]}\n\n'
    with serving((200, (refusal,))):
        assert "refused" in trace(load_model(streaming=True), "Go").reason


@every_way
@pytest.mark.parametrize("problem", [SettingsError("Not recorded"), OSError("Disk")])
def test_an_error_in_an_in_process_far_end_arrives_as_it_is(ask, problem, monkeypatch):
    def fail(body):
        raise problem

    monkeypatch.setattr("agent_course.practice.complete", fail)
    with pytest.raises(type(problem)) as caught:
        ask(load_model("practice"))
    assert caught.value is problem


RECORDED_FAULTS = {
    "refusal": "refused to answer",
    "length_cutoff": "cut short",
    "stream_length_cutoff": "cut short",
    "error_400_unsupported_role": "refused the parameter messages[0].role",
    "error_400_unsupported_option": "refused the parameter web_search_options",
    "error_400_invalid_content": "refused the parameter messages[0].content",
    "error_401_invalid_key": "did not accept your key",
    "error_404_unknown_model": "not a model that the server knows",
    "error_404_retired_model": "has been retired",
    "error_429_tokens_per_minute": "over your per-minute limit",
    "compat_openrouter_error_429": "reached its rate limit",
    "compat_groq_error_400_tool_use_failed": "malformed arguments",
}


def _text_and_calls(body):
    if isinstance(body, dict):
        parts = [body["choices"][0]["message"]]
    else:
        events = [json.loads(line[5:]) for line in body.splitlines() if line.startswith("data: {")]
        parts = [choice["delta"] for event in events for choice in event["choices"]]
    calls = {}
    for part in parts:
        for n, call in enumerate(part.get("tool_calls") or []):
            calls.setdefault(call.get("index", n), []).append(call["function"])
    whole = [(c[0]["name"], json.loads("".join(f["arguments"] for f in c))) for c in calls.values()]
    return "".join(part.get("content") or "" for part in parts), whole


def test_every_reply_recorded_from_a_real_service_gives_the_right_result_or_message():
    rows = [json.loads(line) for line in outside("openai/replies.jsonl").read_text(encoding="utf-8").splitlines()]
    assert RECORDED_FAULTS.keys() < {row["name"] for row in rows}
    for row in rows:
        with serving((row["status"], row["body"], {"content-type": row["content_type"]})):
            run = trace(load_model(streaming=bool(row["request"].get("stream"))), "Go")
        if words := RECORDED_FAULTS.get(row["name"]):
            assert run.stopped == "error" and words in run.reason, row["name"]
            assert getattr(run.error, "status_code", 200) == row["status"]
        else:
            text, calls = _text_and_calls(row["body"])
            assert (run.answer, [(call.name, call.arguments) for call in run.tool_calls]) == (text, calls), row["name"]
            assert run.stopped == ("paused" if calls else "answered")


PLANTED = "planted/0123456789abcdefghijklmn"
LEAK = json.dumps(error(f"Bad key {PLANTED}"))


@pytest.mark.parametrize(
    "reply",
    [
        (401, json.loads(LEAK), {"x-echo": PLANTED}),
        (401, LEAK.replace("/", r"\/")),
        (200, json.loads(LEAK)),
        (200, f"<p>{PLANTED}"),
        (200, (START, f"data: {LEAK[:45]}", f"{LEAK[45:]}\n\n")),
        (200, completion(PLANTED, "length")),
    ],
)
def test_a_planted_key_appears_nowhere(reply, tmp_path, capsys, caplog):
    texts = []
    with serving(reply) as seen:
        os.environ["OPENAI_API_KEY"] = PLANTED
        llm = load_model()
        set_debug(True)
        try:
            for ask in WAYS.values():
                try:
                    texts.append(repr(ask(llm)))
                except openai.APIError as caught:
                    texts += [*traceback.format_exception(caught), *caught._render_traceback_(), repr(vars(caught))]
                    texts.append(str(getattr(getattr(caught, "response", None), "headers", "")))
        finally:
            set_debug(False)
        run = trace(build_agent(llm, [multiply]), "Go")
        run.save(tmp_path / "run.json")
        command = ["ask", "Go", "--tools", "general", "--json", "--html", str(tmp_path / "run.html")]
        result = CliRunner().invoke(_app, command)
    assert (result.exit_code, json.loads(result.stdout)["stopped"]) == (1, "error")
    texts += [repr(llm), repr(vars(llm)), str(run), run.debug_text, result.output, *capsys.readouterr(), caplog.text]
    everything = "".join(texts + [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()])
    assert seen[0][1]["authorization"] == f"Bearer {PLANTED}" and "[hidden]" in everything
    assert PLANTED[8:] not in everything and KEY not in everything and "llm:ChatOpenAI" in run.debug_text


def test_a_wrong_setting_is_valid_json_and_lists_the_valid_values():
    result = CliRunner().invoke(_app, ["ask", "Go", "--json", "--model", "olama:x"])
    run = json.loads(result.stdout)
    assert (result.exit_code, run["stopped"]) == (2, "error")
    assert all(value in run["reason"] for value in ("practice", "openai:NAME", "ollama:NAME", "replay:FILE"))


@pytest.mark.slow
def test_a_notebook_shows_a_few_lines_and_can_print_the_rest():
    import nbformat
    from nbclient import NotebookClient

    code = ["from agent_course import load_model\nawait load_model().ainvoke('Go')"]
    code += ["import traceback; traceback.print_last()"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in code])
    with serving((401, error("No"))):
        NotebookClient(notebook, allow_errors=True).execute()
    short = "\n".join(notebook.cells[0].outputs[-1].traceback)
    assert len(short.splitlines()) == 4 and code[1] in short
    assert "Error code: 401" in "".join(output.text for output in notebook.cells[1].outputs)


@pytest.mark.parametrize("end", ["3", "", '"3', '"3\\', "[[3", '[{"c": "[', "3} and"])
def test_arguments_that_stop_half_way_are_malformed_in_a_stream_too(end):
    good = {**BAD_CALL, "id": "good", "function": {"name": "multiply", "arguments": '{"a": 2, "b": 3}'}}
    cut = BAD_CALL | {"function": {"name": "multiply", "arguments": f'{{"a": 12, "b": {end}'}}
    with serving((200, completion(None, "tool_calls", tool_calls=[cut, good]))):
        llm = load_model(streaming=True)
        replies = [llm.invoke("Go"), asyncio.run(llm.ainvoke("Go"))]
        run = trace(llm, "Go")
    for reply in replies:
        assert [call["id"] for call in reply.tool_calls] == ["good"]
        assert [call["id"] for call in reply.invalid_tool_calls] == ["c"]
    assert run.stopped == "error" and "not valid JSON" in run.reason


@pytest.mark.parametrize("arguments", ["[6, 7]", '"six"', "42"])
def test_arguments_that_are_no_object_go_back_to_the_model(arguments):
    call = BAD_CALL | {"function": {"name": "multiply", "arguments": arguments}}
    with serving((200, completion(None, "tool_calls", tool_calls=[call])), (200, completion("Sorry."))):
        run = trace(build_agent(load_model(), [multiply]), "Go")
    assert run.answer == "Sorry." and not run.tool_calls[0].ok


def test_a_recording_is_found_from_a_folder_below_and_replays_with_the_server_stopped(tmp_path, monkeypatch):
    os.environ["_COURSE_RECORD_TO"] = str(tmp_path / "run.jsonl")
    with serving((200, completion("Hello\nEND more"))):
        load_model().invoke("Go", stop=["\nEND"])
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    llm = load_model("replay:run.jsonl")
    assert llm.invoke("Go", stop=["\nEND"]).content == "Hello"
    with pytest.raises(SettingsError):
        llm.invoke("Something else")
