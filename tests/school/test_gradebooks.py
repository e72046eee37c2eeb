"""Grade books as schools really export them. All names are fictional."""

from pathlib import Path

import pytest

from helpers.school import DataError, School, advice
from helpers.tools import class_tools
from tests.school.test_loading import load as load_with
from tests.school.test_tables import workbook

BOOKS = Path(__file__).parent / "books"


@pytest.fixture(autouse=True)
def no_scale(monkeypatch):
    monkeypatch.delenv("COURSE_SCALE", raising=False)


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", **options):
        (tmp_path / "students.csv").write_bytes(text.encode(encoding))
        return School.load(tmp_path, **options)

    return load


def marks(school, name="Iara"):
    student = school.student(name)
    assert student.scores == {subject: series[-1][1] for subject, series in student.history.items()}
    return {subject: [mark for _, mark in series] for subject, series in student.history.items()}


def noted(school, *parts):
    return any(all(part in note for part in parts) for note in school.notes)


def names(school):
    return [student.name for student in school.students]


@pytest.mark.parametrize(
    ("book", "scale", "count", "name", "expected", "note"),
    [
        ("row_per_subject", None, 2, "Iara", {"mathematics": [4, 5], "history": [9, 8.5]}, "no ID"),
        ("row_per_term", None, 2, "Iara", {"mathematics": [5, 8.5], "physics": [6, 7]}, None),
        ("terms_in_columns", None, 2, "Iara", {"mathematics": [5, 8.5], "physics": [6, 7]}, None),
        ("merged_terms", None, 1, "Iara", {"mathematics": [4, 9], "physics": [7, 6]}, None),
        ("out_of_100", 100, 2, "Otto", {"mathematics": [9.5], "physics": [0.8]}, "out of 100"),
        ("letters", "letters", 2, "Iara", {"mathematics": [9], "physics": [8.5]}, "letters.csv"),
        ("gpa", 4, 2, "Iara", {"mathematics": [10], "physics": [9.75], "history": [10]}, "out of 4"),
        ("gpa", None, 2, "Iara", {"mathematics": [4], "physics": [3.9], "history": [4]}, "scale"),
        ("chinese_excel", 100, 2, "王伟", {"mathematics": [9.2], "physics": [8.8]}, "out of 100"),
        ("mac_excel", None, 2, "Inês Conceição", {"mathematics": [9]}, "MacRoman"),
        ("summary_rows", None, 2, "Otto", {"mathematics": [6]}, '8 ("Max")'),
        ("blank_header", None, 1, "Iara", {"mathematics": [4], "physics": [7]}, "not read: 9"),
        ("merged_absences", None, 1, "Iara", {}, "Absences / Maths"),
    ],
)
def test_each_book_gives_its_right_values(book, scale, count, name, expected, note):
    school = School.load(BOOKS / book, scale=scale)
    assert (len(school.students), marks(school, name)) == (count, expected)
    assert note is None or noted(school, note)


def test_any_subject_counts():
    school = School.load(BOOKS / "other_subjects")
    assert school.subjects == ("mathematics", "english", "drama", "spanish", "religious_studies")
    assert advice.weakest_subject(school.student("Iara")) == "drama"


@pytest.mark.parametrize(
    ("book", "message"),
    [
        ("numbered_marks", "no column names a subject"),
        *[(b, "scale=") for b in ("out_of_100", "letters", "chinese_excel")],
    ],
)
def test_what_a_book_does_not_say_is_asked_for(book, message):
    with pytest.raises(DataError, match=message):
        School.load(BOOKS / book)


def test_a_book_of_one_subject_is_read_once_that_is_named():
    assert marks(School.load(BOOKS / "numbered_marks", subjects=["Física"])) == {"physics": [6.5, 8]}


