"""`agent-course record`."""

import json
import os
import shlex
import tempfile
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from agent_course._commands import command
from agent_course.classroom._course import CourseError, find_notebooks
from agent_course.cli._errors import refuse

LESSON_TIMEOUT_SECONDS = 6 * 60 * 60  # A local model can take minutes for one reply, and each call has its own limit.


def record(
    lessons: Annotated[list[str], typer.Argument(help="Lesson numbers, or paths of notebooks.")],
    to: Annotated[Path, typer.Option("--to", metavar="FILE", help="The recording to write, such as class.jsonl.")],
    model: Annotated[str | None, typer.Option(help="A real model: openai[:NAME] or ollama:NAME.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE, if every lesson runs.")] = False,
) -> None:
    """Record a real model's replies to lessons, to play back with COURSE_MODEL=replay:FILE."""
    from agent_course.models._recording import header_line
    from agent_course.settings import SettingsError, choose_model

    try:
        paths, choice = find_notebooks(lessons), choose_model(model)
    except (CourseError, SettingsError) as problem:
        refuse(problem)
    if not choice.live:
        refuse(f"Only a real model can be recorded, and this is the {choice.label}. Add --model openai or ollama:NAME.")
    spec, to = f"{choice.kind}:{choice.name}", Path(os.path.expanduser(to))  # noqa: PTH111 (Path's version can raise)
    named = [name if name.isdecimal() else _portable(name) for name in lessons]
    made_by = shlex.join(["agent-course", "record", *named, "--to", _portable(to), "--model", spec])
    try:
        if to.is_dir() or to.suffix == ".ipynb":
            refuse(f"{to} is a folder or a notebook. Give --to the name of a recording, such as class.jsonl.")
        if to.exists() and not overwrite:
            refuse(f"{to} already exists. Choose another name, or add --overwrite to replace it.")
        to.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".recording-", dir=to.parent)).absolute() / to.name
        draft.write_bytes(header_line(choice.name, made_by))
    except OSError as problem:
        refuse(f"Cannot write {to}: {problem.strerror}. Choose a place that you can write to.")
    print(f"Recording {choice.label}. The notebooks stay unchanged.")
    # A replay's look-ups are offline, so by default the model sees the same samples now.
    env = {"COURSE_LOOKUPS": "offline", **os.environ, "COURSE_MODEL": spec, "_COURSE_RECORD_TO": str(draft)}
    complete = False
    try:
        complete = all([_run(path, env) for path in paths])  # A list, so that a failure does not skip the rest.
    except KeyboardInterrupt:
        print(" interrupted")
    finally:
        kept = _keep(draft, to, replace=overwrite and complete)
    raise typer.Exit(0 if complete and kept else 1)


def _run(path: Path, env: dict[str, str]) -> bool:
    from agent_course.classroom._notebooks import run_notebook

    print(f"{path.stem:<34} ", end="", flush=True)
    result = run_notebook(
        path, env=env, timeout=LESSON_TIMEOUT_SECONDS, on_cell=lambda *_: print(".", end="", flush=True)
    )
    print(f" ok, {result.seconds:.0f} s" if result.ok else f" FAILED\n    {result.error}")
    return result.ok


def _keep(draft: Path, to: Path, replace: bool) -> bool:
    """Move the draft into place in one step, or beside a file that has to stay."""
    header, *lines = draft.read_bytes().split(b"\n")[:-1]  # What follows the last newline was cut short.
    model = json.loads(header)["model"]
    calls = [line for line in lines if json.loads(line)["model"] == model]
    if others := len(lines) - len(calls):
        print(f"Left out {others} of the calls, which another model answered. A recording holds one model.")
    if calls:
        draft.write_bytes(b"\n".join([header, *calls, b""]))
        if to.exists() and not replace:
            print(f"{to} is unchanged.")
            to = next(path for n in count(1) if not (path := to.with_stem(f"{to.stem}.partial-{n}")).exists())
        try:
            draft.replace(to)
        except OSError as problem:
            refuse(f"Cannot write {to}: {problem.strerror}. The recording is safe in {draft}.")
        print(f"Saved {len(calls)} model call{'s' * (len(calls) > 1)}. To play back, set COURSE_MODEL=replay:{to}")
    else:
        draft.unlink()
        print(f"The model gave no replies, so nothing was saved. To check the model, run: {command('doctor')}")
    draft.parent.rmdir()
    return bool(calls)


def _portable(name: str | Path) -> str:
    """A path from the working folder, or only the file's name if it lies elsewhere."""
    path, here = Path(name).resolve(), Path.cwd().resolve()
    return path.relative_to(here).as_posix() if path.is_relative_to(here) and here != here.parent else path.name
