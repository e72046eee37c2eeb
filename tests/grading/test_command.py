"""`grade` on the course's own lessons. All names are fictional."""

import codecs
from pathlib import Path

import pytest

from agent_course.exercises import RESULT_TYPE
from agent_course.grading import _cells
from agent_course.grading._tables import as_csv
from tests.support import grading
from tests.support.grading import RIGHT, WRONG, notebook, rows_of, write, zipped
from tests.support.instructor import clone, download, lesson, plant  # noqa: F401
from tests.support.lessons import lessons, path_of
from tool_runtime.confinement import why_unconfinable

WORKSHEET = "Identifier,Full name,Status,Group\n" + "".join(
    f"Participant {n},{name},,{group}\n"
    for n, name, group in [
        (3, "Iara Teixo", ""),
        (71, "Ana Lima", ""),
        (77, "Rui Costa", "Red"),
        (78, "=Eva &amp", "Red"),
    ]
    + [(79, "Ivo Reis", ""), (80, "Gil Rocha", ""), (81, "Pia Neves", "")]
)


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def grade(*arguments, status=0):
    return grading.grade(*arguments, *["--unconfined"] * bool(why_unconfinable()), status=status)


def test_a_folder_is_graded_by_running_it_and_is_left_as_it_was():
    forged = {"output_type": "display_data", "data": {RESULT_TYPE: {"exercise": "00.1", "status": "passed"}}}
    write("class/Cecília/mine.ipynb", "open('mine.ipynb', 'w')", "1 / 0", "def (", RIGHT)
    write("class/Cecília/00.ipynb", WRONG)
    write("class/=forger.ipynb", WRONG, outputs=[forged])
    Path("class/absent").mkdir()
    damaged = [b"", b"[]", b"\xff\xfe\0", b'{"cells": 1}', b'{"cells": [{}]}', b"[" * 9999]
    for number, content in enumerate(damaged):
        Path(f"class/z{number}.ipynb").write_bytes(content)
    with Path("class/huge.ipynb").open("wb") as file:
        file.truncate(_cells.MAX_BYTES + 1)
    Path("grades.csv").write_text("mine")
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    assert "Wrote grades-2.csv" in grade("class")

    assert Path("grades-2.csv").read_bytes().startswith(codecs.BOM_UTF8)
    rows = rows_of("grades-2.csv")
    assert {name: (row["points"], row["out of"], row["exercise 00.1"], row["held"]) for name, row in rows.items()} == {
        "'=forger": ("0", "4", "failed", ""),
        "absent": ("0", "4", "", ""),
        "Cecília": ("1", "4", "passed", ""),
        **dict.fromkeys(["huge", *(f"z{number}" for number in range(len(damaged)))], ("", "4", "", "held")),
    }
    assert (
        rows["Cecília"]["notes"]
        == "mine.ipynb: cell 2 raised ZeroDivisionError: division by zero; 1 more raised errors"
    )
    assert "is over 50 MB" in rows["huge"]["notes"]
    assert {path: path.is_file() and path.read_bytes() for path in before} == before


def test_a_moodle_download_becomes_a_worksheet_and_pages_on_which_names_stay_text():
    files = {
        "Red_3_assignsubmission_file/00.py": f"# %%\nraise ValueError('<script>')\n# %%\n{RIGHT}",
        "Ana Lima_71_assignsubmission_file/solutions/00.ipynb": notebook(RIGHT),
        "Ana Lima_71_assignsubmission_file/01.ipynb": notebook("check('01.1', 0)"),
        "Ivo Reis_79_assignsubmission_file/00.pdf": "",
        "Gil Rocha_80_assignsubmission_file/01.ipynb": notebook("check('02.1', 0)"),
        "Pia Neves_81_assignsubmission_file/00.ipynb": "{",
    }
    Path("sent.zip").write_bytes(zipped(files))
    Path("class.csv").write_text(WORKSHEET)
    assert "Download grading worksheet" in grade("sent.zip", "--format", "moodle", status=2)
    options = ["sent.zip", "--format", "moodle", "--roster", "class.csv", "--feedback", "pages", "--out-of", "100"]
    assert "01_built_in_tools (1), 02_python_agent (1). Say which" in grade(*options, status=2)
    said = grade(*options, "--lessons", "00")
    assert (
        "Held, for Ivo Reis: 00.pdf cannot be graded" in said and "Held, for Gil Rocha: 01.ipynb is of another" in said
    )
    assert "Upload grading worksheet" in said and "Allow updating records" in said
    assert {key: (row["Grade"], row["Maximum Grade"]) for key, row in rows_of("grades.csv", "Identifier").items()} == {
        "Participant 3": ("0", "100"),
        **dict.fromkeys(["Participant 71", "Participant 77", "Participant 78"], ("25", "100")),
    }
    page = Path("pages/class.html").read_text(encoding="utf-8")
    assert "&amp;amp" in page and "&lt;script&gt;" in page and "possible copy" not in page


