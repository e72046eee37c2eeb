import json

import pytest

from agent_course import load_model, scripted_model
from agent_course.evaluation import evaluate
from helpers.agents import build_agent
from helpers.tools import calculator

SUM = {"question": "What is 17*6?", "facts": ["102"]}
CALL = {"name": "calculator", "args": {"expression": "17*6"}}


def judged(*verdicts, answer="It is 102, a prime."):
    agent = build_agent(scripted_model(*[CALL, answer] * len(verdicts)), [calculator])
    return evaluate(agent, [SUM], repeat=len(verdicts), judge=scripted_model(*verdicts))


def test_the_verdict_is_kept_apart_from_the_pass_and_names_the_judge():
    no, yes = ({"reason": "<b>No result says prime.", "supported": each} for each in (False, True))
    report = judged(json.dumps(no), json.dumps(yes), "I cannot say.")
    assert (report.passed, len(report.unsupported)) == (3, 1)
    data = report.to_dict()
    assert [result["verdict"]["supported"] for result in data["results"]] == [False, True, None]
    assert data["judge"].startswith("scripted replies") and data["model_calls"] == 6
    assert "1 of 2 answers, in the judge's opinion; 1 not judged" in str(report)
    assert "says the judge: What is 17*6?\n  <b>No result says prime." in str(report)
    assert "&lt;b&gt;No result says prime." in report._repr_mimebundle_()["text/html"]


def test_without_a_judge_the_report_speaks_of_none():
    report = evaluate(build_agent(scripted_model(CALL, "102"), [calculator]), [SUM])
    assert "judge" not in str(report).lower() and report.to_dict()["results"][0]["verdict"] is None


@pytest.mark.parametrize("name", ["practice", "recorded"])
def test_a_stand_in_cannot_judge(name):
    with pytest.raises(Exception, match="The judge must be a real model"):
        evaluate(build_agent(scripted_model("102"), []), [SUM], judge=load_model(name))
