import pytest
from langchain.agents import create_agent

from agent_course import check
from agent_course.exercises import _check, _finding, draw, fresh_words, numbers_in, try_tool

DOUBLING = """
from agent_course.exercises import attempted, exercise, expect

@exercise("99.1")
def doubles(double):
    attempted(result := double(4))
    expect(result == 8, f"4 became {result}.")
    return "It doubles."
"""


@pytest.fixture(autouse=True)
def checks(tmp_path, monkeypatch):
    """A course folder with one exercise of its own: write a function that doubles a number."""
    (folder := tmp_path / "notebooks" / "checks").mkdir(parents=True)
    (folder / "doubling.py").write_text(DOUBLING, encoding="utf-8")
    monkeypatch.setattr(_finding, "COURSE", tmp_path)
    return folder


def test_a_folder_gets_the_packages_checks_unless_it_has_a_file_of_that_name(checks):
    assert check("00.1", {"expression": "(38 + 22) * 1.15 / 3"})
    (checks / "00_start_here.py").write_text(DOUBLING.replace("99.1", "00.1"), encoding="utf-8")
    assert check("00.1", lambda number: number * 2)


def test_an_edit_to_a_check_takes_effect_at_once(checks):
    assert check("99.1", lambda number: number * 2)
    (checks / "doubling.py").write_text(DOUBLING.replace("== 8", "== 9"), encoding="utf-16")
    assert not check("99.1", lambda number: number * 2)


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


@pytest.mark.parametrize("starter", [..., None, lambda number: ..., raising(NotImplementedError)])
def test_a_starter_is_not_done_yet(starter, capsys):
    assert check("99.1", starter).status == "not_done"
    assert "not done yet" in capsys.readouterr().out


def test_an_answer_that_needs_a_skipped_cell_is_not_blamed():
    result = check("99.1", raising(NameError("name 'school' is not defined")))
    assert result.status == "not_done" and "Run All Above" in result.message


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
    with pytest.raises(ValueError, match="in quotes: .*99.1"):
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


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("2,200 cents", [2200]),
        ("It is 7.50.", [7.5]),
        ("-3 days, or 4-5", [-3, 4, 5]),
        ("1, 2,3", [1, 2, 3]),
        (12, [12]),
        ("none", []),
    ],
)
def test_each_number_in_a_text_is_read_whole(text, numbers):
    assert numbers_in(text) == numbers


def test_fresh_words_differ_and_follow_the_seed():
    draw.seed(1)
    words = fresh_words(50, syllables=1)
    assert len(set(words)) == 50 and {len(word) for word in words} == {3}
    draw.seed(1)
    assert fresh_words(50, syllables=1) == words != fresh_words(50, syllables=1)
    with pytest.raises(ValueError, match="more syllables"):
        fresh_words(500, syllables=1)


def test_a_tool_may_have_more_arguments_if_they_have_defaults():
    def repeat(text: str, times: int = 2) -> str:
        """Repeats a text."""
        return text * times

    assert try_tool(lambda llm: create_agent(llm, [repeat]), ["ab"]) == "abab"
