"""What a wait for the local model shows, how it is stopped, and how it fails."""

import _thread
import asyncio
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace

import openai
import pytest

from agent_course import load_model
from agent_course.notebook import live
from agent_course.settings import SettingsError
from tests.support.engine import HANG, engine
from tests.support.failing_server import WAYS

every_way = pytest.mark.parametrize("ask", WAYS.values(), ids=WAYS)


@every_way
def test_a_reply_arrives_whole_with_its_tokens_and_no_time_limit(ask):
    with engine("Olá,\u2028 世界\x85!") as seen:
        llm = load_model()
        reply = ask(llm)
    assert reply.content == "Olá,\u2028 世界\x85!"
    assert (reply.usage_metadata["input_tokens"], reply.usage_metadata["output_tokens"]) == (len(seen.prompts[0]), 10)
    assert llm.root_client.timeout is None and llm.stream_chunk_timeout is None


def test_a_stream_comes_a_token_at_a_time():
    with engine("abc"):
        assert [chunk.content for chunk in load_model().stream("Go") if chunk.content] == ["a", "b", "c"]


def test_a_script_that_leaves_a_stream_unfinished_still_ends():
    script = "from agent_course import load_model; s = load_model().stream([('user', ['Go'])]); print(next(s).content)"
    with engine("abc"):
        assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120).stdout.strip() == b"a"


def in_a_worker(work):
    with ThreadPoolExecutor() as pool:  # Like LangGraph, this waits for its thread on the way out.
        future = pool.submit(work)
        while not future.done():
            threading.Event().wait(0.01)


@pytest.mark.parametrize("run", [lambda work: work(), in_a_worker], ids=["main thread", "worker"])
def test_interrupt_ends_the_wait_and_the_engines_work(run):
    with engine(HANG, "Next") as seen:
        llm = load_model()
        threading.Thread(target=lambda: seen.waiting.wait(60) and _thread.interrupt_main()).start()
        with pytest.raises(KeyboardInterrupt):
            run(lambda: llm.invoke("Go"))
        assert seen.hung_up.wait(30)
        assert llm.invoke("Go").content == "Next"


def test_closing_a_stream_ends_the_engines_work():
    with engine([{"response": "a"}, HANG]) as seen:
        stream = load_model().root_client.chat.completions.create(
            model="any", messages=[{"role": "user", "content": "Go"}], stream=True
        )
        assert seen.waiting.wait(30)
        stream.response.close()
        assert seen.hung_up.wait(10)


def test_a_second_call_waits_for_its_turn():
    with engine([{"response": "a"}, HANG], "Next") as seen, ThreadPoolExecutor() as pool:
        first = load_model().stream("One")
        next(first)
        second = pool.submit(load_model().invoke, "Two")
        finished, _ = wait([second], timeout=1)
        first.close()
        assert not finished and second.result(30).content == "Next" and len(seen.asked) == 2


def test_cancelling_an_async_call_ends_the_engines_work():
    async def cancel(seen):
        task = asyncio.create_task(load_model().ainvoke("Go"))
        await asyncio.to_thread(seen.waiting.wait, 60)
        task.cancel()
        await asyncio.wait([task])

    with engine(HANG) as seen:
        asyncio.run(cancel(seen))
        assert seen.hung_up.wait(30)


def test_a_cell_shows_the_wait_and_then_takes_it_away(monkeypatch):
    shown = []
    publisher = SimpleNamespace(publish=lambda data, **options: shown.append(data))
    monkeypatch.setattr(live, "notebook", lambda: SimpleNamespace(display_pub=publisher))
    monkeypatch.setattr(live, "DELAY_SECONDS", 0)
    with engine(HANG), pytest.raises(openai.APITimeoutError):
        load_model(timeout=1).invoke("Go")
    assert "SmolLM3-3B is loading" in shown[0]["text/html"] and "Interrupt" in shown[0]["text/html"]
    assert shown[-1] == {}


def test_a_cell_shows_the_answer_as_it_is_written_but_no_part_of_a_key(monkeypatch):
    shown = []
    publisher = SimpleNamespace(publish=lambda data, **options: shown.append(data))
    monkeypatch.setattr(live, "notebook", lambda: SimpleNamespace(display_pub=publisher))
    monkeypatch.setattr(live, "DELAY_SECONDS", 0)
    with engine([{"response": "It <b>is 102, and sk-abc"}, HANG]), pytest.raises(openai.APITimeoutError):
        load_model(timeout=1).invoke("Go")
    assert "is writing" in (html := shown[-2]["text/html"]) and "It &lt;b&gt;is 102, and <" in html


def test_an_async_stream_whose_reader_blocks_does_not_hold_up_the_next_call():
    async def ask(llm):
        stream = llm.astream("One")
        await anext(stream)
        return pool.submit(llm.invoke, "Two").result(30).content

    with engine("abc" * 200, "Next"), ThreadPoolExecutor() as pool:
        assert asyncio.run(ask(load_model())) == "Next"


@every_way
@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((500, "model requires more system memory (2.6 GiB) than is available (1.1 GiB)"), "too little free memory"),
        ((400, "the input length exceeds the context length"), "Start a new conversation"),
        ([{"response": "Hal"}, {"error": "model runner has unexpectedly stopped"}], "ask your teacher"),
        ([{"response": "Hal"}], "broke off"),
    ],
)
def test_a_failure_gives_its_cause_and_its_fix(ask, reply, words):
    with engine(reply), pytest.raises(openai.APIError, match=words):
        ask(load_model())


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("word " * 200_000, "context"),
        ([{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}], "only text"),
    ],
    ids=["too long", "a picture"],
)
def test_what_the_model_cannot_read_is_refused_unsent(question, words):
    with engine(), pytest.raises(openai.BadRequestError, match=words):
        load_model().invoke(question)


def test_a_shared_engine_names_its_own_model_and_nothing_is_installed(tmp_path):
    os.environ["COURSE_CACHE"] = str(tmp_path)
    with engine("Hi", model="agent-course/ours.v2:latest", family="llama") as seen:
        llm = load_model()
        llm.invoke("Go")
        with pytest.raises(SettingsError, match=r"has ours\.v2\.gguf, not the model that you named"):
            load_model("local:qwen3-4b")
    assert llm.metadata["course_model"].startswith("ours.v2 (shared engine at 127.0.0.1:")
    assert seen.asked[0]["model"] == "agent-course/ours.v2" and "<think>" not in seen.prompts[0]
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(SettingsError, match="did not answer.*COURSE_ENGINE_URL"):
        load_model()
    with engine(model="llama3:latest"), pytest.raises(SettingsError, match="ollama:NAME"):
        load_model()
