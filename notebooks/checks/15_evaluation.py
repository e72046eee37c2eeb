"""Checks for lesson 15, Non-determinism and evaluation."""

from itertools import count
from types import SimpleNamespace
from typing import Any

from langchain_core.tools import tool

from agent_course import course_path, scripted_model
from agent_course.evaluation import evaluate, interval
from agent_course.exercises import (
    Hint,
    attempted,
    draw,
    exercise,
    expect,
    fresh_words,
    try_tool,
)
from helpers.agents import build_agent
from helpers.school import School


@exercise("15.1")
def exercise_1(unsteady: Any) -> str:
    steady = [[True, True, True], [False, False, False]]
    mixed = [[True, True, False], [False, True, True], [True, False, True], [False, True, False]]
    runs = draw.sample(steady + mixed, 6)
    history = {f"Who is {word.title()}?": marks for word, marks in zip(fresh_words(6), runs, strict=True)}
    got = unsteady([SimpleNamespace(question=q, passed=marks[n]) for n in range(3) for q, marks in history.items()])
    attempted(got)
    expect(
        isinstance(got, set | frozenset | list | tuple) and all(isinstance(item, str) for item in got),
        f"Return a set of the questions themselves: collect result.question. You returned {got!r:.80}.",
    )
    included = [marks for question, marks in history.items() if question in got]
    expect([False] * 3 not in included, "You included a question that always fails. It must also have passed once.")
    expect([True] * 3 not in included, "You included a question that always passes. It must also have failed once.")
    for marks in mixed:
        expect(marks in included, f"You missed a question whose runs went {marks}. Look at every run of it.")
    expect(len(got) == len(mixed), f"I expected {len(mixed)} questions, and got {len(got)}. Name each once, in a set.")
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
    for target in (0.9, 0.5, 0.97, *(thousandths / 1000 for thousandths in draw.sample(range(800, 990), 3))):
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
        expect(got == fewest, f"For {target} you returned {got}, and fewer would do: {fewest} is enough.")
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
    middle, ends = "Try marks at the pass mark.", "Try marks at the ends of the range."
    cases = [(5, middle), (4.96, middle), (0, ends), (10, ends), (10.04, ends), (-0.04, ends)]
    cases += [(draw.randint(-300, 1300) / 100, "The rule holds for every mark.") for _ in range(7)]
    for mark, hint in cases:
        wanted = "Error:" if not 0 <= mark <= 10 else "pass" if mark >= 5 else "fail"
        got = try_tool(make_agent, [mark])
        expect(
            got.lower().startswith(wanted.lower()),
            f"For a mark of {mark} I expected {wanted!r}, and the model was told {got!r:.80}. {hint}",
        )
    return "It passes at every edge of the rule, and not only in the easy middle."
