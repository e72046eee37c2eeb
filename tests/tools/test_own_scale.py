"""Tools take and give marks on the school's own scale, and go by its own pass mark."""

import shutil
from pathlib import Path

import pytest

from helpers.providers import load_database, save_database, sql_tool
from helpers.school import DataError, School
from helpers.tools import advisor_tools, class_tools
from tool_runtime.paths import DATA

OUT_OF_20 = "Name,Maths T1,Maths T2,English level\nIara,12,9,8\nOtto,6.6,7,\nRui,17,18,"
OUT_OF_100 = "Name,Maths\nIara,55\nOtto,59\nRui,60"
FAILING = {"subject": "maths", "show": "failing"}


@pytest.fixture
def load(tmp_path):
    def load(students, scale, universities="Name\nAlfa", **options):
        (tmp_path / "students.csv").write_text(students, encoding="utf-8")
        (tmp_path / "universities.csv").write_text(universities, encoding="utf-8")
        return School.load(tmp_path, scale, **options)

    return load


def ask(school, tool, arguments):
    return {each.name: each for each in advisor_tools(school) + class_tools(school)}[tool].invoke(arguments)


def test_below_10_is_10_of_20(load):
    result = ask(load("Name,Maths\nIara,9\nOtto,7\nRui,18", 20), "find_students", {"below": 10})
    assert "2 of 3 students have under 10 out of 20" in result and ": Otto (7) and Iara (9)." in result


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("student_data", {"name": "Iara"}, "9 in mathematics. Iara's language levels, from 0 to 10, are 8 in English"),
        ("academic_profile", {"name": "Iara"}, "in mathematics (9)"),
        ("compare_students", {"students": ["Iara", "Rui"]}, "Rui has the best average, 18,"),
        ("study_partner", {"student": "Iara"}, "18 in mathematics, and Iara has 9. Rui is 9 points ahead"),
        ("study_partner", {"student": "Otto", "partner": "Iara"}, "a grade of 14 or more"),
        ("university_data", {"name": "Alfa"}, "at least 14 in mathematics"),
        ("recommend_universities", {"student": "Iara"}, "mathematics (has 9, needs 14)"),
        ("find_students", {"subject": "maths"}, "the 3 students is 11.33"),
        ("find_students", {"student": "Iara"}, "failing mathematics (the pass mark is 10 out of 20)"),
        ("student_progress", {"student": "Iara"}, "falling: it was 12 in Term 1 and 9 in Term 2"),
        ("student_progress", {}, "rising for 1 of 3 students. From the largest change, they are Rui (+1)"),
    ],
)
def test_each_tool_gives_the_schools_own_marks_from_a_table_or_a_database(load, tmp_path, tool, arguments, said):
    school = load(OUT_OF_20, 20, "Name,Entry maths\nAlfa,14")
    result = ask(school, tool, arguments)
    assert said in result and "marks are out of 20" in result
    assert ask(load_database(save_database(school, tmp_path / "s.db")), tool, arguments) == result


@pytest.mark.parametrize("top", [3, 7, 30, 45, 150, 750])
def test_a_mark_comes_back_as_it_was_typed_and_passes_at_the_pass_mark(load, top):
    marks = [step / 2 for step in range(2 * top + 1)]
    school = load("Name,Maths\n" + "\n".join(f"Pupil {n},{mark}" for n, mark in enumerate(marks)), top, pass_mark=2)
    assert [school.scale.own(each.scores["mathematics"]) for each in school.students] == marks
    assert ask(school, "find_students", FAILING).startswith("4 of ")


def test_a_limit_above_the_top_mark_is_an_error(load):
    result = ask(load(OUT_OF_20, 20), "find_students", {"below": 60})
    assert result.startswith("Error:") and "from 0 to 20" in result


@pytest.mark.parametrize("setting", ["60", "60%", " '60,0' ", "60/100"])
def test_the_setting_is_the_pass_mark_and_the_answer_states_it(load, monkeypatch, setting):
    monkeypatch.setenv("COURSE_PASS_MARK", setting)
    result = ask(load(OUT_OF_100, 100), "find_students", FAILING)
    assert "(the pass mark is 60 out of 100)" in result and ": Iara (55) and Otto (59)." in result
    assert "COURSE_PASS_MARK" not in result


def test_a_pass_mark_that_nobody_set_is_declared(load):
    result = ask(load(OUT_OF_100, 100), "find_students", FAILING)
    assert "(the pass mark is 50 out of 100)" in result and "COURSE_PASS_MARK sets it" in result


