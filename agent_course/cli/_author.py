"""`agent-course new`, `handout`, `site` and `address`."""

from pathlib import Path
from typing import Annotated

import typer

from agent_course.cli._errors import refuse
from agent_course.cli._language import Language
from agent_course.cli._packing import Lessons, With, packing
from agent_course.text import count
from agent_course.text.commands import command, quoted
from agent_course.workspace.course import course_root
from tool_runtime.files import expanded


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
    lessons: Lessons = None,
    named: With = None,
    language: Language = None,
) -> None:
    """Make a course for students: the lessons, their checks, the kit, and what --with names."""
    from agent_course.authoring.handout import Handout, chosen_lessons
    from agent_course.authoring.packing import require_new, write_new
    from agent_course.text.editions import language_called
    from agent_course.workspace.course import notebooks_in

    root, place = course_root(), _outside_the_lessons(place, "hand-out")
    language = "" if language is None else language_called(language)
    with packing(["handout", place, *(lessons or []), *["--language", language] * bool(language)], named) as notes:
        require_new(place)
        paths = chosen_lessons(root, lessons or [])
        made = Handout(root, paths, named or [], _running, language)
        write_new(place.absolute(), made.files, as_zip=place.suffix.lower() == ".zip")
        notes += made.notes
        others = [each.name for each in notebooks_in(root / "notebooks") if f"notebooks/{each.name}" not in made.files]
        if others and not lessons:
            notes.append(
                "\n    ".join(["These notebooks are not the course's, and go only if you name them:", *others])
            )
    print(f"Wrote {quoted(place)}, with {count(len(paths), 'lesson')}. Students start it with: python3 start.py")


def site(
    place: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")],
    lessons: Lessons = None,
    named: With = None,
) -> None:
    """Build the lessons and the manual into a website, in every language."""
    from agent_course.authoring.handout import Handout, chosen_lessons
    from agent_course.authoring.packing import require_new, write_new
    from agent_course.authoring.site import Site
    from agent_course.text.editions import ENGLISH
    from tool_runtime.extras import install

    root, place = course_root(), _outside_the_lessons(place, "site")
    with packing(["site", place, *(lessons or [])], named) as notes:
        require_new(place)
        made = Handout(root, chosen_lessons(root, lessons or []), named or [], _running, ENGLISH)
        install(["furo", "myst_nb"], "Nothing was written.")
        print("Building the site. This takes a minute or two.")
        built = Site(root, made, _running)
        write_new(place.absolute(), built.files)
        notes += built.notes
    print(f"Wrote {quoted(place)}. To read it, open {quoted(place / 'index.html')} in a browser.")


def _outside_the_lessons(place: Path, what: str) -> Path:
    if any(expanded(place).resolve().is_relative_to((course_root() / x).resolve()) for x in ("notebooks", "data")):
        refuse(f"A {what} cannot go inside notebooks/ or data/. Name a folder beside them, such as week1.")
    return expanded(place)


def _running(lesson: str) -> None:
    print(f"Running {lesson} as a student would.", flush=True)


def address(url: Annotated[str, typer.Argument(help="The git address at which you publish the course.")]) -> None:
    """Set the address from which each lesson fetches the course on Colab."""
    from agent_course.authoring.lessons import set_address

    print(f"{count(set_address(course_root(), url.strip()), 'lesson')} will fetch the course from there on Colab.")
