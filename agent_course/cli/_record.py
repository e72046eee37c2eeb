"""`agent-course record`."""

import os
import re
import shlex
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent_course._commands import command
from agent_course.classroom._course import CourseError, find_notebooks
from agent_course.cli._errors import refuse

if TYPE_CHECKING:
    from agent_course.classroom._takes import Take


def record(
    lessons: Annotated[list[str], typer.Argument(help="Lesson numbers, or paths of notebooks.")],
    to: Annotated[
        Path | None, typer.Option("--to", metavar="FILE", help="The recording. Default: the one that lessons play.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="A real model: local, openai[:NAME] or ollama:NAME.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Start afresh. Replace FILE if all goes well.")
    ] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Drop the replies that these lessons no longer use.")] = False,
) -> None:
    """Record a real model's replies to lessons. What is already recorded is not asked again."""
    from agent_course.classroom._takes import Take
    from agent_course.models._providers import PROVIDERS, recorded
    from agent_course.settings import SettingsError, choose_model

    if (overwrite or prune) and not to:
        refuse("--overwrite and --prune remove replies, perhaps of other lessons. Name the file with --to.")
    try:
        paths, choice = find_notebooks(lessons), choose_model(model)
        choice = PROVIDERS[choice.kind].prepare(choice)
    except (CourseError, SettingsError) as problem:
        refuse(problem)
    if not choice.live:
        refuse(f"Only a real model can be recorded, and this is {choice.kind}. Add --model local or --model openai.")
    named = [name if name.isdecimal() else _portable(name) for name in lessons]
    named += ["--to", _portable(to)] if to else []
    named += ["--model", f"{choice.kind}:{Path(choice._file).name or choice.name}"]
    play = "To play back, set COURSE_MODEL=" + ("replay:{}" if to else "recorded")
    to = to or recorded.folder() / (re.sub(r"[^\w.-]", "_", choice.name) + ".jsonl")
    to = Path(os.path.expanduser(to))  # noqa: PTH111 (Path's version can raise)
    try:
        take = Take(to, choice.name, shlex.join(["agent-course", "record", *named]), afresh=overwrite)
    except SettingsError as problem:
        refuse(problem)
    print(f"Recording {choice.label}. The notebooks stay unchanged.")
    if take.held:
        print(f"Going on with {take.path}, which holds {take.held} already.")

    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "used")
        log.touch()
        # A replay's look-ups are offline, so by default the model sees the same samples now.
        env = {
            "COURSE_LOOKUPS": "offline",
            **os.environ,
            "COURSE_MODEL": f"{choice.kind}:{choice._file or choice.name}",
        }
        env |= {"_COURSE_RECORD_TO": str(take.path.absolute()), "_COURSE_RECORD_LOG": str(log)}
        complete = False
        try:
            complete = all([_run(path, env) for path in paths])  # A list, so that a failure does not skip the rest.
        except KeyboardInterrupt:
            print(" interrupted")
        finally:
            kept = _finish(take, log.read_text(encoding="utf-8").splitlines(), complete, prune, play)
    raise typer.Exit(0 if complete and kept else 1)


def _run(path: Path, env: dict[str, str]) -> bool:
    from agent_course.classroom._notebooks import REAL_MODEL_SECONDS, run_notebook

    print(f"{path.stem:<34} ", end="", flush=True)
    result = run_notebook(path, env=env, timeout=REAL_MODEL_SECONDS, on_cell=lambda *_: print(".", end="", flush=True))
    print(f" ok, {result.seconds:.0f} s" if result.ok else f" FAILED\n    {result.error}")
    return result.ok


def _finish(take: "Take", log: list[str], complete: bool, prune: bool, play: str) -> bool:
    from agent_course.models._recorder import ANOTHER_MODEL

    if others := log.count(ANOTHER_MODEL):
        print(f"Left out {others} of the calls, which another model answered. A recording holds one model.")
    try:
        new, dropped, total = take.finish(complete, {int(line) for line in log if line.isdecimal()} if prune else None)
    except OSError as problem:
        refuse(f"Cannot finish the recording: {problem.strerror}. The replies are safe in {take.path}.")
    if not total:
        print(f"The model gave no replies, so nothing was saved. To check the model, run: {command('doctor')}")
        return False
    print(
        f"Saved {new} new model call{'s' * (new != 1)} in {take.path}: {total} in all" + f", {dropped} dropped" * prune
    )
    print(play.format(take.path) if complete else "To go on, run the same command again.")
    return True


def _portable(name: str | Path) -> str:
    """A path from the working folder, or only the file's name if it lies elsewhere."""
    path, here = Path(name).resolve(), Path.cwd().resolve()
    return path.relative_to(here).as_posix() if path.is_relative_to(here) and here != here.parent else path.name
