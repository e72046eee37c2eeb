import json
import os

import pytest
from typer.testing import CliRunner

from agent_course.cli import _app
from agent_course.evaluation import _marking
from tests.support.strict_server import KEY, LoopbackServer
from tool_runtime import lookups


def run(*arguments):
    return CliRunner().invoke(_app, ["eval", *map(str, arguments)])


def test_the_course_set_ignores_the_users_school_and_look_ups(tmp_path):
    os.environ.update(COURSE_DATA=str(tmp_path), COURSE_LOOKUPS="live")
    result = run("--sample", 3, "--repeat", 2, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["version"], report["total"], report["questions"]) == (0, 1, 6, 3)
    assert lookups.mode() == "offline" and "6/6" in result.stderr
    assert "stand-in" in report["model"] and report["tokens_estimated"]


def test_own_questions_use_own_data_and_a_failure_shows_its_trace(tmp_path):
    (tmp_path / "students.csv").write_text("name,graduation_year,score_mathematics\nZoe,2031,7\n")
    rows = [{"question": "What is Zoe's data?", "tools": ["student_data"], "facts": [year]} for year in (2031, 2040)]
    (path := tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = run("--questions", path, "--data", tmp_path)
    assert result.exit_code == 0
    assert all(text in result.stdout for text in ("1 of 2 (50%)", 'lacks "2040"', "student_data("))


def test_bad_input_is_refused_in_words(tmp_path):
    (path := tmp_path / "q.jsonl").write_text('{"question": "x", "tools": ["calculator"], "offer": "advisor"}')
    for arguments, message in [
        ([path], "line 1: the agent has no tool 'calculator'"),
        ([tmp_path / "none.jsonl"], "Cannot read"),
        (["--data", tmp_path], "your own question file"),
        (["--model", "nobody"], "COURSE_MODEL"),
        (["--judge", "practice"], "The judge must be a real model"),
    ]:
        result = run(*arguments)
        assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr


def test_a_wrong_key_stops_at_once_and_is_not_shown():
    key, requests = "sk-planted0123456789abcdefgh", []

    def reply(*request):
        requests.append(request)
        return 401, "application/json", json.dumps({"error": {"message": f"Incorrect API key provided: {key}"}})

    with LoopbackServer(reply) as server:
        os.environ.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY=key)
        result = run("--model", "openai:mine")
    assert (result.exit_code, result.stdout, len(requests)) == (2, "", 1)
    assert "key" in result.stderr and key not in result.stderr


def test_a_dead_server_gives_no_score():
    with LoopbackServer(None) as server:
        os.environ["OPENAI_BASE_URL"] = server.url
    result = run("--model", "openai:mine")
    assert (result.exit_code, result.stdout) == (2, "") and "The evaluation stopped" in result.stderr


@pytest.mark.parametrize(("status", "code", "total"), [(400, 0, 3), (401, 2, 1)])
def test_once_the_model_has_replied_only_a_lasting_error_stops_the_rest(status, code, total):
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Hello"}}
    replies = [(200, "application/json", json.dumps({"id": "1", "model": "mine", "choices": [choice]}))]
    failure = (status, "application/json", '{"error": {"message": "No"}}')
    with LoopbackServer(lambda *request: replies.pop() if replies else failure) as server:
        os.environ["OPENAI_BASE_URL"] = server.url
        result = run("--model", "openai:mine", "--sample", 3, "--json")
    assert (result.exit_code, json.loads(result.stdout)["total"]) == (code, total)


def test_ctrl_c_reports_what_has_finished(monkeypatch):
    trace, runs = _marking.trace, []

    def interrupted(*arguments):
        if runs:
            raise KeyboardInterrupt
        runs.append(trace(*arguments))
        return runs[0]

    monkeypatch.setattr(_marking, "trace", interrupted)
    result = run("--sample", 4)
    assert result.exit_code == 130 and "1 of 4 runs finished" in result.stdout


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_key_in_a_question_or_its_facts_is_not_printed(tmp_path, options):
    (path := tmp_path / "q.jsonl").write_text(json.dumps({"question": f"Is {KEY} good?", "facts": [KEY]}))
    os.environ["OPENAI_API_KEY"] = KEY
    result = run(path, "--model", "practice", *options)
    assert result.exit_code == 0 and "good?" in result.output and KEY not in result.output


def test_the_home_of_an_unknown_user_is_a_missing_file():
    result = run("~nouser/x.jsonl")
    assert result.exit_code == 2 and "x.jsonl" in result.output


def test_a_judge_is_sent_the_results_and_is_named_in_the_report(tmp_path):
    finding, sent = json.dumps({"reason": "It adds a fact.", "supported": False}), []
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": finding}}

    def reply(*request):
        sent.append(request)
        return 200, "application/json", json.dumps({"id": "1", "model": "wise", "choices": [choice]})

    (path := tmp_path / "q.jsonl").write_text('{"question": "What is 17*6?", "facts": ["102"]}')
    with LoopbackServer(reply) as server:
        os.environ["OPENAI_BASE_URL"] = server.url
        report = json.loads(run(path, "--model", "practice", "--judge", "openai:wise", "--json").stdout)
    assert (report["passed"], report["results"][0]["verdict"]["supported"]) == (1, False)
    assert report["judge"].startswith("wise") and "= 102" in str(sent)
