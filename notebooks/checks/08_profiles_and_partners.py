"""Checks for lesson 08, Profiles and study partners."""

from typing import Any

from langchain_core.tools import BaseTool
from pydantic import BaseModel, ValidationError

from agent_course import course_path
from agent_course.exercises import Hint, NotDone, attempted, draw, exercise, expect, fresh_words, try_agent
from helpers.school import NotFound, School, Student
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
    meeting = {
        "student": fresh_words(1)[0].title(),
        "minutes": draw.randint(10, 60),
        "subjects": ["history", "physics"],
        "room": f"B{draw.randint(10, 99)}",
    }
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
        ("room", [12], "A room is text."),
    ]:
        expect(_filled(form, meeting | {field: wrong}) is None, f"Your form accepted {field}={wrong!r}. {hint}")
    no_room = {field: value for field, value in meeting.items() if field != "room"}
    expect(
        _filled(form, no_room) or _filled(form, no_room | {"room": None}),
        "When a note gives no room, your form would make a model invent one. Allow nothing as well: str | None.",
    )
    return "Your form takes a good record, refuses the wrong types, and lets a model admit that there is no room."


@exercise("08.2")
def exercise_2(best_partner: Any) -> str:
    low, middle, high, top = sorted(draw.sample([half / 2 for half in range(2, 21)], 4))
    marks = [(low, top), (middle, top), (top, low), (high, middle)]
    *names, newcomer = (word.title() for word in fresh_words(5))
    everyone = [Student(name, scores={"physics": a, "history": b}) for name, (a, b) in zip(names, marks, strict=True)]
    weakest, second, best, _ = everyone
    cases: list[tuple[Student, list[Student], str, list[Student | None], str]] = [
        (weakest, everyone, "physics", [best], "Look at every classmate, and return the one with the highest mark."),
        (best, everyone, "physics", [None], "When nobody has a higher mark, return None."),
        (best, everyone, "history", [weakest, second], "Use the subject that you are given."),
        (weakest, everyone, "history", [None], "An equal mark is not a higher one: compare with >."),
        (weakest, [Student(newcomer), *everyone], "physics", [best], "Skip a classmate with no mark, and carry on."),
        (weakest, draw.sample(everyone, 4), "physics", [best], "The classmates can come in any order."),
    ]
    for student, classmates, subject, right, hint in cases:
        try:
            got = best_partner(student, list(classmates), subject)
        except (KeyError, TypeError):
            if all(each.scores for each in classmates):
                raise
            raise Hint("A classmate with no mark broke it. Skip anyone whose .scores lack the subject.") from None
        if got is ...:
            raise NotDone
        expect(got is None or isinstance(got, Student), f"You returned {got!r:.80}. Return the student's whole record.")
        table = {each.name: each.scores.get(subject) for each in classmates}
        expect(
            got in right,
            f"The {subject} marks are {table}. For {student.name} I expected {right[0] and right[0].name}, "
            f"and you returned {got and got.name}. {hint}",
        )
    return "Your function finds the strongest partner, copes with a blank mark, and knows when there is nobody."


@exercise("08.3")
def exercise_3(graduation: Any) -> str:
    expect(isinstance(graduation, BaseTool), "That is not a tool. Keep the decorator above def.")
    attempted(graduation.invoke("Ana"))
    school = School.load(course_path("data/school"))
    ana = school.student("Ana")
    others = [each for each in school.students if each.graduation_year not in (ana.graduation_year, None)]
    for typed, student in [("Ana", ana), *((each.name, each) for each in draw.sample(others, 6)), ("ana", ana)]:
        got, wanted = graduation.invoke(typed), f"{student.name} graduates in {student.graduation_year}."
        expect(got == wanted, f"For {typed!r} it should say {wanted!r}, not {got!r}. Take both facts from the record.")
    try:
        got = str(graduation.invoke(fresh_words(1)[0].title()))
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
        "Then return create_agent(llm, tools, response_format=ToolStrategy(Referral)).",
    ],
)
def exercise_4(make_agent: Any) -> str:
    labels = [each["function"] for each in try_agent(make_agent, ["Hi."], [multiply]).model_calls[0].tools]
    offered = {label["name"]: label["parameters"].get("properties", {}) for label in labels}
    expect("multiply" in offered, "Give the agent the tools that your function is given.")
    expect("Referral" in offered, "The model is offered no form called Referral. Pass it in ToolStrategy(...).")
    student, mark = fresh_words(1)[0].title(), draw.randint(0, 9) + 0.5
    right = {"student": student, "subject": "history", "mark": mark, "urgency": "high"}
    fields = offered["Referral"]
    expect(set(fields) == set(right), f"The fields should be {', '.join(right)}, and yours are {', '.join(fields)}.")
    expect(fields["mark"].get("type") != "integer", f"A mark can be {mark}, so its type should be float, and not int.")

    def record_after(*forms: dict[str, Any]) -> Any:
        """What the agent ends with, when the model sends these forms until one is taken."""
        run = try_agent(make_agent, [*({"name": "Referral", "args": form} for form in forms), "Sorry."], [multiply])
        record = (run.output or {}).get("structured_response")
        return getattr(record, "__dict__", record)

    for form in (right, right | {"mark": 0, "urgency": "low"}, right | {"mark": 10}):
        expect(record_after(form) == form, f"Your agent should take {form}, and did not. Check the types and limits.")
    for wrong in ({"mark": 35}, {"mark": 10.5}, {"mark": -0.5}, {"urgency": "very"}):
        got = record_after(right | wrong, right)
        expect(got == right, f"The model sent {wrong}, and should have to try again. Your agent ended with {got}.")
    return "A wrong form goes back to the model, and only a right one comes out."
