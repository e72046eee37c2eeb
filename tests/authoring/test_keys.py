"""A key is found however its file was saved. All the keys are made up."""

import gzip
import io
import zipfile

import docx
import openpyxl
import pytest
from matplotlib.figure import Figure

from agent_course.authoring._keys import Keys

TAIL = "zq7Ab1Cd2Ef3Gh4Ij5Kl6Mn7Op8Qr9St0Uv"
KEY = f"sk-proj-{TAIL}"


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def in_word(text):
    paragraph = (document := docx.Document()).add_paragraph("Key")
    paragraph = document.add_paragraph(text[:5])
    paragraph.add_run(text[5:]).bold = True
    return saved(document.save)


def in_excel(text):
    (book := openpyxl.Workbook()).create_sheet().append(["key", text])
    return saved(book.save)


def in_a_pdf(text):
    (figure := Figure()).text(0, 0, text)
    return saved(lambda file: figure.savefig(file, format="pdf"))


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("part", content)
    return file.getvalue()


ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "gbk"]
FORMS = {name: lambda text, name=name: f"密钥丄{text}".encode(name) for name in ENCODINGS} | {
    "cp1252": lambda text: f"chave é{text}".encode("cp1252"),
    "appended by PowerShell": lambda text: b"odd\r\n" + text.encode("utf-16-le"),
    "docx": in_word,
    "xlsx": in_excel,
    "pdf": in_a_pdf,
    "gz": lambda text: gzip.compress(text.encode()),
    "xlsx in a zip": lambda text: zipped(in_excel(text)),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_key_is_found_in_any_form_and_is_not_quoted(form, monkeypatch):
    monkeypatch.setenv("SCHOOL_TOKEN", "zq7-value")
    keys = Keys([])
    assert "what looks like a key" in (said := keys.find(FORMS[form](KEY), False)) and "zq7" not in said
    assert "the value of SCHOOL_TOKEN" in keys.find(FORMS[form]("zq7-value"), False)
    assert keys.find(FORMS[form]("sk-learn-tutorial"), False) is None


@pytest.mark.parametrize(
    "start", ["sk-", "sk-ant-api03-", "sk-or-v1-", "AIza", "gsk_", "hf_", "xai-", "lsv2_pt_", "ghp_"]
)
def test_each_providers_key_is_known(start):
    assert Keys([]).find(f"\nkey: {start}{TAIL}".encode(), True) == "line 2, holds what looks like a key"


@pytest.mark.parametrize(
    "text",
    ["sk-learn-tutorial-2024", "sk-your-key-here", "sk-" + "x" * 40, "task-" + TAIL, "hf_hub_download", "PK\0\1 cut"],
)
def test_harmless_text_is_no_key(text):
    assert Keys([]).find(text.encode(), False) is None


def test_a_value_in_the_env_file_counts_even_if_the_shell_has_another(tmp_path, monkeypatch):
    monkeypatch.setenv("SCHOOL_TOKEN", "from-the-shell-1")
    (tmp_path / ".env").write_text("SCHOOL_TOKEN=from-the-file-2\nDB_PASSWORD=password")
    keys = Keys([tmp_path])
    assert all("SCHOOL_TOKEN" in keys.find(text, True) for text in (b"from-the-shell-1", b"from-the-file-2"))
    assert "DB_PASSWORD" in keys.find(b"password", False) and keys.find(b"password", True) is None
