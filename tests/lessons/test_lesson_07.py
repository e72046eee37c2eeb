import json
import re

import pytest
from langchain_core.tools import StructuredTool

from agent_course import check
from helpers.school import School
from tests.support.lessons import NOTEBOOKS, committed, ran
from tool_runtime.paths import DATA

SCHOOL = School.load(DATA / "school")
HEADER = "name,username,graduation_year,score_mathematics,score_physics\n"


def test_the_look_up_gives_anas_row_as_json():
    ana = json.loads(ran("07").output_of("indent=2"))
    assert (ana["name"], ana["graduation_year"], ana["score_mathematics"]) == ("Ana", 2029, 4)


@pytest.mark.parametrize(("name", "mark"), [("Ana", 4), ("Bianca", 3)])
def test_the_tool_gives_the_advisor_each_students_own_mark(name, mark):
    result = ran("07").output_of(f'"Quais os dados de {name}?"').partition("\nResult")[2].partition("\nModel call")[0]
    assert f"{name}'s grades are {mark} in mathematics," in result


def test_a_typed_argument_saves_a_model_call():
    assert "3 model calls" in ran("07").output_of("with_chain.invoke")
    shown = ran("07").output_of('advisor.invoke({"messages": question})')
    assert 'student_data(name="Ana")' in shown and "2 model calls" in shown


def test_an_unknown_student_gets_an_error_and_no_marks():
    shown = ran("07").output_of("What is Zuleica's data?")
    assert "Error: there is no student called 'Zuleica'" in shown
    assert not re.search(r"\d", shown.partition("\nAnswer")[2].partition("\nStopped")[0])


@pytest.mark.parametrize("who", ["practice", "nobody"])
def test_two_names_make_two_calls_in_one_reply(who):
    shown = ran("07", who).output_of("Quais os dados de Ana e da Bianca?")
    assert re.findall(r'(?m)^Tool +student_data\(name="(\w+)', shown) == ["Ana", "Bianca"] and "2 model calls" in shown


@pytest.mark.parametrize("who", ["practice", "nobody"])
def test_the_students_own_class_is_asked_about(who):
    assert "4 in mathematics" in ran("07", who).output_of("my_advisor.invoke").partition("\nAnswer")[2]


def test_school_load_reads_what_plain_pandas_misreads():
    misread = ran("07").output_of('sep=";"')
    assert "['João', nan]" in misread
    assert "['7,5', '9,5']" in misread
    assert ran("07").output_of("example_school = ").splitlines() == [
        "João 2028 {'mathematics': 7.5, 'physics': 6.0}",
        "NA 2029 {'mathematics': 9.5}",
    ]


def test_a_mark_out_of_range_is_refused_with_its_place():
    shown = ran("07").output_of("except DataError")
    assert all(part in shown for part in ("estudantes.csv", "row 2", "Matemática", "75"))


def test_the_finished_tool_forgives_an_accent_but_never_guesses_a_person():
    found, shared, misspelt = ran("07").output_of("advisor_tools(school)").splitlines()
    assert found.startswith("cecilia -> Cecília Nóbrega is")
    assert all(part in shared for part in ("Error:", "João Araújo", "João Peçanha"))
    assert all(part in misspelt for part in ("Error:", "Bianca"))


def finder(same=lambda a, b: a.lower() == b.lower(), show=", ".join, nobody="Error: nobody lives there."):
    def students_from(city: str) -> str:
        names = [student.name for student in SCHOOL.students if same(student.city, city)]
        return show(names) if names else nobody

    return StructuredTool.from_function(students_from, description="Names the students from a city.")


def averager(marks, nobody="Error: no marks."):
    def average_mark(school, subject):
        found = [mark for student in school.students for mark in marks(student.scores, subject)]
        return sum(found) / len(found) if found or nobody is None else nobody

    return average_mark


def if_present(scores, subject):
    return [scores[subject]] if subject in scores else []


def sheet(rui="Rui,rui,2029,8.5,9", eva="Eva,eva,2029,6,"):
    return f"{HEADER}Lia,lia,2028,7,6\n{rui}\n{eva}\n"


MISTAKES = [
    ("07.1", lambda city: "Ana", "@tool"),
    ("07.1", finder(same=lambda a, b: a == b), "lower case"),
    ("07.1", finder(same=lambda a, b: True), "only matching rows"),
    ("07.1", finder(show=lambda names: names[0]), "every row"),
    ("07.1", finder(show=list), "reads text"),
    ("07.1", finder(nobody=""), "Error:"),
    ("07.2", averager(lambda scores, subject: [scores[subject]]), "Not everyone"),
    ("07.2", averager(lambda scores, subject: [scores.get(subject, 0)]), "not a zero"),
    ("07.2", averager(lambda scores, subject: filter(None, [scores.get(subject)])), "real mark"),
    ("07.2", averager(if_present, nobody=None), "divided by zero"),
    ("07.2", averager(if_present, nobody=0), "Error:"),
    ("07.2", lambda school, subject: "6.0", "as a number"),
    ("07.3", sheet(rui="Rui,rui,2029,8,5,9"), "row 3"),
    ("07.3", sheet(eva="Eva,lia,2029,6,"), "row 4"),
    ("07.3", sheet(rui="Rui,rui,2029,8,5"), "write 8.5"),
    ("07.3", sheet(eva="Eva,eva,2029,6,0"), "leave it blank"),
    ("07.3", sheet(eva="Eva,lia2,2029,6,"), "note"),
    ("07.3", sheet(eva=""), "rather than removing"),
]


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [("07.1", finder(show="\n".join)), ("07.2", averager(if_present)), ("07.3", sheet(rui='Rui,rui,2029,"8,5",9'))],
)
def test_a_right_answer_passes_even_when_another_school_is_the_default(exercise, answer, monkeypatch, tmp_path):
    monkeypatch.setenv("COURSE_DATA", str(tmp_path))
    assert check(exercise, answer)


def test_a_folder_of_ones_own_is_loaded_and_left_untouched(tmp_path, monkeypatch):
    monkeypatch.chdir(NOTEBOOKS)
    (own := tmp_path / "estudantes.csv").write_text(rows := "nome;nota_matematica\nBeatriz;6\nIara;7\n")
    cells = ["".join(cell["source"]) for cell in committed("07").code_cells]
    last = next(n for n, cell in enumerate(cells) if "my_class = " in cell)
    names, source = {}, "\n".join(cells[: last + 1])
    exec(source.replace("folder = save_example(my_class).parent", f"folder = {str(tmp_path)!r}"), names)
    assert own.read_text() == rows and [each.name for each in names["my_school"].students] == ["Beatriz", "Iara"]
