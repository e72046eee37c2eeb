import json

import pytest
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver

from agent_course import load_model
from agent_course.evaluation import evaluate, interval
from agent_course.evaluation._facts import missing
from agent_course.evaluation._questions import read_questions
from helpers.agents import build_agent
from helpers.tools import advisor_tools, calculator, class_tools, general_tools, today
from tool_runtime.paths import DATA

COURSE = DATA / "questions.jsonl"
SUM = {"question": "What is 17*6?", "tools": ["calculator"], "facts": ["102"]}


@pytest.fixture(scope="module")
def agent():
    return build_agent(load_model("practice"), [calculator, today], checkpointer=InMemorySaver())


@pytest.fixture(scope="module")
def course():
    """Each of the course's questions, with the practice model's result."""
    tools = {"general": general_tools(), "advisor": advisor_tools() + class_tools()}
    rows, pairs = [json.loads(line) for line in COURSE.read_text("utf-8").splitlines()], []
    for offer in tools:
        chosen = [row for row in rows if row["offer"] == offer]
        for row in chosen:  # It quotes the tools, which write English.
            if row.pop("language") != "en":
                row["facts"] = [fact for fact in row["facts"] if fact not in (["não"], ["sim", "bom", "boa"])]
        report = evaluate(build_agent(load_model("practice"), tools[offer]), chosen)
        pairs += zip(read_questions(chosen), report.results, strict=True)
    return pairs


def test_the_practice_model_passes_every_question_from_the_lessons(course):
    lessons = [result for row, result in course if row.note.startswith("lesson")]
    assert len(lessons) >= 49 and len(course) - len(lessons) >= 40
    assert [(result.question, result.reason) for result in lessons if not result.passed] == []


def test_the_expected_facts_are_in_the_tools_own_output(course):
    direct = {  # Wordings that the practice model refuses, and the calls that answer them.
        "Here are my quiz marks": [{"query": "min([82, 67, 90, 73, 58])"}],
        "whats aapl at": [{"query": "AAPL price"}],
        "i need the current date": [{}],
        "surprise me": [{}],
        "Thinking of teaming": [{"student": "Bianca", "partner": "Ariel"}],
        "where does bianca": [{"student": "bianca"}],
        "compare ana, bianca": [{"students": ["ana", "bianca", "marcos"]}],
        "marcos needs": [{"student": "marcos", "subject": "mathematics"}],
        "I'm meeting the parents": [{"name": "Ana"}, {"name": "Marcos"}],
        "A Bianca está na dúvida": [{"student": "Bianca", "universities": ["UFRJ", "Unicamp"]}],
        "Preciso de um resumo": [{"name": "Marcos"}],
        "será que dá certo": [{"student": "Ana", "partner": "Bianca", "subject": "mathematics"}],
        "A parent asked": [{"name": "UFRJ"}],
        "What universities can our": [{}],
        "Ariel is torn": [{"student": "Ariel", "universities": ["UFRJ", "USP"]}],
        "any good options for ariel": [{"student": "Ariel", "among": "beyond_favourites"}],
        "Tirando as que": [{"student": "Ana", "among": "beyond_favourites"}],
        "Who is failing": [{"subject": "maths", "show": "failing"}],
        "Quem está reprovando": [{"subject": "física", "show": "failing"}],
        "Who graduates": [{"graduation_year": 2027}],
        "Quantos alunos": [{"graduation_year": 2029}],
        "Who are the top": [{"subject": "physics", "show": "best", "limit": 5}],
        "What is the class": [{"subject": "history"}],
        "Which students have": [{"subject": "computing", "above": 9}],
        "Whose marks": [{"direction": "falling"}],
        "Is Ana getting": [{"student": "Ana", "subject": "mathematics"}],
        "Quem mais melhorou": [{"direction": "rising"}],
        "Recommend a university for Ana, but": [{"student": "Ana", "exclude": ["UNICAMP"]}],
        "Which university outside": [{"student": "Ana", "exclude": ["Brazil"]}],
    }
    tools = {tool.name: tool for tool in general_tools() + advisor_tools() + class_tools()}
    for row, result in course:
        outputs = [call.result for call in result.run.tool_calls]
        if calls := next((value for start, value in direct.items() if row.text.startswith(start)), None):
            outputs = [tools[row.tools[0][0]].invoke(arguments) for arguments in calls]
        assert missing(row.facts, "\n".join(outputs), ordered=row.ordered) == [], row.text


def test_no_fact_check_is_met_by_an_echo_and_a_parrot_passes_only_the_greetings():
    assert [row.text for row in read_questions(COURSE) if row.facts and not missing(row.facts, *[row.text] * 2)] == []
    report = evaluate(RunnableLambda(lambda question: question), COURSE)
    assert [result.question for result in report.results if result.passed] == ["Olá!", "Hello!"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"tools": [["today", "calculator"]], "absent": ["103"]}, ""),
        ({"tools": ["today"]}, "Expected today, but it called calculator."),
        ({"tools": ["calculator"] * 2}, "Expected calculator, then calculator, but it called calculator."),
        ({"tools": []}, "Expected no tool, but it called calculator."),
        ({"facts": [["10", "1020"]]}, 'The answer lacks "10" or "1020".'),
        ({"absent": ["102"]}, 'The answer should not say "102".'),
        ({"question": "What is 1/0?", "facts": []}, "Expected calculator, but it called calculator (failed)."),
    ],
)
def test_a_failure_gives_its_reason(agent, change, reason):
    assert evaluate(agent, [SUM | change]).results[0].reason == reason


def test_tools_must_come_in_order(agent):
    row = {"question": "What is 17*6? And then what is the date today?"}
    report = evaluate(agent, [row | {"tools": ["calculator", "today"]}, row | {"tools": ["today", "calculator"]}])
    assert [result.passed for result in report.results] == [True, False]


def test_repeats_start_afresh_and_do_not_narrow_the_interval(agent):
    report = evaluate(agent, [SUM, {"question": "What is 2+2?", "facts": ["5"]}], repeat=3)
    assert (report.passed, report.total, report.rate, report.interval) == (3, 6, 0.5, interval(1, 2))
    assert {len(result.run.model_calls[0].messages) for result in report.results} == {1}


def test_the_interval_is_wilsons():
    assert interval(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    with pytest.raises(ValueError, match="3 of 2"):
        interval(3, 2)


def test_an_unknown_tool_or_a_bad_repeat_is_refused(agent):
    with pytest.raises(ValueError, match="Question 1: .* 'calc'. Use: calculator, today"):
        evaluate(agent, [SUM | {"tools": ["calc"]}])
    with pytest.raises(ValueError, match="whole number"):
        evaluate(agent, [SUM], repeat=0)


def test_an_interruption_keeps_the_finished_runs():
    answers = ["102"]

    def answer(question):
        if not answers:
            raise KeyboardInterrupt
        return answers.pop()

    assert "1 of 3 runs finished" in str(evaluate(RunnableLambda(answer), [SUM], repeat=3))


def test_the_notebook_view_labels_the_stand_in_and_keeps_text_as_text(agent):
    html = evaluate(agent, [{"question": "<script>x</script>", "facts": ["<img y>"]}])._repr_mimebundle_()["text/html"]
    assert "stand-in" in html and "(estimated)" in html
    assert "&lt;script&gt;" in html and "<script" not in html and "<img y" not in html
