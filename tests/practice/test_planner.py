import json
import re
from contextvars import Context
from pathlib import Path
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.tools import StructuredTool, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver

from agent_course import load_model, practice, trace
from helpers import tools as kit
from helpers.agents import build_agent
from tests.support import bfcl
from tests.support.outside import outside

REWORDINGS = [json.loads(line) for line in Path(__file__).with_name("rewordings.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def general():
    return kit.general_tools()


def ask(question, tools):
    return trace(build_agent(load_model("practice"), tools), question)


def calls(run):
    return [(call.name, call.arguments) for call in run.tool_calls]


def like(original, **changes):
    fields = {"name": original.name, "description": original.description, "args_schema": original.tool_call_schema}
    return StructuredTool(
        **{**fields, "func": lambda **arguments: Context().run(original.invoke, arguments), **changes}
    )


@tool
def member_record(name: str) -> str:
    """Get the data of a club member, by the person's name."""
    return json.dumps({"member": name, "shoe size": len(name) + 30})


@tool
def convert(amount: float, unit: Literal["miles", "feet"]) -> str:
    """Convert a distance in kilometres to another unit."""
    return f"{amount} km in {unit}"


def test_the_answer_follows_the_tools_result():
    answer = ask("What is 17*6?", [like(kit.calculator, func=lambda expression: "a purple 9")]).answer
    assert answer == "[practice model] a purple 9"


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("What is 17*6?", "calculator"),
        ("When was Joe Biden born?", "wikipedia"),
        ("what is the current price of AAPL", "web_search"),
        ("whats the date today?", "today"),
        ("Can you give me a random number?", "random_number"),
        ("Sort [3, 1, 2]", "Python_REPL"),
    ],
)
def test_renamed_tools_still_work(general, question, name):
    renamed = {each.name: like(each, name=f"gadget_{n}") for n, each in enumerate(general)}
    run = ask(question, list(renamed.values()))
    assert [(call.name, call.ok) for call in run.tool_calls] == [(renamed[name].name, True)]


@pytest.mark.parametrize(
    ("question", "removed"),
    [
        ("What is 17*6?", {"calculator", "Python_REPL"}),
        ("whats the date today?", {"today"}),
        ("Can you give me a random number?", {"random_number"}),
        ("What is Joe Biden's date of birth?", {"wikipedia", "web_search"}),
        ("Sort [3, 1, 2]", {"Python_REPL"}),
    ],
)
def test_without_the_tool_it_cannot_answer(general, question, removed):
    run = ask(question, [each for each in general if each.name not in removed])
    assert not run.tool_calls
    assert "cannot answer" in run.answer and "COURSE_MODEL" in run.answer


@pytest.mark.parametrize("row", REWORDINGS, ids=lambda row: row["question"][:30])
def test_everyday_rewordings(general, row):
    run = ask(row["question"], general)
    assert set(row["tools"]) <= {call.name for call in run.tool_calls}
    assert re.search(".*".join(map(re.escape, row["facts"])), run.answer, re.DOTALL)


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("300的25%是多少？", "75"),
        ("三乘以十等于多少", "30"),
        ("What's five minus 1,000?", "-995"),
        ("What is twice 3 squared?", "18"),
        ("2,5 vezes 4", "10"),
        ("What is 1.000 + 250?", "251"),
        ("What is 7!?", "5040"),
        ("What is the square root of 144 plus 5?", "17"),
        ("300*25%+10", "85"),
        ("What is 17 % 5?", "2"),
        ("subtract 3 from 10 and then square it", "49"),
        ("Add 302 and 42, multiply that by 12, then divide by 35", "117.942857142857"),
    ],
)
def test_arithmetic_in_words(question, value):
    assert ask(question, [kit.calculator]).answer.endswith(f"= {value}")


@pytest.mark.parametrize(
    "question",
    [
        "What is the sine of 30 plus 1?",
        "What happened on 2020-03-11?",
        "I have 3 apples and eat 2 + 1",
        "and that times 2?",
    ],
)
def test_it_does_not_calculate_what_it_only_half_understands(question):
    assert not ask(question, [kit.calculator]).tool_calls


def test_it_writes_no_code_that_would_ignore_a_condition(general):
    assert not ask("Sum the even numbers in [1, 2, 3, 4]", general).tool_calls


def test_a_two_number_tool_is_used_only_for_its_own_operation():
    run = ask("quanto é 2.13 vezes 3.12 e pega o resultado disso e multiplica por 2?", [kit.multiply])
    assert [call.arguments for call in run.tool_calls] == [{"a": 2.13, "b": 3.12}, {"a": 6.6456, "b": 2}]
    assert not ask("What is 3 + 4?", [kit.multiply]).tool_calls


def test_a_new_tool_gets_its_number_and_option(general):
    run = ask("Convert 12.5 kilometres to feet", [*general, convert])
    assert calls(run) == [("convert", {"amount": 12.5, "unit": "feet"})]


