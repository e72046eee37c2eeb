"""A program written from a release's manual still runs: its names, signatures, flags and settings."""

import json
from importlib import import_module
from pathlib import Path

import pytest

from agent_course import setup
from agent_course.models.providers import choose_model
from agent_course.settings import load_env
from helpers.school import School
from tests.released.interface import options, parameters
from tool_runtime.paths import cache_folder

RELEASED = json.loads((Path(__file__).parent / "e166c40" / "interface.json").read_text(encoding="utf-8"))
WITHDRAWN = {"--with-pupils"}  # CHANGELOG.md gives the upgrade step for each.
NEW_DEFAULTS = {"class_tools": ["pass_mark"], "document_search": ["by"]}  # And for each of these.
BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def breaks(old, new):
    """The parameters that make a call written for `old` fail, or mean something else, under `new`."""
    changed = [
        each[0]
        for place, each in enumerate(old)
        if not any(
            now[:2] == each[:2] and each[2] in ("required", now[2])
            for now in (new[place : place + 1] if each[1] in BY_POSITION else new)
        )
    ]
    needed = [name for name, kind, default in new if default == "required" and not kind.startswith("VAR_")]
    return changed + [name for name in needed if name not in [each[0] for each in old]]


@pytest.mark.parametrize(
    ("new", "broken"),
    [
        (lambda a, b=1, c=2, *, d=3: 0, []),
        (lambda a=0, b=1: 0, []),
        (lambda a, b=2: 0, ["b"]),
        (lambda a, c=2, b=1: 0, ["b"]),
        (lambda a, b=1, *, c: 0, ["c"]),
    ],
)
def test_only_a_change_that_a_caller_would_notice_is_a_break(new, broken):
    assert breaks(parameters(lambda a, b=1: 0), parameters(new)) == broken


@pytest.mark.parametrize("module", RELEASED["modules"])
def test_each_module_has_its_names_and_signatures(module):
    imported = import_module(module)
    for name, old in RELEASED["modules"][module].items():
        thing = getattr(imported, name)
        assert old is None or breaks(old, parameters(thing)) == NEW_DEFAULTS.get(name, []), name


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_each_command_takes_its_flags_and_needs_no_new_one(command):
    old = {name: form for name, form in RELEASED["commands"][command].items() if name not in WITHDRAWN}
    new = options()[command]
    assert {name: new[name][::2] for name in old} == {name: form[::2] for name, form in old.items()}
    assert [name for name, form in new.items() if form[1] and not (name in old and old[name][1])] == []


def chat_file():
    from agent_course.chat.store import Memory

    return Memory("any").path.name


def lookup_mode():
    from helpers import lookups

    setup(quiet=True)
    return lookups.mode()


def wikipedia_request():
    from unittest.mock import patch

    from helpers.tools import wikipedia

    with patch.dict("os.environ", COURSE_LOOKUPS="live"), patch("requests.get", side_effect=OSError) as get:
        wikipedia.invoke("Recife")
    return str(get.call_args)


def proxy():
    from agent_course.models._remote import Remote

    return Remote("https://example.invalid", "")._route()["proxy"]


# For each setting: a value, where it shows, and what shows there.
EFFECTS = {
    "COURSE_CACHE": ("{}/elsewhere", lambda: cache_folder().name, "elsewhere"),
    "COURSE_CHAT_FILE": ("{}/mine.sqlite", chat_file, "mine.sqlite"),
    "COURSE_CONTACT": ("me@example.org", wikipedia_request, "me@example.org"),
    "COURSE_DATA": ("{}", lambda: School.load().students[0].name, "Iara"),
    "COURSE_ENGINE_URL": ("http://127.0.0.1:1", lambda: choose_model("local").label, "shared engine at 127.0.0.1"),
    "COURSE_ENV_FILE": ("{}/mine.env", lambda: load_env().name, "mine.env"),
    "COURSE_LOOKUPS": ("live", lookup_mode, "live"),
    "COURSE_MODEL": ("ollama:tiny", lambda: choose_model().label, "tiny (Ollama)"),
    "COURSE_SCALE": ("20", lambda: School.load(Path.cwd()).students[0].scores.values(), 4),
    "COURSE_WIKIPEDIA_URL": ("https://wiki.invalid", wikipedia_request, "https://wiki.invalid/w/api.php"),
    "OLLAMA_HOST": ("box.invalid", lambda: choose_model("ollama:x")._url, "box.invalid:11434"),
    "OPENAI_API_BASE": ("http://old.invalid/v1", lambda: choose_model("openai:x").label, "old.invalid"),
    "OPENAI_API_KEY": ("sk-made-up-for-this-test", lambda: choose_model().label, "(OpenAI)"),
    "OPENAI_BASE_URL": ("http://new.invalid/v1", lambda: choose_model("openai:x").label, "new.invalid"),
    "OPENAI_PROXY": ("http://proxy.invalid", proxy, "proxy.invalid"),
}


@pytest.mark.parametrize("name", RELEASED["settings"])
def test_each_setting_takes_effect(name, tmp_path, monkeypatch):
    value, observe, expected = EFFECTS[name]
    (tmp_path / "students.csv").write_text("name,maths\nIara,8\n", encoding="utf-8")
    (tmp_path / "mine.env").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(name, value.format(tmp_path))
    assert expected in observe()


def test_the_names_that_the_manual_gives_outside_its_tables():
    from helpers.school.names import fold

    assert fold("São Paulo") == "saopaulo"
    assert [name for name in ("load", "preview", "student", "university") if not hasattr(School, name)] == []