@pytest.mark.parametrize(
    "terms",
    [
        ["Term 2", "Term 10", "Term 11"],
        ["1º Bim", "2º bimestre", "B3"],
        ["1st semester", "Second semester", "Semester III"],
        ["Q1", "Q2", "Q4"],
        ["Autumn", "Spring", "Summer"],
        ["Spring 2025", "Fall 2025", "Spring 2026"],
        ["Fall 2025/26", "Spring 2025/26", "Fall 2026-2027"],
        ["2024 T3", "2025 T1", "2025 T2"],
        ["2024.2", "2025.1", "2025/2"],
        ["2023", "2024", "2025"],
        ["Nov 2024", "fevereiro de 2025", "2025-04"],
        ["2024-12-01", "2025-02-01", "2025-10-01"],
        ["20/12/2024", "03/04/2025", "01/05/2025"],
        ["12/20/2024", "04/03/2025", "05/01/2025"],
        ["20 Dec 2024", "March 4 2025", "5-Jun-25"],
        ["Nov-24", "mar/25", "Jun-25"],
        ["23/24 T3", "24/25 T1", "24/25 T2"],
        ["Mid Term 1", "End of Term 1", "Mid Term 2"],
        ["第一学期期中", "第一学期期末", "第二学期期中"],
        ["112學年度下學期", "113學年度第1學期", "113學年度第2學期"],
    ],
)
@pytest.mark.parametrize("layout", ["rows", "after", "before", "under"])
def test_history_is_in_the_order_of_time_and_not_of_the_file(load, terms, layout):
    pairs = [(terms[at], mark) for at, mark in [(2, "3"), (0, "9"), (1, "6")]]
    row = "Iara," + ",".join(mark for _, mark in pairs)
    text = {
        "rows": "name,term,maths\n" + "\n".join(f"Iara,{term},{mark}" for term, mark in pairs),
        "after": "name," + ",".join(f"Maths ({term})" for term, _ in pairs) + f"\n{row}",
        "before": "name," + ",".join(f"{term} - Maths" for term, _ in pairs) + f"\n{row}",
        "under": "name,Maths,,\n," + ",".join(term for term, _ in pairs) + f"\n{row}",
    }
    assert marks(load(text[layout])) == {"mathematics": [9, 6, 3]}


