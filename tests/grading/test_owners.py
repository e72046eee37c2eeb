"""Whose work is whose, in downloads from Canvas, Moodle, Blackboard and Classroom. All names are fictional."""

import pytest

from agent_course.grading import _archives
from agent_course.grading.roster import Roster
from agent_course.grading.submissions import Finder
from agent_course.workspace.course import lessons
from tests.support.grading import RIGHT, notebook, zipped
from tests.support.lessons import ROOT, path_of
from tool_runtime.errors import Explained

CANVAS = """Student,ID,SIS Login ID,Section
    Points Possible,,,
"Lima, Ana",101,alima,9A
"Costa, Rui",102,r_costa,9A
"Teixo, Iara",103,iteixo,9B
"""
WORKSHEET = """Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade
Participant 3,Iara Teixo,i@example.org,No submission,Team Blue,,10
Participant 71,Ana Lima,a@example.org,Submitted for grading,Team Red,,10
Participant 72,Rui Costa,r@example.org,Submitted for grading - 2 days late,Team Red,,10
"""
NAMES = "Ana Lima\nRui Costa\nIara Teixo\n"


@pytest.fixture
def found(tmp_path):
    def found(names, roster=None, encoding=None):
        files = (
            names
            if isinstance(names, dict)
            else {name: RIGHT if name.endswith(".py") else notebook(RIGHT) for name in names.split("|")}
        )
        (tmp_path / "sent.zip").write_bytes(zipped(files, encoding))
        (tmp_path / "roster.csv").write_text(roster or "", encoding="utf-8")
        listed = Roster(tmp_path / "roster.csv" if roster else None)
        return Finder(tmp_path, listed, lessons(ROOT)).students(tmp_path / "sent.zip")

    return found


def outcome(students):
    """How many files each has, or "held". With 0, they certainly sent nothing."""
    return {
        each.name: "held" if each.doubts or (each.unread and not each.files) else len(each.files) for each in students
    }


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("ClassA/Bia/01.ipynb|ClassA/Caio/01.ipynb", {"Bia": 1, "Caio": 1}),
        ("Owls/Bia/01.ipynb|Owls/Caio/01.ipynb|Dora/01.ipynb", {"Bia": 1, "Caio": 1, "Dora": 1}),
        (
            "hw1/9A/Bia/01.ipynb|hw1/9A/Ivo.ipynb|hw1/9B/Bia/01.ipynb|hw1/9B/Caio.ipynb",
            {"Bia (9A)": 1, "Bia (9B)": 1, "Caio": 1, "Ivo": 1},
        ),
        ("Ana/old/01.ipynb|Ana/final/01.ipynb|Rui/week1/01.ipynb|Rui/week2/01.ipynb", {"Ana": 2, "Rui": 2}),
        ("Ana/notebooks/04.ipynb|Ana/old/04.ipynb|Ana/.old/04.ipynb|__MACOSX/Ana/04.ipynb", {"Ana": 2}),
        ("rui.IPYNB|Ana.ipynb|Ana/01.ipynb|grades.csv|grades-written.json", {"Ana": 2, "rui": 1}),
        ("04/Ana.ipynb|04/Rui.ipynb|05_many_tools/Ana.ipynb|04_custom_tool_Rui (1).ipynb", {"Ana": 2, "Rui": 2}),
        ("limaana_101_9001_01.ipynb|limaana_LATE_101_9002_02.ipynb", {"limaana": 2}),
        ("d'avilarenan_5_1_a_b.ipynb|Rui Costa_77_assignsubmission_file/01.ipynb", {"d'avilarenan": 1, "Rui Costa": 1}),
        ("COURSE-Week 1-55/Rui Costa_77_assignsubmission_file_01.ipynb", {"Rui Costa": 1}),
        (
            "Week 1/Eva Vale - 01_tools.ipynb|Week 1/Eva Vale - 02.ipynb|Week 1/02 - Ivo.ipynb",
            {"Eva Vale": 2, "Ivo": 1},
        ),
        ("Evaluation - Ana Lima.ipynb|Evaluation - Rui Costa.ipynb", {"Ana Lima": 1, "Rui Costa": 1}),
        ("Essay - Ana.ipynb|Essay - Rui.ipynb", {"Essay - Ana": 1, "Essay - Rui": 1}),
        ("Ana/lab_2026_12_1_final.ipynb|Rui.ipynb", {"Ana": 1, "Rui": 1}),
        ("04_custom_tool.ipynb|04_custom_tool(1).ipynb", {"04_custom_tool": "held", "04_custom_tool(1)": "held"}),
        ("Ivo.ipynb.json|Dora.py|Eva.pdf", {"Dora": 1, "Eva": "held", "Ivo": 1}),
        ("anon_Xy3Qa_9001_04.ipynb|anon_Xy3Qa_9002_05.ipynb", {"anon_Xy3Qa": "held"}),
        (
            "Lab_1_alima_attempt_2026-03-01-10-15-00_04.ipynb|Lab_1_r_costa_attempt_2026-03-01-10-16-00_04.ipynb",
            {"alima": 1, "r_costa": 1},
        ),
    ],
)
def test_with_no_roster_each_student_is_found_once(found, names, expected):
    assert outcome(found(names)) == expected


