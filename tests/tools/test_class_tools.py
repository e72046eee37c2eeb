import re

import pytest

from helpers.school import School, Student, University
from helpers.tools import advisor_tools, class_tools
from tool_runtime.results import MAX_RESULT_CHARS


def student(name, user="", year=None, city="", **marks):
    history = {subject: tuple((f"Term {n}", m) for n, m in enumerate(each, 1)) for subject, each in marks.items()}
    return Student(name, user, year, {s: each[-1] for s, each in marks.items()}, city=city, history=history)


CLASS = School(
    [
        student("Iara", "i1", 2029, "Recife", mathematics=[7, 4], drama=[9, 9]),
        student("Iara", "i2", 2028, "Natal", mathematics=[4, 5], drama=[5, 3]),
        student("Otto", "", 2029, "Natal", mathematics=[6, 9], drama=[8]),
        student("Rui", "", 2029, mathematics=[9], drama=[0]),
        student("Eva", "", 2027, drama=[7, 7]),
    ]
)
find, progress = class_tools(CLASS)


@pytest.mark.parametrize(
    ("arguments", "said", "listed"),
    [
        ({"subject": "Maths", "show": "failing"}, "1 of 4 students are failing mathematics", ": Iara (i1) (4)."),
        ({"subject": "maths", "show": "passing"}, "1 student with no grade", ": Otto (9), Rui (9) and Iara (i2) (5)."),
        ({"show": "failing"}, "at least one", ": Iara (i2) (drama), Rui (drama) and Iara (i1) (mathematics)."),
        ({"graduation_year": "2029", "city": "null"}, "3 students graduating in 2029", ": Iara (i1), Otto and Rui."),
        ({"graduation_year": 2029, "city": "NATAL", "subject": "drama"}, "the 1 student graduating", "are Otto (8)."),
        ({"subject": "matemática", "show": "best", "limit": 1}, "6.75", "are Otto (9), Rui (9) and 2 more."),
        ({"subject": "drama", "show": "worst", "limit": 1}, "From the lowest", "are Rui (0) and 4 more."),
        ({"subject": "drama", "above": 3, "below": 9}, "2 of 5", ": Eva (7) and Otto (8)."),
        ({"subject": "maths", "show": "Failing", "below": 0, "graduation_year": 0}, "1 of 4", ": Iara (i1) (4)."),
        ({"subject": "all", "city": "all", "show": None, "graduation_year": 2027}, "has 1 student ", ": Eva."),
        ({"graduation_year": 2040}, "has 0 students", "graduating in 2040."),
    ],
)
def test_students_are_filtered_sorted_and_counted(arguments, said, listed):
    result = find.invoke(arguments)
    assert said in result and listed in result


def test_the_pass_mark_is_stated_and_can_be_set():
    result = class_tools(CLASS, pass_mark=6)[0].invoke({"subject": "maths", "show": "failing"})
    assert "pass mark is 6" in result and result.startswith("2 of 4")
    with pytest.raises(ValueError, match="out of 10"):
        class_tools(CLASS, pass_mark=60)


def test_progress_names_those_who_rise_and_fall():
    result = progress.invoke({"subject": "maths"})
    assert "are Otto (+3) and Iara (i2) (+1)." in result and "are Iara (i1) (-3)." in result
    assert "leaves out 2 students" in result
    assert "are Iara (i1) (-1.5) and Iara (i2) (-0.5)." in progress.invoke({"direction": "falling"})
    assert progress.invoke({"student": "Otto"}) == (
        "On average, Otto's grades are rising, with a change of +3. "
        "Otto's grade in mathematics is rising: it was 6 in Term 1 and 9 in Term 2."
    )


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        (find, {"subject": "juggling"}, "no subject"),
        (find, {"city": "Recifee"}, "The cities are: Natal, Recife"),
        (find, {"below": 60}, "out of 10"),
        (find, {"limit": -1}, "1 or more"),
        (find, {"year": 2029}, "year: Extra"),
        (progress, {"name": "Otto"}, "name: Extra"),
        (find, {"show": "tallest"}, "invalid arguments"),
        (progress, {"student": "Rui"}, "no two grades"),
        (progress, {"student": "Iara"}, "2 students match"),
        (class_tools(School([Student("Lia", scores={"art": 4})]))[0], {"graduation_year": 2029}, "does not record"),
        (class_tools(School([Student("Lia", scores={"art": 4})]))[1], {}, "only one term"),
    ],
)
def test_what_cannot_be_answered_is_an_error_and_never_nobody(tool, arguments, message):
    result = tool.invoke(arguments)
    assert result.startswith("Error:") and message in result


