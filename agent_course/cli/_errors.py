"""How a command refuses."""

import sys
from typing import NoReturn

import typer


def refuse(problem: object) -> NoReturn:
    """Print the problem without a traceback, and exit with status 2."""
    print(problem, file=sys.stderr)
    raise typer.Exit(2)
