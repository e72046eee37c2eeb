"""The terminal view. Everything goes through rich's Text, so nothing in a run is read as markup."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from agent_course.tracing import _story

if TYPE_CHECKING:
    from agent_course.tracing._run import Run

_COLOURS = {"Model call": "magenta", "Tool": "cyan", "Result": "cyan", "Failed": "red", "answered": "green"}
_COLOURS |= {"error": "red"} | dict.fromkeys(("Retry", "Paused", "Unsupported", "paused", "step_limit"), "yellow")


def render(run: Run) -> Table:
    """The run's lines, with the whole answer, since nothing opens in a terminal."""
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for row in _story.rows(run, whole_answer=True):
        kind = row.label.rstrip(" 0123456789")
        colour = _COLOURS.get(run.stopped if kind in ("Answer", "Stopped") else kind, "")
        text = Text(style="bold" if kind in ("Question", "Answer") else "")
        for n, piece in enumerate(_story.pieces(row.text, run.unsupported if kind == "Answer" else [])):
            text.append(piece, "underline yellow" if n % 2 else "")
        table.add_row(Text("  | " * row.depth + row.label, f"bold {colour}"), text)
    return table


def show(run: Run) -> None:
    """Print a run: through rich on a terminal, and as plain lines into a pipe or a file."""
    if sys.stdout.isatty():
        Console().print(render(run))
    else:
        print(_story.as_text(run, whole_answer=True))


def show_report(report: object) -> None:
    """Print an evaluation in the same way, with its labels picked out."""
    if not sys.stdout.isatty():
        print(report)
        return
    text = Text(str(report))
    text.highlight_regex(r"(?m)^(    )?\w[\w% ]{2,12}?(?=  )", "bold")
    text.highlight_regex(r"(?m)^Failed:", "bold red")
    Console().print(text, soft_wrap=True)
