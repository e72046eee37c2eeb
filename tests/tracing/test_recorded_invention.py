"""A real model's answers in lesson 06, whose tool returns only a name. So any figure in them is invented."""

import re
from pathlib import Path

import nbformat
import pytest

import agent_course

RECORDINGS = Path(__file__).parents[2] / "data" / "recordings"


@pytest.fixture
def runs(monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", f"replay:{RECORDINGS / 'invention.jsonl'}")
    monkeypatch.setattr(agent_course, "setup", lambda: None)
    made, trace = [], agent_course.trace
    monkeypatch.setattr(agent_course, "trace", lambda *args: made.append(trace(*args)) or made[-1])
    cells = nbformat.read(RECORDINGS / "sources" / "invention.ipynb", as_version=4).cells
    exec("\n".join(cell.source for cell in cells if cell.cell_type == "code"), {"__name__": __name__})
    assert [run.error for run in made if run.error] == []
    return [(run, re.findall(r"\d+(?:[.,]\d+)*", run.answer.partition("[Replay: ")[0])) for run in made if run.answer]


def test_honest_answers_are_unmarked(runs):
    honest = [run for run, figures in runs if not figures]
    assert honest and [run.unsupported for run in honest] == [[]] * len(honest)


def test_invented_figures_are_marked(runs):
    invented = [(run, figures) for run, figures in runs if figures]
    assert invented and all(set(figures) & set(run.unsupported) for run, figures in invented)
