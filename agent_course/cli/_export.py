"""`agent-course export`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from agent_course._commands import quoted
from agent_course._text import count, one_line
from agent_course.cli._errors import refuse


def export(
    file: Annotated[Path, typer.Argument(metavar="FILE.py", help="It defines make_agent(llm).")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder for the project.")],
) -> None:
    """Make your agent a project of its own, with a web chat and tests."""
    from agent_course.export import Project
    from agent_course.settings import load_env
    from agent_course.workspace.own_agent import AgentFile
    from tool_runtime.files import expanded

    load_env()  # So that its keys are known, and can be kept out.
    try:
        with redirect_stdout(sys.stderr):
            project = Project(AgentFile(file))
        project.write(expanded(folder).absolute())
    except OSError as problem:
        refuse(f"Cannot make the project: {problem}. Check the folder's name, and that you may write there.")
    for note in dict.fromkeys(project.notes):
        print(one_line(note, 500))
    print(f"Wrote {count(len(project.files), 'file')} to {quoted(folder)}. Its README.md says how to run it.")
