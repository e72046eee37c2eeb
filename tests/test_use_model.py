import getpass
import os
import stat
import sys

import pytest
from dotenv import dotenv_values
from typer.testing import CliRunner

from agent_course import load_model, use_model
from agent_course.cli import _app
from agent_course.models._recording import header_line
from agent_course.models.providers import choose_model
from agent_course.settings import SettingsError
from tests.support.engine import engine
from tests.support.strict_server import KEY, StrictServer


@pytest.fixture
def env(tmp_path, monkeypatch):
    """The `.env` of a course folder, seen from a lesson."""
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks" / "00_start_here.ipynb").touch()
    monkeypatch.chdir(tmp_path / "notebooks")
    del os.environ["COURSE_ENV_FILE"]
    return tmp_path / ".env"


def types(monkeypatch, text):
    monkeypatch.setattr(getpass, "getpass", lambda prompt: text)


@pytest.mark.parametrize("spec", ["practice", "recorded", "ollama:qwen3:4b", "ollama:it's #1"])
def test_the_choice_holds_now_and_is_saved_beside_the_notebooks(env, spec):
    use_model(spec)
    assert choose_model() == choose_model(spec)
    assert dotenv_values(env) == {"COURSE_MODEL": spec}
    env.write_text("COURSE_MODEL=ollama:edited")
    assert choose_model().name == "edited"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", [".env", ".env.txt"])
def test_everything_else_in_the_file_stays(env, encoding, name):
    text = "# São Paulo\r\n\r\nexport COURSE_MODEL = openai\r\n# COURSE_MODEL=x\r\nMINE='a\r\nb'\r\nnot a setting"
    (file := env.with_name(name)).write_bytes(text.encode(encoding))
    use_model("practice")
    assert (
        file.read_text("utf-8")
        == text.replace("\r", "").replace("export COURSE_MODEL = openai", "COURSE_MODEL=practice") + "\n"
    )


def test_a_key_is_asked_for_once_kept_private_and_never_shown(env, monkeypatch, capsys):
    env.write_text("OPENAI_API_KEY=\n")
    types(monkeypatch, f' "{KEY}" ')
    use_model("openai")
    types(monkeypatch, f"{KEY}2")
    use_model("openai:other")
    assert env.read_text() == f"OPENAI_API_KEY={KEY}\nCOURSE_MODEL=openai:other\n"
    assert sys.platform == "win32" or stat.S_IMODE(env.stat().st_mode) == 0o600
    use_model("openai", new_key=True)
    assert choose_model()._key == f"{KEY}2"
    assert KEY not in str(capsys.readouterr())


@pytest.mark.parametrize(
    ("spec", "typed"),
    [("openai", ""), ("openai", "sk-..."), ("openai", f"Bearer {KEY}"), ("openai", f"{KEY}\0"), (KEY, "")]
    + [(spec, "") for spec in ("", "lokal", "local:no.gguf", "replay:no.jsonl", "ollama:a\nOPENAI_BASE_URL=x", None)],
)
def test_a_failure_changes_nothing(env, monkeypatch, spec, typed):
    env.write_text("COURSE_MODEL=recorded")
    types(monkeypatch, typed)
    with pytest.raises(SettingsError) as caught:
        use_model(spec)
    assert KEY not in str(caught.value) and "OPENAI_API_KEY" not in os.environ
    assert env.read_text() == "COURSE_MODEL=recorded" and choose_model().kind == "recorded"


def test_from_another_folder_it_is_still_saved_where_the_lessons_look(env, tmp_path_factory, monkeypatch, capsys):
    monkeypatch.setattr("agent_course.workspace.switching.course_root", lambda: env.parent)
    monkeypatch.chdir(stick := tmp_path_factory.mktemp("stick"))
    use_model("recorded")
    assert dotenv_values(env) == {"COURSE_MODEL": "recorded"} and list(stick.iterdir()) == []
    assert "shell" not in capsys.readouterr().out.rpartition("Saved in")[2].partition("\n")[2]


