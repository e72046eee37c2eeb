"""The lessons in another language. Only the prose changes, so recordings and checks serve every edition."""

from collections.abc import Collection
from pathlib import Path

import nbformat

from agent_course.authoring.links import moved, without_dead_links
from agent_course.authoring.paragraphs import with_paragraphs
from agent_course.settings.shipped import listed
from agent_course.text.editions import EDITION, ENGLISH, Edition, edition_of, translated, translations
from agent_course.workspace.course import copy_course, create, notebooks_in, read_notebook
from tool_runtime.files import write_text
from tool_runtime.paths import SHIPPED

MARK = "*Model-translated from English. [How to correct a sentence](docs/translations.md).*"


def catalogue_of(name: str) -> str:
    """For a notebook or a page, by its path in the course."""
    return name.removeprefix("notebooks/").removeprefix("docs/").rpartition(".")[0]


def in_language(text: str, name: str, old: str, new: str) -> str:
    """Markdown from the file `name`."""
    return with_paragraphs(text, _replacements(name, old, new))


def _replacements(name: str, old: str, new: str, files: Collection[str] = ()) -> dict[str, str]:
    """For each paragraph. In a hand-out, which has only these `files`, some links have become words."""
    before, after = _translations(old, name), _translations(new, name)
    pairs = {before.get(english, english): after.get(english, english) for english in sorted({*before, *after})}
    if files:
        pairs |= {without_dead_links(a, name, files): without_dead_links(b, name, files) for a, b in pairs.items()}
    return pairs


def _translations(language: str, name: str) -> dict[str, str]:
    found = translations(language, catalogue_of(name)).items()
    return {english: text.replace("docs/setup.md", f"docs/{language}/setup.md") for english, text in found}


def mark(language: str, name: str) -> str:
    """What follows the title of a translated file."""
    return "" if language == ENGLISH else "\n\n" + moved(translated(MARK, language=language), "README.md", name)


def notebook_in_language(name: str, content: bytes, old: str, new: str, files: Collection[str] = ()) -> bytes:
    """Any file that is not a translated notebook comes back unchanged."""
    if old == new or not name.endswith(".ipynb") or not (pairs := _replacements(name, old, new, files)):
        return content
    notebook = read_notebook(Path(name), content=content)
    prose = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    old_mark, new_mark = mark(old, name), mark(new, name)
    for cell in prose:
        cell.source = with_paragraphs(cell.source.removesuffix(old_mark), pairs)
    for cell in prose[:1]:
        cell.source += new_mark
    return (nbformat.writes(notebook) + "\n").encode()


def copy_edition(folder: Path, language: str | None) -> tuple[list[str], list[str]]:
    """As `copy_course`. Only a folder with no lessons yet gets them in this language. Any other keeps its own."""
    edition, ours = edition_of(folder), edition_of(SHIPPED).notebooks
    if not notebooks_in(folder / "notebooks"):
        edition = Edition(language or ours, language or ours)

    def rewrite(name: str, content: bytes) -> bytes:
        if edition != Edition():  # Before any lesson, in case the copying is cut short.
            create(folder / EDITION, edition.as_bytes())
        return notebook_in_language(name, content, ours, edition.notebooks)

    return copy_course(folder, rewrite)


def choose_edition(root: Path, language: str | None) -> list[str]:
    """Have `lab` open this language, or else the one that it opened last. Returns the lessons that are new.

    Another language gets a copy of notebooks/ beside it, answers and all. No file is ever replaced.
    """
    before = edition_of(root)
    edition, source, made = Edition(before.notebooks, language or before.opens), root / "notebooks", []
    files = [name for name in listed() if (root / name).is_file()]
    for path in sorted(source.rglob("*")) if edition.opens != edition.notebooks else ():
        parts = path.relative_to(source).parts
        copy, name = root.joinpath(edition.folder(), *parts), path.relative_to(root).as_posix()
        is_shared = parts[0] in ("checks", "translations") or any(each.startswith((".", "__py")) for each in parts)
        if path.is_file() and not is_shared and not copy.exists():
            create(copy, notebook_in_language(name, path.read_bytes(), edition.notebooks, edition.opens, files))
            made += [name] * (len(parts) == 1 and path.suffix == ".ipynb")
    if edition != before:
        write_text(root / EDITION, edition.as_bytes().decode())
    return made
