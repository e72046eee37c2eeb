"""Checks for lesson 10, Recommendations and plans."""

from copy import deepcopy
from typing import Any

from agent_course import course_path
from agent_course.exercises import (
    Hint,
    attempted,
    draw,
    exercise,
    expect,
    fresh_words,
    numbers_in,
    try_tool,
)
from helpers.school import School, Student
from helpers.tools import advisor_tools


@exercise("10.1")
def exercise_1(fair_score: Any) -> str:
    usual = {"marks": 60, "place": 20, "favourite": 20}
    cases: list[tuple[dict[str, float | None], dict[str, int], float, str]] = [
        ({"marks": 0.5, "place": 1, "favourite": 1}, usual, 70, "Divide by the points on offer, then multiply by 100."),
        ({"marks": 0.5, "place": 1, "favourite": None}, usual, 62.5, "Leave out the missing factor's weight too."),
        ({"marks": 1, "place": 0, "favourite": None}, usual, 75, "A 0 is evidence and counts: test with `is None`."),
        ({"cost": None, "city": 0.5, "size": 1}, {"size": 1, "cost": 6, "city": 4}, 60, "Use the weights given."),
    ]
    for _ in range(3):
        one, other, missing = fresh_words(3)
        weight, a, b = draw.randint(1, 9), draw.randint(0, 10), draw.randint(0, 10)
        weights = {one: weight, missing: draw.randint(1, 9), other: 10 - weight}  # The known ones add up to 10.
        wanted_score = weight * a + (10 - weight) * b
        cases.append(({one: a / 10, other: b / 10, missing: None}, weights, wanted_score, "Use the factors given."))
    for parts, weights, wanted, hint in cases:
        try:
            got = fair_score(dict(parts), dict(weights))
        except TypeError:
            if None not in parts.values():
                raise
            raise Hint("Your function tried to calculate with None. Skip a factor whose value is None.") from None
        attempted(got)
        expect(isinstance(got, int | float), f"You returned {got!r}. Return the score as a number.")
        expect(abs(got - wanted) <= 0.5, f"{parts} with weights {weights} should score {wanted}, not {got:g}. {hint}")
    return "Your score counts a zero, and does not punish a blank."


@exercise("10.2")
def exercise_2(study_plan: Any) -> str:
    scores = {"history": 6.0, "physics": 7.0, "art": 3.0, "biology": 8.0, "music": 1.0}
    new = fresh_words(4)
    scores |= {subject: draw.randint(1, 5) for subject in new}
    gaps = dict(zip(new, [4, 3, 2, 1], strict=True))
    drawn = {subject: scores[subject] + gaps[subject] for subject in draw.sample(new, 4)}
    for entry_marks, wanted, hint in [
        ({"history": 7.0, "biology": 5.0}, ["history"], "List the names of the subjects below their entry marks."),
        ({"history": 7.0, "biology": 8.0}, ["history"], "A mark that equals the entry mark is enough."),
        ({"history": 7.0, "physics": 9.5, "art": 4.5}, ["physics", "art", "history"], "Sort by gap, biggest first."),
        ({"chemistry": 9.0, "art": 4.0}, ["art"], "No mark is not a mark of 0. Leave that subject out."),
        ({"biology": 6.0}, [], "With no gaps, return an empty list."),
        (drawn, new, "Sort by gap, biggest first."),
    ]:
        try:
            got = study_plan(dict(scores), dict(entry_marks))
        except KeyError as missing:
            raise Hint(f"{missing} is in only one of the dictionaries. Use the subjects that are in both.") from None
        if wanted:
            attempted(got)
        marks = {subject: scores[subject] for subject in entry_marks if subject in scores}
        expect(
            got == wanted,
            f"With marks {marks} and entry marks {entry_marks}, I expected {wanted} and got {got}. {hint}",
        )
    return "Your plan puts the biggest gap first, and claims no gap that it cannot see."


@exercise("10.3")
def exercise_3(arguments: Any) -> str:
    expect(isinstance(arguments, dict), 'Write a dictionary, such as {"student": "Ana"}.')
    real = next(
        each for each in advisor_tools(School.load(course_path("data/school"))) if each.name == "recommend_universities"
    )
    expect(set(arguments) <= set(real.args), f"The tool's arguments are called {', '.join(real.args)}.")
    expect("student" in arguments, "The tool needs to know which student the advice is for.")
    expect(not arguments.get("universities"), "The question names no university. Let `among` do the choosing.")
    expect(
        arguments.get("among", "all") in ("all", "favourites", "beyond_favourites"),
        'among must be exactly "all", "favourites" or "beyond_favourites".',
    )
    got = real.invoke(arguments)
    for among, hint in [("all", "That still includes his favourites."), ("favourites", "That is only his favourites.")]:
        expect(got != real.invoke({"student": "Marcos", "among": among}), f"{hint} Which value of `among` omits them?")
    expect(got == real.invoke({"student": "Marcos", "among": "beyond_favourites"}), "The question is about Marcos.")
    return "That call ranks every university except the ones that Marcos knows already."


@exercise(
    "10.4",
    hints=[
        "First keep the scholarships that the student qualifies for, and then choose among those.",
        'Test s["subject"] in scores before you compare the marks.',
        'max(a_list, key=lambda s: s["amount"]) picks the most valuable, but fails on an empty list.',
    ],
)
def exercise_4(make_agent: Any) -> str:
    easy, hard, middling, richest, strong, borderline, unmarked = (word.title() for word in fresh_words(7))
    amounts = sorted(draw.sample(range(100, 5000, 50), 4))
    just_enough, high_mark = draw.randint(60, 75) / 10, draw.randint(90, 99) / 10
    rows = [
        (easy, amounts[0], "drama", 0),
        (richest, amounts[3], "physics", 5),
        (hard, amounts[1], "drama", 8),
        (middling, amounts[2], "drama", just_enough),
    ]
    offers = [dict(zip(("name", "amount", "subject", "needs"), row, strict=True)) for row in rows]
    school = School(
        [
            Student(strong, scores={"drama": 8.5, "physics": high_mark}),
            Student(borderline, scores={"drama": just_enough, "physics": 4.5}),
            Student(unmarked, scores={"physics": 4}),
        ]
    )
    for name, wanted, mark, hint in [
        (strong, [richest], high_mark, "This student qualifies for all four, so name the one that is worth most."),
        (borderline, [middling], just_enough, "This student has exactly the mark that it needs, which is enough."),
        (unmarked, [], None, "This student has no mark in drama, and a missing mark is not a zero."),
    ]:
        got = try_tool(make_agent, [name], school, deepcopy(offers))
        named = [row[0] for row in rows if row[0].lower() in got.lower()]
        expect(named == wanted, f"For {name} the model should be told of {wanted}, and was told of {named}. {hint}")
        expect(got.strip() not in ("", "null"), f"For {name} the model was told nothing. Say that there is none.")
        expect(
            mark is None or mark in numbers_in(got),
            f"That is the right one for {name}, but {got!r:.100} lacks the reason: the student's mark of {mark}.",
        )
    return "The tool decides, the same way every time, and says why."
