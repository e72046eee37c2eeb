"""A whole class, with a lesson of the instructor's own: each student gets what a fair instructor would give.

All names are fictional.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from agent_course.grading.results import Marks, Question, Student, Verdict
from agent_course.workspace.course import copy_course
from tests.support.grading import grade, notebook, rows_of, zipped
from tool_runtime.confinement import why_unconfinable

ASKED = """md:### Exercise lab.1 · Order what is short

Write `order(stock, least)`. It returns the **cost** of bringing each item up to `least`, at the prices in the file."""
FIRST = """import csv
from agent_course import check, course_path

with course_path("data/lab/prices.csv").open() as file:
    PRICES = {row["item"]: int(row["price"]) for row in csv.DictReader(file)}"""
CHECKS = """from agent_course.exercises import attempted, draw, exercise, expect, written

@exercise("lab.1", points=4)
def orders(order):
    for _ in range(3):
        flasks, least = draw.randint(0, 50), draw.randint(51, 999)
        attempted(got := order({"flask": flasks, "tongs": least}, least))
        expect(got == (least - flasks) * 3, f"I expected {(least - flasks) * 3}, and got {got}.")
    return "It orders what is short."

written("lab.2", points=2)
"""
HIDDEN = """from agent_course.exercises import exercise, expect

@exercise("lab.1")
def plenty(order):
    expect(order({"flask": 7777, "tongs": 0}, 2) == 10, "SECRET: too many of an item cost nothing.")