def test_a_recording_is_saved_by_its_whole_path(env):
    (recording := env.parent / "notebooks" / "my class.jsonl").write_bytes(header_line("tiny"))
    use_model("replay:my class.jsonl")
    assert dotenv_values(env) == {"COURSE_MODEL": f"replay:{recording}"}


def test_a_shell_that_will_win_next_time_is_named(env, capsys):
    os.environ["COURSE_MODEL"] = "ollama:m"
    use_model("practice")
    assert choose_model().kind == "practice"
    assert "COURSE_MODEL: your shell" in capsys.readouterr().out


def test_the_command_joins_a_classs_engine_and_hears_it_answer(env):
    with engine("Hello, \x1b[31mclass!", (500, "out of memory")):
        url = os.environ.pop("COURSE_ENGINE_URL")
        del os.environ["COURSE_MODEL"]
        joined = CliRunner().invoke(_app, ["use", "local", "--engine", url])
        assert dotenv_values(env) == {"COURSE_MODEL": "local", "COURSE_ENGINE_URL": url}
        env.unlink()
        failed = CliRunner().invoke(_app, ["use", "local", "--engine", url])
    assert joined.exit_code == 0 and "It says: Hello, \\x1b[31mclass!" in joined.output
    assert failed.exit_code == 2 and "too little free memory" in failed.output and not env.exists()


def test_a_server_is_set_and_kept_and_gets_only_the_key_that_was_given_for_it(env, monkeypatch):
    env.write_text(f"OPENAI_API_KEY={KEY}\n")
    with StrictServer() as first, StrictServer() as second:
        use_model("openai:mine", url=first.url)
        assert (choose_model()._url, choose_model()._key) == (first.url, "")
        assert load_model().invoke("Hello").text and first.requests[0]["model"] == "mine"
        types(monkeypatch, "its-key")
        use_model("openai", new_key=True)
        use_model("recorded")
        use_model("openai:mine")
        assert (choose_model().name, choose_model()._url, choose_model()._key) == (
            "mine",
            first.url,
            "its-key",
        )
        use_model("openai:mine", url=second.url)
        assert (choose_model()._url, choose_model()._key) == (second.url, "")
    use_model("openai")
    assert (choose_model().label, choose_model()._key) == ("gpt-6-luna (OpenAI)", KEY)
    assert {name for name, value in dotenv_values(env).items() if value} == {"OPENAI_API_KEY", "COURSE_MODEL"}


def test_each_provider_has_a_key_of_its_own_and_replacing_it_keeps_the_model(env, monkeypatch):
    for typed, arguments in [("gsk_one", {}), ("gsk_two", {"new_key": True})]:
        types(monkeypatch, typed)
        use_model("groq" if arguments else "groq:big", **arguments)
        assert dotenv_values(env) == {"COURSE_MODEL": "groq:big", "GROQ_API_KEY": typed}
    assert sys.platform == "win32" or stat.S_IMODE(env.stat().st_mode) == 0o600
    use_model("groq:big", url="http://localhost:1/v1")
    assert choose_model()._key == ""


@pytest.mark.parametrize(
    ("spec", "arguments"),
    [
        ("openai:m", {"engine": "http://localhost:1/v1"}),
        ("openai", {"url": "http://a/v1"}),
        ("local", {"url": "http://a"}),
    ],
)
def test_an_address_in_the_wrong_place_says_what_to_write(env, spec, arguments):
    with pytest.raises(SettingsError, match=r'use_model\("openai:NAME", url='):
        use_model(spec, **arguments)
    assert not env.exists()


def test_so_does_a_compatible_server_that_is_given_as_a_classs_engine(env):
    with StrictServer() as server, pytest.raises(SettingsError, match=r'use_model\("openai:NAME", url='):
        use_model("local", engine=server.url)
