import sys
from types import ModuleType

import pytest

from agent_course import check
from agent_course.classroom import _check, _exercises
from agent_course.classroom._exercises import attempted, expect


@pytest.fixture(autouse=True)
def lesson_99(tmp_path, monkeypatch):
    """A lesson with one exercise: write a function that doubles a number."""

    def exercise_1(double):
        attempted(result := double(4))
        expect(result == 8, f"4 became {result}.")
        return "It doubles."

    module = ModuleType(f"{_exercises.__name__}.lesson_99")
    module.exercise_1 = exercise_1
    (tmp_path / "lesson_99.py").touch()
    monkeypatch.setattr(_exercises, "__path__", [str(tmp_path)])
    monkeypatch.setitem(sys.modules, module.__name__, module)


def raising(error):
    def answer(number):
        raise error

    return answer


def test_a_right_answer_passes_and_says_what_worked(capsys):
    assert check("99.1", lambda number: number + number)
    assert capsys.readouterr().out == "Exercise 99.1: passed. It doubles.\n"


def test_a_wrong_answer_gets_its_hint():
    result = check("99.1", lambda number: number**2)
    assert not result
    assert (result.status, result.message) == ("failed", "4 became 16.")


@pytest.mark.parametrize("starter", [..., None, lambda number: ..., lambda number: None, raising(NotImplementedError)])
def test_a_starter_is_not_done_yet(starter, capsys):
    assert check("99.1", starter).status == "not_done"
    assert "not done yet" in capsys.readouterr().out


def test_an_answer_that_raises_fails_briefly_without_stopping_the_notebook():
    result = check("99.1", raising(KeyError("long " * 1000)))
    assert result.status == "failed"
    assert "KeyError" in result.message
    assert len(result.message) < 450


def test_interrupting_a_check_still_interrupts():
    with pytest.raises(KeyboardInterrupt):
        check("99.1", raising(KeyboardInterrupt))


@pytest.mark.parametrize("answers", [(), (abs, abs)])
def test_the_wrong_number_of_answers_shows_how_to_call_it(answers):
    assert 'check("99.1", double)' in check("99.1", *answers).message


@pytest.mark.parametrize("label", ["99.2", "98.1", 99.1, ""])
def test_an_unknown_label_lists_the_known_ones(label):
    with pytest.raises(ValueError, match="in quotes: 99.1"):
        check(label, abs)


def test_a_notebook_gets_escaped_html_and_a_versioned_record(monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.get_ipython", object)
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle))
    check("99.1", lambda number: "<img src=x>")
    [bundle] = shown
    assert "&lt;img src=x&gt;" in bundle["text/html"]
    assert "<img" not in bundle["text/html"]
    assert bundle[_check.RESULT_TYPE] == {
        "version": 1,
        "exercise": "99.1",
        "status": "failed",
        "message": "4 became <img src=x>.",
        "passed": False,
    }