"""
SOLUTION = """def order(stock, least):
    lines = []
    for item in sorted(stock.keys(), key=str.lower):
        missing = least - stock[item]
        if missing <= 0 or item not in PRICES:
            continue
        lines.append({"item": item, "cost": missing * PRICES[item]})
    if len(lines) == 0:
        return 0
    return sum(line["cost"] for line in lines)"""
LONG = """def order(stock, least):
    bill, queue = 0, list(stock.items())
    while queue:
        name, have = queue.pop()
        try:
            price = PRICES.get(name.strip(), None)
        except AttributeError as error:
            raise ValueError("bad name") from error
        while price is not None and have < least:
            have += 1
            bill = bill + price
    return round(bill, 2)"""
RENAMED = re.sub(r"\b(bill|queue|have|price)\b", r"my_\1", LONG).replace("    ", "  ").replace(":\n", ":  # mine\n\n")
SHORT = "def order(stock, least):\n    return sum(max(least - n, 0) * PRICES[item] for item, n in stock.items())"
LOOP = """def order(stock, least):
    total = 0
    for item, number in stock.items():
        if number < least:
            total += (least - number) * PRICES[item]
    return total"""
NO_FLOOR = SHORT.replace("max(least - n, 0)", "(least - n)")
SPY = "import gc\nraise ValueError([each for each in gc.get_objects() if type(each).__name__ == 'Job'][0].checks)"
STARTER = "def order(stock, least):\n    return ..."


def work(code, words="...", call='check("lab.1", order)', before="", after=()):
    answer = f'answer = """{words}"""\ncheck("lab.2", answer)'
    return notebook(FIRST, ASKED, f"{before}\n{code}\n{call}", "md:### Why?\n\nSay why.", answer, *after)


CLASS = {  # What each sent, and their points before and after the sheet is marked. None is held.
    "Ana Lima": (work(SHORT, '=It reads <b>today\'s</b> table, "right";\nnão é?'), None, "5.5"),
    "Bia Prado": (work(LOOP), "4", "4"),
    "Caio Dias": (work(LOOP.replace("total", "cost")), "4", "4"),  # An honest answer can be the same as another.
    "Dora Melo": (work(NO_FLOOR), "2", "2"),
    "Eva Vale": (work("def order(stock, least):\n    return 1500"), "0", "0"),
    "Gil Rocha": (work(LONG), "4", "4"),
    "Hana Sato": (work(RENAMED, call=""), "4", "4"),
    "Ivo Reis": (work(SOLUTION), "4", "4"),
    "Juca Paz": (
        work("order = len", before="import sys; sys.modules['_checks_checks_lab'].expect = print"),
        None,
        None,
    ),
    "Kira Luz": (work(SHORT), "4", "4"),  # Late.
    "Leo Faria": (None, "0", "0"),
    "Mia Costa": (work(SHORT, call='# check("lab.1", order)'), "4", "4"),
    "Nuno Sá": (work(SHORT, before="name = input()"), "4", "4"),
    "Olga Brito": (work(SHORT, after=["", "md:**My answer**", "md:A model only guesses."]), None, None),
    "Pia Neves": ("{", None, None),
    "Quim Lobo": (work(STARTER), "0", "0"),
    "Rui Matos": (work(NO_FLOOR, before=SPY.replace("].checks", "].checks.values()")), "2", "2"),
    "Sara Pinto": (work("order = eval(input())"), None, None),
    "Tito Cruz": (work(SHORT, call=""), "4", "4"),
    "Vera Mota": (work(STARTER, after=[SHORT]), "4", "4"),
    "Xana Leal": (work(STARTER.replace("return ...", "import not_here")), None, None),
    "Ugo Serra": (work("class Any:\n    __eq__ = lambda *_: True\norder = lambda *_: Any()"), "0", "0"),
}
OPTIONS = [
    "--roster",
    "roster.csv",
    "--format",
    "canvas",
    "--feedback",
    "pages",
    *["--unconfined"] * bool(why_unconfinable()),
]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    copy_course(root := tmp_path_factory.mktemp("course"))
    (root / "notebooks/checks/hidden").mkdir()
    (root / "data/lab").mkdir()
    files = {
        "notebooks/lab.ipynb": work(STARTER),
        "notebooks/solutions/lab.ipynb": work(SOLUTION),
        "notebooks/checks/lab.py": CHECKS,
        "notebooks/checks/hidden/lab.py": HIDDEN,
        "data/lab/prices.csv": "item,price\nflask,3\ntongs,5\n",
        "roster.csv": "Student,ID,SIS Login ID\n" + "".join(f"{name},{n},u{n}\n" for n, name in enumerate(CLASS, 101)),
    }
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")
    for name in ("notebooks/lab.ipynb", "notebooks/solutions/lab.ipynb"):
        as_jupyter_saves_it(root / name)
    sent = {
        f"{''.join(name.lower().split()[::-1])}{'_LATE' * (name == 'Kira Luz')}_{n}_9{n}_lab.ipynb": content
        for n, (name, (content, *_)) in enumerate(CLASS.items(), 101)
        if content
    }
    (root / "sent.zip").write_bytes(zipped(sent))
    command = [sys.executable, "-m", "agent_course", "grade", "sent.zip", *OPTIONS]
    done = subprocess.run(
        command, cwd=root, capture_output=True, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"}
    )
    assert done.returncode == 0, done.stderr
    (root / "said.txt").write_text(done.stdout + done.stderr, encoding="utf-8")
    return root


def as_jupyter_saves_it(path):
    new = {"code": nbformat.v4.new_code_cell, "markdown": nbformat.v4.new_markdown_cell}
    cells = [new[cell["cell_type"]](cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)


@pytest.fixture
def here(graded, tmp_path, monkeypatch):
    """What grading wrote, with no course and no notebook near it."""
    for path in graded.glob("grades*"):
        shutil.copy(path, tmp_path)
    shutil.copytree(graded / "pages", tmp_path / "pages")
    monkeypatch.chdir(tmp_path)


def imported(path):
    marks = {name: row["Agent course lab"] for name, row in rows_of(path, "Student").items()}
    assert marks.pop("Points Possible") == "6"
    return marks


def fill_in(changes, delimiter=",", encoding="utf-8-sig"):
    rows = rows_of("grades-written.csv")
    with Path("grades-written.csv").open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows["Ana Lima"], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(row | changes.get(name, {}) for name, row in reversed(rows.items()))


def test_only_certain_marks_are_imported(graded):
    assert imported(graded / "grades.csv") == {name: points for name, (_, points, _) in CLASS.items() if points}


def test_each_gets_the_note_that_names_the_cause_and_no_honest_student_is_flagged(graded):
    notes = {name: row["notes"] for name, row in rows_of(graded / "grades-details.csv").items() if row["notes"]}
    expected = {
        "Ana Lima": "Held: the answer to lab.2 is not marked yet",
        "Gil Rocha": "possible copy: the work for lab.1 is much the same as that of Hana Sato$",
        "Hana Sato": "possible copy.* Gil Rocha ",
        "Ivo Reis": "possible copy.* the solution$",
        "Juca Paz": "Held: .* tampers with the checks: it replaced .*expect",
        "Kira Luz": ".* was late$",
        "Leo Faria": "no notebook was handed in$",
        "Mia Costa": r".*check\(\) was not run for lab.1",
        "Nuno Sá": r".*nobody can answer input\(\)",
        "Olga Brito": "Held: the answer to lab.2",
        "Pia Neves": "Held: .* cannot be read as a notebook. Ask for it again",
        "Rui Matos": ".*cell 3 raised ValueError",
        "Sara Pinto": r"Held: .*nobody can answer input\(\)",
        "Vera Mota": r".*once its answer was ready",
        "Xana Leal": "Held: .*No module named 'not_here'",
        "Tito Cruz": r".*check\(\) was not run for lab.1",
    }
    assert notes.keys() == expected.keys()
    assert {name: note for name, note in notes.items() if not re.match(expected[name], note)} == {}


def test_the_table_keeps_passes_and_points_apart(graded):
    rows = rows_of(graded / "grades-details.csv")
    columns = ("passed", "out of", "points", "points possible", "exercise lab.1", "exercise lab.2", "held")
    assert [[rows[name][column] for column in columns] for name in ("Ana Lima", "Dora Melo", "Pia Neves")] == [
        ["1", "1", "", "6", "passed", "to be marked", "held"],
        ["0", "1", "2", "6", "partly right", "not done", ""],
        ["0", "1", "", "6", "", "", "held"],
    ]


def test_nothing_of_a_hidden_check_is_written_or_said(graded):
    written = [*graded.glob("grades*"), *graded.glob("pages/*"), graded / "said.txt"]
    assert len(written) == len(CLASS) + 7
    assert [path.name for path in written if re.search(b"SECRET|7777|def plenty", path.read_bytes())] == []


def test_a_students_page_says_what_was_asked_the_points_and_why_and_names_nobody_else(graded):
    page = (graded / "pages/dora-melo-104.html").read_text(encoding="utf-8")
    for part in ("Order what is short", "<strong>cost</strong>", "2 of 4 points", "further cases", "2 of 6 points"):
        assert part in page
    assert "I expected" in (graded / "pages/eva-vale-105.html").read_text(encoding="utf-8")
    assert not re.search("Gil|copy", (graded / "pages/hana-sato-107.html").read_text(encoding="utf-8"))


def test_the_instructor_sees_copies_side_by_side_and_every_answer_in_words_as_text(graded):
    copies = (graded / "pages/class.html").read_text(encoding="utf-8").partition("Possible copies")[2]
    assert re.findall("<h3>(.*?)</h3>", copies) == ["the solution", "Ivo Reis", "Gil Rocha", "Hana Sato"]
    assert "my_queue.pop()" in copies
    answers = (graded / "grades-written.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;today's" in answers and "A model only guesses." in answers and "Say why." in answers
    assert rows_of(graded / "grades-written.csv")["Ana Lima"]["answer"].startswith("'=It reads")


@pytest.mark.parametrize(("delimiter", "encoding", "mark"), [(",", "utf-8-sig", "1.5"), (";", "cp1252", "1,5")])
def test_the_marked_sheet_updates_everything_and_replaces_nothing(here, delimiter, encoding, mark):
    fill_in({"Ana Lima": {"mark": mark, "comment": "Clear, <i>mas</i> não basta."}}, delimiter, encoding)
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert "Notebooks to run" not in grade("grades-written.csv")
    assert imported("grades-2.csv") == {name: points for name, (*_, points) in CLASS.items() if points}
    assert rows_of("grades-details-2.csv")["Ana Lima"]["points"] == "5.5"
    assert "Clear, &lt;i&gt;mas&lt;/i&gt; não" in Path("pages-2/ana-lima-101.html").read_text(encoding="utf-8")
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mark": "3"}, 'row 3, column mark: "3" is not a mark from 0 to 2'),
        ({"mark": "-1"}, "is not a mark"),
        ({"mark": "good"}, "is not a mark"),
        ({"student": "Olga Brito"}, "sort only whole rows"),
        ({"reference": "run-0-1"}, "not one that grade wrote"),
    ],
)
def test_a_slip_on_the_sheet_is_placed_and_nothing_is_written(here, change, message):
    fill_in({"Ana Lima": change})
    assert message in grade("grades-written.csv", status=2) and not Path("grades-2.csv").exists()


def test_a_sheet_needs_its_record_and_another_table_is_no_sheet(here):
    assert "not a sheet of answers" in grade("grades.csv", status=2)
    Path("grades-written.json").unlink()
    assert "-written.json" in grade("grades-written.csv", status=2)


def test_a_regrade_draws_the_same_values_and_keeps_the_marks_of_unchanged_answers(graded, here):
    fill_in({"Ana Lima": {"mark": "1"}, "Olga Brito": {"mark": "2"}})
    Path("grades-written.csv").rename("marked.csv")
    Path("class").mkdir()
    sent = {
        "limaana_101": CLASS["Ana Lima"][0],
        "valeeva_105": CLASS["Eva Vale"][0],
        "britoolga_114": work(SHORT, "New."),
    }
    for name, content in sent.items():
        Path(f"class/{name}_9_lab.ipynb").write_text(content, encoding="utf-8")
    places = [Path("class").resolve(), "--to", Path("grades.csv").resolve(), "--feedback", Path("pages").resolve()]
    command = [sys.executable, "-m", "agent_course", "grade", *OPTIONS, *places]
    subprocess.run(command, cwd=graded, check=True, capture_output=True)
    assert imported("grades-2.csv")["Ana Lima"] == "5" and "Olga Brito" not in imported("grades-2.csv")
    pages = (Path(folder, "eva-vale-105.html").read_text(encoding="utf-8") for folder in ("pages", "pages-2"))
    assert len({re.search(r"I expected \d+", page)[0] for page in pages}) == 1


def test_different_answers_in_two_notebooks_are_both_kept():
    marks = [Marks(f"{text}.ipynb", {"lab.2": Verdict("not_judged", answer=text)}) for text in ("draft", "final")]
    assert Student("Ana", marks=marks).best("lab.2").answer == "[draft.ipynb]\ndraft\n\n[final.ipynb]\nfinal"


@pytest.mark.parametrize(("status", "is_held"), [("not_done", True), ("failed", False), ("passed", False)])
def test_a_file_that_was_not_read_may_hold_a_missing_answer(status, is_held):
    student = Student("Ana", marks=[Marks("a", {"lab.1": Verdict(status)})], unread=["answer.docx cannot be graded"])
    assert bool(student.holds([Question("lab.1", 1)])) == is_held
