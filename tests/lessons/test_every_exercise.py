"""What holds for every exercise, whatever values its check draws. CHECK_SEEDS=100 tries more of them than usual."""

import inspect
import os
import random
import re
import warnings
from functools import wraps

import pytest

from agent_course import check
from agent_course.exercises import draw
from agent_course.exercises._finding import exercises
from tests.lessons.other_answers import OTHER_ANSWERS
from tests.lessons.test_hints import MISTAKES
from tests.lessons.test_last_exercises import CAPSTONE_SLIPS, SLIPS, with_slip
from tests.support.lessons import answers_in, solution_of

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # The classic agents.

EXERCISES = exercises()
SEEDS = range(int(os.environ.get("CHECK_SEEDS", "2")))

# The answer is a plain value, or the student supplies what to try it on, so the check has nothing to draw.
FIXED = {"00.1", "00.2", "01.1", "02.2", "04.2", "05.2", "07.3", "10.3", "12.1", "14.2", "15.2"}
FIXED |= {f"capstone.{number}" for number in (1, 2, 3, 4, 5, 7, 8)}
# The check watches what the answer does, so there are no results to replay.
WATCHED = {"01.2", "01.3", "01.4", "02.4", "03.3", "06.2", "06.4", "08.1", "08.4", "09.4", "11.3", "12.3", "12.4"}
WATCHED |= {"05.4", "14.1", "14.4", "16.3", "19.3", "21.2", "21.3", "22.2", "22.3", "23.3", "capstone.6"}
# The answer is code in a string. This prints what its hint says was expected.
ECHOES = {
    "02.1": lambda hint: f"print({re.search('I expected (.*?), and your', hint)[1]!r})",
    "13.1": lambda hint: "SELECT * FROM (VALUES {})".format(
        ", ".join(
            "('{}', {})".format(city.replace("'", "''"), count)
            for city, count in re.findall(r"(\w[\w ']+)., '(\d)'", hint.partition(", and got")[0])
        )
    ),
}
# In every other solution one function gives the results. It is the one passed to check, unless it is named here.
INNER = {
    "03.4": "find_book",
    "04.4": "weekday",
    "05.1": "is_leap",
    "06.1": "_run",
    "07.4": "allergy",
    "10.4": "best_scholarship",
    "13.3": "entrance_exam",
    "13.4": "average_mark",
    "15.4": "pass_or_fail",
    "17.3": "search",
    "18.3": "my_goals",
    "20.2": "fine",
}
REPLAYED = [label for label in EXERCISES if label not in FIXED | WATCHED | ECHOES.keys()]


def verdict(label, answers, seed):
    draw.seed(seed)
    return check(label, *answers)


def wrong_answers(label):
    yield from ((answer,) for each, answer, _ in MISTAKES if each == label)
    yield from (with_slip(label, right, slip) for each, right, slip, _ in SLIPS if each == label)
    for right, slip, lost in CAPSTONE_SLIPS:
        if label in [f"capstone.{number}" for number in lost]:
            yield with_slip(label, right, slip)


def test_no_table_names_an_exercise_that_is_gone():
    assert FIXED | WATCHED | {*ECHOES, *INNER, *OTHER_ANSWERS} <= EXERCISES.keys()


@pytest.mark.parametrize("label", EXERCISES)
def test_two_differently_written_answers_are_right_on_every_seed_with_no_warning(label):
    assert label in OTHER_ANSWERS, "Add a second right answer to other_answers.py."
    status = "not_judged" if EXERCISES[label].is_written else "passed"
    solution = answers_in(solution_of(label), label)
    for answers, seeds in [(solution, SEEDS), (OTHER_ANSWERS[label], [seed + len(SEEDS) for seed in SEEDS])]:
        with warnings.catch_warnings(record=True) as caught:
            results = {verdict(label, answers, seed) for seed in seeds}
        assert [result.status for result in results] == [status], results  # One message too: notebooks store it.
        assert [str(each.message) for each in caught if not issubclass(each.category, DeprecationWarning)] == []
    has_drawn = draw.getstate() != random.Random(seeds[-1]).getstate()
    assert has_drawn == (label not in FIXED)


@pytest.mark.parametrize("label", EXERCISES)
def test_a_likely_mistake_fails_on_every_seed(label):
    answers = next(wrong_answers(label), None)
    assert answers, "Add a row to MISTAKES in the lesson's test file, or to SLIPS."
    assert {verdict(label, answers, seed).status for seed in SEEDS} == {"failed"}


@pytest.mark.parametrize("label", EXERCISES)
def test_an_unrelated_answer_never_passes(label):
    count = len(inspect.signature(EXERCISES[label].judge).parameters)
    for answer in (object(), lambda *arguments, **named: object(), lambda *arguments, **named: True):
        assert not check(label, *[answer] * count)


@pytest.mark.parametrize("label", ECHOES)
def test_code_that_prints_what_a_hint_expected_fails_on_another_seed(label):
    hint = verdict(label, list(wrong_answers(label))[-1], 0).message
    assert [verdict(label, [ECHOES[label](hint)], seed).passed for seed in (0, 1)] == [True, False]


class Replay:
    """Notes a function's results. Then gives them again: for the same arguments if it can, or else in their order."""

    def __init__(self):
        self.noted, self.position = [], None

    def __call__(self, function):
        @wraps(function)
        def replaying(*arguments, **named):
            key = repr((arguments, named))
            if self.position is None:
                self.noted.append((key, function(*arguments, **named)))
                return self.noted[-1][1]
            in_order = self.noted[self.position % len(self.noted)]
            self.position += 1
            return in_order[1] if in_order[0] == key else dict(self.noted).get(key, in_order[1])

        return replaying


@pytest.mark.parametrize("label", REPLAYED)
def test_one_seeds_right_results_fail_on_another(label, monkeypatch):
    source = solution_of(label)
    name = INNER.get(label) or re.search(rf'check\("{label}", (\w+)', source)[1]
    monkeypatch.setattr("builtins.replay", replay := Replay(), raising=False)  # Where 20.2's file finds it too.
    answers = answers_in(re.sub(rf"(?m)^( *)def {name}\(", r"\1@replay\n\g<0>", source), label)
    replay.noted.clear()
    assert verdict(label, answers, 0)
    for seed in SEEDS:
        replay.position = 0
        assert verdict(label, answers, seed).passed == (seed == 0), seed