def test_an_argument_wins_over_the_setting(load, monkeypatch):
    monkeypatch.setenv("COURSE_PASS_MARK", "60")
    school = load(OUT_OF_100, 100, pass_mark=56)
    assert ": Iara (55)." in ask(school, "find_students", FAILING)
    assert class_tools(school, pass_mark=61)[0].invoke(FAILING).startswith("3 of 3")


@pytest.mark.parametrize("setting", ["60", "-1", "nan", "inf", "half", "50%", "5/10"])
def test_a_wrong_pass_mark_names_the_cause_and_the_fix(load, monkeypatch, setting):
    monkeypatch.setenv("COURSE_PASS_MARK", setting)
    with pytest.raises(DataError, match="COURSE_PASS_MARK is .* out of 20. Give a number from 0 to 20"):
        load(OUT_OF_20, 20)


def test_the_lessons_keep_the_samples_pass_mark(monkeypatch):
    monkeypatch.setenv("COURSE_PASS_MARK", "6")
    assert "pass mark is 6 out of 10" in ask(School.load(), "find_students", FAILING)
    assert "pass mark is 5 out of 10" in ask(School.load(DATA / "school"), "find_students", FAILING)
    monkeypatch.setenv("COURSE_PASS_MARK", "60")
    monkeypatch.setenv("COURSE_SCALE", "100")
    assert "pass mark is 5 out of 10" in ask(School.load(), "find_students", FAILING)


def test_a_school_with_letters_speaks_in_letters(load, monkeypatch, tmp_path):
    monkeypatch.setenv("COURSE_PASS_MARK", "c")
    school = load("Name,Maths\nIara,B+\nOtto,C\nRui,D", "letters", "Name,Entry maths\nAlfa,A-")
    for source in (school, load_database(save_database(school, tmp_path / "s.db"))):
        result = ask(source, "find_students", FAILING)
        assert "the pass mark is C (6.5)" in result and ": Rui (D (5.25))." in result
        assert ": Iara (B+ (8.5))." in ask(source, "find_students", {"subject": "maths", "above": "C"})
        assert "A- (9) in mathematics" in ask(source, "university_data", {"name": "Alfa"})


@pytest.mark.parametrize(
    ("scale", "table", "shown", "note"),
    [
        (100, "Entry maths\nAlfa,80", 80, "out of 100"),
        (100, "Entry maths\nAlfa,8", 80, "out of 10,"),
        (4, "Entry maths\nAlfa,3.5", 3.5, "out of 4"),
        (4, "Entry maths\nAlfa,7.5", 3, "out of 10,"),
        (20, "Entry maths (out of 20)\nAlfa,9.5", 9.5, None),
        (20, "Nota de corte Matemática (0-1000)\nAlfa,750", 15, None),
        (None, "Entry maths (0-10)\nAlfa,8", 8, None),
    ],
)
def test_entry_marks_are_on_either_scale_and_a_note_says_which(load, scale, table, shown, note):
    school = load("Name,Maths\nIara,3", scale, f"Name,{table}")
    assert f"at least {shown} in mathematics" in ask(school, "university_data", {"name": "Alfa"})
    notes = [each for each in school.notes if "Entry marks" in each]
    assert f"read as {note}" in notes[0] if note else notes == []


def test_sql_sees_the_schools_own_marks_and_is_told_the_scale(load, tmp_path):
    school = load(OUT_OF_20, 20, "Name,Entry maths\nAlfa,14", pass_mark=9.5)
    run_sql = sql_tool(save_database(school, tmp_path / "s.db"))
    assert "Marks are out of 20" in run_sql.description and "The pass mark is 9.5" in run_sql.description
    for query, value in [
        ("COUNT(*) FROM marks WHERE mark < 10", 2),
        ("MAX(mark) FROM mark_history", 18),
        ("mark FROM entry_marks", 14),
        ("level FROM languages", 8),
    ]:
        assert float(run_sql.invoke(f"SELECT {query}").splitlines()[-1]) == value
    assert load_database(tmp_path / "s.db").pass_mark == 9.5


def test_a_database_with_no_pass_mark_follows_the_setting(load, tmp_path, monkeypatch):
    path = save_database(load(OUT_OF_100, 100), tmp_path / "s.db")
    monkeypatch.setenv("COURSE_PASS_MARK", "60")
    assert load_database(path).pass_mark == 60 and "The pass mark is 60" in sql_tool(path).description


def test_version_2_opens_out_of_10_and_is_upgraded_by_a_save(load, tmp_path):
    old = shutil.copy(Path(__file__).parents[1] / "released" / "e166c40" / "school.db", tmp_path / "old.db")
    assert "6.5 in mathematics" in ask(load_database(old), "student_data", {"name": "Iara"})
    school = load(OUT_OF_20, 20)
    again = load_database(save_database(school, old))
    assert (again.scale.top, again.students) == (20, school.students)
