import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from helpers.providers import load_database, save_database, sql_tool
from helpers.school import DataError, School, Student

AWKWARD = "x'); DROP TABLE students; --"


def edit(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


@pytest.mark.parametrize("name", ["my school.db", "São João 学校.db", "a#b.db", "100%20.db", "what?mode=rw.db"])
def test_any_file_name_works(tmp_path, name):
    try:
        (tmp_path / name).mkdir()
    except OSError:
        pytest.skip("This system does not allow the name")
    path = save_database(School([Student("Lia")]), tmp_path / name / name)
    assert load_database(path).students == (Student("Lia"),)
    assert sql_tool(path).invoke("SELECT name FROM students") == "name\nLia"
    assert list(path.parent.iterdir()) == [path]


def test_awkward_subjects_zeros_blanks_and_namesakes_come_back(tmp_path):
    students = (Student("007", scores={AWKWARD: 0, "art": 7.25}, favourite_areas=("a; b", 'c"')), Student("007"))
    again = load_database(save_database(School(students), tmp_path / "s.db"))
    assert again.students == students
    assert again.subjects == (AWKWARD, "art")


def test_saving_again_replaces_the_school_and_a_failed_save_keeps_it(tmp_path):
    path = save_database(School([Student("Lia")]), tmp_path / "s.db")
    save_database(School([Student("Rui")]), path)
    with pytest.raises(DataError, match="Cannot write"):
        save_database(School([Student("Eva", scores={"art": object()})]), path)
    assert load_database(path).students == (Student("Rui"),)


def test_another_file_is_neither_read_nor_overwritten(tmp_path):
    path = tmp_path / "students.csv"
    path.write_text("name\nLia\n", encoding="utf-8")
    with pytest.raises(DataError, match="another name"):
        save_database(School(), path)
    with pytest.raises(DataError, match="save_database"):
        load_database(path)
    assert path.read_text(encoding="utf-8") == "name\nLia\n"


@pytest.mark.parametrize("use", [load_database, sql_tool])
def test_a_missing_file_or_another_format_is_refused(tmp_path, use):
    with pytest.raises(DataError, match="Check the path"):
        use(tmp_path / "s.db")
    assert list(tmp_path.iterdir()) == []
    edit(save_database(School(), tmp_path / "s.db"), "UPDATE about SET format_version = 4")
    with pytest.raises(DataError, match="not in format 1"):
        use(tmp_path / "s.db")


def test_a_missing_folder_is_named_as_the_cause(tmp_path):
    with pytest.raises(DataError, match="No such file or directory. Choose another name or folder"):
        save_database(School(), tmp_path / "absent" / "s.db")


def test_saving_again_keeps_a_table_of_the_users_and_the_permissions(tmp_path):
    path = save_database(School(), tmp_path / "s.db")
    edit(path, "CREATE TABLE mine AS SELECT 7")
    path.chmod(0o600)
    mode = path.stat().st_mode
    save_database(School.load(), path)
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT * FROM mine").fetchall() == [(7,)]
    assert path.stat().st_mode == mode and load_database(path).students


def test_history_and_notes_come_back_and_an_edited_mark_stays_the_latest(tmp_path):
    school = School(School.load().students, notes=["One note."])
    again = load_database(path := save_database(school, tmp_path / "s.db"))
    assert ([each.history for each in again.students], again.notes) == (
        [s.history for s in school.students],
        school.notes,
    )
    query = "SELECT term, mark FROM mark_history WHERE student_id = 1 AND subject = 'mathematics' AND position = 1"
    assert "mark_history" in sql_tool(path).description and sql_tool(path).invoke(query).endswith("6.5")
    edit(path, "UPDATE marks SET mark = 1")
    assert load_database(path).student("Ana").history["mathematics"][-2:] == (("Term 2", 5), ("Term 3", 1))


def test_version_1_opens_and_is_upgraded_by_a_save_unless_a_table_of_the_users_is_in_the_way(tmp_path):
    old = Path(__file__).parents[1] / "released" / "4d545c6" / "school.db"
    assert load_database(old).student("Ana").history["mathematics"] == (("", 4),)
    assert "mark_history" not in sql_tool(old).description
    upgraded = save_database(School.load(), shutil.copy(old, tmp_path / "a.db"))
    assert len(load_database(upgraded).student("Ana").history["mathematics"]) == 3
    edit(mine := shutil.copy(old, tmp_path / "b.db"), "CREATE TABLE load_notes AS SELECT 'mine'")
    with pytest.raises(DataError, match="load_notes already exists"):
        save_database(School.load(), mine)
    assert sql_tool(mine).invoke("SELECT * FROM load_notes").endswith("mine")
