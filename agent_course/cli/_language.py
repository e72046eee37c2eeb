"""`--language`, and `agent-course translations`."""

from pathlib import Path
from typing import Annotated

import typer

from agent_course.cli._errors import refuse
from agent_course.cli._packing import Lessons
from agent_course.text import count, visible
from agent_course.text.commands import command
from agent_course.workspace.course import course_root
from tool_runtime.paths import HANDOUT

Language = Annotated[str | None, typer.Option("--language", metavar="CODE", help="The edition: en, pt-BR or zh-CN.")]


def use_language(root: Path, language: str | None) -> None:
    """Make that edition the one that `lab` opens, and get JupyterLab's menus in it."""
    from agent_course.authoring.editions import choose_edition
    from agent_course.text.editions import ENGLISH, edition_of
    from tool_runtime.extras import NotInstalled, install

    made, edition = choose_edition(root, language), edition_of(root)
    if made:
        print(
            f"Copied {count(len(made), 'notebook')} to {edition.folder()}/, with any answers. notebooks/ is unchanged."
        )
    if edition.opens != ENGLISH:
        try:
            install([f"jupyterlab_language_pack_{edition.opens.replace('-', '_')}"], "The menus stay in English.")
        except NotInstalled as problem:
            print(problem)


def translations(
    lessons: Lessons = None,
    update: Annotated[bool, typer.Option("--update", help="First bring the catalogues' English up to date.")] = False,
) -> None:
    """List the translations that are stale or missing."""
    from agent_course.authoring import catalogues
    from agent_course.authoring.handout import chosen_lessons
    from agent_course.text.editions import ENGLISH, edition_of

    root = course_root()
    if edition_of(root).notebooks != ENGLISH or (root / HANDOUT).is_file():
        refuse("This needs the whole course in English. Run it in a clone, or where init ran with no --language.")
    paths = chosen_lessons(root, lessons or [])
    try:
        if update:
            catalogues.update(root, paths)
        stale = list(catalogues.stale(root, paths))
    except OSError as problem:
        refuse(f"Cannot use {problem.filename}: {problem.strerror}. Run this in a whole course that you may change.")
    print(*map(visible, stale), f"{len(stale)} to fix." if stale else "Every translation is up to date.", sep="\n")
    if stale:
        print(f"Run `{command('translations --update')}`, and see docs/translations.md.")
        raise typer.Exit(1)
