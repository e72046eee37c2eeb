import os
import subprocess
import sys
from pathlib import Path

import pytest

from agent_course.models.providers import choose_model
from agent_course.settings import SettingsError, env_problems, load_env

KEY = "sk-proj-Ab3dEf6hIj9kLm2nOp5qRs8t"
LINE = f"OPENAI_API_KEY={KEY}\n"


@pytest.fixture
def env(tmp_path, monkeypatch):
    """A project's .env, seen from notebooks/solutions."""
    (tmp_path / "notebooks" / "solutions").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "notebooks" / "solutions")
    monkeypatch.delenv("COURSE_ENV_FILE")
    (tmp_path / ".env").touch()
    return tmp_path / ".env"


@pytest.mark.parametrize(
    "content",
    [
        LINE.encode(),
        LINE.encode("utf-8-sig"),
        LINE.replace("\n", "\r\n").encode("utf-16"),
        b"\xfe\xff" + LINE.encode("utf-16-be"),
        b"# mine\n" + LINE.encode("utf-16-le"),
        f"# configuração\n{LINE}".encode("cp1252"),
        f'OPENAI_API_KEY = "{KEY}"  # mine'.encode(),
        f"export OPENAI_API_KEY='{KEY} '".encode(),
        f"OPENAI_API_KEY=“{KEY}”".encode(),
        f"OPENAI_API_KEY=\n{LINE}OPENAI_BASE_URL=\n".encode(),
    ],
)
def test_a_key_is_read_however_it_was_saved(env, content):
    env.write_bytes(content)
    assert choose_model().label == "gpt-6-luna (OpenAI)"
    assert os.environ["OPENAI_API_KEY"] == KEY
    assert env_problems() == []


def test_a_file_saved_as_env_txt_is_read(env):
    env.with_name(".env.txt").write_text(LINE)
    assert "both a .env and a .env.txt" in env_problems()[0]
    env.unlink()
    env.mkdir()  # some people give a virtual environment this name
    assert choose_model().live


def test_the_example_file_works_as_it_is(env):
    env.write_bytes((Path(__file__).parents[1] / ".env.example").read_bytes())
    assert (choose_model().kind, env_problems()) == ("practice", [])


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (f"\n\n{KEY}", "Line 3 of .env is ignored"),
        (f"{KEY}==", "NAME=value"),
        (f'OPENAI_API_KEY="{KEY}', "close any quotes"),
        (f"set {LINE}", "NAME=value"),
        (f"$env:{LINE}", "NAME=value"),
        (f"OPENAI_API_KEY: {KEY}", "NAME=value"),
        (f"OPEN_AI_KEY={KEY}", "Did you mean OPENAI_API_KEY?"),
        (f"OPENAI_KEY={KEY}", "Did you mean OPENAI_API_KEY?"),
        ("COURSE_LOOKUP=live", "Did you mean COURSE_LOOKUPS?"),
        ('COURSE_DATA="C:\\new\\tables"', "without quotes"),
        ("COURSE_MODEL=openai\nCOURSE_MODEL=practice", "a second time"),
        ("OPENAI_BASE_URL=http://localhost:1/v1", "COURSE_MODEL=openai:NAME"),
    ],
)
def test_a_faulty_line_is_reported_without_its_value(env, content, advice):
    env.write_text(content)
    [problem] = env_problems()
    assert advice in problem
    assert KEY not in problem


def test_other_services_settings_are_loaded_without_complaint(env):
    env.write_text("LANGSMITH_PROJECT=mine\nGEMINI_API_KEY=a\nOPENROUTER_API_KEY=b\nOPENAI_ORG_ID=c\n")
    assert env_problems() == []
    assert os.environ["LANGSMITH_PROJECT"] == "mine"


@pytest.mark.parametrize("key", ["sk-...", "your-key-here", "<key>", "sk-xxxx", "YOUR_API_KEY", "sk-", "sk-ab***cd"])
def test_a_placeholder_is_reported_and_never_used(env, key):
    env.write_text(f"OPENAI_API_KEY={key}")
    assert choose_model().kind == "practice"
    assert "placeholder" in env_problems()[0]
    with pytest.raises(SettingsError, match="placeholder"):
        choose_model("openai")


def test_a_key_in_the_example_file_is_reported(env):
    env.with_name(".env.example").write_text(LINE)
    assert "Move it to .env" in env_problems()[0]


def test_the_shell_wins_and_that_is_reported(env):
    env.write_text("COURSE_MODEL=openai")
    os.environ["COURSE_MODEL"] = "practice"
    assert choose_model().kind == "practice"
    assert "unset COURSE_MODEL" in env_problems()[0]


def test_edits_take_effect_but_a_notebooks_own_value_is_kept(env):
    for content, name in [(LINE, "gpt-6-luna"), (f"{LINE}COURSE_MODEL=openai:b", "b"), ("", "practice")]:
        env.write_text(content)
        assert choose_model().name == name
    env.write_text(f"{LINE}COURSE_MODEL=openai")
    load_env()
    os.environ["COURSE_MODEL"] = "practice"
    assert choose_model().kind == "practice"


def test_a_child_process_follows_edits_and_imports_no_langchain(env):
    env.write_text("COURSE_MODEL=practice")
    load_env()
    env.write_text(f"{LINE}COURSE_MODEL=openai:edited")
    code = (
        "import sys, agent_course.models.providers as s; print(s.choose_model().name, 'langchain_core' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["edited", "False"]


def test_course_env_file_names_another_file_or_none(env):
    env.write_text(LINE)
    os.environ["COURSE_ENV_FILE"] = ""
    assert not choose_model().live
    other = env.with_name("other")
    os.environ["COURSE_ENV_FILE"] = str(other)
    assert "Cannot read" in env_problems()[0]
    other.write_text(f"{LINE}COURSE_MODEL=openai:other")
    assert choose_model().name == "other"


def test_a_huge_file_is_refused(env):
    env.write_text("#" * 100_001)
    with pytest.raises(SettingsError, match="over the limit of 100,000 bytes"):
        load_env()


@pytest.mark.parametrize("spec", ["practise", "gpt-6-luna", "practice:x", KEY, f"openai:{KEY}"])
def test_a_mistyped_model_lists_the_valid_values(spec):
    os.environ["COURSE_MODEL"] = spec
    with pytest.raises(
        SettingsError, match="local, .*recorded, practice, openai, openai:NAME, .*ollama:NAME.*replay:FILE"
    ) as caught:
        choose_model()
    [shown] = caught.value._render_traceback_()
    assert KEY not in shown


def test_openai_without_a_key_says_what_to_do():
    with pytest.raises(SettingsError, match=r"is not set.*\.env.*COURSE_MODEL=practice"):
        choose_model("openai")


@pytest.mark.parametrize("key", [f"Bearer {KEY}", f"{KEY}\u200b", f"{KEY}\nmore"])
def test_a_damaged_key_is_refused_without_being_shown(key):
    os.environ["OPENAI_API_KEY"] = key
    with pytest.raises(SettingsError, match="Copy the key") as caught:
        choose_model()
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("url", ["localhost:8000", "http://", "http://localhost:port", "http://me:12/34@localhost/v1"])
def test_a_bad_server_address_is_refused(url):
    os.environ["OPENAI_BASE_URL"] = url
    with pytest.raises(SettingsError, match="not a web address"):
        choose_model("openai:m")


def test_a_model_name_keeps_its_case_and_colons():
    os.environ["OPENAI_BASE_URL"] = "http://localhost:8000/v1"
    assert choose_model(" OpenAI: Qwen3:4b ").label == "Qwen3:4b (at localhost:8000)"
