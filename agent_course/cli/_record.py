"""`agent-course record`."""

from pathlib import Path
from typing import Annotated

import typer

from agent_course.cli._errors import refuse
from agent_course.workspace.course import find_notebooks


def record(
    lessons: Annotated[list[str], typer.Argument(help="Lesson numbers, or paths of notebooks.")],
    to: Annotated[
        Path | None, typer.Option("--to", metavar="FILE", help="The recording. Default: your own, which lessons play.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="A real model, such as local or openai.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Start afresh. Replace FILE if all goes well.")
    ] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Drop the replies that these lessons no longer use.")] = False,
) -> None:
    """Record a real model's replies to lessons. What is already recorded is not asked again."""
    if (overwrite or prune) and not to:
        refuse("--overwrite and --prune remove replies, perhaps of other lessons. Name the file with --to.")
    from agent_course.models.providers import choose_model, prepared
    from agent_course.workspace.recording import record_lessons

    paths, choice = find_notebooks(lessons), prepared(choose_model(model))
    if not choice.live:
        refuse(f"Only a real model can be recorded, and this is {choice.kind}. Add --model local or --model openai.")
    raise typer.Exit(0 if record_lessons(lessons, paths, choice, to, afresh=overwrite, prune=prune) else 1)
