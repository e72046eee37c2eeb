"""Checks for lesson 19, Plan, check, revise."""

from typing import Any

from agent_course.exercises import attempted, exercise, expect, try_agent


@exercise("19.1")
def exercise_1(ready: Any) -> str:
    needs = {"marks": [], "fees": [], "rank": ["marks", "fees"], "letter": ["rank"]}
    for done, wanted, hint in [
        (set(), {"marks", "fees"}, "A step that needs nothing is ready at the start."),
        ({"marks"}, {"fees"}, "A finished step is not run again, and rank needs both of its steps."),
        ({"marks", "fees"}, {"rank"}, "The letter still has to wait."),
    ]:
        attempted(got := ready(needs, done))
        expect(set(got) == wanted, f"With {done or 'nothing'} done, I expected {wanted}, not {got}. {hint}")
    return "You start each step as soon as it can be started."


@exercise("19.2")
def exercise_2(caught: Any) -> str:
    truths = [True, True, True, True, False, False]
    attempted(caught(truths, truths))
    for verdicts, wanted, hint in [
        ([True] * 6, 0, "This judge always says yes, and so catches nothing."),
        ([False, True, True, True, False, True], 0.5, "It catches one of the two bad cases. Ignore the good ones."),
    ]:
        got = caught(verdicts, truths)
        expect(got == wanted, f"I expected {wanted}, and you returned {got}. {hint}")
    expect(caught([True], [True]) is None, "With no bad case there is nothing to catch. Return None.")
    return "Your measure cannot be fooled by a judge that likes everything."


@exercise(
    "19.3",
    hints=[
        "Start from the lesson's write and again, and keep a list of drafts in the state.",
        'state.get("drafts", []) is empty on the first visit. Its length counts the calls.',
        "min(drafts, key=lambda draft: len(critic(draft))) is the best so far.",
    ],
)
def exercise_3(make_agent: Any) -> str:
    def critic(text: str) -> list[str]:
        return [f"It has the word {word}." for word in ("very", "really", "just") if word in text]

    run = try_agent(make_agent, ["very good", "good", "spare"], critic, question="Describe the trip.")
    expect(not run.error, f"The run ended with: {run.reason:.200}")
    expect(len(run.model_calls) == 2, f"The second draft had no faults, and you made {len(run.model_calls)} calls.")
    second = str(run.model_calls[1].messages)
    expect(
        "has the word very" in second and "the trip" in second, "The second call needs the question, and the faults."
    )
    run = try_agent(make_agent, ["very really good", "just good", "very really just good"], critic)
    expect(len(run.model_calls) == 3, f"No draft was ever right, and you made {len(run.model_calls)} calls, not three.")
    expect(run.answer == "just good", f"The second draft had the fewest faults, and the answer is {run.answer!r:.60}.")
    return "Your loop ends, and never hands over a worse draft than it has seen."
