"""Spell a command for a message, so that it works as the course was installed and from where the user is."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]  # site-packages, if the course was installed from a wheel


def command(arguments: str, folder: Path | None = None) -> str:
    """What to type in `folder`, or in the working folder, to run one of the course's commands."""
    # Nobody activates the .venv that start.py makes, so `agent-course` is not on their PATH.
    by_start = _has_start() and Path(sys.prefix).resolve() == (CHECKOUT / ".venv").resolve()
    return f"{_start(folder) if by_start else 'agent-course'} {arguments}".rstrip()


def reinstall() -> str:
    """How to get a sound environment again."""
    if _has_start():
        return f"Delete the course's .venv folder (or the conda environment) and run {_start()} again."
    return "Make a new virtual environment, and repeat your pip install command in it (see docs/setup.md)."


def quoted(path: Path) -> str:
    return f'"{path}"' if sys.platform == "win32" else shlex.quote(str(path))


def _has_start() -> bool:
    return (CHECKOUT / "start.py").is_file() and (CHECKOUT / "pyproject.toml").is_file()


def _start(folder: Path | None = None) -> str:
    python = "py" if sys.platform == "win32" else "python3"
    with suppress(OSError):  # The working folder may have been deleted.
        if (folder or Path.cwd()).samefile(CHECKOUT):
            return f"{python} start.py"
    return f"{python} {quoted(CHECKOUT / 'start.py')}"
