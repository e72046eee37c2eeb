"""What `handout`, `site` and `export` share: `--with`, and how they report."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from agent_course.cli._errors import refuse
from agent_course.text import visible
from agent_course.text.commands import quoted

Lessons = Annotated[list[str] | None, typer.Argument(help="Numbers or names. Default: the course's own.")]
With = Annotated[
    list[Path] | None,
    typer.Option("--with", metavar="PATH", help="A file or folder of yours to copy too. Repeat it for each."),
]


@contextmanager
def packing(words: list[str | Path], named: list[Path] | None) -> Iterator[list[str]]:
    """Give a list for notes, and print them if all goes well. `words` is the command, less its `--with`s."""
    from agent_course.authoring.packing import NotNamed

    notes: list[str] = []
    try:
        yield notes
    except NotNamed as problem:
        # Not through refuse(), which would spoil the command for a file with a name such as sk-learn-notes.md.
        arguments = " ".join([str(words[0]), *(quoted(Path(word)) for word in words[1:])])
        print(problem.advice(arguments, named or []), file=sys.stderr)
        raise typer.Exit(2) from None
    except OSError as problem:
        refuse(f"Nothing was written: {problem}. Check the name, the disk, and that you may read and write there.")
    for note in dict.fromkeys(notes):
        print(visible(note))