@pytest.mark.parametrize(
    "roster",
    [
        NAMES,
        "Class list\n\nSobrenome;Nome;E-mail\nLima;Ana;a@example.org\nCosta;Rui;r@example.org\nTeixo;Iara;\n",
        CANVAS,
    ],
)
@pytest.mark.parametrize(
    "names",
    [
        "limaana_101_9001_01.ipynb|RUI COSTA/01.ipynb",
        "Evaluation - Ana Lima.ipynb|hw/9A/costa_rui_04_custom_tool.ipynb",
        "Ana Lima/essay_12_5_final.ipynb|Ana Lima/Rui Costa.png|Costa, Rui (2).ipynb",
    ],
)
def test_a_roster_gives_everyone_a_row_and_a_zero_to_who_sent_nothing(found, roster, names):
    assert list(outcome(found(names, roster)).values()) == [1, 1, 0]


@pytest.mark.parametrize(
    ("names", "roster", "expected"),
    [
        ("Ana Lima.ipynb|Zed.ipynb", NAMES, [1, "held", "held", "held"]),
        ("Ana.ipynb|Rui Costa.ipynb", NAMES, ["held", 1, "held", "held"]),
        ("04_custom_tool_2.ipynb", "Name,Student ID\nAna Lima,1\nRui Costa,2\n", ["held"] * 3),
        ("Ana Lima/04.ipynb|Ana Lima/mine.py|Ana Lima/helpers/a.py|Ana Lima/start.py", NAMES, [2, 0, 0]),
        ("Ana Lima Prado.ipynb", NAMES, ["held"] * 4),
        ("Ana Lima and Rui Costa.ipynb", NAMES, ["held"] * 4),
        ("Ana Lima/Rui Costa.ipynb", NAMES, ["held"] * 4),
        ("Ana Lima.ipynb|Rui Costa.xlsx", NAMES, [1, "held", 0]),
        ("teamred_101_9001_04.ipynb", CANVAS, ["held"] * 4),
        (
            "teamred_101_9001_04.ipynb",
            "Student,ID,SIS Login ID,Group\nAna,101,a,Team Red\nRui,102,r,Team Red\nIvo,3,i,B\n",
            [1, 1, 0],
        ),
        ("anon_Xy3Qa_9001_04.ipynb", CANVAS, ["held"] * 4),
        (
            "anon_Xy3Qa_9001_04.ipynb",
            "Student,ID,SIS Login ID,Anonymous ID\nAna,101,a,Xy3Qa\nRui,102,r,xy3qa\n",
            [1, 0],
        ),
        ("costarui_101_9001_04.ipynb", CANVAS, ["held"] * 4),
        ("Team Red_3_assignsubmission_file/04.ipynb", WORKSHEET, [0, 1, 1]),
        ("Team Red_3_assignsubmission_file/04.ipynb", WORKSHEET.replace("Group", "Room"), ["held"] * 4),
        ("Team Red-Ana Lima_71_assignsubmission_file_04.ipynb", WORKSHEET, [0, 1, "held"]),
        ("Participant_71_assignsubmission_file/04.ipynb", WORKSHEET, [0, 1, "held"]),
        ("Ana Lima_71_assignsubmission_file/solutions/04.ipynb", WORKSHEET, [0, 1, "held"]),
        ("Ana Lima_71_assignsubmission_onlinetext/onlinetext.html", WORKSHEET, [0, "held", "held"]),
        (
            "Lab_1_r_costa_attempt_2026-03-01-10-16-00_04.ipynb|Lab_1_r_costa_attempt_2026-03-01-10-16-00.txt"
            "|Lab_1_alima_attempt_2026-03-01-10-15-00.txt",
            CANVAS,
            ["held", 1, 0],
        ),
        ("limaana_2_9_01.ipynb", "Student,ID,SIS Login ID\nAna Lima,1,a\nAna Lima,2,b\n", [0, 1]),
        ("Ana Lima.ipynb", "Student,ID,SIS Login ID\nAna Lima,1,a\nAna Lima,2,b\n", ["held"] * 3),
        ("9B/Ana Lima.ipynb", "Name,Email,Class\nAna Lima,a@example.org,9A\nAna Lima,b@example.org,9B\n", [0, 1]),
    ],
)
def test_a_mark_goes_only_where_its_owner_is_certain(found, names, roster, expected):
    assert [next(iter(outcome([student]).values())) for student in found(names, roster)] == expected


