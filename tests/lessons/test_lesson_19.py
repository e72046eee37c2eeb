import pytest

from tests.support.lessons import committed, ran

BRIEF = {"subjects": ["art", "drama"], "busy": "Monday", "minutes": 50}


@pytest.mark.parametrize(
    ("plan", "found"),
    [
        ("Tuesday, art, 20 minutes: draw.\nFriday, Drama, 30 minutes: act.", []),
        ("Monday, free; Tuesday, art, 20 minutes: draw; **Friday**: drama, 30 min", []),
        (
            "Tuesday, art, 30 min; Friday, drama, 30 min",
            ["60 minutes is too long. Give each session 25 minutes."],
        ),
        ("Monday, art, 20 minutes", ["Give drama exactly one session.", "Move the session on Monday to Saturday."]),
        ("I cannot plan art or drama.", ["Give art exactly one session.", "Give drama exactly one session."]),
    ],
)
def test_the_critic_reads_a_plan_however_it_is_laid_out(plan, found):
    source = next(text for cell in committed("19").code_cells if "def faults" in (text := "".join(cell["source"])))
    exec(source, names := {})
    assert names["faults"](plan, BRIEF) == found


def test_on_the_recorded_model_revising_removes_every_fault_and_the_second_judge_agrees():
    lesson = ran("19", "nobody")
    assert "Wednesday" in lesson.output_of("faults(one_call") and lesson.printed_by("revised = ")[-1].endswith("[]")
    assert "DIFFERS" in lesson.output_of('bad="no"')
    assert [line.split()[0] for line in lesson.printed_by('bad="unknown"')] == ["agrees"] * 6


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
