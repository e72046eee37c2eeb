"""Run a lesson in a fresh kernel, once per test run, and read what it showed.

ran("01").output_of("initialize_agent(")     # the lesson, answered by the practice model
ran("01", "nobody").text                     # the same with no model chosen, as a new student has it
ran("01", "reworded").refusals               # the same, in other words, through a server that checks the wire format
ran("01", "plain")                           # only the teaching cells, with no setup(), on a plain ChatOpenAI
ran("solutions/01").checks                   # {"01.1": "passed", ...}
"""

import json
import os
import re
import sqlite3
import uuid
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_course.exercises._check import RESULT_TYPE, check
from tests.support import network_guard
from tests.support.strict_server import StrictServer
from tests.support.unruly_server import MANNERS, UnrulyServer
from tests.support.warm_kernel import warm_kernels

ROOT = Path(__file__).resolve().parents[2]
NOTEBOOKS = ROOT / "notebooks"
WHO = ("practice", "nobody", "reworded", "twice", "plain", *MANNERS)
KIT = "kit"  # The tag of a cell that is about the course's own tools.

_TEST_RUN = os.environ.get("PYTEST_XDIST_TESTRUNUID") or uuid.uuid4().hex
_LONGEST_WAIT_SECONDS = 900
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")

# Python imports this at start-up in the kernel. It logs as well as raises, because tools turn exceptions into messages.
LOOPBACK_ONLY = f"""
import atexit, gc, os, sys

atexit.register(gc.freeze)  # Saves a second of collecting rubbish as each kernel ends.

guard = {{}}
with open({ascii(network_guard.__file__)}, encoding="utf-8") as source:
    exec(source.read(), guard)

def check_and_log(event, args, log=os.environ["LESSON_NETWORK_LOG"]):
    if event.startswith("socket."):
        try:
            guard["check"](event, args)
        except OSError:
            with open(log, "a", encoding="utf-8") as file:
                print(*guard["take_attempts"](), file=file)
            raise

sys.addaudithook(check_and_log)
"""

# In place of the first cell. The data's path, scripted replies and offline look-ups stand in for what a job supplies.
_PLAIN_START = """
import sys
from langchain_core.callbacks import BaseCallbackHandler
from langchain_openai import ChatOpenAI
from agent_course import course_path, scripted_model
import helpers.lookups

class Replies(BaseCallbackHandler):
    count = 0
    def on_llm_end(self, *_, **__):
        Replies.count += 1

def load_model(**options):
    return ChatOpenAI(model="gpt-4.1-mini", callbacks=[Replies()], **options)

helpers.lookups.install("offline")
llm = load_model()
"""
_PLAIN_END = """
assert "agent_course.startup" not in sys.modules
print(f"{type(llm).__name__}, {Replies.count} replies, no setup")
"""


@dataclass(frozen=True)
class Ran:
    """A notebook's cells and outputs, the requests a server refused, and the outside hosts it tried to reach."""

    cells: list[dict]
    refusals: list[str]
    hosts: list[str]

    @property
    def code_cells(self) -> list[dict]:
        return [cell for cell in self.cells if cell["cell_type"] == "code"]

    @property
    def outputs(self) -> list[dict]:
        return [output for cell in self.code_cells for output in cell["outputs"]]

    @property
    def text(self) -> str:
        """Every output as plain text, without terminal colours."""
        return "\n".join(map(_shown_by, self.code_cells))

    def _cell_with(self, source_fragment: str) -> dict:
        for cell in self.code_cells:
            if source_fragment in "".join(cell["source"]):
                return cell
        raise AssertionError(f"No code cell holds {source_fragment!r}")

    def output_of(self, source_fragment: str) -> str:
        """The plain text shown by the first code cell whose source holds the fragment."""
        return _shown_by(self._cell_with(source_fragment))

    def printed_by(self, source_fragment: str) -> list[str]:
        """The lines that the cell itself prints, without the traces under it."""
        streams = [each for each in self._cell_with(source_fragment)["outputs"] if each["output_type"] == "stream"]
        return _shown_by({"outputs": streams}).splitlines()

    @property
    def checks(self) -> dict[str, str]:
        """Each exercise's label and its last verdict: "passed", "failed", "not_done" or "not_judged"."""
        records = [output["data"][RESULT_TYPE] for output in self.outputs if RESULT_TYPE in output.get("data", {})]
        return {record["exercise"]: record["status"] for record in records}


def assert_hint(exercise: str, answer: object, hint: str) -> None:
    """A wrong answer fails, with a message that holds the hint."""
    result = check(exercise, answer)
    assert result.status == "failed", str(result)
    assert hint in result.message, f"{hint!r} is not in {result.message!r}"


def lessons() -> list[str]:
    """The number of every lesson: ["00", "01", ...]."""
    return sorted(path.name[:2] for path in NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))


def path_of(lesson: str) -> Path:
    """The file of "01", "01_built_in_tools" or "solutions/01"."""
    found = list(NOTEBOOKS.glob(f"{lesson.removesuffix('.ipynb')}*.ipynb"))
    assert len(found) == 1, f"{lesson!r} should name one notebook, and names {len(found)}"
    return found[0]


def committed(lesson: str) -> Ran:
    """A lesson as it is stored, with the outputs that a reader sees before running it."""
    return Ran(json.loads(path_of(lesson).read_text(encoding="utf-8"))["cells"], [], [])


