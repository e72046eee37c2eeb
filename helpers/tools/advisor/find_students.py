"""Filter, sort and count a whole class. Lesson 10."""

from statistics import fmean
from typing import Annotated, Any, Literal

from langchain_core.tools import BaseTool, tool
from pydantic import BaseModel, Field

from helpers.school import School, Student
from helpers.school.advice import academic_marks, profile
from helpers.tools.advisor._shared import known_subject, listed, name_of, scale_note, subject_field
from helpers.tools.advisor.student_data import describe, find
from tool_runtime.arguments import OR_ANY, choice, only_known_arguments
from tool_runtime.folding import fold
from tool_runtime.results import MAX_NAME_CHARS, Result, clip, counted, guarded, joined
from tool_runtime.tables.gradebook import Scale
from tool_runtime.tables.headers import subject_key
from tool_runtime.tables.vocabulary import spoken

PASS_MARK = 5  # Out of 10, for a school that has set none.
ASSUMED = "No pass mark is set, so half of the top mark was used. COURSE_PASS_MARK sets it."
SHOWN = 5  # Of a ranking, unless a limit is given.


def mark_of(student: Student, subject: str | None, scale: Scale) -> float | None:
    """The latest mark in a subject or, with no subject, the student's mean. It is on the school's scale."""
    if subject:
        return scale.own(student.scores[subject]) if subject in student.scores else None
    return round(scale.own(fmean(academic_marks(student).values())), 2) if student.scores else None


def failed(student: Student, subject: str | None, pass_mark: float, scale: Scale) -> list[str]:
    subjects = [subject] if subject else academic_marks(student)
    return [each for each in subjects if scale.own(student.scores[each]) < pass_mark]


def out_of(bound: float, scale: Scale) -> str:
    """A pass mark or a limit in words, such as "10 out of 20"."""
    return f"{bound:g} out of {scale.top:g}" if bound not in scale.letters.values() else scale.show(bound)


def _standing(student: Student, subject: str, show: str, pass_mark: float, scale: Scale) -> list[str]:
    """A small model picks this tool by its name to ask about one student. Given the class's marks, it would invent."""
    name, passing = name_of(student), f"(the pass mark is {out_of(pass_mark, scale)})"
    if subject in student.scores:
        grade = f"{name}'s grade in {spoken(subject)} is {scale.show(student.scores[subject])}."
        state = "failing" if failed(student, subject, pass_mark, scale) else "passing"
        return [f"{name} is {state} {spoken(subject)} {passing}.", grade] if show in ("failing", "passing") else [grade]
    if not student.scores:
        return describe(student, scale)
    if show in ("best", "worst"):
        return [clip(profile(student, scale).summary, 900)]
    failing = joined(map(spoken, failed(student, None, pass_mark, scale))) or "no subject"
    return [*describe(student, scale), f"{name} is failing {failing} {passing}."]