@pytest.mark.parametrize(
    "text",
    [
        "name,Term 1,,Term 2,\n,Maths,Physics,Maths,Physics\nIara,4,7,9,",
        ",Term 1,,Term 2,\nname,Maths,Physics,Maths,Physics\nIara,4,7,9,",
        "Report card\nname,Maths,,Physics,\n,1,2,1,2\nIara,4,9,7,-",
        "name,Maths,Maths,Physics\nname,T1,T2,T1\nIara,4,9,7",
        "Nome;Matemática;;;;Física;\n;1º Bim;;2º Bim;;1º Bim;\n;N;F;N;F;N;F\nIara;4;2;9;0;7;1",
        "name,Maths T1,Maths T2,Maths average,Maths final,Maths target,Physics T1,Total\nIara,4,9,6.5,7,10,7,20",
        "name,score_maths_t1,score_maths_t2,PhysicsT1\nIara,4,9,7",
        "name,Subject,Term,Score,Grade,Absences\nIara,Maths,2,9,A,0\nIara,Maths,1,4,F,3\nIara,Physics,1,7,B,1",
        "name,Subject,Term,Mark\nIara,Maths,1,4\n,,2,9\n,Physics,1,7",
        "name,Subject,Term,Mark\nIara,Math,1,4\nIara,Math,2,9\nIara,Math,Final,7\nIara,Physics,1,7\nIara,Faltas,1,3",
        "Aluno;Disciplina;1º Bim;2º Bim;Média;Faltas\nIara;Matemática;4;9;6,5;2\nIARA;Física;7;;7;0\nIara;Total;9;9;;2",
        "name,Year,Term,Maths,Physics\nIara,2026,1,9,abs\nIara,2025,3,4,7",
        "name,Block,Maths,Physics\nIara,Term 2,9,\nIara,Term 1,4,7",
        "name,Subject,Date,Mark\nIara,Maths,2025-06-01,9\nIara,Maths,2025-03-01 08:00,4\nIara,Physics,2025-03-01,7",
        "name,Maths 12/03,Physics 15/04,Maths 02/05\nIara,4,7,9",
        "name,Subject,Date,Mark\nIara,Maths,15-Sep,4\nIara,Physics,3-Oct,7\nIara,Maths,1-Nov,9",
        "name,Year,Term,Maths,Physics\nIara,24/25,1,9,\nIara,23/24,3,4,7",
        "姓名,學年度,學期,數學,物理\nIara,113,上,9,\nIara,112,下,4,7",
        "Nome;Curso;Período;Disciplina;Bimestre;Nota\nIara;EM;Manhã;Math;1;4\nIara;EM;Manhã;Math;2;9\nIara;EM;;Física;1;7",
        "name,Course,Period,Term,Score\nIara,Maths,5,Q1,4\nIara,Maths,2,Q2,9\nIara,Physics,1,Q1,7",
        "name,Subject,T1,T2\nIara,Maths,4,9\nIara,Physics,7,\nIara,Class rank,3,2\nIara,Days late,1,2\nIara,Effort,2,2",
        "Class 9A,,Teacher: R. Brasa,\nname,Maths T1,Maths T2,Physics\nIara,4,9,7",
        "School,Green Hill,Term,2\nname,Physics,Maths T1,Maths T2\nIara,7,4,9",
        "Class 9A,,,Printed 12/03/2025\nname,Physics,Maths T1,Maths T2\nIara,7,4,9",
        "name,Maths T1,Maths,Physics\nIara,4,9,7",
        "姓名,科目,学期,成绩\nIara,数学,2,9\nIara,数学,1,4\nIara,物理,1,7",
    ],
)
def test_layouts_give_the_same_marks_and_a_blank_last_term_is_no_zero(load, text):
    assert marks(load(text)) == {"mathematics": [4, 9], "physics": [7]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,term,maths\nIara,Alpha,4\nIara,Beta,9", 'row 2, column term: "Alpha" cannot be placed in time'),
        ("name,term,maths\nIara,1,4\nIara,1,5\nIara,,9", "row 4, column term: the term is blank"),
        ("name,date,maths\nIara,01/02/2025,4\nIara,02/01/2025,9", "day first or month first"),
        ("name,Maths Q1,Maths Q2,Maths S1\nIara,4,5,6", "not clear whether"),
        ("name,Maths Sep,Maths Feb\nIara,4,5", "Add the year"),
        (
            "name,subject,mark\nIara,Maths,4\nIara,Maths,9",
            "row 3, column mark: Iara has another mark.*column called ID",
        ),
        ("name,id,term,maths\nIara,1,1,4\nOtto,1,2,9", "row 3, column id.*duplicate of row 2"),
        ("name,id,term,maths\nIara,1,1,4\nIara,2,1,9\nIara,,2,5", "row 4, column id: it is blank"),
        ("name,block,maths\nIara,A,4\nOtto,A,5\nIara,B,9\nOtto,B,6", "most names are repeated"),
        ("name,maths\nTerm 1,\nIara,4\nTerm 2,\nIara,9", "is a heading"),
        ("Absences in 2025\nname,maths\nIara,4", "holds absences"),
        ("name,Maths (out of 20)\nIara,8", "out of 20, and no scale is set.*COURSE_SCALE"),
        ("name,Maths 9/15,Maths 10/20,Maths 1/12\nIara,4,5,6", "Add the year"),
        ("name,Maths Fall 2024,Maths Winter 2024\nIara,4,5", "began or ended"),
        ("name,Year,Term,Maths\nIara,9,3,4\nIara,10,1,8", "column Year: it changes within one student's rows"),
        ("Nome;Série;Bimestre;Física\nIara;9º ano;4;4\nIara;1ª série;1;8", "column Série: it changes"),
        ("name,Grade,Subject,Average\nIara,9,Maths,4.5", "the mark, or the year at school"),
        ("name,Maths %\nIara,8", "out of 100, and no scale is set"),
        ("Marks out of 20\nname,Maths\nIara,8", "out of 20, and no scale is set"),
        ("name,Maths\nIara,8/20", "scale="),
    ],
)
def test_a_doubt_is_named_and_never_settled_by_a_guess(load, text, message):
    with pytest.raises(DataError, match=message):
        load(text)


