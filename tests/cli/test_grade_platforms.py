"""Downloads from Canvas, Moodle and Classroom, class lists, and the files that go back. All names are fictional."""

import csv
import io
import json
import zipfile

import pytest

from agent_course.grading import Finder, Roster, _archives
from tests.cli.test_grade import RIGHT, WRONG, grade, rows_of
from tool_runtime.errors import Explained


def notebook(*sources):
    return json.dumps({"cells": [{"cell_type": "code", "source": source} for source in sources]})


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def found(tmp_path):
    def found(names, roster=None):
        files = (
            names
            if isinstance(names, dict)
            else {n: RIGHT if n.endswith(".py") else notebook(RIGHT) for n in names.split("|")}
        )
        (tmp_path / "sent.zip").write_bytes(zipped(files))
        (tmp_path / "roster.csv").write_text(roster or "", encoding="utf-8")
        listed = Roster(tmp_path / "roster.csv" if roster else None)
        return listed.joined(Finder(tmp_path, [], listed.knows).students(tmp_path / "sent.zip"))

    return found


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("ClassA/Bia/01.ipynb|ClassA/Caio/01.ipynb", {"Bia": 1, "Caio": 1}),
        ("Owls/Bia/01.ipynb|Owls/Caio/01.ipynb|Dora/01.ipynb", {"Bia": 1, "Caio": 1, "Dora": 1}),
        ("hw1/9A/Bia/01.ipynb|hw1/9B/Bia/01.ipynb|hw1/9B/Caio.ipynb", {"Bia (9A)": 1, "Bia (9B)": 1, "Caio": 1}),
        ("Ana/week1/01.ipynb|Ana/week2/01.ipynb|Rui/old/01.ipynb|Rui/final/01.ipynb", {"Ana": 2, "Rui": 2}),
        ("Ana/notebooks/04.ipynb|Ana/notebooks/solutions/04.ipynb|Ana/.old/04.ipynb|__MACOSX/Ana/04.ipynb", {"Ana": 1}),
        ("rui.IPYNB|Ana.ipynb|Ana/01.ipynb|grades.csv", {"Ana": 2, "rui": 1}),
        ("limaana_101_9001_01.ipynb|limaana_LATE_101_9002_02.ipynb", {"limaana": 2}),
        ("d'avilarenan_5_1_a_b.ipynb|Rui Costa_77_assignsubmission_file/01.ipynb", {"d'avilarenan": 1, "Rui Costa": 1}),
        ("COURSE-Week 1-55/Rui Costa_77_assignsubmission_file_01.ipynb", {"Rui Costa": 1}),
        (
            "Week 1/Eva Vale - 01_tools.ipynb|Week 1/Eva Vale - 02.ipynb|Week 1/02 - Ivo.ipynb",
            {"Eva Vale": 2, "Ivo": 1},
        ),
        ("Ivo.ipynb.json|Dora.py|Eva.pdf", {"Dora": 1, "Eva": 0, "Ivo": 1}),
    ],
)
def test_each_student_is_found_once_with_their_own_files(found, names, expected):
    assert {student.name: len(student.files) for student in found(names)} == expected


def test_what_is_doubtful_is_said(found):
    files = dict.fromkeys(["Ana.ipynb", "Ana/01.ipynb", "Eva.pdf", "04_custom_tool(1).ipynb", "Hal.zip"], "")
    files |= {"Gil.zip": zipped({"work/01.ipynb": ""}), "Ivo.zip": zipped({"../01.ipynb": ""})}
    notes = {student.name: " ".join(student.notes) for student in found(files)}
    assert "taken as one student's" in notes["Ana"] and "Eva.pdf cannot be graded" in notes["Eva"]
    assert "whose it is" in notes["04_custom_tool(1)"] and "damaged" in notes["Hal"] and "leaves it" in notes["Ivo"]
    assert notes["Gil"] == ""


@pytest.mark.parametrize("name", ["../a.ipynb", "/a.ipynb", "a/../../a.ipynb", "C:\\a.ipynb", "..\\a.ipynb"])
def test_a_zip_with_a_path_that_leaves_it_is_refused(found, name):
    with pytest.raises(Explained, match="a path that leaves it"):
        found(name)


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_FILES"])
def test_a_zip_past_a_limit_is_refused(found, monkeypatch, limit):
    monkeypatch.setattr(_archives, limit, 1)
    with pytest.raises(Explained, match="over the limit"):
        found("a.ipynb|b.ipynb")


