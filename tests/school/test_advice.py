from dataclasses import replace

import pytest

from helpers.school import WEIGHTS, School, Student, University, best_partners, judge_pair, profile, recommend
from helpers.school.advice import weakest_subject
from helpers.school.fit import favourites
from tests.support.outside import outside
from tool_runtime.tables.vocabulary import courses_in

EVA = Student(
    "Eva",
    scores={"mathematics": 4, "history": 9, "physics": 7, "projects": 1, "latin": 6},
    languages={"english": 5},
    city="Porto",
    favourite_areas=("Humanas",),
    favourite_countries=("Alemanha",),
    favourite_universities=("North",),
)
NORTH = University(
    "North",
    country="Germany",
    city="Kiel",
    language="english",
    exam="The exam",
    courses=("Law", "Medicine"),
    ranking=10,
    entry_marks={"physics": 8, "mathematics": 6, "history": 8},
)


def fits(student, *universities):
    return recommend(School([student], universities), student, universities)


def test_a_profile_averages_by_area_and_keeps_unknown_subjects():
    found = profile(EVA)
    assert found.marks_by_area == {"Sciences": 5.5, "Humanities": 9, "Activities": 1, "Other subjects": 6}
    assert (
        found.summary
        == "Eva's highest grade is in history (9), and the lowest is in mathematics (4). Eva prefers Humanas."
    )
    assert weakest_subject(EVA) == "mathematics"
    assert profile(Student("New")).summary == "New has no grades."


@pytest.mark.parametrize(
    ("own", "theirs", "verdict"),
    [(4, 3, "poor"), (0, 6.9, "poor"), (0, 7, "good"), (9, 9.5, "poor"), (7.2, 8.2, "good"), (4, None, "unknown")],
)
def test_a_partner_must_be_strong_and_ahead(own, theirs, verdict):
    partner = Student("B", scores={} if theirs is None else {"latin": theirs})
    assert judge_pair(Student("A", scores={"latin": own}), partner, "latin").verdict == verdict


def test_the_best_partners_come_first_and_exclude_the_student():
    students = [Student(name, scores={"latin": mark}) for name, mark in [("A", 7), ("B", 8), ("C", 10), ("D", 2)]]
    assert [pair.partner.name for pair in best_partners(School(students), students[0], "latin")] == ["C", "B"]


def test_the_score_is_the_weighted_sum_worked_by_hand():
    [fit] = fits(EVA, NORTH)
    parts = {"marks": 0.75, "area": 0.875, "place": 0.75, "language": 0.5, "favourites": 1, "ranking": 2 / 3}
    assert fit.parts == pytest.approx(parts) and fit.parts.keys() == WEIGHTS.keys()
    assert (fit.score, fit.missing, fit.exam) == (77, (), "The exam")  # 30 + 17.5 + 11.25 + 5 + 10 + 3.33
    assert fit.strengthen == ("mathematics", "physics")


def test_missing_evidence_is_left_out_and_named_rather_than_counted_as_zero():
    [fit] = fits(EVA, replace(NORTH, entry_marks={}, ranking=None, language="welsh", courses=("Civil Engineering",)))
    assert (fit.missing, fit.score) == (("marks", "language", "ranking"), 47)  # (0 + 11.25 + 10) / 45
    assert fit.strengthen == ("mathematics",)
    assert fits(Student("New"), University("Bare"))[0].missing == tuple(WEIGHTS)


def test_an_unknown_area_is_missing_evidence_unless_a_course_has_its_name():
    student = replace(EVA, favourite_areas=("Astrobotany",))
    assert "area" in fits(student, NORTH)[0].missing
    assert fits(student, replace(NORTH, courses=("astrobotany",)))[0].parts["area"] == 1


def test_equal_scores_share_a_rank():
    others = [replace(NORTH, name=name) for name in ("East", "West")]
    last = replace(NORTH, name="South", country="Chile")
    assert [fit.rank for fit in fits(EVA, last, *others, NORTH)] == [1, 2, 2, 4]


@pytest.mark.parametrize(("folder", "verdict"), [(None, "poor"), ("alura", "good")])
def test_advice_follows_the_data(folder, verdict):
    school = School.load(folder and outside("alura/estudantes.csv").parent)
    ana, bianca, marcos = map(school.student, ["Ana", "Bianca", "Marcos"])
    assert judge_pair(ana, bianca, "mathematics").verdict == verdict
    assert judge_pair(ana, marcos, "mathematics").verdict == "good"
    assert all(courses_in(area) for student in school.students for area in student.favourite_areas)


def test_the_sample_school_is_consistent():
    school = School.load()
    for student in school.students:
        assert all(u and school.is_exact(name, u) for name, u in favourites(school, student).items())
    assert {contact.university for contact in school.contacts} == {u.name for u in school.universities}
    assert all(contact.email.endswith("@example.org") for contact in school.contacts)