def test_an_id_tells_namesakes_apart(load):
    school = load("Last name,First name,Student No.,Term,Maths\nTeixo,Iara,1,1,4\nTeixo,Iara,2,1,7\nTeixo,Iara,1,2,5")
    assert names(school) == ["Iara Teixo"] * 2
    assert (marks(school, "1"), marks(school, "2")) == ({"mathematics": [4, 5]}, {"mathematics": [7]})


@pytest.mark.parametrize(
    ("header", "row", "encoding"),
    [("姓,名,学号,数学,语文", "张,伟,1,9,8", "gb18030"), ("座號,名,姓,數學,國文", "1,偉,張,9,8", "big5")],
)
def test_a_chinese_surname_comes_first(load, header, row, encoding):
    (student,) = load(f"{header}\r\n{row}\r\n", encoding).students
    assert student.name in ("张伟", "張偉") and student.scores == {"mathematics": 9, "chinese": 8}


def test_the_latest_of_a_students_details_is_kept(load):
    school = load("name,term,city,maths\nIara,2,Natal,4\nIara,1,Recife,5\nIara,3,,6")
    assert school.student("Iara").city == "Natal" and noted(school, "Iara differ in city")


@pytest.mark.parametrize(
    "row",
    [
        *["Class average,,7", "Média da turma 9º B,,7", ",Total,14", "Standard deviation,,1", "平均分,,7", "Max,,8"],
        *["Pass rate,,50%", "National average,,6", "Top score,,8", "Aprovados,,2", "及格率,,50%", "各科平均,,7"],
        *["Nota máxima,,8", "Max score,,8", "Total marks,,14"],
        *["name,id,maths", "Turma B,,", "Generated on 2025-03-04", "Printed on March 4, 2025", "Teacher: R. Brasa,,"],
    ],
)
def test_summaries_headings_and_footers_are_no_students(load, row):
    school = load(f"name,id,maths\nIara,1,8\nOtto,2,6\n{row}\n")
    assert names(school) == ["Iara", "Otto"] and noted(school, "were skipped: 4")


@pytest.mark.parametrize("heading", ["Turma A", "Class 9B", "Grupo 2"])
def test_a_class_heading_is_no_student_wherever_the_names_stand(load, heading):
    assert names(load(f"maths,name\n,{heading}\n8,Iara\n,Sala Li")) == ["Iara", "Sala Li"]
    assert names(load(f"name,maths,remarks\n{heading},,mornings\nIara,8,")) == ["Iara"]


@pytest.mark.parametrize(
    "row", ["Max,3,8", "Max,,7", "Min Ayo,,6", "Ana Media,,7", "Noa Maior,,7", "Rui Novo,,", "Rui"]
)
def test_a_student_with_such_a_name_or_with_no_marks_is_kept(load, row):
    assert names(load(f"name,id,maths\nIara,1,8\nOtto,2,6\n{row}\n")) == ["Iara", "Otto", row.split(",")[0]]


@pytest.mark.parametrize(
    "header",
    [
        *["Age", "Idade", "Absences", "Nota faltas", "Faltas Matemática", "Maths attendance", "Seat", "Nº", "Year"],
        *[
            "Grade",
            "Grade level",
            "Class rank",
            "Maths target",
            "Siblings",
            "年龄",
            "缺勤",
            "座號",
            "Average",
            "Library ID",
        ],
    ],
)
def test_absences_ages_and_numbers_are_never_marks(load, header):
    school = load(f"name,{header},physics\nIara,9,7\nOtto,8,6")
    assert marks(school) == {"physics": [7]} and noted(school, "not read", header)


def test_an_unknown_subject_is_read_if_it_holds_marks_and_either_way_is_named(load):
    text = "name,Woodwork T1,Woodwork T2,Pets,Remarks\nIara,3,6.5,0,kind\nOtto,9,8,2,"
    school = load(text)
    assert marks(school) == {"woodwork": [3, 6.5]}
    assert noted(school, "Taken for subjects", "woodwork") and noted(school, "Pets, Remarks", "subjects=")
    assert marks(load(text, subjects=["pets"])) == {"pets": [0]}
    with pytest.raises(DataError, match="column Pottery: subjects= names it"):
        load(text, subjects=["Pottery"])