def make(school: School, pass_mark: float | str | None = None) -> BaseTool:
    scale = school.scale
    chosen = school.pass_mark if pass_mark is None else scale.bound(pass_mark, "pass_mark")
    passes_at = scale.own(PASS_MARK) if chosen is None else chosen
    assumed = [ASSUMED] if chosen is None and not school.is_sample else []
    unit = "as a letter or out of 10" if scale.letters else f"out of {scale.top:g}"
    bound_type: Any = float | str | None if scale.letters else float | None

    class Arguments(BaseModel):
        # A small model writes these in order and often stops early, so it is shown `student` first.
        # The function below has its own order, in which one bare argument is the subject.
        student: Annotated[str | None, OR_ANY, Field(description="A student's name, if one is named.")] = None
        subject: Annotated[str | None, OR_ANY, subject_field(school)] = None
        show: Annotated[Literal["all", "failing", "passing", "best", "worst"], choice("all", top="best")] = "all"
        limit: Annotated[int | None, OR_ANY, Field(description="How many of the best or worst.")] = None
        below: Annotated[bound_type, OR_ANY, Field(description=f"Only marks under this, {unit}.")] = None
        above: Annotated[bound_type, OR_ANY, Field(description=f"Only marks over this, {unit}.")] = None
        graduation_year: Annotated[int | None, OR_ANY] = None
        city: Annotated[str | None, OR_ANY] = None

    @tool(args_schema=Arguments, response_format="content_and_artifact")
    def find_students(
        subject: str | None = None,
        show: str = "all",
        limit: int | None = None,
        below: float | None = None,
        above: float | None = None,
        graduation_year: int | None = None,
        city: str | None = None,
        student: str | None = None,
    ) -> Result:
        """Search the whole class: list students or count how many, who is failing, the best or worst in a subject,
        who graduates in a year, and the class's mean (average) mark."""
        if student:
            one = find(school, student)
            standing = _standing(one, subject_key(subject or ""), show, passes_at, scale)
            return " ".join(standing + scale_note(school) + assumed), [one]
        key = known_subject(school, subject) if subject else None
        below = None if below is None else scale.bound(below, "below")
        above = None if above is None else scale.bound(above, "above")
        if limit is not None and limit < 1:
            raise ValueError("limit must be 1 or more. Leave it out for every student.")
        group, who = those_of(school, graduation_year, city)
        topic = clip(spoken(key), MAX_NAME_CHARS) if key else "their average over all subjects"
        marked = [(s, mark) for s in group if (mark := mark_of(s, key, scale)) is not None]
        notes, mean = scale_note(school), []
        if marked:
            value = f"{fmean(mark for _, mark in marked):.2f}"
            whose = f"the {counted(len(marked), 'student', 'students')}{who}"
            mean = [f"The mean grade{f' in {topic}' if key else ''} of {whose} is {value}."]
        if not key and show == "all" and below is None and above is None:
            names, shown = listed([(s, "") for s in group], school, limit)
            total = f"The school has {counted(len(group), 'student', 'students')}{who}"
            return " ".join([f"{total}: {names}." if names else f"{total}.", *mean, *notes]), shown

        found, wanted = marked, []
        if show in ("failing", "passing"):
            found = [(s, mark) for s, mark in found if bool(failed(s, key, passes_at, scale)) == (show == "failing")]
            scope = topic if key else {"failing": "at least one subject", "passing": "every subject"}[show]
            wanted.append(f"are {show} {scope} (the pass mark is {out_of(passes_at, scale)})")
            notes += assumed
        if below is not None:
            found = [(s, mark) for s, mark in found if mark < below]
            wanted.append(f"have under {out_of(below, scale)} in {topic}")
        if above is not None:
            found = [(s, mark) for s, mark in found if mark > above]
            wanted.append(f"have over {out_of(above, scale)} in {topic}")
        lowest_first = show in ("failing", "worst") or (show != "best" and below is not None)
        found = sorted(found, key=lambda pair: pair[1], reverse=not lowest_first)
        limit = limit or (None if wanted else SHOWN)
        if limit and found[limit:]:  # Whoever ties with the last place shares it.
            limit += sum(mark == found[limit - 1][1] for _, mark in found[limit:])
        if unmarked := len(group) - len(marked):
            notes.insert(0, f"That leaves out {counted(unmarked, 'student', 'students')} with no grade.")
        if key:
            details = [(s, scale.show(s.scores[key])) for s, _ in found]
        elif show == "failing":
            details = [(s, ", ".join(map(spoken, failed(s, None, passes_at, scale)))) for s, _ in found]
        else:
            details = [(s, f"{mean:g}") for s, mean in found]
        names, shown = listed(details, school, limit)
        if wanted:
            verdict = f"{len(found):,} of {len(marked):,} students{who} {' and '.join(wanted)}"
            sentences = [f"{verdict}: {names}." if names else f"{verdict}."]
        else:
            end = "lowest" if lowest_first else "highest"
            order = [f"From the {end} grade in {topic}, the students{who} are {names}."] if names else []
            sentences = mean + order if show == "all" else order + mean
        return " ".join(sentences + notes), shown

    return guarded(only_known_arguments(find_students))


def those_of(school: School, year: int | None, city: str | None) -> tuple[list[Student], str]:
    """The students of a year and a city, and the words for them."""
    group, who = list(school.students), ""
    for field, wanted, phrase in [("graduation_year", year, "graduating in"), ("city", city, "from")]:
        if wanted is None:
            continue
        if not any(getattr(student, field) for student in school.students):
            raise ValueError(f"The school's table does not record {spoken(field)}, so nobody can be chosen by it.")
        if field == "city" and fold(str(wanted)) not in {fold(student.city) for student in school.students}:
            cities = clip(sorted({student.city for student in school.students if student.city}))
            raise ValueError(f'No student is from "{clip(wanted, MAX_NAME_CHARS)}". The cities are: {cities}.')
        group = [student for student in group if fold(str(getattr(student, field))) == fold(str(wanted))]
        who += f" {phrase} {clip(wanted, MAX_NAME_CHARS)}"
    return group, who
