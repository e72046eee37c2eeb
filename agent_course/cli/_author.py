"""`agent-course new`, `handout` and `address`."""

from pathlib import Path
from typing import Annotated

import typer

from agent_course.cli._errors import refuse
from agent_course.cli._packing import With, packing
from agent_course.text import count
from agent_course.text.commands import command, quoted
from agent_course.workspace.course import course_root


def new(name: Annotated[str, typer.Argument(help="The lesson's name, such as lab or 90_stock.")]) -> None:
    """Write a working lesson, its checks and its solution, for you to edit."""
    from agent_course.authoring.lessons import new_lesson

    root = course_root()
    try:
        paths = new_lesson(root, name)
    except OSError as problem:
        refuse(f"Cannot write {problem.filename}: {problem.strerror}. Check that you may change the course's folder.")
    print("Wrote:", *(f"    {path.relative_to(root).as_posix()}" for path in paths), sep="\n")
    print(f"Edit them, then try them with: {command(f'run {paths[0].stem} solutions/{paths[0].stem}')}")


def handout(
    place: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder, or a name that ends in .zip.")],
    lessons: Annotated[list[str] | None, typer.Argument(help="Numbers or names. Default: the course's own.")] = None,
    named: With = None,
) -> None:
    """Make a course for students: the lessons, their checks, the kit, and what --with names."""
    from agent_course.authoring.handout import Handout, chosen_lessons
    from agent_course.authoring.packing import require_new, write_new
    from agent_course.workspace.course import notebooks_in
    from tool_runtime.files import expanded

    root, place = course_root(), expanded(place)
    if any(place.resolve().is_relative_to((root / name).resolve()) for name in ("notebooks", "data")):
        refuse("A hand-out cannot go inside notebooks/ or data/. Name a folder beside them, such as week1.")
    with packing(["handout", place, *(lessons or [])], named) as notes:
        require_new(place)
        paths = chosen_lessons(root, lessons or [])
        made = Handout(root, paths, named or [], lambda name: print(f"Running {name} as a student would.", flush=True))
        write_new(place.absolute(), made.files, as_zip=place.suffix.lower() == ".zip")
        notes += made.notes
        others = [each.name for each in notebooks_in(root / "notebooks") if f"notebooks/{each.name}" not in made.files]
        if others and not lessons:
            notes.append(
                "\n    ".join(["These notebooks are not the course's, and go only if you name them:", *others])
            )
    print(f"Wrote {quoted(place)}, with {count(len(paths), 'lesson')}. Students start it with: python3 start.py")


def address(url: Annotated[str, typer.Argument(help="The git address at which you publish the course.")]) -> None:
    """Set the address from which each lesson fetches the course on Colab."""
    from agent_course.authoring.lessons import set_address

    print(f"{count(set_address(course_root(), url.strip()), 'lesson')} will fetch the course from there on Colab.")
