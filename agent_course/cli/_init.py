"""`agent-course init`."""

from typing import Annotated

import typer

from agent_course.cli._errors import refuse
from agent_course.cli._language import Language, use_language
from agent_course.text import count
from agent_course.text.commands import command, quoted
from agent_course.workspace.course import move_reading_copy
from tool_runtime.files import expanded


def init(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="The folder to make or fill, such as my-course.")],
    language: Language = None,
) -> None:
    """Copy the lessons, their data and their helpers into a folder of your own.

    Nothing is ever overwritten. To get a fresh copy of a file, rename yours and run this again.
    """
    from agent_course.authoring.editions import copy_edition
    from agent_course.text.editions import language_called

    language = None if language is None else language_called(language)
    if not folder.strip():
        refuse(f"Name a folder for the course, as in: {command('init my-course')}")
    try:
        path = expanded(folder).resolve()
        if str(expanded(folder)).startswith("~"):
            refuse(f"Cannot copy the course to {folder}: there is no such user. Give the folder's whole path.")
        if moved := move_reading_copy(path):
            print(f"Your helpers folder was a copy for reading. It is now called {moved.name}.")
        copied, kept = copy_edition(path, language)
        use_language(path, language)
    except (FileExistsError, NotADirectoryError) as problem:
        refuse(f"Cannot make the folder {problem.filename}: a file is in the way. Move it, or name another folder.")
    except (OSError, RuntimeError) as problem:  # RuntimeError is a loop of links.
        refuse(
            f"Cannot copy the course to {folder}: {problem}\n"
            "Check that you can write there and that the disk is not full, then run the same command again."
        )
    print(f"Copied {count(len(copied), 'file')} to {path}." if copied else f"Nothing to copy: {path} has every file.")
    if kept:
        print(
            f"Kept {count(len(kept), 'file')} of yours in place of the course's. "
            "For a fresh copy, rename yours and run this again."
        )
        print("".join(f"    {name}\n" for name in kept), end="")
    print(
        f"\nNext, open the first lesson:\n\n    cd {quoted(path)}\n    {command('lab', path)}\n\n"
        f"Wherever the course says `python3 start.py`, type `{command('', path)}`.\n"
        "The lessons import the helpers in that folder, so you can change them."
    )
