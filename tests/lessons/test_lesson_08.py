import re

import pytest
from langchain_core.tools import StructuredTool
from pydantic import create_model

from helpers.school import NotFound, School
from tests.support.lessons import ran
from tool_runtime.paths import DATA

SCHOOL = School.load(DATA / "school")


def test_the_artifact_is_a_record_and_the_agent_gets_its_numbers():
    assert "For your program: Profile\nAna's humanities: 8.5" in ran("08").output_of("message.artifact")
    shown = ran("08").output_of("Crie um perfil acadêmico para a Ana!")
    assert 'academic_profile(name="Ana")' in shown
    assert "5.3 in sciences" in shown


def test_structured_output_has_the_notes_values_and_the_forms_types():
    shown = ran("08", "nobody").output_of("with_structured_output")
    for fact in ('"Helena Duarte"', '"graduation_year": 2030', '"sciences": 8.5', '"humanities": 6.0', "'int'"):
        assert fact in shown


def test_a_form_checks_the_shape_and_not_the_truth():
    assert "next summer -> refused" in ran("08").text
    assert "1066 -> accepted" in ran("08").text


def test_both_students_are_compared_in_one_call():
    assert 'compare_students(students=["Ana", "Bianca"])' in ran("08").output_of("Compare o perfil")


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("with_bianca = ", "No, Bianca is not a good"),
        ("with_marcos = ", "Yes, Marcos is a good"),
    ],
)
def test_the_verdict_on_a_pair_comes_from_the_marks(cell, reason):
    assert "study_partner(" in ran("08").output_of(cell)
    assert reason in ran("08").output_of(cell)


def test_return_direct_saves_the_last_model_call():
    assert "2 model calls" in ran("08").output_of("with_marcos = ")
    assert re.search(r"(?s)\nAnswer +Yes, Marcos.*\[1 model call", ran("08").output_of("[direct]"))


def form(**changes):
    fields = {"student": str, "minutes": int, "subjects": list[str], "room": str | None} | changes
    return create_model("Meeting", **{name: (kind, ...) for name, kind in fields.items()})


def top(classmates, subject):
    return max(classmates, key=lambda other: other.scores[subject], default=None)


def graduation(direct=True, catches=NotFound, year=None):
    def run(name: str) -> str:
        try:
            student = SCHOOL.student(name)
        except catches as problem:
            return f"Error: {problem}"
        return f"{student.name} graduates in {year or student.graduation_year}."

    return StructuredTool.from_function(run, description="Gives the year.", return_direct=direct)


MISTAKES = [
    ("08.1", form(room=str), "invent"),
    ("08.1", form(minutes=float), "is int"),
    ("08.1", form(subjects=str), "refused subjects"),
    ("08.1", form(subjects=list), "what the list holds"),
    ("08.1", form(teacher=str), "The fields should be"),
    ("08.2", lambda me, others, s: top(others, s).name, "whole record"),
    ("08.2", lambda me, others, s: next(o for o in others if o.scores[s] > me.scores[s]), "every classmate"),
    ("08.2", lambda me, others, s: top(others, s), "return None"),
    ("08.2", lambda me, others, s: top([o for o in others if o != me and o.scores[s] >= me.scores[s]], s), "equal"),
    ("08.2", lambda me, others, s: top([o for o in others if o.scores[s] > me.scores[s]], s), "no mark"),
    ("08.3", graduation(direct=False), "return_direct"),
    ("08.3", graduation(catches=()), "Catch it"),
    ("08.3", graduation(year=2029), "from the record"),
]