@pytest.mark.parametrize(
    ("scale", "cell", "mark"),
    [(5, "4", 8), ("20", '"13,5"', 6.75), (20, "17/20", 8.5), ("percent", "85%", 8.5), (100, "85 %", 8.5)]
    + [("Letters", "a−", 9), ("letters", "F", 2), ("0-100", "0", 0)],
)
def test_a_scale_is_an_argument_or_a_setting(load, monkeypatch, scale, cell, mark):
    assert marks(load(f"name,maths\nIara,{cell}", scale=scale)) == {"mathematics": [mark]}
    monkeypatch.setenv("COURSE_SCALE", str(scale))
    assert marks(load(f"name,maths\nIara,{cell}")) == {"mathematics": [mark]}
    assert School.load(BOOKS.parents[2] / "data" / "school").student("Ana").scores["mathematics"] == 4


@pytest.mark.parametrize("scale", [0, -4, "gpa", True, float("nan"), float("inf"), [100]])
def test_a_wrong_scale_says_what_to_give(load, scale):
    with pytest.raises(DataError, match="is not a scale.*top mark"):
        load("name,maths\nIara,4", scale=scale)


def test_a_table_that_states_a_columns_top_mark_is_believed_once_a_scale_is_set(load):
    assert marks(load("姓名,语文(满分150),Physics\nIara,120,70", scale=100)) == {"chinese": [8], "physics": [7]}
    assert marks(load("name,subject,mark,out of\nIara,Art,15,20\nIara,PE,40,50", scale=100)) == {
        "arts": [7.5],
        "pe": [8],
    }


@pytest.mark.parametrize(
    "text",
    [
        "name,Maths (50)\nIara,45",
        "姓名,数学（150分）\nIara,135",
        "name,Maths\nTotal marks,50\nIara,45",
        "name,Maths\nIara,45\nMax marks,50",
        "name,Maths\nIara,90\nOtto,40\nMax score,90\nMin score,40",
        "name,Subject,Marks Obtained,Total Marks\nIara,Maths,45,50",
        "name,Subject,Score,Total Points\nIara,Maths,45,50",
    ],
)
def test_a_top_mark_is_told_from_a_mark_and_from_the_classs_best(load, text):
    assert marks(load(text, scale=100)) == {"mathematics": [9]}


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("name,Algebra 1,Algebra 2\nIara,9,6", "read as its term: Algebra 1"),
        ("name,Maths T1,Maths T2\nIara,9,0\nOtto,6,0", "Every mark in Maths T2 is 0"),
        ("name,id,Maths\nIara,1,9\nOtto,2,6\nBenchmark,,7", "no ID, and were read as students: Benchmark"),
    ],
)
def test_a_reading_that_may_be_wrong_is_noted(load, text, note):
    assert noted(load(text), note)


def test_a_school_has_its_own_letters(load, tmp_path):
    (tmp_path / "letters.csv").write_text("conceito;nota\nMB;9,5\nI;3\n", encoding="utf-8")
    assert marks(load("nome,física,artes\nIara,MB,i", scale="letters")) == {"physics": [9.5], "arts": [3]}
    with pytest.raises(DataError, match='"A" is not a letter of the scale.*letters.csv'):
        load("nome,física\nIara,A", scale="letters")


EXPORTS = {
    "Canvas": "Student,ID,SIS User ID,SIS Login ID,Section,Essay (4101),Lab 2 (4102),Current Score,Final Score\n"
    ",,,,,Manual Posting,,,\n"
    "    Points Possible,,,,,20.00,10.00,(read only),(read only)\n"
    '"Teixo, Iara",11,s11,iara,9A,17.00,EX,85.00,56.67\n"Student, Test",99,,x,9A,,,,0.00\n',
    "Moodle": "First name,Last name,ID number,Institution,Department,Email address,Quiz: Forces (Real),"
    "Course total (Real),Last downloaded from this course\nIara,Teixo,,,,iara@example.org,8.00,85.00,1767000000\n",
    "Classroom": "Last Name,First Name,Email Address,Overall Grade,Forces\nDate,,,,4-Mar-25\nPoints,,,,10\n"
    "Class average,,,80.0%,8\nTeixo,Iara,iara@example.org,85.0%,8\n",
}


