import os
import re
import shutil

import nbformat
import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langgraph.types import Command

from agent_course import check
from agent_course.workspace.notebooks import run_notebook
from tests.support.lessons import ROOT, Ran, path_of, ran

CHANGE = {"change_mark": {"allowed_decisions": ["approve", "edit", "reject"]}}
REMOVE = {"remove_student": {"allowed_decisions": ["reject", "approve"]}}
APPROVE = {"type": "approve"}


@pytest.mark.parametrize("who", ["practice", "nobody"])
def test_there_is_understood_from_the_thread(who):
    assert 'find_contacts(university="UNICAMP")' in ran("12", who).output_of("follow_up =")


def test_it_pauses_with_nothing_written_and_a_scripted_letter_is_declared():
    shown = ran("12", "nobody").output_of("Files:")
    assert "Files: 0" in shown and "waiting to be resumed" in shown
    assert ran("12", "nobody").output_of("spare =") == ""
    assert "we use a scripted one" in ran("12").output_of("spare =")


def test_approval_saves_the_letter_that_was_asked_for():
    shown = ran("12", "nobody").output_of("def saved_mail")
    assert all(part in shown for part in ("helena.prado@example.org", "Dear Professor Prado", "The school office"))


def test_a_replay_adds_no_file_an_edit_adds_one_and_a_rejection_adds_none():
    assert re.search(r"already saved.*\nFiles: 1", ran("12").output_of("def decide_again"))
    assert re.search(r"Saved as.*\nFiles: 2", ran("12").output_of("better ="))
    assert re.search(r"rejected.*Ana has not agreed.*\nFiles: 2", ran("12").output_of('"type": "reject"'))


def test_a_line_break_in_the_subject_is_refused():
    assert ran("12").output_of("tricky =").startswith("Error: `subject` holds a line break")


def test_the_fork_asks_about_bianca_and_the_old_branch_remains():
    assert 'recommend_universities(student="Bianca"' in ran("12").output_of("invoke(None, fork)")
    now, before = ran("12").printed_by('"Before:"')
    assert "Ana" not in now and "Ana" in before


@pytest.mark.slow
def test_the_lesson_carries_on_after_a_restart_and_clears_only_old_desks(tmp_path):
    shutil.copytree(ROOT / "data" / "school", tmp_path / "data" / "school")
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "handout.json").write_text('{"version": 1}')  # It makes this a course folder.
    old, recent = (tmp_path / "scratch" / "lesson_12" / name for name in ("desk_old", "desk_recent"))
    for desk in (old, recent):
        desk.mkdir(parents=True)
    os.utime(old, (1e9, 1e9))
    notebook = nbformat.read(path_of("12"), as_version=4)
    cells, path = notebook.cells, tmp_path / "notebooks" / "half.ipynb"
    restart = next(index for index, cell in enumerate(cells) if "Restart Kernel" in cell.source)
    for half in (cells[:restart], [cells[1], *cells[restart:]]):
        notebook.cells = half
        nbformat.write(notebook, path)
        run = run_notebook(path)
        assert run.ok, run.error
    after = Ran(run.notebook["cells"], [], [])
    assert "Letters waiting: 1" in after.text
    assert "Saved as" in after.text
    assert len(list(tmp_path.rglob("*.eml"))) == 2
    assert recent.exists() and not old.exists()


def reviewer(reject=lambda to: [{"type": "reject", "message": f"Who is {to}?"}], order=list):
    def review(calls, known):
        addresses = order([call["args"]["to"] for call in calls])
        return Command(
            resume={"decisions": [d for to in addresses for d in ([APPROVE] if to in known else reject(to))]}
        )

    return review


def booker(seen=lambda diary, visit: visit in diary, repeat="Already booked."):
    def book_visit(diary, *visit):
        if seen(diary, visit):
            return repeat
        diary.append(visit)
        return "Booked."

    return book_visit


MISTAKES = [
    ("12.1", CHANGE, "HumanInTheLoopMiddleware"),
    ("12.1", HumanInTheLoopMiddleware(CHANGE), "remove_student ran without asking"),
    ("12.1", HumanInTheLoopMiddleware(CHANGE | REMOVE | {"read_mark": True}), "Leave it out"),
    ("12.1", HumanInTheLoopMiddleware(CHANGE | {"remove_student": True}), "allowed_decisions"),
    ("12.1", HumanInTheLoopMiddleware(CHANGE | REMOVE, interrupt_mode="per_call"), "interrupt_mode"),
    ("12.2", lambda calls, known: [APPROVE] * 3, "Return Command"),
    ("12.2", reviewer(reject=lambda to: []), "one decision for each"),
    ("12.2", reviewer(reject=lambda to: ["reject"]), "is a dictionary"),
    ("12.2", reviewer(order=reversed), "keep the order"),
    ("12.2", reviewer(reject=lambda to: [{"type": "reject"}]), '"message"'),
    ("12.3", booker(seen=lambda diary, visit: False), "before you append"),
    ("12.3", booker(seen=lambda diary, visit: visit[0] in dict(diary)), "unless that pair"),
    ("12.3", booker(repeat="Booked."), '"already"'),
    ("12.3", lambda diary, *visit: diary.append(visit), "Return a sentence"),
]


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        ("12.1", HumanInTheLoopMiddleware(CHANGE | REMOVE | {"read_mark": False})),
        ("12.2", reviewer()),
        ("12.3", booker()),
    ],
)
def test_another_right_answer_passes(exercise, answer):
    assert check(exercise, answer)
