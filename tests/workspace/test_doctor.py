import json
import os

import pytest
from typer.testing import CliRunner

from agent_course.cli import _app
from agent_course.workspace import doctor as _doctor
from tests.support.strict_server import KEY, LoopbackServer, StrictServer


def doctor(monkeypatch, *names):
    if names:
        monkeypatch.setattr(_doctor, "CHECKS", {name: _doctor.CHECKS[name] for name in names})
    return CliRunner().invoke(_app, ["doctor"])


def test_a_healthy_course_passes_and_says_who_answers(monkeypatch):
    result = doctor(monkeypatch)
    assert result.exit_code == 0, result.output
    assert "practice model" in result.output and "offline" in result.output


def test_only_installed_packages_for_this_system_are_held_to_their_pins(tmp_path):
    pins = tmp_path / "pins.txt"
    pins.write_text("# note\ntyper==0.0.1\nrich==0.0.1 ; python_version < '3'\nonly-for-tests==1.0\n")
    (finding,) = _doctor.check_packages(pins)
    assert finding.fix and finding.text.startswith("typer is ") and finding.text.endswith("not 0.0.1")
    assert ";" not in finding.text


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setattr(_doctor.metadata, "requires", lambda name: ["not-installed-here"])
    assert "not-installed-here is missing" in doctor(monkeypatch, "Packages").output


def test_the_probe_is_one_real_request_with_a_tool(monkeypatch):
    with StrictServer() as server:
        os.environ.update(server.env)
        result = doctor(monkeypatch, "Model")
    assert result.exit_code == 0 and server.host in result.output
    assert [len(request["tools"]) for request in server.requests] == [1]


PROSE = {"choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "7 million"}}]}


@pytest.mark.parametrize(
    ("status", "reply", "said"),
    [(401, {"error": {"message": f"Incorrect key {KEY}"}}, "did not answer"), (200, PROSE, "did not call the tool")],
)
def test_a_model_that_fails_the_probe_gets_a_fix_and_shows_no_key(monkeypatch, status, reply, said):
    with LoopbackServer(lambda *request: (status, "application/json", json.dumps(reply))) as server:
        os.environ.update(COURSE_MODEL="openai", OPENAI_BASE_URL=server.url, OPENAI_API_KEY=KEY)
        result = doctor(monkeypatch, "Model")
    assert result.exit_code == 1
    assert said in result.output and "Fix:" in result.output and KEY not in result.output


def test_faulty_settings_and_a_damaged_lesson_are_each_reported(monkeypatch, tmp_path):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks/00_start_here.ipynb").write_text("{")
    (tmp_path / ".env").write_text(f"{KEY}\nCOURSE_MODEL=nobody\n")
    monkeypatch.setenv("COURSE_ENV_FILE", str(tmp_path / ".env"))
    monkeypatch.chdir(tmp_path)
    result = doctor(monkeypatch, "Lessons", "Settings", "Model")
    assert result.output.count("FAIL") == result.output.count("Fix:") == 3
    assert KEY not in result.output


def test_a_check_that_crashes_hides_keys_and_does_not_stop_the_rest(monkeypatch):
    def crash():
        raise ImportError(f"near {KEY}")

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setitem(_doctor.CHECKS, "Kernel", crash)
    result = doctor(monkeypatch, "Kernel", "Python")
    assert "ImportError: near [hidden]" in result.output and "ok    Python" in result.output
