"""What `ask`, `chat` and `eval` share: the options that choose a model and its tools. Slow imports wait until used."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from agent_course.cli._errors import refuse

if TYPE_CHECKING:
    from agent_course.settings import ModelChoice

ToolsOption = Annotated[Literal["all", "general", "advisor"], typer.Option(help="Which tools the agent gets.")]
ModelOption = Annotated[str | None, typer.Option(help="Who answers: any value that COURSE_MODEL takes.")]
DataOption = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder with your school's tables.")]


def refuse_unused_data(tools: str, data: Path | None) -> None:
    if data and tools == "general":
        refuse("--data is for the advisor's tools. Use it with --tools advisor or --tools all.")


def apply_model(model: str | None) -> "ModelChoice":
    """Apply --model. Call it before the slow imports, so that a wrong setting is refused at once."""
    from agent_course.settings import choose_model

    if model:
        os.environ["COURSE_MODEL"] = model  # So that it also decides between live and offline look-ups.
    return choose_model()


def chosen_tools(tools: str, data: Path | None) -> list[Any]:
    from helpers.school import School
    from helpers.tools import advisor_tools, general_tools

    chosen = [] if tools == "advisor" else general_tools()
    if tools != "general":
        chosen += advisor_tools(School.load(data))
    return chosen


def doubts(model: str | None) -> list[str]:
    """What looks wrong in the settings, less what --model has settled."""
    from agent_course.settings import env_problems

    return [f"Check: {doubt}" for doubt in env_problems() if not (model and "COURSE_MODEL" in doubt)]
