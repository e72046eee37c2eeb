"""Checks for lesson 15, Non-determinism and evaluation."""

from itertools import count
from types import SimpleNamespace
from typing import Any

from langchain_core.tools import tool

from agent_course import course_path, scripted_model
from agent_course.evaluation import evaluate, interval
from agent_course.exercises import Hint, attempted, exercise, expect, try_tool
from helpers.agents import build_agent
from helpers.school import School


@exercise("15.1")
def exercise_1(unsteady: Any) -> str:
    history = {
        "always right": [True, True, True],
        "always wrong": [False, False, False],
        "right at first": [True, True, False],
        "right at last": [False, True, True],
        "wrong in the middle": [True, False, True],
    }
    got = unsteady([SimpleNamespace(question=q, passed=marks[n]) for n in range(3) for q, marks in history.items()])
    attempted(got)
    expect(
        isinstance(got, set | frozenset | list | tuple) and all(isinstance(item, str) for item in got),
        "Return a set of the questions themselves: collect result.question.",
    )
    expect("always wrong" not in got, "You included a question that always fails. It must also have passed once.")
    expect("always right" not in got, "You included a question that always passes. It must also have failed once.")
    for question, marks in history.items():
        if len(set(marks)) == 2:
            expect(question in got, f"You missed a question whose runs went {marks}. Look at every run of it.")
    expect(len(got) == 3, "Name each question once. A set does that for you.")
    return "You found the questions that pass only sometimes, and left out those that never change."


@exercise("15.2")
def exercise_2(row: Any) -> str:
    expect(isinstance(row, dict), 'A row is one dict, with the keys "question", "tools" and "facts".')
    expect("marcos" in str(row.get("question")).lower(), 'Set "question" to "Which city does Marcos live in?".')
    city = School.load(course_path("data/school")).student("Marcos").city

    @tool
    def lookup(name: str) -> str:
        """Look up a student."""
        return f"{name} lives in {city}."

    def failure(*replies: Any) -> str:
        try:
            return evaluate(build_agent(scripted_model(*replies), [lookup]), [row]).results[0].reason
        except ValueError as error:
            raise Hint(f"evaluate cannot use that row: {error}") from None

    look, right = {"name": "lookup", "args": {"name": "Marcos"}}, f"Marcos lives in {city}."
    for answer in (right, f"{city}."):
        reason = failure(look, answer)
        fix = 'In "facts", put the city alone, as lookup("Marcos") gives it.'
        expect(not reason, f'A good agent looked and said "{answer}", but failed. {reason} {fix}')
    expect(failure(right), 'An agent that guessed without looking passed. Name the tool in "tools".')
    expect(failure(look, "Marcos lives in Atlantis."), 'An agent that said Atlantis passed. Put the city in "facts".')
    return "Your row passes both right answers, and catches the lucky guess and the wrong city."


@exercise("15.3")
def exercise_3(questions_needed: Any) -> str:
    for target in (0.9, 0.5, 0.97):
        got = questions_needed(target)
        attempted(got)
        expect(isinstance(got, int), f"Return a whole number of questions. You returned {got!r}.")
        expect(got >= 1, "Start counting from one question, and test the low end: interval(total, total)[0].")
        low = interval(got, got)[0]
        expect(
            low >= target,
            f"For {target} you returned {got}, but the low end for {got} of {got} is only {low:.3f}. "
            "Keep counting while interval(total, total)[0] is below the target.",
        )
        fewest = next(total for total in count(1) if interval(total, total)[0] >= target)
        expect(got == fewest, f"For {target} you returned {got}, and fewer would do. Stop at the first that is enough.")
    return "You can now say how many questions a claim needs, before you pay for them."


@exercise(
    "15.4",
    hints=[
        "A rule breaks at its edges. This one has three: 0, 5 and 10.",
        "Try each edge, and a little either side of it. Is 0 a mark?",
        "if not 0 <= mark <= 10 finds an impossible mark, and mark >= 5 a pass.",
    ],
)
def exercise_4(make_agent: Any) -> str:
    cases = {7: "pass", 5: "pass", 4.96: "fail", 0: "fail", 10: "pass", 10.5: "Error:", -0.5: "Error:"}
    wrong = [mark for mark, wanted in cases.items() if not try_tool(make_agent, [mark]).startswith(wanted)]
    place = "at the pass mark" if {5, 4.96} & {*wrong} else "at the ends of the range"
    expect(not wrong, f"It passes {len(cases) - len(wrong)} of my {len(cases)} questions. Try marks {place}.")
    return "It passes at every edge of the rule, and not only in the easy middle."
