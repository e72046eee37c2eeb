"""A grade book is read as a person sees it: what is hidden, merged, or out of its own top mark."""

import openpyxl
import pytest

from helpers.school import DataError, School, read_table
from tests.school.test_gradebooks import BOOKS, marks, names, noted
from tool_runtime.tables.gradebook import read_people

CLASS = [["Name", "Maths", "Physics", "Art"], ["Iara", 7, 8, 9], ["Otto", 6, 5, 4], ["Rui", 3, 2, 1]]


@pytest.fixture
def save(tmp_path):
    def save(rows, change=None, merged=(), name="students.xlsx"):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        if change:
            change(book.active)
        book.save(tmp_path / name)
        return tmp_path

    return save


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "students.csv").write_text(text, encoding="utf-8")
        return School.load(tmp_path, **options)

    return load


def scores(school, subject="mathematics"):
    return [student.scores.get(subject) for student in school.students]


def test_a_hidden_pupil_is_left_out_with_a_note():
    school = School.load(BOOKS / "hidden_row")
    assert names(school) == ["Ann Lee", "Bob Roe"] and noted(school, "Hidden rows", '3 ("Withdrawn Will")')


def filtered(sheet):
    sheet.auto_filter.ref = "A1:D4"
    sheet.auto_filter.add_filter_column(0, ["Iara", "Rui"])
    sheet.row_dimensions[3].hidden = True


@pytest.mark.parametrize(
    "hide",
    [
        filtered,
        lambda sheet: sheet.row_dimensions.group(3, 3, hidden=True),
        lambda sheet: setattr(sheet.row_dimensions[3], "height", 0.1),
    ],
    ids=["filtered", "grouped", "no height"],
)
def test_a_row_is_hidden_in_several_ways(save, hide):
    school = School.load(save(CLASS, hide))
    assert names(school) == ["Iara", "Rui"] and noted(school, "Hidden rows", "Otto")


def test_a_closed_group_hides_all_its_columns_and_an_open_one_none(save):
    school = School.load(save(CLASS, lambda sheet: sheet.column_dimensions.group("B", "C", hidden=True)))
    assert marks(school) == {"arts": [9]} and noted(school, "Hidden columns", 'B ("Maths"), C ("Physics")')
    school = School.load(save(CLASS, lambda sheet: sheet.column_dimensions.group("B", "C")))
    assert len(school.subjects) == 3 and school.notes == []


def test_hidden_cells_that_are_empty_need_no_note(save):
    assert School.load(save(CLASS, lambda sheet: sheet.column_dimensions.group("E", "XFD", hidden=True))).notes == []


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_named_and_not_read(save, state):
    def add(sheet):
        old = sheet.parent.create_sheet("Students")
        old.append(["Name", "Maths"])
        old.append(["Eva", 1])
        old.sheet_state = state

    school = School.load(save(CLASS, add))
    assert names(school) == ["Iara", "Otto", "Rui"] and noted(school, "Hidden sheets", "Students")


@pytest.mark.parametrize(
    ("hide", "message"),
    [
        (lambda sheet: sheet.row_dimensions.group(2, 4, hidden=True), "no students.*Hidden rows"),
        (lambda sheet: sheet.column_dimensions.group("A", "A", hidden=True), "it is missing.*Hidden columns"),
    ],
)
def test_an_error_says_when_the_missing_part_may_be_hidden(save, hide, message):
    with pytest.raises(DataError, match=message):
        School.load(save(CLASS, hide))


def test_a_hidden_formula_needs_no_saved_result(save):
    rows = [["Name", "Maths", "Helper"], ["Iara", 7, "=B2*2"]]
    assert scores(School.load(save(rows, lambda sheet: sheet.column_dimensions.group("C", "C", hidden=True)))) == [7]


def test_a_reader_that_shows_no_notes_keeps_hidden_rows(save):
    path = save(CLASS, filtered) / "students.xlsx"
    assert list(read_table(path)["Name"]) == [name for name, _ in read_people(path)] == ["Iara", "Otto", "Rui"]


def test_universities_are_hidden_and_merged_too(save):
    save(CLASS)
    rows = [["Name", "Country"], ["Alfa", "Brazil"], ["Beta"], ["Gama"]]
    folder = save(rows, lambda sheet: sheet.row_dimensions.group(2, 2, hidden=True), ["B2:B4"], "universities.xlsx")
    school = School.load(folder)
    assert [(each.name, each.country) for each in school.universities] == [("Beta", "Brazil"), ("Gama", "Brazil")]
    assert noted(school, "universities.xlsx: Hidden rows", "Alfa")


def test_a_merged_mark_belongs_to_each_row():
    assert scores(School.load(BOOKS / "merged_mark"), "projects") == [9, 9, 4]


def test_a_merged_mark_covers_columns_too_and_outlives_its_hidden_first_row(save):
    school = School.load(save(CLASS, lambda sheet: sheet.row_dimensions.group(2, 2, hidden=True), ["B2:C3"]))
    assert marks(school, "Otto") == {"mathematics": [7], "physics": [7], "arts": [4]}


def test_merged_titles_headers_headings_and_footers_are_no_marks(save):
    rows = [["Report card"], ["Name", "Maths", None, "Projects"], [None, "Term 1", "Term 2"], ["Class 9B"]]
    rows += [["Iara", 4, 9, 8], ["Otto", 5, 6], [None, "Printed on 2025-03-04"]]
    merged = ["A1:D1", "A2:A3", "B2:C2", "D2:D3", "A4:D4", "D5:D6", "B7:D7"]
    school = School.load(save(rows, merged=merged))
    assert names(school) == ["Iara", "Otto"] and marks(school, "Otto") == {"mathematics": [5, 6], "projects": [8]}
    school = School.load(save(rows, lambda sheet: sheet.column_dimensions.group("B", "B", hidden=True), merged))
    assert school.student("Otto").history["mathematics"] == (("Term 2", 6),)


