"""One school, written in every layout and saved in every way, reads back the same.

Older encodings are tested on real words in test_tables.py, since their detection is statistical.
"""

import csv
import io
import random

import openpyxl
import pytest

from helpers.school import School

SUBJECTS = {"Matemática": "mathematics", "Physics": "physics", "Drama": "drama", "Social Studies": "social_studies"}
TERMS = ["Term {}", "{}º Bim", "Q{}", "Spring 202{}", "2025-0{}-15"]
GIVEN, FAMILY = ["Iara", "Otto", "João", "Max", "Inês"], ["Teixo", "Varela", "Araújo", "D'Ávila"]


def wide(by_subject_first, merged):
    def write(book, subjects, terms):
        pairs = (
            [(s, t) for s in subjects for t in terms] if by_subject_first else [(s, t) for t in terms for s in subjects]
        )
        parts = [pair if by_subject_first else pair[::-1] for pair in pairs]
        upper = [a if not at or a != parts[at - 1][0] else "" for at, (a, _) in enumerate(parts)]
        headers = [upper, [b for _, b in parts]] if merged else [[" ".join(part) for part in parts]]
        return headers, [(who, [marks[pair] for pair in pairs]) for who, marks in book.items()]

    return write


def row_per_term(book, subjects, terms):
    return [["Term", *subjects]], [
        (who, [t, *(marks[s, t] for s in subjects)]) for who, marks in book.items() for t in terms
    ]


def row_per_subject(book, subjects, terms):
    rows = [(who, [s, *(marks[s, t] for t in terms)]) for who, marks in book.items() for s in subjects]
    return [["Subject", *terms]], rows


def row_per_mark(book, subjects, terms):
    return [["Disciplina", "Período", "Nota"]], [
        (who, [*pair, marks[pair]]) for who, marks in book.items() for pair in marks
    ]


LAYOUTS = [*(wide(a, b) for a in (0, 1) for b in (0, 1)), row_per_term, row_per_subject, row_per_mark]
NAMES = [
    (["Name", "ID"], lambda given, family, number: [f"{given} {family}", number]),
    (["Matrícula", "Nome", "Sobrenome"], lambda given, family, number: [number, given, family]),
    (["Last name", "First name", "Student ID"], lambda given, family, number: [family, given, number]),
]


def save(folder, rows, separator, encoding):
    if not separator:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([None if cell == "" else cell for cell in row])
        return book.save(folder / "students.xlsx")
    point, width = "," if separator == ";" else ".", max(map(len, rows))
    typed = [[f"{cell:g}".replace(".", point) if isinstance(cell, float) else cell for cell in row] for row in rows]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(row + [""] * (width - len(row)) for row in typed)
    (folder / "students.csv").write_bytes(text.getvalue().encode(encoding))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8-sig"), (";", "utf-8"), ("\t", "utf-16"), ("", "")])
@pytest.mark.parametrize("seed", range(5))
def test_the_same_school_reads_back(tmp_path, seed, layout, separator, encoding):
    rng = random.Random(seed)
    top, terms = rng.choice([4, 5, 10, 20, 100]), [TERMS[seed].format(n) for n in (1, 2, 3)]
    people = [(rng.choice(GIVEN), rng.choice(FAMILY), str(1000 + n)) for n in range(12)]  # Some are namesakes.
    book = {
        who: {(s, t): rng.randint(0, 2 * top) / 2 if rng.random() > 0.15 else "" for s in SUBJECTS for t in terms}
        for who in people
    }
    expected = {
        number: (
            f"{given} {family}",
            {
                key: kept
                for s, key in SUBJECTS.items()
                if (kept := [m[s, t] * 10 / top for t in terms if m[s, t] != ""])
            },
        )
        for (given, family, number), m in book.items()
    }

    rng = random.Random(f"{seed} {LAYOUTS.index(layout)} {separator}")
    headers, rows = layout(book, rng.sample([*SUBJECTS], len(SUBJECTS)), rng.sample(terms, len(terms)))
    rng.shuffle(rows)
    who_headers, who_cells = rng.choice(NAMES)
    blanks, named = [""] * len(who_headers), rng.randrange(len(headers))
    table = [["Escola Fictícia"], []] if rng.random() < 0.5 else []
    table += [(who_headers if at == named else blanks) + header for at, header in enumerate(headers)]
    table += [who_cells(*who) + cells for who, cells in rows]
    table += [["Class average", *blanks[1:], *rows[0][1]], ["Printed on 2025-12-01"]] if rng.random() < 0.5 else []
    save(tmp_path, table, separator, encoding)

    students = School.load(tmp_path, scale=top).students
    history = {s.username: {key: [mark for _, mark in marks] for key, marks in s.history.items()} for s in students}
    assert len(students) == len(people)
    assert {s.username: (s.name, history[s.username]) for s in students} == expected
    assert all(s.scores == {key: marks[-1] for key, marks in history[s.username].items()} for s in students)
