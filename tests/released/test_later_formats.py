"""The files that release e166c40 wrote, in the formats that it added, still open."""

import json
import shutil
from pathlib import Path

import pytest

from agent_course import load_trace
from agent_course.models.local import store
from agent_course.workspace.course import course_root, first_lesson
from helpers.documents import Documents, Passage
from helpers.providers import load_database, sql_tool
from tests.released.test_formats import kept

FILES = Path(__file__).parent / "e166c40"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """A fresh copy, since a look-up is kept only for a while."""
    folder = shutil.copytree(FILES / "cache", tmp_path / "cache", copy_function=shutil.copy)
    monkeypatch.setenv("COURSE_CACHE", str(folder))


def test_a_trace_with_an_edit():
    old, run = json.loads((FILES / "trace.json").read_bytes()), load_trace(FILES / "trace.json")
    assert old["version"] == 2 and kept(run.to_dict() | {"debug_text": run.debug_text}, old) == old
    assert run.tool_calls[0].result == "41" and run.model_calls[0].reused


def test_a_school_database_with_a_history_and_notes():
    school = load_database(FILES / "school.db")
    assert school.student("Iara").history == {"mathematics": (("Term 1", 4), ("Term 2", 6.5))}
    assert "shoe colour" in school.notes[0]
    assert sql_tool(FILES / "school.db").invoke("SELECT COUNT(*) FROM mark_history").endswith("\n2")


def test_a_handout_is_a_course_that_opens_at_its_own_lesson(tmp_path, monkeypatch):
    shutil.copy(FILES / "handout.json", tmp_path)
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks/04_custom_tool.ipynb").touch()
    monkeypatch.chdir(tmp_path / "notebooks")
    assert course_root() == tmp_path.resolve() and first_lesson(tmp_path) == "notebooks/04_custom_tool.ipynb"


def test_an_index_is_made_again_from_its_documents_which_it_may_have_misread(cache, tmp_path):
    (folder := tmp_path / "documents").mkdir()
    (folder / "rules.md").write_text("## Library\nA book may be kept for three weeks.")
    new = Documents(folder)._file
    old = shutil.copy(FILES / "documents.sqlite", new.with_name(new.name.replace(".v2.", ".v1.")))
    new.unlink()
    found = Documents(folder).search("books")
    assert found == [Passage("rules.md", None, "Library", "A book may be kept for three weeks.")] and not old.exists()


def test_a_cached_look_up(cache):
    from tool_runtime.lookups._cache import cached

    assert cached(["Recife", {"max_results": 1}], 600, pytest.fail)[0]["body"] == "A city."


def test_an_installed_model(cache):
    assert store.installed("tiny.gguf").path.read_bytes() == b"GGUF<|im_start|>"