@pytest.mark.parametrize(("tool", "arguments"), [(0, {}), (0, {"show": "failing", "limit": 9999}), (1, {})])
def test_a_large_class_is_counted_whole_and_listed_in_part(tool, arguments):
    school = School([student(f"Student {n}", arts=[n % 2 * 8, 4]) for n in range(3000)])
    result = class_tools(school)[tool].invoke(arguments)
    assert len(result) < MAX_RESULT_CHARS / 2 and "3,000" in result and re.search(r"and [\d,]+ more\.", result)


@pytest.mark.parametrize(
    ("arguments", "first", "never"),
    [
        ({"exclude": ["uni camp"]}, "Humboldt University of Berlin", "UNICAMP"),
        ({"exclude": "UNICAMP", "universities": ["UNICAMP"]}, "Humboldt University of Berlin", "UNICAMP"),
        ({"exclude": ["Brasil", "Germany"]}, "University of Coimbra", "USP"),
        ({"exclude": ["Campinas"], "among": "favourites"}, "Humboldt University of Berlin", "UNICAMP"),
        ({"exclude": ["outside Brazil"]}, "Humboldt University of Berlin", "UNICAMP"),
        ({"universities": ["not UNICAMP"]}, "Humboldt University of Berlin", "UNICAMP"),
        ({"universities": ["Portugal"]}, "University of Coimbra", "UNICAMP"),
    ],
)
def test_a_recommendation_honours_what_is_ruled_out(arguments, first, never):
    call = {"type": "tool_call", "id": "1", "name": "recommend_universities", "args": {"student": "Ana", **arguments}}
    names = [fit.university.name for fit in advisor_tools(School.load())[6].invoke(call).artifact]
    assert names[0] == first and never not in names


def test_an_exclusion_that_cannot_be_placed_is_not_ignored():
    result = advisor_tools(School.load())[6].invoke({"student": "Ana", "exclude": ["Europe"]})
    assert result.startswith("Error:") and "Europe" in result and "a country or a city" in result


def test_any_subject_serves_in_partners_and_plans_and_missing_marks_are_named():
    places = [University("Palco", entry_marks={"drama": 8, "music": 6}), University("Tubo", entry_marks={"physics": 7})]
    tools = {tool.name: tool for tool in advisor_tools(School(CLASS.students, places))}
    assert "Iara has a grade of 9 in drama" in tools["study_partner"].invoke({"student": "Rui"})
    plan = tools["recommend_universities"].invoke({"student": "Eva"})
    assert "drama (has 7, needs 8)" in plan and "asks for music, in which Eva has no grade" in plan
    assert "less evidence for Tubo" in plan


@pytest.mark.parametrize("others", [{}, {"show": "failing"}, {"subject": "Enzo", "below": 0, "above": 10}])
def test_a_named_student_gets_their_own_marks_and_not_the_classs(others):
    result = class_tools()[0].invoke({"student": "enzo", **others})
    assert "Enzo Bellini's grades are 2.5 in mathematics," in result and "0 in publications" in result
    assert result.endswith("Enzo Bellini is failing mathematics and physics (the pass mark is 5 out of 10).")


def test_a_named_student_gets_only_the_subject_or_the_extreme_that_was_asked_for():
    find_students, _ = class_tools()
    asked, grade = {"student": "Gabriel Souza", "subject": "História"}, "Gabriel Souza's grade in history is 8."
    assert find_students.invoke(asked) == grade
    passing = find_students.invoke(asked | {"show": "failing"})
    assert passing == f"Gabriel Souza is passing history (the pass mark is 5 out of 10). {grade}"
    best = find_students.invoke({"student": "Gabriela Souza", "show": "best"})
    assert "highest grade is in biology (9.5)" in best and "language" not in best


def test_an_unknown_student_is_an_error_and_everyone_is_no_filter():
    find_students, _ = class_tools()
    assert find_students.invoke({"student": "Zebedeu"}).startswith('Error: There is no student called "Zebedeu"')
    assert find_students.invoke({"student": "everyone"}) == find_students.invoke({})


def test_one_bare_argument_is_the_subject():
    find_students, _ = class_tools()
    assert find_students.invoke("physics") == find_students.invoke({"subject": "physics"})
