import csv
import io
import json
import zipfile
from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.school import DataError, read_table
from tests.support.outside import outside
from tool_runtime.tables import reading, workbooks
from tool_runtime.tables import rows as table_rows


def read(folder, data):
    path = folder / "students.csv"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    table = read_table(path)
    return [list(table.columns), *table.to_numpy().tolist()]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_every_csv_spectrum_pair_matches():
    paths = sorted(outside("csv-spectrum/csvs").glob("*.csv"))
    assert paths
    for path in paths:
        expected = json.loads(outside(f"csv-spectrum/json/{path.stem}.json").read_text(encoding="utf-8"))
        assert read_table(path).to_dict("records") == expected, path.name


CELL = st.text("ab 01.,;|\t\"'\r\néç€", max_size=8) | st.sampled_from(["NA", "nan", "007", "1,5", "None", "=1+1"])


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(
    data=st.data(),
    header=st.lists(st.text("xyzã", min_size=1, max_size=4), min_size=2, max_size=5, unique=True),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_tables_round_trip(tmp_path_factory, data, header, separator, encoding, quoting, ending):
    row = st.lists(CELL, min_size=len(header), max_size=len(header)).filter(lambda cells: "".join(cells).strip())
    rows = [header, *data.draw(st.lists(row, max_size=5))]
    text = ""
    for cells in rows:
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(cells)
        text += line.getvalue().removesuffix("\r\n") + ending
    assert read(tmp_path_factory.getbasetemp(), text.encode(encoding)) == rows


@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("cp1252", [["nome", "matemática", "cidade"], ["João Conceição", "7,5", "São Paulo"], ["Inês", "9", "Belém"]]),
        ("gb18030", [["姓名", "数学", "城市"], ["王小明", "7,5", "北京"], ["李华", "9", "上海"]]),
        ("big5", [["姓名", "數學", "城市"], ["陳怡君", "7,5", "台北"], ["林志明", "9", "高雄"]]),
    ],
)
def test_an_older_encoding_is_told_by_its_words(tmp_path, encoding, rows):
    """Real words, since a few random letters can be valid text in all three."""
    assert read(tmp_path, "".join(";".join(row) + "\r\n" for row in rows).encode(encoding)) == rows


@pytest.mark.parametrize("other", ";\t|")
def test_another_separator_in_cells_of_several_lines_does_not_win(tmp_path, other):
    cell = f"a{other}b\nc{other}d"
    assert read(tmp_path, "x,y\n" + f'1,"{cell}"\n' * 2) == [["x", "y"], ["1", cell], ["1", cell]]


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\r\nx;y\r\n1,5;NA\r\n",
        "Report, 2029\n\nx;y\n1,5;NA\n",
        "Report;;\n;;\nx;y;\n1,5;NA;\n;;\n",
        "x;y\n\n1,5;NA;\n",
    ],
)
def test_titles_blank_rows_and_empty_last_columns_are_left_out(tmp_path, text):
    assert read(tmp_path, text) == [["x", "y"], ["1,5", "NA"]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('x,y\n"1\n1",2\n\n3\n', "row 4, column y: the row ends early"),
        ("x,y\n1,2,3\n", "row 2, column y: the row goes on"),
        ("x,y,z\n1,2,3\n1,2,5,\n", "row 3, column z: the row goes on"),
        ('x,y\n1,2\n"3,4\n5,6\n', "row 3: a quotation mark"),
        ("x,x\n1,2\n", "row 1, column x: two columns"),
        ("\n\n", "is empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "old .xls"),
        ("<html><table>", "not CSV text"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_a_faulty_file_is_named_with_the_row_a_spreadsheet_shows(tmp_path, data, message):
    with pytest.raises(DataError, match=f"students.csv.*{message}") as caught:
        read(tmp_path, data)
    assert caught.value._render_traceback_() == [f"DataError: {caught.value}"]


def test_a_workbook_gives_numbers_and_dates_as_text(tmp_path):
    rows = [["Class list"], [], ["Nome", "Formatura", "Física"], ["Ana", 2029.0, 0.1 + 0.2], ["Na", date(2029, 12, 1)]]
    data = workbook(Notes=[["Read", "me"]], Marks=rows)
    assert read(tmp_path, data) == [rows[2], ["Ana", "2029", "0.3"], ["Na", "2029-12-01", ""]]


def test_two_likely_sheets_are_refused_unless_one_is_named_like_the_file(tmp_path):
    with pytest.raises(DataError, match="several sheets.*A, B"):
        read(tmp_path, workbook(A=[["name"], ["Ana"]], B=[["name"], ["Bia"]]))
    assert read(tmp_path, workbook(A=[["name"], ["Ana"]], Students=[["name"], ["Bia"]])) == [["name"], ["Bia"]]


def test_a_formula_gives_its_saved_result_and_is_refused_without_one(tmp_path):
    data = workbook(A=[["name", "maths"], ["Ana", "=3+4"]])
    with pytest.raises(DataError, match="row 2, column B: the formula has no saved result"):
        read(tmp_path, data)
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(saved := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v />", b"<v>7</v>").replace(b"<v></v>", b"<v>7</v>"))
    assert read(tmp_path, saved.getvalue())[1] == ["Ana", "7"]


@pytest.mark.parametrize(
    ("module", "limit"),
    [(reading, "MAX_BYTES"), (table_rows, "MAX_ROWS"), (table_rows, "MAX_COLUMNS"), (workbooks, "MAX_UNPACKED_BYTES")],
)
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(DataError, match="over the limit"):
        read(tmp_path, workbook(A=[["x", "y"]] * 50) if module is workbooks else "x,y\n" * 50)