def solution_of(label: str) -> str:
    """The code of the solutions' notebook, after its call to setup and up to the cell that checks this exercise."""
    cells = ["".join(cell["source"]) for cell in committed(f"solutions/{label.partition('.')[0]}").code_cells]
    last = next(number for number, cell in enumerate(cells) if f'check("{label}"' in cell)
    return re.sub(r"(?m)^setup\(.*", "", "\n".join(cells[: last + 1]))


def answers_in(source: str, label: str) -> tuple:
    """What this code passes to check for the exercise. No check is run."""
    given = {}
    names = {"__name__": "__main__", "keep": lambda label, *answers: given.update({label: answers})}
    exec(re.sub(r"(?m)^check\(", "keep(", source), names)
    return given[label]


def ran(lesson: str, who: str = "practice") -> Ran:
    """A lesson after Run All. `who` is one of WHO: "twice" is the practice model, with each cell run twice."""
    assert who in WHO, f"who should be one of {WHO}"
    outcome = _once(path_of(lesson), who)
    assert "failure" not in outcome, f"{lesson} did not run to the end ({who}):\n{outcome['failure']}"
    return Ran(**outcome)


@cache
def _once(path: Path, who: str) -> dict:
    """Share one execution between xdist workers. SQLite gives a lock that is portable and dies with its process."""
    store = ROOT / ".pytest_cache" / "lessons" / f"{path.parent.name}-{path.stem}-{who}.sqlite"
    store.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(store, timeout=_LONGEST_WAIT_SECONDS, isolation_level=None)) as database:
        database.execute("BEGIN EXCLUSIVE")
        database.execute("CREATE TABLE IF NOT EXISTS runs (test_run, outcome)")
        if row := database.execute("SELECT outcome FROM runs WHERE test_run = ?", [_TEST_RUN]).fetchone():
            return json.loads(row[0])
        try:
            outcome = json.dumps(execute(path, who))
        except Exception as error:  # Kept too, so that a broken lesson is not run again for each of its tests.
            outcome = json.dumps({"failure": _COLOURS.sub("", f"{type(error).__name__}: {error}")})
        database.execute("DELETE FROM runs")
        database.execute("INSERT INTO runs VALUES (?, ?)", [_TEST_RUN, outcome])
        database.execute("COMMIT")
        return json.loads(outcome)


def execute(path: Path, who: str) -> dict:
    from agent_course.workspace.notebooks import run_notebook

    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        (folder / "sitecustomize.py").write_text(LOOPBACK_ONLY, encoding="utf-8")
        log = folder / "hosts.txt"
        log.touch()
        env = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "COURSE_"))}
        env["COURSE_ENV_FILE"] = ""  # Leave the developer's own .env unread.
        env["COURSE_CACHE"] = str(folder / "cache")  # And their models.
        env |= {"COURSE_MODEL": "practice", "COURSE_LOOKUPS": "offline", "NO_PROXY": "*", "no_proxy": "*"}
        env |= {"LANGSMITH_TRACING": "false", "PYTHONPATH": str(folder), "LESSON_NETWORK_LOG": str(log)}
        server = None
        if who == "nobody":
            del env["COURSE_MODEL"]
        elif who == "twice":
            path = stack.enter_context(_changed(path, _each_twice))
        elif who != "practice":
            server = stack.enter_context(UnrulyServer(who) if who in MANNERS else StrictServer(reword=True))
            env |= server.env
        if who == "plain":
            path = stack.enter_context(_changed(path, _without_the_kit))
        if who != "nobody" or not path.name.startswith(("00", "01")):  # A student's first runs start cold.
            stack.enter_context(warm_kernels())
        run = run_notebook(path, env=env)
        if not run.ok:
            return {"failure": run.error}
        return {
            "cells": run.notebook["cells"],
            "refusals": [str(refusal) for refusal in server.refusals] if server else [],
            "hosts": log.read_text(encoding="utf-8").split(),
        }


def _each_twice(cells: list[dict]) -> list[dict]:
    return [cell | {"id": f"{cell['id']}-{n}"} for cell in cells for n in (1, 2)]


def _without_the_kit(cells: list[dict]) -> list[dict]:
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    kept = [cell for cell in cells if KIT not in cell["metadata"].get("tags", [])]
    return [blank | {"id": "start", "source": _PLAIN_START}, *kept, blank | {"id": "end", "source": _PLAIN_END}]


@contextmanager
def _changed(path: Path, change):
    notebook = json.loads(path.read_text(encoding="utf-8"))
    notebook["cells"] = change(notebook["cells"])
    copy = path.with_name(f".{change.__name__}-{path.name}")
    copy.write_text(json.dumps(notebook), encoding="utf-8")
    try:
        yield copy
    finally:
        copy.unlink()


def _shown_by(cell: dict) -> str:
    parts = []
    for output in cell["outputs"]:
        if output["output_type"] == "stream":
            parts.append("".join(output["text"]))
        elif output["output_type"] == "error":
            parts.append(f"{output['ename']}: {output['evalue']}\n")
        else:
            parts.append("".join(output["data"].get("text/plain", "")) + "\n")
    return _COLOURS.sub("", "".join(parts))
