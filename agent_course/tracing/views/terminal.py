"""The terminal view. Everything goes through rich's Text, so nothing in a run is read as markup."""

import sys

from rich.console import Console
from rich.table import Table
from rich.text import Text

from agent_course.tracing._record import Record
from agent_course.tracing.views import story

_COLOURS = {"model": "magenta", "tool": "cyan", "good": "green", "bad": "red", "doubt": "yellow", "": ""}


def render(run: Record) -> Table:
    """The run's lines, with the whole answer, since nothing opens in a terminal."""
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for row in story.rows(run, whole_answer=True):
        text = Text(style="bold" if row.label in ("Question", "Answer") else "")
        for n, piece in enumerate(story.pieces(row.marked, run.unsupported if row.label == "Answer" else [])):
            text.append(piece, "underline yellow" if n % 2 else "")
        table.add_row(Text("  | " * row.depth + row.label, f"bold {_COLOURS[row.tone(run)]}"), text)
    return table


def show(run: Record) -> None:
    """Print a run: through rich on a terminal, and as plain lines into a pipe or a file."""
    if sys.stdout.isatty():
        Console().print(render(run))
    else:
        print(story.as_text(run, whole_answer=True))


def show_report(report: object) -> None:
    """Print an evaluation in the same way, with its labels picked out."""
    if not sys.stdout.isatty():
        print(report)
        return
    text = Text(str(report))
    text.highlight_regex(r"(?m)^(    )?\w[\w% ]{2,12}?(?=  )", "bold")
    text.highlight_regex(r"(?m)^Failed:", "bold red")
    Console().print(text, soft_wrap=True)
