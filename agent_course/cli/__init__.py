"""The `agent-course` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import sys

import typer

from agent_course.cli._ask import ask
from agent_course.cli._author import address, handout, new, site
from agent_course.cli._chat import chat
from agent_course.cli._doctor import doctor
from agent_course.cli._errors import refusing
from agent_course.cli._eval import evaluate
from agent_course.cli._export import export
from agent_course.cli._grade import grade
from agent_course.cli._init import init
from agent_course.cli._lab import lab
from agent_course.cli._language import translations
from agent_course.cli._record import record
from agent_course.cli._run import run
from agent_course.cli._serve import serve
from agent_course.cli._use import use
from agent_course.text.commands import command

__all__ = ["main"]

_app = typer.Typer(
    help=f"A JupyterLab course on LangChain agents. Begin with: {command('lab')}",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # They can show local variables, and so a key.
    context_settings={"help_option_names": ["-h", "--help"]},
)
_PARSING: dict[str, dict] = {
    "lab": {"allow_extra_args": True, "ignore_unknown_options": True},
    "ask": {"ignore_unknown_options": True, "help_option_names": ["--help"]},
}
_FOR_INSTRUCTORS = (new, handout, address, grade, serve, site, translations)
for _command in (lab, init, use, run, ask, chat, doctor, evaluate, export, record, *_FOR_INSTRUCTORS):
    _name = "eval" if _command is evaluate else _command.__name__
    _app.command(_name, context_settings=_PARSING.get(_name))(refusing(_command))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A legacy Windows encoding cannot hold every character of an answer.
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    _app(sys.argv[1:], prog_name="agent-course")  # Passed by hand, or Windows would expand * and % in a question.
