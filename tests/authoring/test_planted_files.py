"""Files planted at random in a course reach no hand-out and no export that did not name them."""

import random
from pathlib import Path

import pytest

from tests.support.instructor import PRIVATE, clone, command, download, folder, leaks, plant  # noqa: F401

SUFFIXES = [
    ".py",
    ".ipynb",
    ".md",
    ".txt",
    ".json",
    ".jsonl",
    ".csv",
    ".xlsx",
    ".html",
    ".css",
    ".svg",
    ".png",
    ".yaml",
    ".py.txt",
]
AGENT = """\
from agent_course import course_path
from helpers.agents import build_agent
from helpers.tools import advisor_tools, wikipedia

WORDS = ["data", "docs", "notebooks", "helpers"], course_path("data/handbooks")

def make_agent(llm):
    return build_agent(llm, [wikipedia])
"""


@pytest.mark.parametrize(("layout", "seed"), [("clone", 1), ("clone", 2), ("clone", 3), ("folder", 4)])
def test_planted_files_go_only_where_they_are_named(layout, seed, request):
    root, draw = request.getfixturevalue(layout), random.Random(seed)
    ours = sorted(path.relative_to(root) for path in root.rglob("*") if path.is_file())
    stems, planted = sorted({path.stem for path in ours} - {"__init__"}), []
    for place in sorted({path.parent for path in ours}):  # Every folder, with names like those of its own files.
        like = [path for path in ours if path.parent == place]
        for _ in range(4):
            stem = draw.choice(
                [draw.choice(like).stem + draw.choice(["-Copy1", "_old", " (1)"]), draw.choice(stems) + "2"]
            )
            suffix = draw.choice([draw.choice(like).suffix, draw.choice(SUFFIXES)])
            planted.append(plant(place / draw.choice(["", "", "new", "hidden"]) / (stem + suffix), f"# {PRIVATE}"))
    assert {"data", "docs", "helpers", "notebooks"} <= {path.parts[0] for path in planted}
    named = draw.choice([path for path in planted if path.parent == Path("data/handbooks") and path.suffix != ".ipynb"])
    plant("agent.py", AGENT)

    command("handout", "../all")
    command("handout", "../some", *draw.sample([f"{number:02}" for number in range(24)], 3), "--with", named)
    command("export", "agent.py", "../project")
    command("export", "agent.py", "../named", "--with", named)
    assert leaks("../all") == leaks("../project") == []
    assert (leaks("../some"), leaks("../named")) == ([named.as_posix()], [f"toolkit/{named.as_posix()}"])
