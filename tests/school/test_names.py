import pytest

from helpers.school import NotFound, School, Student, University

PEOPLE = {
    "ana": "Ana Souza",
    "aclara": "Ana Clara Lima",
    "jl": "José Lima",
    "m1": "Mateus Reis",
    "g1": "Gabriela Dias",
    "ruisa": "Rui Sá",
    "ruisa2": "Rui Sá",
    "tn": "Nunes, Tiago",
}
PLACES = [
    *("UNICAMP", "UFRJ", "UNIFESP", "Universidade Federal do Paraná", "University of Oxford", "Harvard"),
    *("University of Toronto", "University of British Columbia", "Technical University of Munich"),
    *("Imperial College London", "University College London"),
]
SCHOOL = School(
    [Student(name, username) for username, name in PEOPLE.items()],
    [University("USP", ("Universidade de São Paulo",)), *map(University, PLACES)],
)


@pytest.mark.parametrize(
    ("typed", "username"),
    [
        ("Ana", "ana"),
        ("ana clara", "aclara"),
        (" JOSE\u0301\u00a0 lima", "jl"),
        ("jose", "jl"),
        ("ruisa", "ruisa"),
        ("Tiago", "tn"),
    ],
)
def test_a_student_is_found_by_user_name_full_name_or_first_name(typed, username):
    assert SCHOOL.student(typed).username == username


@pytest.mark.parametrize(
    ("typed", "near"), [("Matheus", "Mateus Reis"), ("Gabriel", "Gabriela Dias"), ("Ana Lima", "Ana Clara Lima")]
)
def test_a_person_is_suggested_and_never_corrected(typed, near):
    with pytest.raises(NotFound, match=near) as caught:
        SCHOOL.student(typed)
    assert caught.value.suggestions[0] == near


@pytest.mark.parametrize("typed", ["Zuleica", "", "?", "a" * 100_000], ids=len)
def test_a_name_like_no_other_gets_a_short_refusal(typed):
    for find in (SCHOOL.student, SCHOOL.university):
        with pytest.raises(NotFound) as caught:
            find(typed)
        assert not caught.value.suggestions and len(str(caught.value)) < 200


def test_two_matches_get_a_question_of_bounded_length():
    with pytest.raises(NotFound, match=r"Rui Sá \(ruisa\), Rui Sá \(ruisa2\). Which"):
        SCHOOL.student("rui sa")
    with pytest.raises(NotFound, match="2 universities match"):
        SCHOOL.university("London")
    with pytest.raises(NotFound, match="and 95 more"):
        School(Student(f"Ana {i}") for i in range(100)).student("Ana")


@pytest.mark.parametrize(
    ("typed", "name", "exact"),
    [
        ("uNi CAmP", "UNICAMP", True),
        ("U.S.P.", "USP", True),
        ("universidade de sao paulo", "USP", True),
        *[(typed, "UNICAMP", False) for typed in ("uNicomP", "uni comp", "unicanp", "unicmap", "unicampp")],
        ("toronto", "University of Toronto", False),
        ("Universidade de Oxford", "University of Oxford", False),
        ("Oxfrod", "University of Oxford", False),
        ("Havard University", "Harvard", False),
    ],
)
def test_a_university_is_found_and_a_correction_is_reported(typed, name, exact):
    university = SCHOOL.university(typed)
    assert (university.name, SCHOOL.is_exact(typed, university)) == (name, exact)


@pytest.mark.parametrize(
    "typed",
    [
        *("UNESP", "UFRN", "UFMG", "UFRRJ", "UERJ", "UNIFESO", "UNIVESP", "UNICAP", "Howard", "Federal", "University"),
        *("Universidade Federal do Pará", "Universidade Federal de São Paulo", "Universidade São Paulo Sul"),
        *("Columbia University", "University of Munich", "Oxford Brookes"),
    ],
)
def test_a_university_that_the_table_lacks_is_not_turned_into_another(typed):
    with pytest.raises(NotFound, match="There is no university"):
        SCHOOL.university(typed)
