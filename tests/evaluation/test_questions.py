import json

import pytest

from agent_course.evaluation._questions import MAX_FILE_BYTES, MAX_QUESTIONS, QuestionError, read_questions, spread

ROW = '{"question": "Olá\u2028西游记?", "tools": "calculator", "facts": [102, ["a", "b"]]}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_minimal_file_is_read_however_it_was_saved(tmp_path, encoding, newline):
    (path := tmp_path / "q.jsonl").write_bytes(newline.join([ROW, " ", ROW, ""]).encode(encoding))
    _, row = read_questions(path)
    assert (row.where, row.text, row.offer) == ("q.jsonl, line 3", "Olá\u2028西游记?", "all")
    assert (row.tools, row.facts) == ([("calculator",)], [("102",), ("a", "b")])


@pytest.mark.parametrize(
    ("row", "fix"),
    [
        ("{'question': 'x'}", "double quotes"),
        pytest.param("[" * 100_000, "not valid JSON", id="deep"),
        ([], "one object"),
        ({"facts": ["1"]}, "needs some text"),
        ({"question": "x"}, "any answer would pass"),
        ({"question": "x", "fact": ["1"]}, "no field 'fact'"),
        ({"question": "x", "facts": ["?"]}, "words or numbers"),
        ({"question": "x", "facts": [[]]}, "words or numbers"),
        ({"question": "x", "facts": ["1"] * 101}, "over 100 items"),
        ({"question": "x", "tools": [], "offer": "some"}, "all, general, advisor"),
        ({"question": "x", "tools": [], "ordered": "false"}, "true or false"),
        ({"question": "x", "tools": [], "error": "yes"}, "true or false"),
        ({"question": "x", "language": "Klingon"}, "one of: en, pt"),
        ({"question": "x", "tools": [], "version": 2}, "update the course"),
    ],
)
def test_a_bad_row_names_its_line_and_the_fix(tmp_path, row, fix):
    (path := tmp_path / "q.jsonl").write_text(f"{ROW}\n{row if isinstance(row, str) else json.dumps(row)}", "utf-8")
    with pytest.raises(QuestionError, match=f"line 2.*{fix}"):
        read_questions(path)


@pytest.mark.parametrize(
    ("data", "fix"),
    [(b"", "no questions"), (b"\xe9", "line 1, column 1"), (b" " * (MAX_FILE_BYTES + 1), "Split")]
    + [(b"{}\n" * (MAX_QUESTIONS + 1), "Split")],
    ids=["empty", "cp1252", "large", "long"],
)
def test_an_unusable_file_is_refused(tmp_path, data, fix):
    (path := tmp_path / "q.jsonl").write_bytes(data)
    with pytest.raises(QuestionError, match=fix):
        read_questions(path)


def test_a_sample_is_evenly_spread():
    assert spread(list(range(10)), 3) == [0, 3, 6]
    assert spread([1, 2], 5) == [1, 2]
