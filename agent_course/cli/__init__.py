"""The `agent-course` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import sys

import typer

from agent_course.cli._run import run

__all__ = ["main"]

_app = typer.Typer(
    help="A JupyterLab course on LangChain agents. Begin with: agent-course lab",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # They can show local variables, and so a key.
    context_settings={"help_option_names": ["-h", "--help"]},
)
_app.callback()(lambda: None)
_app.command()(run)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A legacy Windows encoding cannot hold every character of an answer.
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    _app(prog_name="agent-course")
