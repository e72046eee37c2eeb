"""How a command refuses."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn

import typer

from agent_course.text.redaction import Redactor
from tool_runtime.errors import Explained


def refuse(problem: object) -> NoReturn:
    """Print the problem without a traceback, and exit with status 2."""
    print(Redactor().hide(str(problem)), file=sys.stderr)
    raise typer.Exit(2)


def refusing(command: Callable[..., None]) -> Callable[..., None]:
    """The command, refusing on any error that explains itself."""

    @wraps(command)
    def run(*arguments: Any, **options: Any) -> None:
        try:
            command(*arguments, **options)
        except Explained as problem:
            refuse(problem)

    return run
