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


def test_there_is_understood_only_in_the_thread_that_named_a_university():
    monday, tuesday = ran("12").output_of("tuesday =").split("tuesday")
    assert "('find_contacts', {'university': 'UNICAMP'})" in monday
    assert "Messages sent: 1\n" in tuesday and "find_contacts" not in tuesday


@pytest.mark.parametrize(("who", "writer"), [("practice", "scripted replies"), ("nobody", "recording of SmolLM3")])
def test_the_drafts_writer_is_named_and_it_pauses_with_nothing_written(who, writer):
    shown = ran("12", who).output_of("spare =")
    assert all(part in shown for part in (writer, "Stopped: paused", "Files:   0"))


def test_approval_saves_the_letter_that_the_prose_describes():
    shown = ran("12", "nobody").output_of("def saved_mail")
    assert all(part in shown for part in ("helena.prado@example.org", "Dear Ana", "[Your Name]"))


def test_a_replay_adds_no_file_an_edit_adds_one_and_a_rejection_adds_none():
    assert re.search(r"already saved.*\nFiles: 1", ran("12").output_of("def decide_again"))
    assert "['Ana', 'Recomendação: Ana, turma de 2029']" in ran("12").output_of("better =")
    assert re.search(r"rejected.*Ana has not agreed.*\nFiles: 2", ran("12").output_of('"type": "reject"'))


def test_a_line_break_in_the_subject_is_refused():
    assert ran("12").output_of("sly =").startswith("Error: `subject` holds a line break")


def test_the_fork_asks_about_bianca_and_the_old_branch_remains():
    calls, now, before = ran("12").output_of("fork =").splitlines()
    assert "('recommend_universities', {'student': 'Bianca'})" in calls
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
    for half in (cells[:restart], cells[restart:]):
        notebook.cells = half
        nbformat.write(notebook, path)
        run = run_notebook(path)
        assert run.ok, run.error
    after = Ran(run.notebook["cells"], [], [])
    assert "Waiting: ['Recommendation for Ana']" in after.text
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
