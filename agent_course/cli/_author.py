"""`agent-course new`, `handout` and `address`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from agent_course._commands import command, quoted
from agent_course._text import count, one_line
from agent_course.cli._errors import refuse
from agent_course.workspace.course import course_root, find_notebooks


def new(name: Annotated[str, typer.Argument(help="The lesson's name, such as lab or 21_stock.")]) -> None:
    """Write a working lesson, its check and its solution, for you to edit."""
    from agent_course.workspace.authoring import new_lesson

    root = course_root()
    try:
        paths = new_lesson(root, name)
    except OSError as problem:
        refuse(f"Cannot write {problem.filename}: {problem.strerror}. Check that you may change the course's folder.")
    print("Wrote:", *(f"    {path.relative_to(root).as_posix()}" for path in paths), sep="\n")
    print(f"Edit them, then try both with: {command(f'run {paths[0].stem} solutions/{paths[0].stem}')}")


def handout(
    place: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder, or a name that ends in .zip.")],
    lessons: Annotated[list[str] | None, typer.Argument(help="Numbers or names. Leave out for every lesson.")] = None,
    with_pupils: Annotated[bool, typer.Option("--with-pupils", help="Include tables of real pupils.")] = False,
) -> None:
    """Make a course for students: lessons, checks and data, with no solutions or keys."""
    from agent_course.settings import load_env
    from agent_course.workspace.handout import Handout
    from tool_runtime.files import expanded

    root, paths, place = course_root(), find_notebooks(lessons or []), expanded(place).absolute()
    if any(place.resolve().is_relative_to((root / name).resolve()) for name in ("notebooks", "data")):
        refuse("A handout cannot go inside notebooks/ or data/. Name a folder beside them, such as week1.")
    load_env()  # So that its keys are known, and can be kept out.
    own_school = os.environ.get("COURSE_DATA", "").strip()
    try:
        made = Handout(root, paths, with_pupils, expanded(own_school) if own_school else None)
        made.write(place)
    except OSError as problem:
        refuse(f"Cannot make the handout: {problem}. Check the name and the disk.")
    for note in made.notes:
        print(one_line(note, 500))
    print(f"Wrote {quoted(place)}, with {count(len(paths), 'lesson')}. Students start it with: python3 start.py")


def address(url: Annotated[str, typer.Argument(help="The git address at which you publish the course.")]) -> None:
    """Set the address from which each lesson fetches the course on Colab."""
    from agent_course.workspace.authoring import set_address

    print(f"{count(set_address(course_root(), url.strip()), 'lesson')} will fetch the course from there on Colab.")
