import json
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain_classic.agents import AgentType, initialize_agent
from langchain_core.tools import Tool
from langgraph.checkpoint.memory import InMemorySaver

from agent_course import load_model, trace
from agent_course.tracing import Run, ToolCall
from agent_course.tracing._steps import Message, ModelCall
from helpers.agents.build import INSTRUCTIONS, build_agent
from helpers.tools import advisor_tools, general_tools

DATA = Path(__file__).parents[2] / "data"
ANA = '{"name": "Ana Concei\\u00e7\\u00e3o", "scores": {"mathematics": 9.5}, "cities": ["São Paulo"], "land": "Brazil"}'


def marks(result, answer):
    steps = [
        ModelCall(messages=[Message(role="user", content="Well?")], tools=[]),
        ToolCall(arguments={}, result=result),
    ]
    ending = {"stopped": "answered", "reason": "", "error": None, "output": None, "seconds": 0}
    calls = {"model_calls": steps[:1], "tool_calls": steps[1:], "steps": steps}
    return Run(question="Well?", model="scripted", answer=answer, **ending, **calls).unsupported


@pytest.mark.parametrize(
    ("result", "answer"),
    [
        ("300*0.25 = 75.0", "25% of 300 is 75."),
        ("300*25% = 75", "Multiplying by 0.25 gives **75.0**."),
        ("123*456 = 56088", "It is 56,088, or 56.088, or 56 088, or $56{,}088$."),
        ("132912", "答案是13,2912。"),
        ("117.93891", "It is 117.94, or 117,94, or 117.93, so roughly 118."),
        ("1234567", "That is 1.2 million, about 1,235,000, 123万 or 1.23e6."),
        ("2.5 million", "It is 2,500,000."),
        ("[3,1,2]", "Sorted: 1, 2, 3, or [1,2,3]."),
        ("2026-12-25", "Today is Friday, December 25, 2026 (25th Dec, 25/12/2026)."),
        ("2026-12-25", "Hoje é 25 de Dezembro de 2026. 今天是2026年12月25日。"),
        ("born November 20, 1942", "他出生于1942年11月20日。"),
        (ANA, "## Student Profile\n1. **Full Name:** Ana Conceicao\n2. **Top Mark**: 9.5\n3) Home City: SAO PAULO"),
        (ANA, "**Key Strengths**\n\n- Strong in Mathematics\n- Keen\n\nStep 4: Apply early."),
        (ANA, "| School Subject | Final Mark |\n|---|---|\n| Mathematics | 9.5 |"),
        (ANA, "Certainly! Ana's best mark is 9.5. However, I'm unsure. Contact Ana, who is Brazilian. Overall, good."),
        (ANA, "A nota de Ana Conceição em Matemática é 9,5. Ela mora em São Paulo, no Brasil."),
        (ANA, "Ana的数学成绩是9.5分，她住在São Paulo。\n1、很好"),
        ("Ana", "Ana\n\n[Replay: Recorded on 2026-12-25 by Some Model. The reply is the recorded one.]"),
        ("Ana", "Use `Counter(5)`:\n```python\nprint(Counter(7))\n```"),
    ],
)
def test_a_faithful_rewording_is_unmarked(result, answer):
    assert marks(result, answer) == []


@pytest.mark.parametrize(
    ("result", "answer", "invented"),
    [
        ("", "Joe Biden was born on December 19, 1942.", ["Joe Biden", "December", "19", "1942"]),
        ("Joe Biden, born 1942-11-20", "Joe Biden was born on December 19, 1942.", ["December", "19"]),
        ("Ana", "Ana is 17 years old and has 8.5 in maths.", ["17", "8.5"]),
        ("Ana", "- **Name:** Ana Souza\n- Age: 16\n- City: Recife\n1. Mark: 85%", ["Souza", "16", "Recife", "85"]),
        ("Ana", '```json\n{"Full Name": "Ana Lima", "age": 20}\n```', ["Lima", "20"]),
        ("Ana", "Ana tem 17 anos e estuda na USP, em São Paulo.", ["17", "USP", "São Paulo"]),
        ("Ana", "Ana今年17岁。", ["17"]),
        ("Gabriel, Mateus", "It is Gabriela or Matheus.", ["Gabriela", "Matheus"]),
        ("123*456 = 56088", "It is 56,089, or 560, or 123,456.", ["56,089", "560", "123,456"]),
        ("117.93891", "It is 117.95.", ["117.95"]),
        (ANA, "Ana has 9.4.", ["9.4"]),
    ],
)
def test_an_invention_is_listed_as_it_is_spelt(result, answer, invented):
    assert marks(result, answer) == invented


def test_a_huge_result_is_searched_to_its_end():
    result = "Some words and 12.5 more. " * 200_000 + "Zelda 77.123"
    assert marks(result, "I found Zelda with 77.12, and Link with 3. " + "9" * 5000) == ["Link", "3", "9" * 5000]


def test_a_line_of_markdown_marks_does_not_hang_the_check():
    assert marks("", "*" * 19_000 + " 7") == ["7"]


def test_the_system_prompt_and_earlier_turns_are_sources(scripted, times):
    llm = scripted([("times", {"a": 6, "b": 7})], "Done.", "For Bia at Elm School it was 42, not 43.")
    agent = create_agent(llm, [times], system_prompt="You work at Elm School.", checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    trace(agent, "I am Bia. Six sevens?", thread)
    assert trace(agent, "Again?", thread).unsupported == ["43"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_models_own_thoughts_are_no_source(scripted):
    llm = scripted(" She is 17.\nAction: look\nAction Input: Ana", "Final Answer: Ana is 17, with a mark of 88.")
    agent = initialize_agent([Tool("look", lambda _: "Ana 88", "Look.")], llm, AgentType.ZERO_SHOT_REACT_DESCRIPTION)
    assert trace(agent, "Who?").unsupported == ["17"]


def test_no_answer_of_the_practice_model_is_marked(monkeypatch):
    monkeypatch.setenv("COURSE_LOOKUPS", "offline")
    offers = {"general": general_tools(), "advisor": advisor_tools()}
    offers["all"] = offers["general"] + offers["advisor"]
    agents = {k: build_agent(load_model("practice"), tools, system_prompt=INSTRUCTIONS) for k, tools in offers.items()}
    rows = [json.loads(line) for line in (DATA / "questions.jsonl").read_text(encoding="utf-8").splitlines()]
    rows += [{"question": "Sing!"}, {"question": "la " * 9000}, {"question": "Multiply."}]
    runs = [trace(agents[row.get("offer", "all")], row["question"]) for row in rows]
    assert all(run.answer for run in runs)
    assert {run.answer: run.unsupported for run in runs if run.unsupported} == {}
