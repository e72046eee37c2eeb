import re

from agent_course.evaluation import interval
from tests.support.lessons import ran

QUESTION = "Which city does Marcos live in?"


def test_the_recorded_model_gives_ten_different_answers():
    model, *answers = ran("15").output_of("runs = ").splitlines()
    assert "recording of SmolLM2-1.7B-Instruct" in model
    assert len({answer.partition(". ")[2] for answer in answers}) == 10
    assert sum("has 75" in answer for answer in answers) == 4


def test_the_compared_runs_part_at_the_calculators_argument():
    shown = ran("15").output_of(".compare(")
    assert '"* (25 / 100) * 300"' in shown.splitlines()[0]
    assert "25 * 300 / 100 = 75" in shown


def test_the_practice_model_is_named_and_never_varies():
    assert re.match(r"Counter\(\{'\[practice model\] .* = 75': 5\}\)", ran("15").output_of("Counter("))


def test_the_recorded_model_varies_its_wording_and_prefers_the_fuller_description():
    assert len(re.findall(r"75\.': \d", ran("15", "nobody").output_of("Counter("))) > 1
    assert ran("15", "nobody").output_of("def verdict").splitlines()[0].endswith("B is better")


def test_the_recorded_runs_score_as_the_prose_says():
    assert "[2, 5, 6, 10]" in ran("15").output_of("def passes")
    report = ran("15").output_of("repeat=10")
    for part in ("10 of 20 (50%)", "from 2 questions", "The reply was empty", "called no tool"):
        assert part in report


def test_the_ab_test_names_a_winner_only_when_the_intervals_part():
    assert ran("15").output_of("reports = {}").splitlines()[1:] == ["A: 0 of 6 (0% to 39%)", "B: 6 of 6 (61% to 100%)"]
    verdicts = [line.partition(":")[2].strip() for line in ran("15").output_of("def verdict").splitlines()]
    assert verdicts == ["B is better", "too close to call", "B is better"]


def fewest(target):
    return next(total for total in range(1, 500) if interval(total, total)[0] >= target)


MISTAKES = [
    ("15.1", lambda results: results, "result.question"),
    ("15.1", lambda results: {r.question for r in results if not r.passed}, "always fails"),
    ("15.1", lambda results: {r.question for r in results if r.passed}, "always passes"),
    ("15.1", lambda results: set(), "You missed"),
    ("15.2", [{"question": QUESTION}], "one dict"),
    ("15.2", {"question": QUESTION, "facts": ["Campinas"]}, "guessed"),
    ("15.2", {"question": QUESTION, "tools": ["lookup"]}, "Atlantis"),
    ("15.2", {"question": QUESTION, "tools": ["lookup"], "facts": ["lives in Campinas"]}, "city alone"),
    ("15.2", {"question": QUESTION, "tools": ["student_data"], "facts": ["Campinas"]}, "cannot use"),
    ("15.3", lambda target: 10, "Keep counting"),
    ("15.3", lambda target: 0, "one question"),
    ("15.3", lambda target: fewest(target) + 1, "fewer would do"),
    ("15.3", lambda target: 35, "fewer would do"),
]
