import subprocess
import sys
from dataclasses import replace

import pytest

from helpers import tools
from helpers.school import Contact, School, Student, University
from tests.support.outside import outside
from tool_runtime.results import MAX_RESULT_CHARS

SAMPLE = School.load()


def call(tool_name, school=SAMPLE, /, **arguments):
    [tool] = [tool for tool in tools.advisor_tools(school) if tool.name == tool_name]
    return tool.invoke({"type": "tool_call", "id": "1", "name": tool_name, "args": arguments})


def recommended(school=SAMPLE, **arguments):
    return [fit.university.name for fit in call("recommend_universities", school, student="Ana", **arguments).artifact]


def test_importing_the_tools_reads_no_table():
    code = "import sys; from helpers.tools import student_data; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_an_imported_tool_follows_course_data(tmp_path, monkeypatch):
    tool = tools.student_data
    assert "4 in mathematics" in tool.invoke("Ana")
    monkeypatch.setenv("COURSE_DATA", str(tmp_path))
    assert tool.invoke("Ana").startswith("Error: ")
    (tmp_path / "students.csv").write_text("name,score_latin\nAna,9\n", encoding="utf-8")
    assert "9 in Latin" in tool.invoke("Ana")
    assert "such as Latin." in tools.study_partner.args["subject"]["description"]


def test_every_argument_is_described():
    assert [bool(arg["description"]) for tool in tools.advisor_tools() for arg in tool.args.values()] == [True] * 13


def test_results_are_text_with_the_record_behind_them():
    reply = call("student_data", name="ANA")
    assert reply.content.startswith("Ana is a secondary-school student") and reply.artifact is SAMPLE.student("Ana")
    assert "5.5 in Sciences, 8.5 in Humanities" in call("academic_profile", name="Ana").content


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("student_data", {"name": "Bianka"}, "Bianca"),
        ("student_data", {"name": "João"}, "João Peçanha"),
        ("student_data", {}, "invalid arguments"),
        ("compare_students", {"students": ["Ana", "ana"]}, "two different"),
        ("compare_students", {"students": ["Ana"] * 51}, "at most 50"),
        ("study_partner", {"student": "Ana", "partner": "Ana"}, "another student"),
        ("study_partner", {"student": "Ana", "subject": "alchemy"}, "such as mathematics"),
        ("study_partner", {"student": "Sofia", "subject": "philosophy"}, "no grade in philosophy"),
        ("list_universities", {"country": "Atlantis"}, "Brazil"),
        ("recommend_universities", {"student": "Ana", "universities": ["USP", "Hogwarts"]}, "Hogwarts"),
        ("university_data", {"name": "Campus da Universidade de São Paulo"}, "Its universities are: USP, UNICAMP,"),
        ("recommend_universities", {"student": "Enzo", "among": "favourites"}, 'among="all"'),
    ],
)
def test_a_failure_is_an_error_that_a_model_can_act_on(tool, arguments, words):
    text = call(tool, **arguments).content
    assert text.startswith("Error: ") and words in text


@pytest.mark.parametrize("names", [["Ana", "Bianca"], "Ana, Bianca", "Ana e Bianca", "['Ana', 'Bianca']"])
def test_a_list_may_arrive_as_a_string(names):
    assert "Humanities, Ana has the best average, 8.5" in call("compare_students", students=names).content


def test_a_name_with_a_comma_stays_whole():
    school = School([Student("Ana")], [University("Arts, Crafts and Design"), University("USP")])
    assert recommended(school, universities="Arts, Crafts and Design; USP") == ["Arts, Crafts and Design", "USP"]


@pytest.mark.parametrize("nothing", ["", "null", "None", None])
def test_an_empty_optional_argument_is_left_out(nothing):
    assert recommended(universities=nothing, among=nothing) == recommended()
    reply = call("study_partner", student="Ana", partner=nothing, subject=nothing)
    assert "weakest subject is mathematics" in reply.content and reply.artifact[0].partner.name == "Marcos"