@pytest.mark.parametrize("platform", EXPORTS)
def test_a_platforms_export_says_that_it_lacks_a_subject_and_then_loads(load, platform):
    with pytest.raises(DataError, match=r"no column names a subject.*subjects=\[.*scale=100"):
        load(EXPORTS[platform])
    school = load(EXPORTS[platform], subjects=["Physics"], scale=100)
    assert len(school.students) == 1 and marks(school, "Iara Teixo") == {"physics": [8.5]}


def test_a_workbook_names_the_sheets_that_were_not_read(tmp_path):
    rows = [["name", "maths", "physics"], ["Student 1", 8], ["Student 2", 6, 7]]
    (tmp_path / "students.xlsx").write_bytes(workbook(Students=rows, Old=rows))
    school = School.load(tmp_path)
    assert names(school) == ["Student 1", "Student 2"] and noted(school, "Other sheets", "Old")


def test_earlier_marks_come_first_and_strangers_are_named(tmp_path):
    earlier = "name,term,maths,art\nIara,1,6,7\nOtto,1,5,5\nIara,2,5,"
    school = load_with(tmp_path, "name,maths\nIara,4", earlier_marks=earlier)
    assert school.student("Iara").history["mathematics"] == (("Term 1", 6), ("Term 2", 5), ("current", 4))
    assert marks(school)["arts"] == [7] and noted(school, "not in the students' table: Otto")
    with pytest.raises(DataError, match="both hold Term 2"):
        load_with(tmp_path, "name,term,maths\nIara,2,4", earlier_marks=earlier)


def test_the_sample_school_has_three_terms_and_needs_no_note():
    school = School.load(BOOKS.parents[2] / "data" / "school")
    terms = {tuple(term for term, _ in series) for each in school.students for series in each.history.values()}
    assert (terms, school.notes) == ({("Term 1", "Term 2", "Term 3")}, [])
    assert school.preview().loc["Ana", "mathematics"] == "6.5 > 5 > 4"


@pytest.mark.parametrize("subject", ["Arts and Crafts", "Projeto de Vida"])
@pytest.mark.parametrize("book", ["Name,Maths,{}\nIara,4,7", "Name,Subject,Mark\nIara,Maths,4\nIara,{},7"])
def test_a_subject_with_a_small_word_can_be_named_and_asked_about(load, book, subject):
    find_students, _ = class_tools(load(book.format(subject), subjects=[subject]))
    assert "Iara (7)" in find_students.invoke({"subject": subject})


def test_a_named_subject_keeps_the_key_of_its_score_header(load):
    school = load("Name,score_arts_and_crafts\nIara,7", subjects=["Arts and Crafts"])
    assert marks(school) == {"arts_and_crafts": [7]}


@pytest.mark.parametrize(
    ("now", "earlier", "expected"),
    [
        ("Name,Nota 3\nIara,7", "Name,Nota 1,Nota 2\nIara,5,6", {"pottery": [5, 6, 7]}),
        ("Name,Maths,Pottery\nIara,4,7", "Name,Maths\nIara,3", {"mathematics": [3, 4], "pottery": [7]}),
        ("Name,Pottery\nIara,7", "ID,Name,Pottery\n12,Iara,6", {"pottery": [6, 7]}),
    ],
)
def test_earlier_marks_are_read_as_the_students_table_is(load, tmp_path, now, earlier, expected):
    (tmp_path / "earlier_marks.csv").write_text(earlier, encoding="utf-8")
    assert marks(load(now, subjects=["Pottery"])) == expected


def test_a_blank_out_of_leaves_the_headers_top_mark(load):
    school = load("Name,Subject,Mark (out of 20),Out of\nIara,Maths,15,\nIara,History,30,50", scale=100)
    assert marks(school) == {"mathematics": [7.5], "history": [6]}


def test_a_doubtful_encoding_is_noted_for_every_table(load, tmp_path):
    (tmp_path / "universities.csv").write_bytes("Nome,Cidade\nUSP,São Paulo\n".encode("cp1252"))
    assert noted(load("Name,Maths\nIara,4"), "universities.csv", "The text was read as")
