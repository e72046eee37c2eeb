"""What `ask`, `chat` and `eval` share: the options that choose a model and its tools."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from agent_course.cli._errors import refuse

if TYPE_CHECKING:
    from agent_course.workspace.agents import Agents

ToolsOption = Annotated[Literal["all", "general", "advisor"], typer.Option(help="Which tools the agent gets.")]
ModelOption = Annotated[str | None, typer.Option(help="Who answers: any value that COURSE_MODEL takes.")]
DataOption = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder with your school's tables.")]
AgentOption = Annotated[
    Path | None, typer.Option(metavar="FILE.py", help="Your own agent: it defines make_agent(llm).")
]


def agents_for(model: str | None, data: Path | None, tools: str = "all", own: Path | None = None) -> "Agents":
    from agent_course.models.providers import choose_model

    if own and (data or tools != "all"):
        refuse("Your own agent chooses its tools and its data, so leave out --tools and --data.")
    if data and tools == "general":
        refuse("--data is for the advisor's tools. Use it with --tools advisor or --tools all.")
    choice = choose_model(model)  # Before the slow imports, so that a wrong setting is refused at once.
    from agent_course.workspace.agents import Agents

    return Agents(choice, data, own)


def doubts(model: str | None) -> list[str]:
    """What looks wrong in the settings, less what --model has settled."""
    from agent_course.settings import env_problems

    return [f"Check: {doubt}" for doubt in env_problems() if not (model and "COURSE_MODEL" in doubt)]
