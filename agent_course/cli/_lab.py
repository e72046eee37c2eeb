"""`agent-course lab`."""

import typer

from agent_course.classroom._course import CourseError, course_root
from agent_course.cli._errors import refuse


def lab(context: typer.Context) -> None:
    """Open the first lesson in JupyterLab.

    Options such as --port 9000 and --no-browser go to JupyterLab. Stop it with Ctrl-C.
    """
    try:
        root = course_root()
    except CourseError as problem:
        refuse(problem)
    print("Starting JupyterLab...")
    from agent_course.classroom._lab import serve

    try:
        serve(root, context.args)
    except OSError as problem:
        refuse(f"JupyterLab could not start: {problem}. Check any --ip or --port you gave, or run the doctor command.")
