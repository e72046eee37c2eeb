"""The list of the course's own files."""

import json

import pytest

from agent_course.settings.shipped import LIST
from tests.support.instructor import clone, command, download, files_in, plant, refused  # noqa: F401
from tests.support.shipped import ROOT, current


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="The list is made from the files that git knows.")
def test_the_list_is_fresh():
    old, new = (json.loads(text)["files"] for text in ((ROOT / LIST).read_bytes(), current()))
    stale = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
    assert not stale, "Write the list again with: .venv/bin/python -m tests.support.shipped"


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2, "files": {}}'])
def test_a_damaged_list_is_named(clone, text):
    plant(LIST, text)
    assert "shipped.json is missing or damaged" in refused("handout", "../out", "04")


def test_init_copies_no_file_that_was_added_to_a_clone(clone):
    added = ["data/school/class_9b.csv", "notebooks/04_solution.ipynb", "notebooks/checks/exam.py", "helpers/exam.py"]
    for name in added:
        plant(name)
    command("init", "../out")
    assert "data/school/students.csv" in files_in() and not files_in().keys() & added