def test_folders_that_may_be_several_students_get_a_request_for_a_roster(found):
    _, owls = found("owls/bia/01.ipynb|owls/caio/01.ipynb|dora.ipynb")
    assert owls.notes == ["bia and caio were read as one student's. If they are not, add --roster"]


def test_moodles_worksheet_says_who_was_late(found):
    assert [bool(each.late) for each in found("Team Red_3_assignsubmission_file/04.ipynb", WORKSHEET)] == [0, 0, 1]


@pytest.mark.parametrize(
    ("encoding", "people"),
    [
        ("gbk", ["张伟", "李娜", "王小明"]),
        ("cp850", ["João Gonçalves", "Inês Araújo", "Cecília Simões"]),
        ("utf-8", ["João Gonçalves", "李娜"]),
    ],
)
def test_a_zips_names_are_read_in_the_encoding_of_the_computer_that_made_it(found, encoding, people):
    students = found("|".join(f"{name}/04.ipynb" for name in people), "\n".join(people), encoding)
    assert outcome(students) == dict.fromkeys(people, 1)


def test_a_name_that_is_misread_costs_nobody_a_zero(found):
    assert set(outcome(found("Иван/04.ipynb", "Иван\nОльга\n", "cp866")).values()) == {"held"}


def test_our_solutions_in_a_whole_course_are_not_the_students_work(found):
    files = {
        f"Ana/course/notebooks/{folder}{path_of(name).name}": path_of(folder + name).read_bytes()
        for name in ("04", "05")
        for folder in ("", "solutions/")
    }
    (ana,) = found(files | {"Ana/course/notebooks/solutions/mine.ipynb": notebook(RIGHT)})
    assert [f"{path.parent.name}/{path.name[:4]}" for path in ana.files] == [
        "notebooks/04_c",
        "notebooks/05_m",
        "solutions/mine",
    ]


def test_a_students_own_zip_is_opened_or_named(found):
    files = {"Gil.zip": zipped({"work/01.ipynb": ""}), "Hal.zip": "", "Ivo.zip": zipped({"../01.ipynb": ""})}
    gil, hal, ivo = found(files)
    assert len(gil.files) == 1 and "damaged" in hal.unread[0] and "leaves it" in ivo.unread[0]


def test_a_link_to_somebody_elses_notebook_is_not_followed(tmp_path):
    (tmp_path / "Ana").mkdir()
    try:
        (tmp_path / "Ana/04.ipynb").symlink_to(path_of("solutions/04"))
    except OSError:
        pytest.skip("This account cannot make links.")
    assert outcome(Finder(tmp_path, Roster(None), lessons(ROOT)).students(tmp_path)) == {"Ana": "held"}


@pytest.mark.parametrize("name", ["../a.ipynb", "/a.ipynb", "a/../../a.ipynb", "C:\\a.ipynb", "..\\a.ipynb"])
def test_a_zip_with_a_path_that_leaves_it_is_refused(found, name):
    with pytest.raises(Explained, match="a path that leaves it"):
        found(name)


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_FILES"])
def test_a_zip_past_a_limit_is_refused(found, monkeypatch, limit):
    monkeypatch.setattr(_archives, limit, 1)
    with pytest.raises(Explained, match="over the limit"):
        found("a.ipynb|b.ipynb")


def test_a_students_environment_does_not_count_towards_a_limit(found, monkeypatch):
    monkeypatch.setattr(_archives, "MAX_FILES", 1)
    assert outcome(found("Ana/04.ipynb|Ana/.venv/lib/a.py|Ana/.venv/lib/b.py")) == {"Ana": 1}


def test_members_who_each_get_their_groups_folder_are_known_for_one_group(found):
    names = "Team Red-Ana Lima_71_assignsubmission_file/a.ipynb|Team Red-Rui Costa_72_assignsubmission_file/a.ipynb"
    assert [student.group for student in found(names, WORKSHEET)] == ["", "Team Red", "Team Red"]