@pytest.mark.parametrize("question", ["Convert 80 EUR to USD", "convert 80 to usd from eur"])
def test_two_parameters_with_the_same_options_get_one_each(question):
    @tool
    def exchange(amount: float, source: Literal["USD", "EUR"], target: Literal["USD", "EUR"]) -> str:
        """Convert money."""
        return "done"

    assert calls(ask(question, [exchange])) == [("exchange", {"amount": 80, "source": "EUR", "target": "USD"})]


def test_a_flag_is_set_when_named_and_never_when_denied():
    @tool
    def password(length: int, symbols: bool = True) -> str:
        """Make a password."""
        return "done"

    assert calls(ask("A password of length 9, with symbols", [password])) == [
        ("password", {"length": 9, "symbols": True})
    ]
    assert not calls(ask("A password of length 9, without symbols", [password]))
    assert not calls(ask("A password of length 9, no symbols", [password]))


def test_from_and_to_say_which_name_goes_where():
    @tool
    def route(origin: str, destination: str) -> str:
        """Plan a route."""
        return "done"

    run = ask("Plan a route to Lyon from Turin", [route])
    assert calls(run) == [("route", {"origin": "Turin", "destination": "Lyon"})]


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("Get the data of Noor D'Ávila", "Noor D'Ávila"),
        ("Noor is here. Get her data.", "Noor"),
        ("get íris luz's data", "íris luz"),
        ('Get the data of "Noor and Sons"', "Noor and Sons"),
    ],
)
def test_a_name_is_found_whole(question, name):
    assert calls(ask(question, [member_record])) == [("member_record", {"name": name})]


def test_a_students_own_tools_beat_the_reference_tools(general):
    @tool
    def days_between(start: str, end: str) -> int:
        """Counts the days from one date to another. Write both as YYYY-MM-DD."""
        return 0

    @tool
    def my_tool(text: str) -> int:
        """Counts the words in a text."""
        return 0

    tools = [*general, days_between, my_tool]
    assert calls(ask('How many words are in "big red fox"?', tools)) == [("my_tool", {"text": "big red fox"})]
    run = ask("How many days from 2030-01-01 to 2030-01-31?", tools)
    assert calls(run) == [("days_between", {"start": "2030-01-01", "end": "2030-01-31"})]


def test_it_asks_for_an_argument_it_cannot_fill():
    run = ask("Convert 12 kilometres", [convert])
    assert not run.tool_calls
    assert "`convert`" in run.answer and "`unit`" in run.answer


def test_two_names_make_two_calls_in_one_reply_and_both_results_are_quoted():
    run = ask("Quais os dados de Íris e da Maria da Luz?", [member_record])
    assert [call.arguments["name"] for call in run.tool_calls] == ["Íris", "Maria da Luz"]
    assert len(run.model_calls) == 2
    assert '"shoe size": 34' in run.answer and '"shoe size": 42' in run.answer


def test_after_an_error_it_tries_one_other_tool(general):
    broken = like(kit.calculator, func=lambda expression: "Error: out of order")
    assert ask("What is 17*6?", [broken, general[1]]).answer.endswith("102")
    run = ask("What is 17*6?", [like(broken, name=f"broken_{n}") for n in range(3)])
    assert len(run.tool_calls) == 2
    assert "out of order" in run.answer


def test_steps_chain_across_turns_of_one_thread():
    agent = build_agent(load_model("practice"), [kit.calculator, member_record], checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    trace(agent, "What is 6 times 7?", thread)
    assert trace(agent, "and that times 2?", thread).answer.endswith("= 84")
    trace(agent, "Get the data of Íris", thread)
    assert calls(trace(agent, "Get her data", thread)) == [("member_record", {"name": "Íris"})]


def test_it_picks_the_right_tool_on_bfcl():
    counts = bfcl.score(outside("bfcl/multiple.jsonl"))
    assert counts["questions"] == 100
    assert counts["right tool"] >= 90


PIECES = "add|sort|of|and then|that|[|]|(|)|,|%|-|^|1e9|007|1,5|1.2.3,4|٣|½|two|十|Noor|'s|\"|`|的|é|\n|:|\u0301| "


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.text(max_size=40) | st.lists(st.sampled_from(PIECES.split("|")), max_size=12).map(" ".join))
def test_any_text_gets_the_same_well_formed_reply_twice(general, question):
    tools = [convert_to_openai_tool(each) for each in [*general, kit.multiply, member_record, convert]]
    request = {"messages": [{"role": "user", "content": question}], "tools": tools}
    reply = practice.complete(request)
    message = reply["choices"][0]["message"]
    assert message.get("tool_calls") or message["content"].startswith("[practice model]")
    assert practice.complete(request) == reply


@pytest.mark.parametrize(
    "question", ["1 + " * 2000 + "1", "What is 1 + 1, " + "add 1, " * 60], ids=["long", "many steps"]
)
def test_a_huge_question_is_refused(general, question):
    run = ask(question, general)
    assert not run.tool_calls
    assert "more than 4000 characters or 50 steps" in run.answer