@pytest.mark.parametrize(
    "roster",
    [
        "Ana Lima\nRui Costa\nIara Teixo\n",
        "Class list\n\nSobrenome;Nome;E-mail\nLima;Ana;a@example.org\nCosta;Rui;r@example.org\nTeixo;Iara;\n",
        'Student,ID,SIS Login ID\n    Points Possible,,\n"Lima, Ana",101,a\n"Costa, Rui",7,r\n"Teixo, Iara",8,i\n',
    ],
)
def test_a_roster_gives_everyone_a_row_and_lists_strangers(found, roster):
    students = found("limaana_101_9001_01.ipynb|RUI COSTA/01.ipynb|Zed.ipynb", roster)
    assert [(len(each.files), each.notes) for each in students] == [
        (1, []),
        (1, []),
        (0, []),
        (1, ["matches nobody on the roster"]),
    ]


def test_moodles_worksheet_says_who_was_late(found):
    roster = "Identifier,Full name,Status\nParticipant 7,Rui,Submitted - 2 days late\nParticipant 8,Eva,Submitted\n"
    students = found("Rui_7_assignsubmission_file/01.ipynb|Eva_8_assignsubmission_file/01.ipynb", roster)
    assert [bool(each.late) for each in students] == [True, False]


def test_namesakes_are_told_apart_by_number_and_never_by_a_guess(found):
    roster = "Student,ID,SIS Login ID\nAna Lima,1,a\nAna Lima,2,b\n"
    students = found("limaana_2_9_01.ipynb|Ana Lima.ipynb|limaana_3_8_01.ipynb", roster)
    assert [(each.id, len(each.files), *each.notes) for each in students] == [
        ("", 0),
        ("2", 1),
        ("", 1, "matches more than one person on the roster"),
        ("3", 1, "matches nobody on the roster"),
    ]


def test_a_moodle_download_becomes_a_worksheet_and_pages_on_which_names_stay_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "Rui Costa_77_assignsubmission_file/00.py": f"# %%\n1 / 0\n# %%\n{RIGHT}",
        "=Eva &amp_78_assignsubmission_file/00.ipynb": notebook(WRONG, "raise ValueError('<script>')"),
        "=Eva &amp_78_assignsubmission_file/01.ipynb": notebook("check('01.1', 0)"),
        "Ivo_79_assignsubmission_file/00.pdf": "",
    }
    (tmp_path / "sent.zip").write_bytes(zipped(files))
    result = grade("sent.zip", "--format", "moodle", "--lessons", "00", "04", "--feedback", "pages", "--out-of", "100")
    assert "Ivo is not in that file" in result.output and "Upload grading worksheet" in result.output
    assert result.exit_code == 0, result.output
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [[row[n] for n in ("Identifier", "Full name", "Grade", "Maximum Grade")] for row in csv.DictReader(file)]
    assert rows == [["Participant 78", "'=Eva &amp", "0", "100"], ["Participant 77", "Rui Costa", "12.5", "100"]]
    assert "of another lesson" in rows_of(tmp_path / "grades-details.csv")["'=Eva &amp"]["notes"]
    pages = {path.name: path.read_text(encoding="utf-8") for path in (tmp_path / "pages").glob("[!.]*")}
    assert sorted(pages) == ["class.html", "eva-amp-78.html", "ivo-79.html", "rui-costa-77.html"]
    assert (
        "&amp;amp" in pages["class.html"] and "&lt;script&gt;" in pages["class.html"] and "1 ×" in pages["class.html"]
    )
    assert "Eva" not in pages["rui-costa-77.html"] and "<b>1 of 8</b>" in pages["rui-costa-77.html"]


def test_an_import_file_needs_the_platforms_numbers(tmp_path):
    (tmp_path / "Ana.ipynb").write_text(notebook(RIGHT))
    result = grade(tmp_path, "--format", "canvas", "--to", tmp_path / "out.csv")
    assert result.exit_code == 2 and "--roster" in result.output
