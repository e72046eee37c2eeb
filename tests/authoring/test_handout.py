"""What goes into a hand-out is what was named. All the people and keys are made up."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import openpyxl
import pytest

from agent_course.authoring import _trial, contents, handout
from agent_course.exercises import RESULT_TYPE
from tests.support.instructor import (  # noqa: F401
    PRIVATE,
    clone,
    command,
    download,
    files_in,
    folder,
    leaks,
    lesson,
    paste,
    plant,
    refused,
    work_in,
)

KEY = "sk-proj-" + "zq7Ab1" * 6
STUDENTS, RECORDING = "data/school/students.csv", "data/recordings/lessons/SmolLM3-3B.jsonl"
OUT = ("handout", "../out")


@pytest.fixture
def no_trial(monkeypatch):
    """For the tests of what is read from a lesson. Running one takes seconds."""
    monkeypatch.setattr(handout, "try_lesson", lambda *_: ([], []))


def edit(name, old, new):
    text = Path(name).read_text(encoding="utf-8")
    assert old in text
    plant(name, text.replace(old, new))


def test_with_no_lesson_named_the_courses_own_go_unrun_and_the_others_are_named(clone, download):
    command("new", "90_lab")
    command("address", "https://example.org/me/course")
    shutil.copy("notebooks/solutions/04_custom_tool.ipynb", "notebooks/04_custom_tool_solution.ipynb")
    said = command(*OUT)
    assert "04_custom_tool_solution.ipynb\n    90_lab.ipynb" in said and "Running" not in said
    left = files_in(download).keys() - files_in().keys()
    stays = r"/(solutions|sources)/|README\.[\w-]+\.md|/(README|setup)\.po"  # A hand-out has a README of its own.
    assert {name for name in left if not re.search(stays, name)} <= {*contents.INSTRUCTORS_PAGES}
    assert files_in().keys() - files_in(download).keys() == {"handout.json"}
    assert json.loads(files_in()["handout.json"])["version"] == 1
    assert "already there" in command(*OUT, status=2)


def test_students_get_their_lessons_without_outputs_and_no_page_of_the_instructors(folder):
    command(*OUT, "7")
    given = files_in()
    assert sorted(name for name in given if name.startswith("notebooks/") and "images" not in name) == [
        "notebooks/07_real_data.ipynb",
        "notebooks/checks/07_real_data.py",
        *(
            f"notebooks/translations/{language}/{name}"
            for language in ("pt-BR", "zh-CN")
            for name in ("07_real_data.po", "glossary.md", "kit.po")
        ),
    ]
    assert not re.search(rb"solutions/|\(08_|output_type", given["notebooks/07_real_data.ipynb"])
    [row] = [line for line in Path("README.md").read_text(encoding="utf-8").splitlines() if "| Instructors |" in line]
    pages = re.findall(r"docs/([\w-]+\.md)", row)
    manual = b"".join(content for name, content in given.items() if name.startswith("docs/"))
    assert pages and [page for page in pages if f"docs/{page}" in given or f"]({page}".encode() in manual] == []
    assert {"docs/setup.md", "start.py", "helpers/__init__.py", RECORDING} <= given.keys()


def test_grade_books_in_a_folder_that_a_lesson_names_stay_at_home(clone, no_trial):
    lesson("lab", 'for file in course_path("data/lab").iterdir(): ...')
    plant("data/lab/stock.csv", "item,count\nflask,3")
    plant("data/lab/short_row.csv", f"name,maths,physics\n{PRIVATE},4")
    plant("data/lab/blank_name.csv", f"name,maths\n,5\n{PRIVATE},4")
    for name, state in [("by_class", "visible"), ("hidden_sheet", "hidden")]:
        (sheet := (book := openpyxl.Workbook()).create_sheet("9B")).append([PRIVATE, 4])
        sheet.sheet_state = state
        book.save(f"data/lab/{name}.xlsx")
    assert "data/lab/stock.csv (notebooks/lab.ipynb, cell 1, names data/lab" in refused(*OUT, "lab")
    said = command(*OUT, "lab", "--with", "data/lab/stock.csv")
    assert [name for name in files_in() if name.startswith("data/lab")] == ["data/lab/stock.csv"]
    assert "stay at home" in said and "hidden_sheet.xlsx" in said


@pytest.mark.parametrize("number", ["04", "17", "20"])
def test_files_added_beside_ours_and_copies_of_a_lesson_stay_at_home(clone, number):
    [ours] = Path("notebooks").glob(f"{number}_*")
    for name in (f"{ours.stem}_solution", f"{ours.stem}-Copy1", f"{number}_a"):
        lesson(name, f'check("{number}.1", "{PRIVATE}")')
    plant(f"notebooks/checks/{number}_a.py", f'exercise("{number}.1")  # {PRIVATE}')
    for name in ("data/handbooks/exam_answers.md", "notebooks/agent.py", "notebooks/questions.jsonl"):
        plant(name)
    said = command(*OUT, number)
    assert leaks() == [] and ours.as_posix() in files_in()
    assert ("exam_answers.md" in said) == (number == "17")


def test_a_number_that_two_lessons_of_the_instructors_have_is_asked_about(clone):
    lesson("90_a", "1"), lesson("90_b", "2")
    assert "90 could be 90_a or 90_b" in refused(*OUT, "90")


@pytest.mark.parametrize(("name", "encoding"), [("data/lab/settings.yaml", "utf-8"), ("notebooks/key.txt", "utf-16")])
def test_a_file_with_a_key_stays_at_home_and_is_refused_if_it_is_asked_for(clone, name, encoding):
    plant(name, f"# Settings\nkey: {KEY}".encode(encoding))
    said = refused(*OUT, "04", "--with", name)
    assert f"{name}, line 2, holds what looks like a key" in said and "zq7" not in said
    command(*OUT, "04")
    assert name not in files_in()


@pytest.mark.parametrize("name", ["helpers/tools/today.py", "notebooks/checks/04_custom_tool.py", "start.py"])
def test_edited_code_of_ours_goes_unless_it_holds_a_key(clone, name):
    ours = Path(name).read_bytes()
    plant(name, ours + f"# {KEY}".encode())
    assert name in refused(*OUT, "04")
    plant(name, ours + b"# sk-learn-tutorial")
    command(*OUT, "04")
    assert files_in()[name].endswith(b"tutorial")


def test_a_key_in_a_lesson_is_placed_by_its_cell(clone):
    plant(".env", "SCHOOL_TOKEN=zq7-value")
    lesson("lab", "# Title", "token = 'zq7-value'")
    said = refused(*OUT, "lab")
    assert "notebooks/lab.ipynb, cell 2, line 1, holds the value of SCHOOL_TOKEN" in said and "zq7" not in said


def test_needed_files_are_listed_with_a_command_that_works(clone, no_trial, monkeypatch):
    needed = ["data/lab/prices (2026).json", "notebooks/sk-learn-notes.md", "notebooks/map.png", "data/lab/sheet.pdf"]
    for name in [*needed, "data/lab/first.csv"]:
        plant(name, "public")
    plant("data/lab/marks.csv")
    code = 'lab = course_path("data/lab")\nopen(lab / "prices (2026).json"), open("sk-learn-notes.md"), "data"'
    lesson("my lab", code, "# ![A map](map.png) [Print this](../data/lab/sheet.pdf) [Notes](../docs/teaching.md)")
    monkeypatch.chdir("notebooks")
    said = refused("handout", "../../out", "my lab", "--with", "../data/lab/first.csv")
    assert "marks.csv" not in said
    paste(said)
    assert {*needed, "data/lab/first.csv"} <= files_in("../../out").keys() and leaks("../../out") == []


def test_only_imported_code_and_the_one_file_of_checks_go(clone, no_trial):
    going = {
        "notebooks/lab_tools/__init__.py": "from . import stock",
        "notebooks/lab_tools/stock.py": "from helpers.tools.mine import x",
        "helpers/tools/mine.py": "from ..shared import x\nDATA = course_path('data/mine.csv')",
        "helpers/shared.py": "x = 1",
        "agent_course/models/providers/campus.py": "",
        "notebooks/checks/term.py": "from agent_course.exercises import *\none = exercise('lab.1')(lambda a: '')",
    }
    for name, text in going.items():
        plant(name, text)
    edit("agent_course/models/providers/__init__.py", "\nPROVIDERS", "\nfrom . import campus\nPROVIDERS")
    for name in ("notebooks/lab_tools/answers.py", "helpers/tools/exam.py", "notebooks/checks/hidden/lab.py"):
        plant(name, f"# {PRIVATE} 'lab.1'")
    plant("notebooks/checks/exam.py", f"# {PRIVATE}, like 'lab.1'")
    plant("data/mine.csv", "a")
    plant("secrets.py", f"# {PRIVATE}"), plant("notebooks/made.py", f"# {PRIVATE}")
    lesson("lab", "%%writefile made.py\nx = ...", "%pip list\nimport lab_tools, made, secrets", "check('lab.1', ...)")
    paste(refused(*OUT, "lab"))
    assert {*going, "data/mine.csv"} <= files_in().keys() and leaks() == []


def test_a_lesson_cannot_import_its_solution(clone):
    plant("notebooks/solutions/lab.py", "x = 1")
    lesson("lab", "from solutions.lab import x")
    assert "notebooks/solutions/lab.py cannot go out" in refused(*OUT, "lab")


def test_a_named_folder_is_listed_and_brings_nothing_hidden(clone):
    for name in (".env", "prod.env", ".old/a.csv", "Solutions/a.py", "deep/solutions/a.md", "~$marks.xlsx"):
        plant(f"data/lab/{name}")
    plant("notebooks/checks/hidden/04.py")
    plant("data/lab/deep/stock.csv", "flask,3")
    said = command(*OUT, "04", "--with", "data/lab", "--with", "notebooks/checks")
    assert "--with data/lab holds 1 file:\n    data/lab/deep/stock.csv\n" in said
    assert leaks() == [] and "data/lab/deep/stock.csv" in files_in()


@pytest.mark.parametrize(
    ("path", "message"),
    [
        (".env", "never do"),
        ("notebooks/solutions", "never do"),
        ("notebooks/checks/hidden/04.py", "never do"),
        ("../marks.csv", "is outside"),
        ("data/none.csv", "no such file"),
        (".", "the whole of"),
    ],
)
def test_what_cannot_be_named(clone, path, message):
    plant(".env", ""), plant("notebooks/checks/hidden/04.py"), plant("../marks.csv")
    assert message in refused(*OUT, "04", "--with", path)


@pytest.mark.skipif(sys.platform == "win32", reason="Making a link needs special rights there.")
def test_links_pull_nothing_in(clone):
    secret = plant("../private/marks.py", f"# {PRIVATE}").resolve()
    plant("data/lab/stock.csv", "flask,3")
    links = {"data/lab/a.csv": secret, "data/lab/more": secret.parent, "data/lab/b.csv": plant("marks.csv").resolve()}
    for name, target in (links | {"notebooks/marks.py": secret}).items():
        Path(name).symlink_to(target)
    for name in [*links, "data/lab/more/marks.py"]:
        assert "link" in refused(*OUT, "04", "--with", name)
    lesson("lab", "import marks")
    assert "link" in refused(*OUT, "lab")
    assert "data/lab/more" in command(*OUT, "04", "--with", "data/lab") and leaks() == []


@pytest.mark.parametrize(("name", "number"), [(STUDENTS, "04"), ("data/handbooks/alder_vale.md", "17")])
def test_in_a_clone_an_edited_file_that_is_needed_stops_it_with_both_ways_out(clone, name, number):
    plant(name)
    said = refused(*OUT, number)
    assert f"{name} (you changed" in said and "restore the file" in said
    paste(said)
    assert leaks() == [name]


def test_in_a_clone_an_edited_file_that_is_not_needed_stays_at_home(clone):
    edited = ["data/handbooks/alder_vale.md", "docs/tools.md", ".env.example"]
    for name in [*edited, ".gitignore", "README.md"]:
        plant(name)
    said = command(*OUT, "04")
    assert leaks() == [] and all(name in said for name in edited) and b".env\n" in files_in()[".gitignore"]


def test_with_a_package_the_original_takes_an_edited_files_place(folder, download):
    plant(STUDENTS)
    assert f"The originals go out:\n    {STUDENTS}" in command(*OUT, "07")
    assert files_in()[STUDENTS] == (download / STUDENTS).read_bytes()


def test_the_instructors_recorded_replies_stay_at_home_even_from_the_end_of_our_file(clone):
    ours, mine = Path(RECORDING).read_bytes(), "data/recordings/lessons/my-SmolLM3-3B.jsonl"
    plant(RECORDING, ours + json.dumps({"reply": PRIVATE}).encode())
    plant(mine)
    plant(STUDENTS, (students := Path(STUDENTS).read_bytes()).replace(b"\n", b"\r\n"))
    said = command(*OUT, "04")
    assert RECORDING in said and mine in said and STUDENTS not in said
    assert leaks() == [] and (files_in()[RECORDING], files_in()[STUDENTS]) == (ours, students)
    command("handout", "../all", "04", "--with", mine, "--with", RECORDING)
    assert sorted(leaks("../all")) == [RECORDING, mine]


def test_an_answer_is_found_with_no_saved_output_and_after_a_cell_that_fails(clone):
    command("new", "lab")
    edit("notebooks/lab.ipynb", "return ...", "return sorted(name for name in stock if not stock[name])")
    edit("notebooks/lab.ipynb", "from langchain.agents import create_agent", "1 / 0")
    assert "notebooks/lab.ipynb, cell 8: exercise lab.1 is already answered" in refused(*OUT, "lab")


@pytest.mark.parametrize("arguments", [["lab"], ["04", "--with", "notebooks"]])
def test_an_answer_is_found_by_its_saved_output(clone, arguments):
    notebook = nbformat.read(path := lesson("lab", "check('04.1', mine)"), 4)
    verdict = {RESULT_TYPE: {"exercise": "04.1", "status": "passed"}}
    notebook.cells[0].outputs = [nbformat.v4.new_output("display_data", verdict)]
    nbformat.write(notebook, path)
    assert "cell 1: exercise 04.1 is already answered" in refused(*OUT, *arguments)


def test_a_lesson_that_does_not_end_cannot_be_cleared(clone, monkeypatch):
    monkeypatch.setattr(_trial, "SECONDS", 1)
    lesson("lab", "import time; time.sleep(60)")
    assert "skip-execution" in refused(*OUT, "lab")


def test_a_file_whose_name_is_worked_out_is_found_by_running_the_lesson_in_a_copy(clone):
    plant("notebooks/STOCK", "flask,3")
    lesson("lab", "open('made.txt', 'w').close()", "open('stock'.upper())", "1 / 0")
    said = paste(refused(*OUT, "lab"))
    assert "notebooks/STOCK" in files_in() and "cell 3, raises ZeroDivisionError" in said
    assert not Path("notebooks/made.txt").exists() and "notebooks/made.txt" not in files_in()


def test_a_hand_out_can_itself_be_handed_out_and_exported_from(clone, monkeypatch):
    plant(STUDENTS, f"name,maths\n{PRIVATE},4")
    command("handout", "../week.zip", "04", "20", "--with", STUDENTS)
    shutil.unpack_archive("../week.zip", "..")
    work_in(week := clone.parent / "week", week, monkeypatch)
    assert STUDENTS in refused(*OUT)  # It was named once, and is still not the course's own.
    assert command(*OUT, "--with", STUDENTS).count("\n") == 1
    assert files_in() == files_in(week)
    done = subprocess.run([sys.executable, "-m", "agent_course", "run", "20"], capture_output=True, text=True)
    assert "1 of 1 passed" in done.stdout, done.stdout + done.stderr


def test_who_ran_a_cell_on_colab_stays_at_home(clone):
    path = Path("notebooks/04_custom_tool.ipynb")
    notebook = json.loads(path.read_bytes())
    notebook["cells"][1]["metadata"]["executionInfo"] = {"user": {"displayName": PRIVATE}}
    path.write_text(json.dumps(notebook), encoding="utf-8")
    command("handout", "../out", "04")
    assert leaks() == []