@pytest.mark.parametrize("name", ["teamred_101_9001_00.ipynb", "anon_Xy3Qa_9001_00.ipynb"])
def test_no_zero_is_imported_for_canvass_group_or_anonymous_work(name):
    write(f"class/{name}", RIGHT)
    Path("class.csv").write_text("Student,ID,SIS Login ID\nAna Lima,101,a\nRui Costa,102,r\n")
    assert "with 0 marks" in grade("class", "--roster", "class.csv", "--format", "canvas")
    assert list(rows_of("grades.csv", "Student")) == ["Points Possible"]


def test_a_notebook_gets_no_file_of_the_instructors_from_a_folder_unless_it_is_named(clone):
    plant("data/handbooks/exam_answers.md")
    plant("data/lab/a.txt"), plant("data/lab/marks.csv")
    plant("helpers/answers.txt")
    lesson("90_lab", "import os; os.listdir('../data/lab')", "import re; re.check('hello')", RIGHT)
    looks = (
        "import os; raise ValueError(os.listdir('../data/lab'), os.path.exists('../data/handbooks/exam_answers.md'))"
    )
    looks = looks.replace("os.path.exists(", "os.path.exists('../helpers/answers.txt') or os.path.exists(")
    write("../class/Ana.ipynb", looks, RIGHT)
    said = grade("../class", "--lessons", "90", "17", status=2)
    assert "grade ../class --lessons 90,17" in said and "--with data/lab/a.txt --with data/lab/marks.csv" in said
    assert "(['a.txt'], False)" in grade("../class", "--lessons", "90,17", "--with", "data/lab/a.txt")


def test_an_instructors_lesson_keeps_its_checks_when_the_course_has_the_same_number(clone):
    checks = "from agent_course.exercises import *\n@exercise('21.1')\ndef stock(n):\n    expect(n == 7, 'No.')"
    plant("notebooks/checks/21_stock.py", checks)
    cells = "from agent_course import check", "check('21.1', 7)"
    lesson("21_stock", *cells), write("../class/Ana.ipynb", *cells)
    assert "in both notebooks/checks/21_guardrails.py and 21_stock.py" in grade("../class", status=2)
    grade("../class", "--lessons", "21_stock", "--to", "../marks.csv")
    assert [row["passed"] for row in rows_of("../marks.csv").values()] == ["1"]


def test_a_hidden_check_with_a_mistyped_label_stops_the_grading(clone):
    source = "from agent_course.exercises import exercise\nexercise('0.1')(print)"
    plant("notebooks/checks/hidden/00_start_here.py", source)
    write("../class/Ana.ipynb", RIGHT)
    assert "hidden/00_start_here.py checks 0.1, which no lesson has" in grade("../class", status=2)


@pytest.mark.slow
def test_every_solution_earns_full_marks_confined_and_an_untouched_lesson_earns_nothing():
    for name, folder in {"idle": "", "keen": "solutions/"}.items():
        Path("class", name).mkdir(parents=True)
        for number in [*lessons(), "capstone"]:
            Path("class", name, f"{number}.ipynb").write_bytes(path_of(folder + number).read_bytes())
    grade("class")
    idle, keen = rows_of("grades.csv").values()
    assert (idle["points"], idle["notes"]) == ("0", "")
    assert (keen["points"], keen["passed"], keen["held"]) == (keen["points possible"], keen["out of"], "")
    assert int(keen["out of"]) > 80 and keen["notes"].endswith("that of the solution")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_text_that_looks_like_a_formula_stays_text(text):
    Path("a.csv").write_bytes(as_csv([["student", "notes"], [text, text], ['Ana-"Lu", 吴', ""]]))
    rows = rows_of("a.csv")
    assert list(rows) == [f"'{text}", 'Ana-"Lu", 吴'] and rows[f"'{text}"]["notes"] == f"'{text}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "Cannot read the folder"),
        (["empty"], "There are no notebooks"),
        (["class", "--to", "class/Ana.ipynb"], "ends in .csv"),
        (["class", "--to", "missing/out.csv"], "Cannot write"),
        (["class", "--feedback", "class/Ana.ipynb"], "Cannot write"),
        (["class", "--format", "canvas"], "--roster"),
        (["class", "--jobs", "0"], "--jobs"),
        (["class", "--time-limit", "0"], "--time-limit"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(arguments, message):
    write("class/Ana.ipynb", RIGHT)
    Path("empty").mkdir()
    said = grade(*arguments, status=2)
    assert message in said and "Notebooks to run" not in said
