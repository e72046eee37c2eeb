import pytest

from helpers.school import DataError, NotFound, School
from tests.support.outside import outside
from tool_runtime.tables.headers import meaning, subject_key


def load(folder, students, **others):
    for name, text in {"students": students, **others}.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    return School.load(folder)


def test_the_alura_files_load_unchanged(monkeypatch):
    monkeypatch.setenv("COURSE_DATA", str(outside("alura")))
    school = School.load()
    ana = school.student("ana")
    assert (ana.graduation_year, ana.scores["mathematics"], ana.scores["portuguese"]) == (2029, 4, 6)
    assert (ana.scores["publications"], ana.languages["english"]) == (0, 5.5)
    assert ana.favourite_universities == ("UNICAMP", "Technical University of Berlin")
    assert school.university("uNicomP").courses == ("Computação", "Física", "Química")
    assert school.contacts == school.ignored_columns == ()


def test_every_column_of_the_sample_school_is_read(monkeypatch):
    monkeypatch.delenv("COURSE_DATA", raising=False)
    school = School.load()
    assert school.ignored_columns == ()
    assert all(school.student(s.username) is s for s in school.students)
    assert all(school.university(name) is u for u in school.universities for name in (u.name, *u.aliases))


@pytest.mark.parametrize(
    "header",
    ["SCORE_MATEMATICA_", "NOTA_MATEMATICA", "Nota de Matemática", " Maths ", "Matemática (0-10)", "MathScore"],
)
def test_a_subject_has_many_spellings(header):
    assert meaning(header, "students") == ("scores", "mathematics")


@pytest.mark.parametrize(
    "header",
    ["Idade", "Faltas Matemática", "Maths teacher", "Nota final", "Grade level", "Nível de ensino", "Notas", "Ano"],
)
def test_other_columns_are_not_marks(header):
    assert meaning(header, "students") is None


def test_subject_keys_are_english_where_known():
    assert [subject_key(s) for s in ("Matemática", "social activities", "Robótica")] == [
        "mathematics",
        "social_activities",
        "robotica",
    ]


def test_a_portuguese_export_loads_and_names_what_it_left_out(tmp_path):
    school = load(
        tmp_path,
        "Colégio Exemplo, 3º ano\n\nNome;Sobrenome;Idade;Ano de formatura;Física;Nota Robótica;Inglês;Nível de inglês\n"
        "Na;Li;9;2029.0;7,5;;0;B2\n",
    )
    na = school.student("Na")
    assert (na.name, na.username, na.graduation_year) == ("Na Li", "", 2029)
    assert (na.scores, na.languages) == ({"physics": 7.5, "english": 0}, {"english": 7})
    assert "not read: students.csv: Idade" in repr(school)
    with pytest.raises(NotFound, match="no universities"):
        school.university("USP")


@pytest.mark.parametrize("cell", ["a; b;", '"a, b"', "\"['a', 'b']\"", '"[""a"",""b""]"', '"a\nb"', ' "[a, b]"'])
def test_lists_are_typed_in_many_ways(tmp_path, cell):
    assert load(tmp_path, f"name,Países preferidos\nAna,{cell}\n").students[0].favourite_countries == ("a", "b")


def test_a_university_with_a_comma_in_its_name_stays_one_favourite(tmp_path):
    name = "University of California, Berkeley"
    school = load(tmp_path, f"name;favourite universities\nAna;USP, {name}\n", universities=f"name;city\n{name};\n")
    assert school.students[0].favourite_universities == ("USP", name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *[(f"name,maths\n\nAna,{m}\n", "row 3, column maths") for m in ("11", "-1", "nan", "inf", "1_0", "85%", "x")],
        ("name,favourite_areas\nAna,\"['Brasil', 'Alemanha]\"\n", "row 2, column favourite_areas: the list"),
        ("name,username\nA,josé\nB,JOSE\n", "row 3, column username: .* duplicate of row 2"),
        ("city,maths\nRecife,4\n", "row 1, column name: it is missing"),
        ("name,maths\n,4\n", "row 2, column name: it is blank"),
        ("name,maths,Matemática\nAna,4,5\n", "row 1, column Matemática: it repeats"),
        ("name,graduation_year\nAna,29\n", "row 2, column graduation_year"),
    ],
)
def test_a_fault_is_given_with_its_file_row_and_column(tmp_path, text, message):
    with pytest.raises(DataError, match=f"students.csv, {message}"):
        load(tmp_path, text)


@pytest.mark.parametrize("mark", ["4.5", '"4,5"', " 4.50 ", "4.5E+00", "４．５"])
def test_a_mark_is_typed_in_many_ways(tmp_path, mark):
    assert load(tmp_path, f"name,maths\nAna,{mark}\n").students[0].scores == {"mathematics": 4.5}


def test_totals_under_the_table_are_not_students(tmp_path):
    school = load(tmp_path, "nome,física\nAna,8\nBia,6\nMédia da turma,7\nTOTAL,14\n")
    assert [student.name for student in school.students] == ["Ana", "Bia"]


def test_files_are_found_in_any_case_and_two_are_refused(tmp_path):
    (tmp_path / "Estudantes.CSV").write_text("nome\nAna\n", encoding="utf-8")
    (tmp_path / "~$estudantes.xlsx").touch()
    assert School.load(tmp_path).students[0].name == "Ana"
    (tmp_path / "students.xlsx").touch()
    with pytest.raises(DataError, match="Keep one"):
        School.load(tmp_path)


def test_a_wrong_path_says_what_to_give(tmp_path):
    with pytest.raises(DataError, match="no table of students"):
        School.load(tmp_path)
    (tmp_path / "students.xls").touch()
    for path, message in [("", "save it as"), ("students.xls", "Give the folder"), ("absent", "Check the path")]:
        with pytest.raises(DataError, match=message):
            School.load(tmp_path / path)
