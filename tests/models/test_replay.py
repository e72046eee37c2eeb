import asyncio
import json
import os
import warnings
from contextlib import contextmanager
from datetime import date

import nbformat
import pytest
from langchain.agents import create_agent
from langchain_classic.agents import initialize_agent
from langchain_classic.chains import LLMMathChain
from langchain_core.output_parsers import JsonOutputParser
from langchain_core.tools import Tool

from agent_course import load_model, trace
from agent_course.models import _recording
from agent_course.settings import SettingsError
from tests.support import lessons
from tests.support.strict_server import KEY, LoopbackServer

QUESTION = "Roll a die"
ROLL = {"tool_calls": [{"id": "call_0", "type": "function", "function": {"name": "die", "arguments": '{"x": "6"}'}}]}
LINE = " I should roll.\nAction: die\nAction Input: 6\nObservation: invented\nThought: done\nFinal Answer: invented"
BLOB = 'Thought: roll\nAction:\n```\n{"action": "die", "action_input": "6"}\n```\nObservation: invented'
FORMS = {"tools": ROLL, "zero-shot-react-description": LINE, "chat-zero-shot-react-description": BLOB}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "run.jsonl"


@contextmanager
def recording(file, *replies):
    """A model whose server gives these replies in turn. A function is called with the request."""
    script = iter(replies)

    def answer(path, headers, body):
        reply = next(script)
        reply = reply(json.loads(body)) if callable(reply) else reply
        message = {"role": "assistant", "content": None, **(reply if isinstance(reply, dict) else {"content": reply})}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": 7, "completion_tokens": 2, "total_tokens": 9}
        return 200, "application/json", json.dumps({"id": "1", "model": "tiny", "choices": [choice], "usage": usage})

    with LoopbackServer(answer) as server:
        os.environ.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY=KEY, _COURSE_RECORD_TO=str(file))
        yield load_model("openai:tiny")
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "_COURSE_RECORD_TO"):
        del os.environ[name]


def replay(file):
    return load_model(f"replay:{file}")


def agent(llm, form="tools", result="4", description="Rolls a die.", **options):
    tools = [Tool("die", lambda sides: result, description)]
    if form == "tools":
        return create_agent(llm, tools, **options)
    with warnings.catch_warnings(action="ignore"):
        return initialize_agent(tools, llm, agent=form, **options)


def final(form, text):
    return text if form == "tools" else f" I know.\nFinal Answer: {text}"


def record_a_roll(file, form="tools"):
    with recording(file, FORMS[form], final(form, "A four")) as llm:
        assert trace(agent(llm, form), QUESTION).answer == "A four"


@pytest.mark.parametrize("form", FORMS)
def test_an_agent_replays_under_the_recordings_label(file, form):
    record_a_roll(file, form)
    run = trace(agent(replay(file), form), QUESTION)
    assert (run.answer, [call.result for call in run.tool_calls]) == ("A four", ["4"])
    assert run.to_dict()["model"] == f"recording of tiny, made on {date.today()}"
    calls = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()[1:]]
    assert [call["question"] for call in calls] == [QUESTION] * 2


@pytest.mark.parametrize("form", FORMS)
def test_repeats_keep_their_order_and_their_paths_and_start_again(file, form):
    roll = FORMS[form]
    with recording(file, roll, final(form, "A"), final(form, "B"), roll, roll, final(form, "C")) as llm:
        for _ in range(3):
            trace(agent(llm, form), QUESTION)
    paths = [("A", 1), ("B", 0), ("C", 2)]
    again = agent(replay(file), form)

    def path(_):
        run = trace(again, QUESTION)
        return run.answer, len(run.tool_calls)

    assert list(map(path, range(6))) == paths * 2


def test_a_later_turn_belongs_to_its_own_conversation(file):
    def chat(llm, opening):
        first = agent(llm).invoke({"messages": [("user", opening)]})
        return agent(llm).invoke({"messages": [*first["messages"], ("user", "And again?")]})["messages"][-1].content

    with recording(file, ROLL, "Done", "after one", ROLL, "Done", "after two") as llm:
        chat(llm, "one"), chat(llm, "two")
    assert chat(replay(file), "two") == "after two"
    with pytest.raises(SettingsError, match="has that question, but with another prompt"):
        replay(file).invoke("And again?")


def test_each_prompt_and_description_gets_its_own_reply(file):
    variants = [{}, {"description": "Vague."}, {"system_prompt": "Be brief."}]
    with recording(file, "0", "1", "2") as llm:
        for options in variants:
            trace(agent(llm, **options), QUESTION)
    llm = replay(file)
    assert [trace(agent(llm, **variants[n]), QUESTION).answer for n in (2, 1, 1, 0)] == ["2", "1", "1", "0"]


