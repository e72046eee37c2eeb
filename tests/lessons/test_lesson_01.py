import re

import pytest
from langchain.agents import create_agent
from langchain_classic.agents import initialize_agent
from langchain_community.agent_toolkits.load_tools import load_tools

from agent_course import check, load_model
from helpers.agents import build_agent
from helpers.tools import calculator, wikipedia
from tests.support.lessons import ran

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def test_llm_math_observes_75():
    assert re.search(r"Observation: Answer: 75\b", ran("01").output_of('classic_agent.invoke("What is 25%'))


def test_wikipedia_observes_the_author_in_both_forms():
    observation = ran("01").output_of('classic_agent.invoke("西游记').partition("Observation:")[2]
    assert "Wu Cheng'en" in observation.partition("Final Answer:")[0]
    assert "Wu Cheng'en" in ran("01").output_of('{"messages": "西游记')


def test_the_template_shows_the_tools_and_both_gaps():
    shown = ran("01").output_of("prompt.template")
    assert all(part in shown for part in ["[Calculator, wikipedia]", "{input}", "{agent_scratchpad}"])


def test_the_parser_refuses_plain_prose():
    assert "Missing 'Action:'" in ran("01").output_of("except OutputParserException")


def test_numexpr_gets_the_power_wrong_and_the_calculator_right():
    assert ran("01").output_of("numexpr.evaluate").strip() == "8"
    assert "2^10 = 1024" in ran("01").output_of("for expression in")


def test_todays_form_has_75_in_a_tool_message():
    assert re.search(r"Name: calculator\s+.* = 75\n", ran("01").output_of("pretty_print"))


def first_tool_only(step, tools):
    return tools[0].invoke(step.tool_input)


def crashes_on_a_made_up_name(step, tools):
    return {tool.name: tool for tool in tools}[step.tool].invoke(step.tool_input)


def names_no_tools(step, tools):
    return next((tool.invoke(step.tool_input) for tool in tools if tool.name == step.tool), "No such tool.")


MISTAKES = [
    ("01.1", "Action: Calculator\nAction Input: 240 * 0.35\nObservation: 84", "Only the loop"),
    ("01.1", "Final Answer: 84", "too soon"),
    ("01.1", "Action: Calculator", "Action Input"),
    ("01.1", "Action: llm-math\nAction Input: 240 * 0.35", "exactly as the prompt"),
    ("01.1", "Action: calculator\nAction Input: 240 * 0.35", "exactly as the prompt"),
    ("01.1", "Action: Calculator\nAction Input: 240 * 35", "8400"),
    ("01.1", "Action: Calculator\nAction Input: 84", "yourself"),
    ("01.2", first_tool_only, "you ran shout"),
    ("01.2", crashes_on_a_made_up_name, "made-up name"),
    ("01.2", names_no_tools, "Name every tool"),
    ("01.2", lambda step, tools: {}[step.tool], "tools you are given"),
    ("01.3", lambda llm: initialize_agent(load_tools(["llm-math"], llm=llm), llm), "still the classic"),
    ("01.3", lambda llm: create_agent(llm, [*load_tools(["llm-math"], llm=llm), wikipedia]), "still llm-math"),
    ("01.3", lambda llm: create_agent([calculator, wikipedia], llm), "order"),
    ("01.3", lambda llm: create_agent(llm, [calculator]), "look things up"),
    ("01.3", lambda llm: create_agent(llm, [wikipedia]), "1024"),
    ("01.3", lambda llm: create_agent(load_model("practice"), [calculator, wikipedia]), "llm that make_agent"),
]


@pytest.mark.parametrize(
    ("label", "answer"),
    [
        ("01.1", "\n    Thought: a sum.\n    Action: Calculator\n    Action Input: What is 35% of 240?\n    "),
        ("01.1", 'Action: Calculator\nAction Input: "240 * 35 / 100"'),
        ("01.3", lambda llm: build_agent(llm, [wikipedia, calculator])),
    ],
)
def test_other_right_answers_pass(label, answer):
    assert check(label, answer)


def test_a_real_models_thoughts_stand_beside_the_students_model():
    shown = " ".join(ran("01").output_of("thoughts.jsonl").split())
    assert "recording of SmolLM2" in shown and "practice model" in shown and "Answer: 1942" in shown
