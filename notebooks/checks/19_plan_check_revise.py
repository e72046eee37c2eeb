"""Checks for lesson 19, Plan, check, revise."""

from copy import deepcopy
from numbers import Real
from typing import Any

from agent_course.exercises import (
    attempted,
    draw,
    exercise,
    expect,
    fresh_words,
    try_agent,
)
from agent_course.tracing import Run


@exercise("19.1")
def exercise_1(ready: Any) -> str:
    a, b, c, d = fresh_words(4)
    needs = dict(draw.sample([(a, []), (b, []), (c, [a, b]), (d, [c])], 4))
    for done, wanted, hint in [
        (set(), {a, b}, "A step that needs nothing is ready at the start."),
        ({a}, {b}, f"A finished step is not run again, and {c} needs both of its steps."),
        ({b}, {a}, f"{c} needs both of its steps."),
        ({a, b}, {c}, f"{d} still has to wait."),
        ({a, b, c}, {d}, "A step is ready when its own needs are done, whatever else is."),
        ({a, b, c, d}, set(), "Nothing is left to do."),
    ]:
        attempted(got := ready(deepcopy(needs), set(done)))
        expect(isinstance(got, set | frozenset | list | tuple), f"Return a set of steps. You returned {got!r:.80}.")
        expect(
            set(got) == wanted,
            f"With the needs {needs} and {sorted(done)} done, I expected {sorted(wanted)}, not {sorted(got)}. {hint}",
        )
    return "You start each step as soon as it can be started."


@exercise("19.2")
def exercise_2(caught: Any) -> str:
    attempted(caught([True, False], [True, False]))
    only_bad = "Divide the bad cases that it called bad by all the bad cases. Ignore the good ones."
    # How many bad cases the judge catches and misses, and how many good ones it calls bad and good.
    cases = [(0, 2, 0, 4, "This judge always says yes, and so catches nothing."), (3, 1, 2, 4, only_bad)]
    for _ in range(3):
        hits, misses, false_alarms, accepted = draw.sample(range(1, 12), 4)
        cases.append((hits, misses, false_alarms, accepted, only_bad))
    for hits, misses, false_alarms, accepted, hint in cases:
        bad = [(False, False)] * hits + [(True, False)] * misses
        good = [(False, True)] * false_alarms + [(True, True)] * accepted
        pairs = draw.sample(bad + good, len(bad + good))
        got, wanted = caught([verdict for verdict, _ in pairs], [truth for _, truth in pairs]), hits / len(bad)
        expect(
            isinstance(got, Real) and abs(float(got) - wanted) < 0.006,  # Two decimal places are enough.
            f"The judge called {hits} of {len(bad)} bad cases bad, and {false_alarms} of {len(good)} good ones. "
            f"I expected {wanted:.2f}, and you returned {got!r}. {hint}",
        )
    for verdicts in ([True, True], [True, False]):
        got = caught(verdicts, [True, True])
        expect(got is None, f"With no bad case there is nothing to catch. I expected None, and you returned {got!r}.")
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
    a, b, c, d, place = fresh_words(5)

    def critic(text: str) -> list[str]:
        return [f"It has the word {word}." for word in (a, b, c, d) if word in text]

    question = f"Describe the trip to {place}."

    def run_with(*drafts: str) -> Run:
        run = try_agent(make_agent, [*drafts, "A spare draft."], critic, question=question)
        expect(not run.error, f"The graph should end with an answer, but the run ended early: {run.reason:.200}")
        return run

    # The best of these three is neither the shortest nor the longest.
    clean, best, worse, worst = f"We saw {place}.", f"A long and {a} day.", f"{b} {c}", f"A {b}, {c} and {d} long day."
    for drafts in ([clean], [best, clean]):
        run = run_with(*drafts)
        calls = len(run.model_calls)
        expect(calls == len(drafts), f"Draft {len(drafts)} had no faults, and you made {calls} calls.")
        expect(run.answer == clean, f"The answer should be {clean!r}, which has no faults, and is {run.answer!r:.60}.")
    for drafts in ([worse, best, worst], [best, worst, worse], [worst, worse, best]):
        run = run_with(*drafts)
        calls = len(run.model_calls)
        expect(calls == 3, f"No draft was ever right, and you made {calls} calls, not three.")
        for last, call in zip(drafts, run.model_calls[1:], strict=False):
            missing = [text for text in (question, *critic(last)) if text not in str(call.messages)]
            expect(
                not missing, f"Each later call needs the question, and the last draft's faults. One lacks {missing}."
            )
        expect(run.answer == best, f"{best!r} had the fewest faults, and the answer is {run.answer!r:.60}.")
    return "Your loop ends, and never hands over a worse draft than it has seen."
