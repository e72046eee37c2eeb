import re

import pytest
from langchain_core.tools import StructuredTool

from agent_course import check
from tests.support.lessons import ran


def test_the_trace_nests_the_specialists_look_up_inside_the_supervisors_call():
    shown = ran("14").output_of('{"messages": simple}')
    assert re.search(r"^Tool +university_specialist", shown, re.MULTILINE)
    assert re.search(r"^ +\| Result .*paula\.arruda@example\.org", shown, re.MULTILINE)


def test_the_supervisor_and_the_specialist_are_offered_different_tools():
    offered = re.findall("offered: (.*)", ran("14").output_of("offered:"))
    assert ["find_contacts" in tools for tools in offered] == [False, True, True, False]


def test_a_specialist_does_not_know_who_her_is():
    assert "cannot work out `student`" in ran("14").output_of("university_specialist.invoke")


def test_each_specialist_gets_its_part_and_the_answer_has_both():
    first, second, answer = ran("14", "nobody").printed_by('{"messages": both}')
    assert re.match("student_specialist <- .*Ana", first) and re.match("university_specialist <- .*UNIFESO", second)
    assert "4 in mathematics" in answer and "paula.arruda@example.org" in answer


def test_the_team_makes_more_calls_and_writes_more_tokens():
    calls, _, out = re.findall(r"(?m)(\d+) +(\d+)$", ran("14", "nobody").output_of("solo = "))
    assert calls == ("2", "6") and int(out[0]) < int(out[1])


def wrapper(pick=lambda messages: messages[-1].text, asked=str):
    def as_tool(agent, name, description):
        def ask(question: str):
            return pick(agent.invoke({"messages": asked(question)})["messages"])

        return StructuredTool.from_function(ask, name=name, description=description)

    return as_tool


def pricer(count=lambda tokens: tokens, per=1e6, calls=slice(None)):
    def cost(run, price_in, price_out):
        chosen = run.model_calls[calls]
        return sum(count(c.input_tokens) * price_in + count(c.output_tokens) * price_out for c in chosen) / per

    return cost


MISTAKES = [
    ("14.1", lambda agent, name, description: agent, "return the tool"),
    ("14.1", wrapper(pick=lambda messages: messages[-1]), "not text"),
    ("14.1", wrapper(pick=lambda messages: messages[0].text), "last message only"),
    ("14.1", wrapper(pick=str), "last message only"),
    ("14.1", wrapper(asked=lambda question: "question"), "never got the question"),
    ("14.2", 3, "as text"),
    ("14.3", lambda *given: pricer()(*given) // 1, "cost 4.75"),
    ("14.3", pricer(per=1), "divide by"),
    ("14.3", pricer(calls=slice(1)), "every call"),
    ("14.3", pricer(), "cost is unknown"),
    ("14.3", pricer(count=lambda tokens: tokens or 0), "cost is unknown"),
    ("14.3", lambda run, price_in, price_out: "4", "as a number"),
]


@pytest.mark.parametrize(
    "description", ["Knows the school's books.", "library books borrow open banana banana banana banana"]
)
def test_a_description_is_not_judged_and_gets_one_to_compare_with(description):
    result = check("14.2", description)
    assert result.status == "not_judged" and "Compare yours" in result.message
