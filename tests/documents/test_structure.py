"""Headings and passages, in every format."""

import random
import shutil
import textwrap

import docx
import pytest

from helpers.documents import Documents
from tests.support.documents import FILES, write_pdf

WORDS = [
    "pupil",
    "bring",
    "fee",
    "library",
    "before",
    "photo",
    "school",
    "may",
    "pay",
    "transfer",
    "desk",
    "workshop",
    "ticket",
    "green",
]


def sections(folder):
    return [(passage.section, passage.text) for passage in Documents(folder).passages]


def test_short_lines_lists_and_code_are_text_under_their_own_heading(folder):
    shutil.copy(FILES / "club.md", folder)
    passages = Documents(folder).passages
    assert [p.section for p in passages] == ["Meetings", "Fees", "Building > Firmware"]
    assert Documents(folder).search("membership")[0].heading == "Fees"
    assert "```sh\nmake flash\n\nmake verify\n```" in passages[2].text
    for line in (FILES / "club.md").read_text("utf-8").splitlines():
        assert any(line.lstrip("# ") in f"{p.heading}\n{p.text}" for p in passages), line


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Fees\n====\nPay.\n\nDates\n=====\nMay.", [("Fees", "Pay."), ("Dates", "May.")]),
        ("## **Fees** ##\nPay.\n<h2 id='d'>Dates</h2>\nMay.", [("Fees", "Pay."), ("Dates", "May.")]),
        ("## Fees\n```\n# no heading\n```\n#nor this", [("Fees", "```\n# no heading\n```\n#nor this")]),
        ("---\ntitle: Club\n---\nPay.", [("", "---\ntitle: Club\n---\nPay.")]),
        ("## Fees\nSee [it].\n\n[it]: fees.html", [("Fees", "See [it].\n[it]: fees.html")]),
        ("##\u00a0Fees \r\nPay \r\nnow.", [("Fees", "Pay\nnow.")]),
        ("<h2>A</h2>\naa <!-- <h2>C</h2> -->\n<h2>B</h2>\nbb", [("A", "aa <!-- <h2>C</h2> -->"), ("B", "bb")]),
        ("## Fees\nPay.\n## To do", [("Fees", "Pay."), ("To do", "To do")]),
        ("# A\n## Fees\n9.\n# B\n## Fees\n7.", [("A > Fees", "A\n9."), ("B > Fees", "B\n7.")]),
    ],
)
def test_a_heading_is_what_markdown_marks_as_one(folder, text, found):
    (folder / "a.md").write_bytes(text.encode())
    assert sections(folder) == found


def test_plain_text_has_no_headings(folder):
    (folder / "a.txt").write_text("# Fees\n\nKit list\n\nPay in May.")
    assert sections(folder) == [("", "# Fees\nKit list\nPay in May.")]


def test_each_piece_of_a_long_table_has_its_first_row_and_whole_rows(folder):
    rows = [f"| Course {number} | Open. Ask. | {number * 7} |" for number in range(60)]
    (folder / "a.md").write_text("\n".join(["| Course | State | Places |", "|-|-|-|", *rows]))
    pieces = [text.splitlines() for _, text in sections(folder)]
    assert len(pieces) > 3 and {piece[0] for piece in pieces} == {"| Course | State | Places |"}
    assert [row for piece in pieces for row in piece[1:]] == ["|-|-|-|", *rows]


def test_a_bad_byte_is_named_with_its_place_and_turns_no_accent_to_garbage(folder):
    (folder / "a.txt").write_bytes("A inscrição é em março.\nA matr".encode() + b"\xedcula.")
    [note] = Documents(folder).notes
    assert note.startswith("a.txt was skipped") and "line 2, column 7" in note and sections(folder) == []


def random_document(draw):
    """Pairs of a heading's level (0 for a paragraph) and its sentences. Some of these have no full stop."""
    numbers, level, parts = iter(range(10**6)), 0, []
    for _ in range(draw.randint(3, 25)):
        if draw.random() < 0.35:
            level = draw.randint(1, min(level + 1, 4))
            parts.append((level, [f"Part{next(numbers)} {draw.choice(WORDS)}{draw.choice(['', '', '?'])}"]))
        else:
            lengths = [draw.randint(0, 20) for _ in range(draw.choice([1, 1, 3, 12]))]
            lines = [" ".join([f"Item{next(numbers)}", *draw.choices(WORDS, k=length)]) + "." for length in lengths]
            parts.append((0, [*lines[:-1], lines[-1].removesuffix(draw.choice(["", "."]))]))
    return parts


def as_markdown(path, parts, draw):
    marks = ["#" * level + " " if level else draw.choice(["", "", "- ", "> "]) for level, _ in parts]
    path.write_text("\n\n".join(mark + " ".join(lines) for mark, (_, lines) in zip(marks, parts, strict=True)))


def as_word(path, parts, draw):
    document = docx.Document()
    for level, lines in parts:
        if level:
            document.add_heading(lines[0], level)
        elif draw.random() < 0.2:
            document.add_table(1, 2).cell(0, 1).text = " ".join(lines)
        else:
            document.add_paragraph(" ".join(lines), draw.choice([None, "List Bullet", "Quote"]))
    document.save(path)


def as_pdf(path, parts, draw):
    pages, outline = [[]], []
    for level, lines in parts:
        if len(pages[-1]) > draw.randint(1, 60):
            pages.append([])
        outline += [(lines[0], level - 1, len(pages))] * bool(level)
        pages[-1] += textwrap.wrap(" ".join(lines), 70)
    write_pdf(path, pages, outline)


@pytest.mark.parametrize(("suffix", "write"), [("md", as_markdown), ("docx", as_word), ("pdf", as_pdf)])
def test_every_sentence_is_in_a_passage_under_its_own_heading(folder, suffix, write):
    documents = {f"{seed}.{suffix}": random_document(random.Random(seed)) for seed in range(25)}
    for name, parts in documents.items():
        write(folder / name, parts, random.Random(name))
    passages = [(p.file, p.heading, " ".join(p.text.split())) for p in Documents(folder).passages]
    for name, parts in documents.items():
        own, heading = [passage[1:] for passage in passages if passage[0] == name], ""
        for level, lines in parts:
            if level:
                heading = lines[0]
                assert any(heading == cited or heading in text for cited, text in own), (name, heading)
            for sentence in lines * (not level):
                assert {cited for cited, text in own if f"{sentence} " in f"{text} "} == {heading}, (name, sentence)
