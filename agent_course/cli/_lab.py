"""`agent-course lab`."""

import typer

from agent_course.cli._errors import refuse
from agent_course.workspace.course import course_root


def lab(context: typer.Context) -> None:
    """Open the first lesson in JupyterLab.

    Options such as --port 9000 and --no-browser go to JupyterLab. Stop it with Ctrl-C.
    """
    root = course_root()
    print("Starting JupyterLab...")
    from agent_course.workspace.lab import serve

    try:
        serve(root, context.args)
    except OSError as problem:
        refuse(f"JupyterLab could not start: {problem}. Check any --ip or --port you gave, or run the doctor command.")
