"""Run lessons against a real model, and keep its replies."""

import os
import re
import shlex
import tempfile
from pathlib import Path

from agent_course.models.providers import offline
from agent_course.models.takes import ANOTHER_MODEL, Take
from agent_course.settings import ModelChoice
from agent_course.text import count
from agent_course.text.commands import command
from agent_course.workspace.notebooks import REAL_MODEL_SECONDS, run_notebook
from tool_runtime.errors import Explained
from tool_runtime.files import expanded


def record_lessons(
    lessons: list[str], paths: list[Path], choice: ModelChoice, to: Path | None, *, afresh: bool, prune: bool
) -> bool:
    """Whether every lesson ran, and something was recorded. `lessons` is how the user named the `paths`."""
    named = [name if name.isdecimal() else _portable(name) for name in lessons]
    named += ["--to", _portable(to)] if to else []
    named += ["--model", re.sub(r"^local:.*[/\\]", "local:", choice.spec)]
    play = "To play back, set COURSE_MODEL=" + ("replay:{}" if to else "recorded")
    # Never the course's own file: these replies may quote real pupils, so a hand-out must be able to leave them out.
    to = to or offline.folder() / ("my-" + re.sub(r"[^\w.-]", "_", choice.name) + ".jsonl")
    to = expanded(to)
    take = Take(to, choice.name, shlex.join(["agent-course", "record", *named]), afresh)
    print(f"Recording {choice.label}. The notebooks stay unchanged.")
    if take.held:
        print(f"Going on with {take.path}, which holds {take.held} already.")

    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "used")
        log.touch()
        # A replay's look-ups are offline, so by default the model sees the same samples now.
        env = {"COURSE_LOOKUPS": "offline", **os.environ, "COURSE_MODEL": choice.spec}
        env |= {"_COURSE_RECORD_TO": str(take.path.absolute()), "_COURSE_RECORD_LOG": str(log)}
        complete = False
        try:
            complete = all([_run(path, env) for path in paths])  # A list, so that a failure does not skip the rest.
        except KeyboardInterrupt:
            print(" interrupted")
        finally:
            kept = _finish(take, log.read_text(encoding="utf-8").splitlines(), complete, prune, play)
    return complete and kept


def _run(path: Path, env: dict[str, str]) -> bool:
    print(f"{path.stem:<34} ", end="", flush=True)
    result = run_notebook(path, env=env, timeout=REAL_MODEL_SECONDS, on_cell=lambda *_: print(".", end="", flush=True))
    print(f" ok, {result.seconds:.0f} s" if result.ok else f" FAILED\n    {result.error}")
    return result.ok


def _finish(take: Take, log: list[str], complete: bool, prune: bool, play: str) -> bool:
    if others := log.count(ANOTHER_MODEL):
        print(f"Left out {others} of the calls, which another model answered. A recording holds one model.")
    try:
        new, dropped, total = take.finish(complete, {int(line) for line in log if line.isdecimal()} if prune else None)
    except OSError as problem:
        raise Explained(
            f"Cannot finish the recording: {problem.strerror}. The replies are safe in {take.path}."
        ) from None
    if not total:
        print(f"The model gave no replies, so nothing was saved. To check the model, run: {command('doctor')}")
        return False
    print(f"Saved {count(new, 'new model call')} in {take.path}: {total} in all" + f", {dropped} dropped" * prune)
    print(play.format(take.path) if complete else "To go on, run the same command again.")
    return True


def _portable(name: str | Path) -> str:
    """A path from the working folder, or only the file's name if it lies elsewhere."""
    path, here = Path(name).resolve(), Path.cwd().resolve()
    return path.relative_to(here).as_posix() if path.is_relative_to(here) and here != here.parent else path.name
