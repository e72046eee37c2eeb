import random
import re
from concurrent.futures import ThreadPoolExecutor
from email import message_from_bytes, policy

import pytest

from helpers.tools.outbox import save_email
from tool_runtime.mail import MAX_BODY, MAX_HEADER, compose

MAIL = {"to": "Prof. João Nóbrega <joao@example.org>", "subject": "Recomendação: 西游记", "body": "Olá,\n\nAté já."}
HEADERS = ["To", "Subject", "X-Unsent", "Content-Type", "Content-Transfer-Encoding", "MIME-Version"]
BREAKS = [*"\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029\0", "\r\n", "\r\n ", "=?utf-8?q?=0D=0A?="]


def save(folder, **changes):
    return save_email(folder).invoke(MAIL | changes)


def parsed(content):
    return message_from_bytes(content, policy=policy.default)


def test_accents_survive_in_the_name_the_subject_and_the_body(tmp_path):
    assert save(tmp_path).startswith("Saved as")
    [file] = tmp_path.iterdir()
    mail = parsed(file.read_bytes())
    assert [(a.display_name, a.addr_spec) for a in mail["To"].addresses] == [("Prof. João Nóbrega", "joao@example.org")]
    assert mail["Subject"] == MAIL["subject"]
    assert mail.get_content().splitlines() == MAIL["body"].splitlines()


def test_any_accepted_text_reads_back_the_same_with_one_recipient_and_no_extra_header():
    chance = random.Random(12)
    for _ in range(150):
        name, subject = (
            " ".join("".join(chance.choices("abcãé西,.:;()'", k=chance.randint(1, 8))) for _ in range(size))
            for size in (chance.randint(1, 14), chance.randint(1, 16))
        )
        mail = parsed(compose(f"{name} <a@example.org>", subject, "Bcc: b@example.org\n\nHello"))
        assert sorted(mail.keys()) == sorted(HEADERS)
        assert [(a.display_name, a.addr_spec) for a in mail["To"].addresses] == [(name, "a@example.org")]
        assert mail["Subject"] == subject


@pytest.mark.parametrize("gap", BREAKS)
def test_a_line_break_cannot_add_a_header(tmp_path, gap):
    for change in [
        {"to": f"Ana{gap}Bcc: b <a@example.org>"},
        {"to": f"a@example.org{gap}Bcc: b@example.org"},
        {"subject": f"Hello{gap}Bcc: b@example.org"},
    ]:
        assert re.match("Error: .*line break", save(tmp_path, **change))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"to": "Helena"}, "one address"),
        ({"to": "a@example.org, b@example.org"}, "one address"),
        ({"to": "a@example.org, B <b@example.org>"}, "one address"),
        ({"to": "joão@example.org"}, "no accents"),
        ({"subject": " "}, "`subject` has 0"),
        ({"subject": "x" * (MAX_HEADER + 1)}, "`subject` has"),
        ({"body": "x" * (MAX_BODY + 1)}, "`body` has"),
        ({"body": None}, "invalid arguments"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, change, cause):
    result = save(tmp_path, **change)
    assert result.startswith("Error:") and cause in result
    assert list(tmp_path.iterdir()) == []


def test_a_repeat_leaves_the_file_alone_even_after_a_person_has_changed_it(tmp_path):
    save(tmp_path)
    [file] = tmp_path.iterdir()
    file.write_bytes(b"changed by hand")
    assert "already saved" in save(tmp_path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"changed by hand"]


def test_parallel_calls_leave_one_file_for_each_different_mail(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda body: save(tmp_path, body=body), ["one", "two"] * 4))
    assert sorted(parsed(file.read_bytes()).get_content().strip() for file in tmp_path.glob("*.eml")) == ["one", "two"]


def test_the_file_name_holds_none_of_the_models_text(tmp_path):
    save(tmp_path / "outbox", subject="../CON")
    [file] = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert re.fullmatch(r"outbox/[0-9a-f]{16}\.eml", file.relative_to(tmp_path).as_posix())


def test_an_outbox_that_cannot_be_made_is_reported(tmp_path):
    (tmp_path / "taken").touch()
    assert save(tmp_path / "taken").startswith("Error: the outbox folder")


def test_a_tilde_means_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    save_email("~/outbox").invoke({"to": "a@example.org", "subject": "Hello", "body": "Dear colleague"})
    assert len(list((tmp_path / "outbox").glob("*.eml"))) == 1
