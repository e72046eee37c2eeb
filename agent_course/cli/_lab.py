"""`agent-course lab`."""

import typer

from agent_course.cli._errors import refuse
from agent_course.cli._language import Language, use_language
from agent_course.workspace.course import course_root


def lab(context: typer.Context, language: Language = None) -> None:
    """Open the first lesson in JupyterLab.

    It opens the language that you chose last. Options such as --port 9000 and --no-browser go to JupyterLab.
    Stop it with Ctrl-C.
    """
    from agent_course.text.editions import language_called

    root = course_root()
    try:
        use_language(root, None if language is None else language_called(language))
    except OSError as problem:
        refuse(f"Cannot write that edition: {problem}. Check the disk, and that you may change the course's folder.")
    print("Starting JupyterLab...")
    from agent_course.workspace.lab import serve

    try:
        serve(root, context.args)
    except OSError as problem:
        refuse(f"JupyterLab could not start: {problem}. Check any --ip or --port you gave, or run the doctor command.")
