"""Filter, sort and count a whole class. Lesson 10."""

from statistics import fmean
from typing import Annotated, Literal

from langchain_core.tools import BaseTool, tool
from pydantic import BaseModel, Field

from helpers.school import School, Student
from helpers.school.advice import academic_marks
from helpers.tools.advisor._shared import known_subject, listed, marks, subject_field
from helpers.tools.advisor.student_data import find
from tool_runtime.arguments import OR_ANY, choice, only_known_arguments
from tool_runtime.folding import fold
from tool_runtime.results import MAX_NAME_CHARS, Result, clip, guarded, labelled
from tool_runtime.tables.vocabulary import spoken

PASS_MARK = 5
SHOWN = 5  # Of a ranking, unless a limit is given.


def mark_of(student: Student, subject: str | None) -> float | None:
    """The latest mark in a subject or, with no subject, the student's mean."""
    if subject:
        return student.scores.get(subject)
    return round(fmean(academic_marks(student).values()), 2) if student.scores else None


def failed(student: Student, subject: str | None, pass_mark: float) -> list[str]:
    return [each for each in ([subject] if subject else academic_marks(student)) if student.scores[each] < pass_mark]


def _standing(student: Student, pass_mark: float) -> str:
    """A small model picks this tool by its name to ask about one student. Given the class's marks, it would invent."""
    ranked = dict(sorted(academic_marks(student).items(), key=lambda pair: pair[1])) | dict(student.scores)
    failing = ", ".join(map(spoken, failed(student, None, pass_mark))) or "nothing"
    lines = [
        *labelled({"Name": student.name, "Graduation year": student.graduation_year, "City": student.city}, 100),
        *labelled({"Marks, weakest subject first": marks(ranked)}, 900),
        *labelled({f"Failing (the pass mark is {pass_mark:g} out of 10)": failing if ranked else None}),
    ]
    return "\n".join(lines)


def make(school: School, pass_mark: float = PASS_MARK) -> BaseTool:
    if not 0 <= pass_mark <= 10:
        raise ValueError(f"pass_mark is out of 10, whatever the school's scale, so it cannot be {pass_mark}.")

    class Arguments(BaseModel):
        # A small model writes these in order and often stops early, so it is shown `student` first.
        # The function below has its own order, in which one bare argument is the subject.
        student: Annotated[str | None, OR_ANY, Field(description="A student's name, if one is named.")] = None
        subject: Annotated[str | None, OR_ANY, subject_field(school)] = None
        show: Annotated[Literal["all", "failing", "passing", "best", "worst"], choice("all", top="best")] = "all"
        limit: Annotated[int | None, OR_ANY, Field(description="How many of the best or worst.")] = None
        below: Annotated[float | None, OR_ANY, Field(description="Only marks under this, out of 10.")] = None
        above: Annotated[float | None, OR_ANY, Field(description="Only marks over this, out of 10.")] = None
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
            return _standing(one := find(school, student), pass_mark), [one]
        key = known_subject(school, subject) if subject else None
        if any(bound is not None and not 0 <= bound <= 10 for bound in (below, above)):
            raise ValueError("Marks are out of 10 here, so 60 out of 100 is 6. Give below and above out of 10.")
        if limit is not None and limit < 1:
            raise ValueError("limit must be 1 or more. Leave it out for every student.")
        group, who = those_of(school, graduation_year, city)
        topic = clip(spoken(key), MAX_NAME_CHARS) if key else "their mean over all subjects"
        by_marks = bool(key or show != "all" or below is not None or above is not None)
        marked = [(s, mark) for s in group if (mark := mark_of(s, key)) is not None]
        facts = [f"Mean mark{f' in {topic}' if key else ''} of the {len(marked):,} students{who} who have one: "]
        facts[0] += f"{fmean(mark for _, mark in marked):.2f}" if marked else "none"
        if not by_marks:
            lines, shown = listed([(s, "") for s in group], school, limit)
            return "\n".join([f"{len(group):,} students{who}.", *facts, *lines]), shown

        found, wanted = marked, []
        if show in ("failing", "passing"):
            found = [(s, mark) for s, mark in found if bool(failed(s, key, pass_mark)) == (show == "failing")]
            scope = topic if key else {"failing": "at least one subject", "passing": "every subject"}[show]
            wanted.append(f"are {show} {scope} (the pass mark is {pass_mark:g} out of 10)")
        if below is not None:
            found = [(s, mark) for s, mark in found if mark < below]
            wanted.append(f"have under {below:g} out of 10 in {topic}")
        if above is not None:
            found = [(s, mark) for s, mark in found if mark > above]
            wanted.append(f"have over {above:g} out of 10 in {topic}")
        lowest_first = show in ("failing", "worst") or (show != "best" and below is not None)
        found = sorted(found, key=lambda pair: pair[1], reverse=not lowest_first)
        limit = limit or (None if wanted else SHOWN)
        if limit and found[limit:]:  # Whoever ties with the last place shares it.
            limit += sum(mark == found[limit - 1][1] for _, mark in found[limit:])
        if wanted:
            facts = [f"{len(found):,} of {len(marked):,} students{who} {' and '.join(wanted)}."]
        if unmarked := len(group) - len(marked):
            facts.append(f"Not counted: {unmarked:,} with no mark.")
        by_subject = show == "failing" and not key
        details = [
            (s, ", ".join(map(spoken, failed(s, None, pass_mark))) if by_subject else f"{m:g}") for s, m in found
        ]
        lines, shown = listed(details, school, limit)
        order = [f"{'Lowest' if lowest_first else 'Highest'} first, in {topic}:"] if lines else []
        return "\n".join([*facts, *order, *lines]), shown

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
