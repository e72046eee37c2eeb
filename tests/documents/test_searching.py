import json
import os
import shutil
import sqlite3
from contextlib import closing

import docx
import pypdf
import pytest

from helpers.documents import Documents, has_meaning
from helpers.tools import document_search
from tests.support import ollama
from tool_runtime.documents import _index, _meaning, _reading
from tool_runtime.errors import DataError
from tool_runtime.paths import DATA

HANDBOOKS = DATA / "handbooks"


@pytest.fixture
def folder(folder):
    (folder / "rules.md").write_text("## Inscrição\nA matrícula custa 40 reais.\n", encoding="utf-8")
    return folder


def test_every_labelled_quotation_is_in_a_passage_and_every_handbook_says_it_is_fictional(folder):
    passages = Documents(HANDBOOKS).passages
    rows = [json.loads(line) for line in (DATA / "handbook_questions.jsonl").read_text("utf-8").splitlines()]
    assert [
        r for r in rows if r["file"] and not any(p.file == r["file"] and r["quote"] in p.text for p in passages)
    ] == []
    marked = {p.file for p in passages if any(word in p.text for word in ("fictional", "fictícia", "虚构"))}
    assert marked == {path.name for path in HANDBOOKS.iterdir()}
    pages = {suffix: {p.page for p in passages if p.file.endswith(suffix)} for suffix in ("pdf", "docx", "md")}
    assert pages == {"pdf": {1, 2, 3, 4}, "docx": {1, 2, 3}, "md": {None}}


@pytest.mark.parametrize(
    "query", ["MATRICULA", "inscricao", 'custa" OR (x', "NEAR(custa) AND -* ^text:", "custa\0\ud800"]
)
def test_a_query_is_plain_text_without_case_or_accents(folder, query):
    found = "[rules.md, Inscrição]\nA matrícula custa 40 reais.\n\nThe search was by keywords."
    assert document_search(folder).invoke(query) == found


@pytest.mark.parametrize("query", ["奖学金", "请问奖学金有多少？", "猫"])
def test_chinese_needs_no_spaces(folder, query):
    (folder / "a.txt").write_bytes(
        "学校提供奖学金，每年五千元。宿舍里不能养猫。\n\n学费每年一万元，开学时缴纳。".encode("gb18030")
    )
    assert "五千元" in Documents(folder).search(query)[0].text


@pytest.mark.parametrize("query", ["", "zebra", "***", "x " * 600])
def test_a_query_that_finds_nothing_is_an_error(folder, query):
    assert document_search(folder).invoke(query).startswith("Error:")


def test_only_a_changed_file_is_read_again(folder, monkeypatch):
    (folder / "b.txt").write_text("Lunch is at noon.")
    (folder / "c.txt").write_text("Lunch is free.")
    Documents(folder)
    read = []
    monkeypatch.setattr(_index, "read", lambda path: read.append(path.name) or _reading.read(path))
    documents = Documents(folder)
    (folder / "b.txt").write_text("Lunch is at one o'clock.")
    (folder / "c.txt").unlink()
    assert ([p.text for p in documents.search("lunch")], read) == (["Lunch is at one o'clock."], ["b.txt"])


def test_what_cannot_be_read_is_named_and_skipped(folder, monkeypatch):
    scan, locked = pypdf.PdfWriter(), pypdf.PdfWriter(HANDBOOKS / "kestrel_institute.pdf")
    scan.add_blank_page(99, 99)
    scan.write(folder / "scan.pdf")
    locked.add_blank_page()
    locked.write(folder / "partly.pdf")
    locked.encrypt("secret")
    locked.write(folder / "locked.pdf")
    for name, size in [("broken.docx", 9), ("old.doc", 9), ("huge.txt", 60_000), ("~$open.docx", 9)]:
        (folder / name).write_bytes(b"x" * size)
    monkeypatch.setattr(_reading, "MAX_FILE_BYTES", 50_000)
    reasons = {
        "broken": "damaged",
        "huge": "over the limit",
        "locked": "locked",
        "old": "Save it as",
        "partly": "page 5",
        "scan": "a scan",
    }
    for notes in (Documents(folder).notes, Documents(folder).notes):
        assert all(
            note.startswith(name) and why in note for note, (name, why) in zip(notes, reasons.items(), strict=True)
        )
    assert "Note: broken.docx" in document_search(folder).invoke("matrícula")


def test_no_word_is_lost_from_a_list_a_table_or_a_long_paragraph(folder):
    document = docx.Document()
    for line in ("Kit list", "boots", "compass", "whistle"):
        document.add_paragraph(line)
    document.add_page_break()
    document.add_table(1, 2).cell(0, 1).text = "lantern"
    document.add_paragraph("One more sentence. " * 200 + "Finally a kayak.")
    document.save(folder / "kit.docx")
    documents = Documents(folder)
    assert all(documents.search(word) for word in ("boots", "compass", "whistle"))
    assert [documents.search(word)[0].page for word in ("lantern", "kayak")] == [2, 2]
    assert max(len(passage.text) for passage in documents.passages) < 600


def test_a_wrong_folder_or_way_says_what_to_give(folder):
    with pytest.raises(DataError, match="not a folder"):
        document_search(folder / "rules.md")
    with pytest.raises(ValueError, match="'keywords', 'meaning', 'both'"):
        document_search(folder, by="vectors")


def test_without_the_model_a_search_by_meaning_says_so(folder, monkeypatch):
    monkeypatch.setattr(_meaning, "PACKAGES", ("no_such_package_here",))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(RuntimeError, match='Cannot install.*by="keywords"'):
        Documents(folder).search("fee", by="meaning")
    assert not has_meaning()


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(_meaning, "cache_folder", lambda: ollama.CACHE)
    if not has_meaning():
        (pytest.fail if os.environ.get("REQUIRE_OLLAMA") else pytest.skip)(
            "The embedding model is not there: run .ci/run"
        )


@pytest.mark.slow
def test_with_the_model_the_default_finds_what_keywords_miss_and_says_so(folder, model):
    shutil.copy(HANDBOOKS / "alder_vale.md", folder)
    documents, puppy = Documents(folder), "Can my puppy live with me?"
    assert "animals" not in " ".join(p.heading for p in documents.search(puppy, by="keywords"))
    for query in (puppy, "我可以在宿舍养狗吗？"):
        assert "animals" in documents.search(query, by="meaning")[0].heading
    assert any("animals" in p.heading and p.found_by == "both" for p in documents.search(puppy))
    assert document_search(folder).invoke(puppy).endswith("The search was by keywords and meaning.")
    assert document_search(folder, by="keywords").invoke(puppy).endswith("The search was by keywords.")


@pytest.mark.slow
def test_each_passage_of_the_handbooks_fits_the_model_with_its_title_and_heading(folder, model):
    vocabulary, _ = _meaning._loaded(_meaning._folder())
    with closing(sqlite3.connect(Documents(HANDBOOKS)._file)) as index:
        texts = [f"{context}. {text}" for context, text in index.execute("SELECT context, text FROM passages")]
    assert 100 < max(len(vocabulary.encode(text)) for text in texts) <= 128 - 2


@pytest.mark.slow
def test_the_end_of_a_longer_text_is_not_ignored(model):
    start, asked = "The office opens at nine. " * 22, _meaning.embed("May I keep a puppy?")
    assert _meaning.embed(start + "Dogs are welcome. " * 20) @ asked > _meaning.embed(start * 2) @ asked + 0.1
