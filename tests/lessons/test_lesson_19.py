import pytest

from tests.support.lessons import committed

BRIEF = {"subjects": ["art", "drama"], "busy": "Monday", "minutes": 50}


@pytest.mark.parametrize(
    ("plan", "found"),
    [
        ("Tuesday, art, 20 minutes: draw.\nFriday, Drama, 30 minutes: act.", []),
        ("Monday, free; Tuesday, art, 20 minutes: draw; **Friday**: drama, 30 min", []),
        ("Tuesday, art, 30 minutes; Friday, drama, 30 minutes", ["It takes 60 minutes, and the limit is 50."]),
        ("Monday, art, 20 minutes", ["It has 0 sessions of drama.", "It uses Monday."]),
        ("I cannot plan art or drama.", ["It has 0 sessions of art.", "It has 0 sessions of drama."]),
    ],
)
def test_the_critic_reads_a_plan_however_it_is_laid_out(plan, found):
    source = next(text for cell in committed("19").code_cells if "def faults" in (text := "".join(cell["source"])))
    exec(source.rpartition("\nfaults(")[0], names := {})
    assert names["faults"](plan, BRIEF) == found


def precision(verdicts, truths):
    called_bad = [truth for verdict, truth in zip(verdicts, truths, strict=True) if not verdict]
    if all(truths):
        return None
    return called_bad.count(False) / len(called_bad) if called_bad else 0


MISTAKES = [
    ("19.1", lambda needs, done: {step for step in needs if set(needs[step]) <= done}, "not run again"),
    ("19.2", lambda verdicts, truths: sum(map(bool.__eq__, verdicts, truths)) / len(truths), "always says yes"),
    ("19.2", precision, "by all the bad cases"),
]