def test_subjects_and_countries_may_be_in_portuguese():
    text = call("study_partner", student="Ana", partner="Bianca", subject="Matemática").content
    assert text.startswith("No, Bianca is not a good study partner for Ana in mathematics.")
    brazil = [u for u in SAMPLE.universities if u.country == "Brazil"]
    assert call("list_universities", country="brasil").artifact == brazil


@pytest.mark.parametrize(
    ("tool", "argument", "rest"),
    [
        ("university_data", "name", {}),
        ("find_contacts", "university", {}),
        ("recommend_universities", "universities", {"student": "Ana"}),
    ],
)
def test_a_correction_and_made_up_data_are_declared(tool, argument, rest):
    assert '"uNicomP" was corrected to UNICAMP' in call(tool, **{argument: "uNicomP"}, **rest).content
    text = call(tool, **{argument: "uNi CAmP"}, **rest).content
    assert "corrected" not in text and "fictional" in text
    own = School(SAMPLE.students, SAMPLE.universities, SAMPLE.contacts)
    assert "fictional" not in call(tool, own, **{argument: "USP"}, **rest).content


def test_among_chooses_the_pool():
    liked = set(SAMPLE.student("Ana").favourite_universities)
    assert set(recommended(among="favorites")) == liked
    assert not liked & set(recommended(among="beyond_favourites"))


def test_odd_favourites_and_thin_evidence_are_named():
    ana = replace(SAMPLE.student("Ana"), favourite_universities=("Hogwarts", "Unicomp", "Bare"))
    school = School([ana], [*SAMPLE.universities, University("Bare")])
    text = call("recommend_universities", school, student="Ana").content
    assert "is Bare, with a score of 100/100" in text and "less evidence for Bare than for others" in text
    assert "no score: Hogwarts" in text and '"Unicomp" was corrected to UNICAMP' in text


def test_contacts_may_spell_a_university_differently():
    contacts = [Contact("A", "Univ. of Toronto"), Contact("B", "Universidade de Toronto"), Contact("C", "Oxford")]
    school = School(SAMPLE.students, SAMPLE.universities, contacts)
    assert call("find_contacts", school, university="Toronto").artifact == contacts[:2]


def test_a_school_with_less_data_says_what_it_lacks():
    school = School.load(outside("alura/estudantes.csv").parent)
    assert "no contacts table" in call("find_contacts", school, university="USP").content
    text = call("recommend_universities", school, student="Ana").content
    assert "USP, with a score of 70/100. It is tied" in text and "leave out marks, language and ranking" in text


def test_results_stay_short_however_large_the_tables():
    long = "word " * 2000
    scores = {f"subject_{n}": 9.0 for n in range(300)}
    many = {"favourite_areas": (long,), "favourite_universities": ("x" * 150, "y" * 150)}
    students = [Student(f"S{n}", scores=scores, city=long, **many) for n in range(60)]
    students.append(Student("Ana", scores=dict.fromkeys(scores, 1.0), **many))
    fields = {"country": long, "exam": long, "criteria": (long,), "entry_marks": scores}
    universities = [University(f"U{n}", **fields) for n in range(200)]
    school = School(students, universities, [Contact(long, "U1", long, long)] * 200)
    for tool, arguments, words in [
        ("student_data", {"name": "S1"}, "cut short"),
        ("academic_profile", {"name": "S1"}, "cut short"),
        ("compare_students", {"students": [f"S{n}" for n in range(50)]}, "cut short"),
        ("study_partner", {"student": "Ana"}, "59 of them have the same grade"),
        ("university_data", {"name": "U1"}, "needs grades of at least"),
        ("list_universities", {}, " more."),
        ("recommend_universities", {"student": "Ana"}, "not a probability"),
        ("find_contacts", {"university": "U1"}, "more contacts"),
    ]:
        text = call(tool, school, **arguments).content
        assert len(text) <= MAX_RESULT_CHARS and words in text, tool


def test_a_text_agent_can_compare_with_one_string():
    from helpers.tools import compare_students

    assert "Bianca has the best average" in compare_students.invoke("Ana, Bianca")