def test_a_name_merged_over_its_subjects_is_one_student(save):
    rows = [["Name", "Subject", "Mark"], ["Iara", "Maths", 4], [None, "Physics", 7]]
    assert marks(School.load(save(rows, merged=["A2:A3"]))) == {"mathematics": [4], "physics": [7]}


def test_a_merged_top_mark_is_for_each_column(save):
    rows = [["Name", "Maths", "Physics"], ["Out of", 40], ["Iara", 40, 20]]
    assert marks(School.load(save(rows, merged=["B2:C2"]), scale=100)) == {"mathematics": [10], "physics": [5]}


def test_a_percent_sign_in_quotes_does_not_multiply():
    assert scores(School.load(BOOKS / "literal_percent", scale=100)) == [8.5, 0.1]


@pytest.mark.parametrize(
    ("value", "style", "mark"),
    [
        *[(0.85, style, 8.5) for style in ("0%", "0.0%;[Red]-0.0%", '0%" done"', '"%"0%')],
        *[(85, style, 8.5) for style in ("0\\%", '0.0" %"', "0\\ \\%", "0[$%-409]")],
        (17, "0.0_%", 8.5),
    ],
)
def test_a_number_is_read_as_its_format_shows_it(save, value, style, mark):
    folder = save([["Name", "Maths"], ["Iara", value]], lambda sheet: setattr(sheet["B2"], "number_format", style))
    assert scores(School.load(folder, scale=20)) == [mark]


def test_a_column_has_its_own_maximum():
    school = School.load(BOOKS / "own_maximum", scale=100)
    assert scores(school) == scores(school, "physics") == [10, 5] and noted(school, "Maths - Max Points")
    with pytest.raises(DataError, match="column Maths.*out of 40, and no scale is set"):
        School.load(BOOKS / "own_maximum")


@pytest.mark.parametrize(
    "header",
    [
        *["Maths Max", "Maths (max)", "Max Maths", "maths_max", "MathsMax", "Maths out of", "Maths Points Possible"],
        *["Maths Total Points", "Maths full marks", "Nota máxima Matemática", "数学满分", "Out of", "Max"],
    ],
)
def test_a_maximum_beside_one_column_leaves_the_others_alone(load, header):
    school = load(f"Name,Maths,{header},Physics\nIara,20,40,20", scale=100)
    assert marks(school) == {"mathematics": [5], "physics": [2]}


@pytest.mark.parametrize(
    "top",
    ["(max: 40)", "(Max Points: 40)", "(máx. 40)", "/40", "/ 40", "[40]", "(40 pts)", "(maximum 40)", "(满分40分)"],
)
def test_a_maximum_in_the_header_is_read(load, top):
    assert marks(load(f"Name,Maths {top}\nIara,20", scale=100)) == {"mathematics": [5]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Name,Maths,Max,Physics,Max\nIara,20,40,20,80", {"mathematics": [5], "physics": [2.5]}),
        ("Name,Maths,,Physics,\n,Mark,Max,Mark,Max\nIara,20,40,20,80", {"mathematics": [5], "physics": [2.5]}),
        ("Name,Maths,Physics,Out of\nIara,20,10,40", {"mathematics": [5], "physics": [2.5]}),
        ("Name,Maths T1,Maths T1 max,Maths T2,Maths T2 max\nIara,20,40,20,80", {"mathematics": [5, 2.5]}),
        ("Name,Maths T1,Maths T2,Maths max\nIara,20,10,40", {"mathematics": [5, 2.5]}),
        ("Name,Subject,T1,T1 max,T2,T2 max\nIara,Maths,20,40,20,80", {"mathematics": [5, 2.5]}),
        ("Name,Maths T1,Maths T2,Maths total points\nIara,20,10,30", {"mathematics": [2, 1]}),
        ("Name,Pottery,Pottery max\nIara,6,12", {"pottery": [5]}),
        ("Name,Maths (12 points)\nIara,6", {"mathematics": [5]}),
    ],
)
def test_each_maximum_goes_with_its_own_marks(load, text, expected):
    assert marks(load(text, scale=100)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Name,Maths,Maths max\nIara,20,40\nOtto,20,", "row 3, column Maths: its top mark in Maths max"),
        ("Name,Maths,Maths max\nIara,20,forty", "its top mark in Maths max"),
        ("Name,Maths,Maths max\nIara,41,40", "not a mark from 0 to 40"),
        ("Name,Maths,Maths min,Maths max\nIara,20,10,40", "column Maths max: it may be"),
        ("Name,Max,Maths,Max,Physics\nIara,40,20,80,20", "not clear whose top mark"),
    ],
)
def test_a_doubtful_maximum_is_refused_by_name(load, text, message):
    with pytest.raises(DataError, match=message):
        load(text, scale=100)


def test_a_year_column_gets_a_note_whichever_way_it_is_read(load):
    assert noted(School.load(BOOKS / "year_column"), "Year was read as the year in which the marks", "Graduation year")
    assert noted(load("Name,Year,Maths\nIara,9,7"), "Year was not used")
    assert load("Name,Graduation year,Maths\nIara,2029,7").notes == []


def test_a_year_or_a_term_may_be_saved_with_a_point(load):
    school = load("Name,Year,Term,Maths\nIara,2027.0,1.0,7")
    assert school.student("Iara").history["mathematics"] == (("2027 Term 1", 7),)
