"""What holds for every notebook. A new lesson is picked up by its file name."""

import os
import re
import subprocess
import sys
from urllib.parse import unquote

import nbformat
import pytest

from agent_course.exercises._finding import exercises, find
from tests.support.lessons import LOOPBACK_ONLY, ROOT, Ran, committed, lessons, path_of, ran
from tests.support.unruly_server import MANNERS

LESSONS = [*lessons(), "capstone"]
NOTEBOOKS = LESSONS + [f"solutions/{lesson}" for lesson in LESSONS]
WHO = ["practice", pytest.param("reworded", marks=pytest.mark.slow)]
CHANGING = r"[\d.]+ ?m?s\b|(call_|desk_|lc_run)[\w-]+|0x\w+|[\da-f-]{36}|Note: langchain.debug.*\n|Code executed.*"
CHANGING += r"|\|[ #]+\|"  # A timeline's bars.
# A draw, a thread that has grown, a letter that is no longer waiting or missing, and a mail that is already saved.
EXPECTED_TO_DIFFER = r"random|two_part_question|rehearsal|approve.*letter\)$|spare =|better =|fooled =|\*attempts"
EXPECTED_TO_DIFFER += r"|Call write_card"
# The test server speaks through the practice model, which cannot fill in a form from running text.
PRACTICE_REFUSAL = r"Note: The model refused .*\[practice model\] I only copy values.*\n"
MAX_BYTES = 600_000  # Each trace holds its prompts.
MACHINE_PATH = re.compile(r"(?<![\w.:/])/(?:home|Users|root|work|tmp|var/folders)/\w|[A-Z]:\\+Users|site-packages")


def labels(lesson):
    return [label for label in exercises() if label.startswith(f"{lesson}.")]


def assert_clean(run):
    assert [output for output in run.outputs if output["output_type"] == "error"] == []
    notes = [output["text"] for output in run.outputs if output.get("name") == "stderr"]
    assert [note for note in notes if not re.fullmatch(PRACTICE_REFUSAL, "".join(note))] == []
    assert re.findall(r"\w+Warning: .*|Error in \w+\.on_\w+ callback.*", run.text) == []
    assert run.refusals == []
    assert run.hosts == []


@pytest.mark.parametrize("who", WHO)
@pytest.mark.parametrize("notebook", LESSONS)
def test_runs_with_no_error_warning_refusal_or_network(notebook, who):
    assert_clean(ran(notebook, who))


@pytest.mark.parametrize("who", WHO)
@pytest.mark.parametrize("lesson", LESSONS)
def test_every_starter_says_not_done_yet(lesson, who):
    assert len(labels(lesson)) >= 2
    assert ran(lesson, who).checks == dict.fromkeys(labels(lesson), "not_done")


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_solution_passes(lesson):
    assert_clean(run := ran(f"solutions/{lesson}"))
    assert run.checks == {label: "not_judged" if find(label).is_written else "passed" for label in labels(lesson)}


@pytest.mark.slow
@pytest.mark.parametrize("manner", MANNERS)
@pytest.mark.parametrize("lesson", LESSONS)
def test_no_cell_raises_on_what_a_model_says(lesson, manner):
    run = ran(lesson, manner)
    assert run.refusals == [] and run.checks == dict.fromkeys(labels(lesson), "not_done")


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS)
def test_a_cell_that_is_run_again_shows_the_same(lesson):
    cells = ran(lesson, "twice").code_cells
    shown = [re.sub(CHANGING, "", Ran([cell], [], []).text) for cell in cells]
    differing = [
        "".join(cell["source"])
        for cell, first, second in zip(cells[::2], shown[::2], shown[1::2], strict=True)
        if first != second and not re.search(EXPECTED_TO_DIFFER, "".join(cell["source"]))
    ]
    assert differing == []


def test_every_exercise_belongs_to_a_lesson():
    assert {label.partition(".")[0] for label in exercises()} == set(LESSONS)


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_is_stored_with_the_outputs_of_one_clean_run(notebook):
    stored = committed(notebook)
    assert [cell["execution_count"] for cell in stored.code_cells] == list(range(1, len(stored.code_cells) + 1))
    assert stored.checks
    assert_clean(stored)


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_is_small_valid_and_holds_no_machine_path(notebook):
    path = path_of(notebook)
    text = path.read_text(encoding="utf-8")
    stored = nbformat.reads(text, as_version=4)
    nbformat.validate(stored)
    assert "jupytext" not in stored.metadata
    assert path.stat().st_size < MAX_BYTES
    assert MACHINE_PATH.findall(text) == []
    assert f"{ROOT.as_posix()}/" not in text


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_links_and_pictures_resolve(notebook):
    prose = "\n".join("".join(cell["source"]) for cell in committed(notebook).cells if cell["cell_type"] == "markdown")
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", prose, flags=re.DOTALL)
    targets = re.findall(r"""(?:\]\(|src=["'])(?!https?:|#)([^)#"'\s]+)""", prose)
    assert [target for target in targets if not (path_of(notebook).parent / unquote(target)).exists()] == []


@pytest.mark.parametrize(("lesson", "following"), list(zip(LESSONS, LESSONS[1:], strict=False)))
def test_links_to_its_solutions_and_to_the_next_lesson(lesson, following):
    source = "".join("".join(cell["source"]) for cell in committed(lesson).cells)
    assert f"(solutions/{path_of(lesson).name})" in source
    assert f"({path_of(following).name})" in source


@pytest.mark.parametrize(("host", "logged"), [("127.0.0.1", []), ("outside.invalid", ["outside.invalid"])])
def test_the_network_guard_stops_and_logs_all_but_loopback(tmp_path, host, logged):
    log = tmp_path / "hosts.txt"
    log.touch()
    (tmp_path / "sitecustomize.py").write_text(LOOPBACK_ONLY, encoding="utf-8")
    announce = f"import sys; sys.audit('socket.connect', None, ({host!r}, 80))"  # The event alone: no socket is opened.
    env = os.environ | {"PYTHONPATH": str(tmp_path), "LESSON_NETWORK_LOG": str(log)}
    finished = subprocess.run([sys.executable, "-c", announce], env=env, capture_output=True)
    assert bool(finished.returncode) == bool(logged)
    assert log.read_text(encoding="utf-8").split() == logged


@pytest.mark.parametrize("lesson", lessons())
def test_the_wrong_kernel_gets_its_fix_in_the_first_cell(lesson):
    first = "".join(committed(lesson).code_cells[0]["source"])
    done = subprocess.run([sys.executable, "-I", "-S", "-c", first], capture_output=True, text=True)
    assert done.stderr.endswith("ImportError: Wrong kernel. Close Jupyter, then run: python3 start.py\n")
