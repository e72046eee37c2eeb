"""`agent-course export`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from agent_course.cli._packing import With, packing
from agent_course.text import count
from agent_course.text.commands import quoted


def export(
    file: Annotated[Path, typer.Argument(metavar="FILE.py", help="It defines make_agent(llm).")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder for the project.")],
    named: With = None,
) -> None:
    """Make your agent a project of its own, with a web chat and tests."""
    from agent_course.authoring.packing import write_new
    from agent_course.export import Project
    from agent_course.settings import load_env
    from agent_course.workspace.own_agent import AgentFile
    from tool_runtime.files import expanded

    load_env()  # The agent's file may read its settings.
    with packing(["export", expanded(file), expanded(folder)], named) as notes:
        with redirect_stdout(sys.stderr):
            project = Project(AgentFile(file), named or [])
        write_new(expanded(folder).absolute(), project.files)
        notes += project.notes
    print(f"Wrote {count(len(project.files), 'file')} to {quoted(folder)}. Its README.md says how to run it.")
