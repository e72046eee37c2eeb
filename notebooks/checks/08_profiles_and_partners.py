"""Checks for lesson 08, Profiles and study partners."""

from dataclasses import replace
from typing import Any

from langchain_core.tools import BaseTool
from pydantic import BaseModel, ValidationError

from agent_course import course_path
from agent_course.exercises import Hint, NotDone, attempted, exercise, expect, try_agent
from helpers.school import NotFound, School
from helpers.tools import multiply


def _filled(form: type[BaseModel], values: dict[str, Any]) -> dict[str, Any] | None:
    """What the form makes of these values, or None if it refuses them."""
    try:
        return form.model_validate(values).model_dump()
    except ValidationError:
        return None


@exercise("08.1")
def exercise_1(form: Any) -> str:
    expect(isinstance(form, type) and issubclass(form, BaseModel), "Pass the class itself: Meeting, with no brackets.")
    if not form.model_fields:
        raise NotDone
    meeting = {"student": "Ana", "minutes": 30, "subjects": ["history", "physics"], "room": "B12"}
    expect(
        set(form.model_fields) == set(meeting),
        f"The fields should be {', '.join(meeting)}, and yours are {', '.join(form.model_fields)}.",
    )
    try:
        form.model_validate(meeting)
    except ValidationError as problem:
        field = str(problem.errors()[0]["loc"][0])
        raise Hint(f"Your form refused {field}={meeting[field]!r}. Text is str; a list of it is list[str].") from None
    for field, wrong, hint in [
        ("student", None, "Every meeting has a student, so that field is a plain str."),
        ("minutes", 2.5, "The type of a whole number is int."),
        ("subjects", [1, 2], "Say what the list holds: list[str]."),
    ]:
        expect(_filled(form, meeting | {field: wrong}) is None, f"Your form accepted {field}={wrong!r}. {hint}")
    expect(
        _filled(form, meeting | {"room": None}),
        "When a note gives no room, your form would make a model invent one. Allow nothing as well: str | None.",
    )
    return "Your form takes a good record, refuses the wrong types, and lets a model admit that there is no room."


@exercise("08.2")
def exercise_2(best_partner: Any) -> str:
    model = School.load(course_path("data/school")).student("Ana")
    marks = {"Lia": (4.0, 9.0), "Rui": (7.0, 9.0), "Eva": (9.5, 2.0), "Ivo": (8.0, 5.0)}
    everyone = [replace(model, name=name, scores={"physics": a, "history": b}) for name, (a, b) in marks.items()]
    lia, _, eva, _ = everyone

    got = best_partner(lia, everyone, "physics")
    if got is ...:
        raise NotDone
    expect(got is not None, "Lia has 4 in physics and Eva has 9.5, but you returned None. Return the best classmate.")
    expect(hasattr(got, "scores"), f"You returned {got!r}. Return the student's whole record.")
    expect(got == eva, f"You chose {got.name}, but Eva has the highest mark in physics. Look at every classmate.")
    expect(best_partner(eva, everyone, "physics") is None, "Nobody beats Eva in physics, so return None for her.")
    got = best_partner(eva, everyone, "history")
    expect(got in everyone[:2], "That works for physics but not for history. Use the subject that you are given.")
    expect(best_partner(lia, everyone, "history") is None, "An equal mark is not a higher one: compare with >.")
    try:
        got = best_partner(lia, [replace(model, name="Noa", scores={}), *everyone], "physics")
    except (KeyError, TypeError):
        raise Hint("A classmate with no mark broke it. Skip anyone for whom the subject is not in .scores.") from None
    expect(got == eva, "A classmate with no mark changed your answer. Skip that classmate and carry on.")
    return "Your function finds the strongest partner, copes with a blank mark, and knows when there is nobody."


@exercise("08.3")
def exercise_3(graduation: Any) -> str:
    expect(isinstance(graduation, BaseTool), "That is not a tool. Keep the decorator above def.")
    attempted(graduation.invoke("Ana"))
    school = School.load(course_path("data/school"))
    ana = school.student("Ana")
    other = next(each for each in school.students if each.graduation_year not in (ana.graduation_year, None))
    for typed, student in [("Ana", ana), (other.name, other), ("ana", ana)]:
        got, wanted = graduation.invoke(typed), f"{student.name} graduates in {student.graduation_year}."
        expect(got == wanted, f"For {typed!r} it should say {wanted!r}, not {got!r}. Take both facts from the record.")
    try:
        got = str(graduation.invoke("Zuleica"))
    except NotFound:
        raise Hint("An unknown name raised NotFound. Catch it, as academic_profile does.") from None
    expect(got.startswith("Error:"), f"For an unknown name you returned {got!r}. Start the message with 'Error:'.")
    expect(graduation.return_direct, "The words are right, but a model could still reword them. Use return_direct.")
    return "Your tool has the last word, for a known student and for an unknown one."


@exercise(
    "08.4",
    hints=[
        "First write class Referral(BaseModel), with the four fields.",
        'Field(ge=0, le=10) limits a number, and Literal["low", "high"] limits a word.',
        "Then return build_agent(llm, tools, response_format=ToolStrategy(Referral)).",
    ],
)
def exercise_4(make_agent: Any) -> str:
    offered = [each["function"]["name"] for each in try_agent(make_agent, ["Hi."], [multiply]).model_calls[0].tools]
    expect("multiply" in offered, "Give the agent the tools that your function is given.")
    expect("Referral" in offered, "The model is offered no form called Referral. Pass it in ToolStrategy(...).")
    right = {"student": "Noa", "subject": "drama", "mark": 3.5, "urgency": "high"}
    for wrong in ({"mark": 3.5}, {"mark": 35}, {"mark": -1}, {"urgency": "very"}):
        run = try_agent(make_agent, [{"name": "Referral", "args": args} for args in (right | wrong, right)], [multiply])
        record: Any = (run.output or {}).get("structured_response")
        expect(record, f"A form with {right} was refused. Check the fields' names and types.")
        expect(dict(record) == right, f"The model sent {wrong}, and your agent ended with {record!r:.100}.")
    return "A wrong form goes back to the model, and only a right one comes out."