def test_llm_math_and_json_prompts_replay(file):
    def both(llm, sum_="17 times 6"):
        parser = JsonOutputParser()
        with warnings.catch_warnings(action="ignore"):
            answer = LLMMathChain.from_llm(llm).invoke(sum_)["answer"]
        return answer, (llm | parser).invoke(f"Name a city. {parser.get_format_instructions()}")

    with recording(file, "```text\n17 * 6\n```\n```output\n1\n```", '{"city": "Recife"}') as llm:
        both(llm)
    assert both(replay(file)) == ("Answer: 102", {"city": "Recife"})
    with pytest.raises(SettingsError, match='"17 times 7" was not recorded'):
        both(replay(file), "17 times 7")


def test_what_was_not_recorded_says_so_and_lists_what_was(file):
    record_a_roll(file)
    with pytest.raises(SettingsError, match=f'"Toss a coin" was not recorded in run.jsonl.\nIt has .*\n  "{QUESTION}"'):
        agent(replay(file)).invoke({"messages": "Toss a coin"})


def test_streams_and_async_calls_are_recorded_and_replayed(file):
    async def pieces(llm):
        return [chunk async for chunk in llm.astream("Count")]

    with recording(file, "one two\u2028three") as llm:
        assert "".join(chunk.content for chunk in asyncio.run(pieces(llm))) == "one two\u2028three"
    for chunks in (list(replay(file).stream("Count")), asyncio.run(pieces(replay(file)))):
        assert [chunk.content for chunk in chunks if chunk.content] == ["one ", "two\u2028", "three"]
        assert sum(chunks[1:], chunks[0]).usage_metadata["total_tokens"] == 9


def echo(body):
    return body["messages"][-1]["content"]


def test_parallel_calls_each_get_a_whole_line(file):
    questions = [f"{n} " + "x" * 20_000 for n in range(12)]
    with recording(file, *[echo] * 12) as llm:
        llm.batch(questions)
    assert [reply.content for reply in replay(file).batch(questions)] == questions


def test_keys_are_hidden_and_the_question_still_replays(file):
    pasted, os.environ["OTHER_API_KEY"] = "sk-proj-" + "Ab1" * 12, "plain-secret-value"
    question = f"Use {KEY} or\n{pasted} or plain-secret-value for the task-with-a-very-long-name"
    call = {"id": "1", "type": "function", "function": {"name": "die", "arguments": json.dumps({"x": f"\n{pasted}"})}}
    with recording(file, {"tool_calls": [call]}, question) as llm:
        trace(agent(llm, result=pasted), question)
    assert not [key for key in (KEY, pasted, "plain-secret-value") if key in file.read_text(encoding="utf-8")]
    answer = trace(agent(replay(file), result=pasted), question).answer
    assert answer == "Use [hidden] or\n[hidden] or [hidden] for the task-with-a-very-long-name"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_replays(file, encoding):
    record_a_roll(file)
    file.write_bytes(file.read_text(encoding="utf-8").replace("\n", "\r\n\r\n").encode(encoding))
    assert trace(agent(replay(file)), QUESTION).answer == "A four"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "not a recording"),
        (lambda data: b'{"question": "x"}\n', "not a recording"),
        (lambda data: b"[" * 100_000, "not a recording"),
        (lambda data: b"\x89PNG\xff", "line 1, column 1 has a byte"),
        (lambda data: data.replace(b'"version": 1', b'"version": 2'), "Update the course"),
        (lambda data: data.replace(b'"date": "', b'"date": "x'), "needs a version, a model and a date"),
        (lambda data: data.splitlines()[0], "no model calls"),
        (lambda data: data[:-20], "Line 3 of run.jsonl is damaged"),
        (lambda data: data.replace(b'"A four"', b"4"), "Line 3 of run.jsonl is damaged"),
        (lambda data: data + b"[]\n", "Line 4 of run.jsonl is damaged"),
        (lambda data: data + b" " * 200_000, "over the limit of 200,000 bytes"),
    ],
)
def test_a_bad_file_gets_a_clear_error(file, damage, message, monkeypatch):
    monkeypatch.setattr(_recording, "MAX_BYTES", 200_000)
    record_a_roll(file)
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(SettingsError, match=message):
        replay(file)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("change", [{"result": "5"}, {"description": "Rolls one die."}])
def test_any_difference_is_refused(file, form, change):
    record_a_roll(file, form)
    question = {"messages": [("user", QUESTION)]} if form == "tools" else QUESTION
    with pytest.raises(SettingsError, match="with another prompt, tool, option or tool result"):
        agent(replay(file), form, **change).invoke(question)


def test_a_lesson_that_has_outgrown_its_recording_fails_even_if_it_catches_the_error(file):
    with recording(file, "Hello") as llm:
        llm.invoke([("system", "Be brief."), ("user", "Hi")])
    source = f"""
from contextlib import suppress
from agent_course import load_model
llm = load_model({f"replay:{file}"!r})
assert llm.invoke([("system", "Be brief."), ("user", "Hi")]).content == "Hello"
with suppress(Exception):
    llm.invoke([("system", "Be kind."), ("user", "Hi")])
"""
    path = file.with_name("lesson.ipynb")
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), path)
    failure = lessons.execute(path, "practice")["failure"]
    assert '"Hi" was not recorded in run.jsonl' in failure
