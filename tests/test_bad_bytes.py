"""Our own formats are decoded strictly, and a user's text is never turned to garbage in silence."""

import random

import pytest

from agent_course import load_trace
from agent_course.evaluation._questions import _rows_in
from agent_course.grading._cells import Unreadable, cells_of
from agent_course.models._recording import read_recording
from agent_course.settings import SettingsError, load_env
from agent_course.workspace.course import labels_in, read_notebook
from agent_course.workspace.own_agent import AgentFile
from helpers.school import DataError, read_table
from tool_runtime.errors import BadText, NotOurs
from tool_runtime.files import decode, read_text, require_ours

DAMAGED = '{\r\n "lição": "caf'.encode() + b'\xe9"}'
WESTERN = ["João", "Inês", "Conceição", "Mário", "Peña", "Estêvão", "Érica", "Müller", "Núñez", "Simões"]
SIMPLIFIED = ["王伟", "李娜", "张敏", "刘洋", "陈静", "李华", "王小明"]
TRADITIONAL = ["陳怡君", "林志明", "黃雅婷", "張家豪", "鄭偉"]


def small_tables(names):
    draw = random.Random(0)
    for _ in range(60):
        rows = [f"{draw.choice(names)},{draw.randint(0, 10)}" for _ in range(draw.randint(1, 4))]
        yield "\r\n".join(["name,maths", *rows, ""])


@pytest.mark.parametrize("read", [read_text, read_notebook, labels_in, load_trace, read_recording, _rows_in, AgentFile])
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_each_reader_names_the_file_and_the_place(tmp_path, read, mark):
    (path := tmp_path / "mine.py").write_bytes(mark + DAMAGED)
    with pytest.raises(Exception, match=r"mine.py: line 2, column 15 has a byte \(0xE9\).*save the file as UTF-8"):
        read(path)


def test_a_submission_names_the_place(tmp_path):
    (path := tmp_path / "04.ipynb").write_bytes(DAMAGED)
    with pytest.raises(Unreadable, match="line 2, column 15"):
        cells_of(path)


def test_the_settings_name_the_place(tmp_path, monkeypatch):
    (tmp_path / ".env").write_bytes(DAMAGED)
    monkeypatch.setenv("COURSE_ENV_FILE", str(tmp_path / ".env"))
    with pytest.raises(SettingsError, match=r"\.env: line 2, column 15"):
        load_env()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_is_read_as_any_shell_writes_it(tmp_path, encoding):
    (path := tmp_path / "run.json").write_bytes('{"a": "lição 课"}'.encode(encoding))
    assert read_text(path) == '{"a": "lição 课"}'


def test_our_formats_are_never_guessed(tmp_path):
    (path := tmp_path / "run.json").write_bytes('{"a": "A inscrição é em março."}'.encode("cp1252"))
    with pytest.raises(BadText, match="line 1, column 16"):
        read_text(path)


def test_a_file_that_is_no_text_is_not_ours_to_replace(tmp_path):
    (path := tmp_path / "run.json").write_bytes(b"\x89PNG\xff")
    with pytest.raises(NotOurs):
        require_ours(path, "a saved run", lambda text: False)


@pytest.mark.parametrize("names", [WESTERN, SIMPLIFIED])
def test_one_bad_byte_in_utf8_is_found_wherever_it_is(names):
    draw = random.Random(1)
    for text in small_tables(names):
        place, bad = draw.randint(1, len(text)), draw.choice([b"\xe9", b"\x92", b"\xa0", b"\xff", b"\xc3"])
        with pytest.raises(BadText, match=f"0x{bad[0]:02X}"):
            decode(text[:place].encode() + bad + text[place:].encode())


def test_a_table_names_its_bad_byte(tmp_path):
    (path := tmp_path / "students.csv").write_bytes("nome,física\nInês,9\nJos".encode() + b"\xe9,7\n")
    with pytest.raises(DataError, match="students.csv: line 3, column 4 .*CSV UTF-8"):
        read_table(path)


@pytest.mark.parametrize(("names", "encoding"), [(SIMPLIFIED, "gbk"), (TRADITIONAL, "big5")])
def test_a_small_chinese_table_is_read(names, encoding):
    tables = list(small_tables(names))
    assert [decode(text.encode(encoding)) for text in tables] == tables


def test_a_small_western_table_is_read_or_refused_but_never_chinese():
    refusals = []
    for text in ["Name,Maths,Physics\r\nPeña,4,2\r\nMário,3,1\r\n", *small_tables(WESTERN)]:
        try:
            assert decode(text.encode("cp1252")) == text
        except BadText as problem:
            refusals.append(str(problem))
    assert 1 <= len(refusals) <= 6 and all("save it as UTF-8" in each for each in refusals)
