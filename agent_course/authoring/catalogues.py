"""Hold the gettext catalogues to the English: find what needs translating, and what has gone stale."""

import ast
import io
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from agent_course.authoring.editions import catalogue_of, in_language, mark
from agent_course.authoring.links import moved
from agent_course.authoring.paragraphs import paragraphs
from agent_course.text import one_line
from agent_course.text.commands import CHECKOUT
from agent_course.text.editions import CATALOGUES, ENGLISH, KIT, LANGUAGES, PLACEHOLDER, read_catalogue
from agent_course.workspace.course import read_notebook
from tool_runtime.files import read_text, write_text

# Their translations are committed, since they are read before the course is installed.
PAGES = {"README.md": "README.{}.md", "docs/setup.md": "docs/{}/setup.md"}
HEADER = "# Model-translated. To correct a sentence, see docs/translations.md."
# What a translation must leave as it is: placeholders, code, links' targets, and a heading's or a row's form.
_KEPT = re.compile(rf"{PLACEHOLDER.pattern}|`[^`]+`|\]\([^)]+\)|^#+ |^- |^\d+\. |(?<!\\)\|")

Texts = dict[str, str]  # Each English text, with a comment for its translator.


def english(root: Path, lessons: Sequence[Path]) -> dict[str, Texts]:
    """By the name of their catalogue. A lesson's also has the messages of its checks."""
    found = {catalogue_of(name): dict.fromkeys(paragraphs(read_text(root / name)), "") for name in PAGES}
    for lesson in lessons:
        for path in filter(Path.is_file, (lesson, lesson.parent / "solutions" / lesson.name)):
            prose = (cell.source for cell in read_notebook(path).cells if cell.cell_type == "markdown")
            texts = dict.fromkeys((each for text in prose for each in paragraphs(text)), "")
            found[catalogue_of(path.relative_to(root).as_posix())] = texts
        if (checks := lesson.parent / "checks" / f"{lesson.stem}.py").is_file():
            found[lesson.stem] |= {text: note for text, note in _strings(checks) if _is_a_message(text)}
    return found


def _is_a_message(text: str) -> bool:
    """A guess, which also takes some of a check's test data. Its translator leaves that in English."""
    is_code = re.search(r"[\n\\|]", text) and not text.endswith(".")
    return " " in text and len(re.findall(r"\b[A-Z]?[a-z]+\b", text)) > 1 and not is_code


def _strings(path: Path) -> Iterator[tuple[str, str]]:
    """All but the docstrings. An f-string's fields become {0}, {1} and so on."""
    nodes = list(ast.walk(ast.parse(read_text(path))))
    parts = {each for node in nodes if isinstance(node, ast.JoinedStr) for each in node.values}
    parts |= {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in sorted(nodes, key=lambda node: getattr(node, "lineno", 0)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in parts:
            yield node.value.strip(), f"In {path.name}"
        elif isinstance(node, ast.JoinedStr):
            fields = {each: ast.unparse(each.value) for each in node.values if isinstance(each, ast.FormattedValue)}
            places: dict[ast.expr, str] = {field: f"{{{number}}}" for number, field in enumerate(fields)}
            text = "".join(str(each.value) if isinstance(each, ast.Constant) else places[each] for each in node.values)
            yield text, f"In {path.name}, with: {'; '.join(fields.values())}"


def _of_the_kit(root: Path) -> Texts:
    """Its catalogues choose which of the kit's messages are translated. These are their words today."""
    strings = (text for path in CHECKOUT.glob("agent_course/**/*.py") for text, _ in _strings(path))
    known = {each for text in strings for each in (text, *(paragraphs(text) if "\n\n" in text else ()))}
    chosen = (read_catalogue(path) for path in sorted(root.glob(f"{CATALOGUES}/*/{KIT}.po")))
    texts = (str(each.id) for catalogue in chosen for each in catalogue if each.id)
    return {now: "" for text in texts for now in ([text] if text in known else get_close_matches(text, known, 1))}


def _catalogues(root: Path, lessons: Sequence[Path]) -> Iterator[tuple[str, Path, Texts]]:
    wanted = english(root, lessons) | {KIT: _of_the_kit(root)}
    for language in sorted(LANGUAGES.keys() - {ENGLISH}):
        yield from ((language, root / CATALOGUES / language / f"{name}.po", texts) for name, texts in wanted.items())


def page_in_language(text: str, name: str, language: str) -> str:
    title, _, rest = in_language(text, name, ENGLISH, language).partition("\n")
    return f"{title}{mark(language, name)}\n{rest}"


def _pages(root: Path) -> Iterator[tuple[Path, str]]:
    for language in sorted(LANGUAGES.keys() - {ENGLISH}):
        for name, pattern in PAGES.items():
            text = page_in_language(read_text(root / name), name, language)
            note = f"<!-- Made from {name} and {CATALOGUES}/{language}/{catalogue_of(name)}.po. Edit those. -->\n"
            yield root / pattern.format(language), note + moved(text, name, pattern.format(language))


def stale(root: Path, lessons: Sequence[Path]) -> Iterator[str]:
    """A line on each text that is shown in English, or whose translation is faulty or unused."""
    for _, path, texts in _catalogues(root, lessons):
        entries = {str(each.id): each for each in read_catalogue(path) if each.id}
        for text in dict.fromkeys([*texts, *entries]):
            if text not in texts:
                why = "the English has changed or gone"
            elif not (entry := entries.get(text)) or not entry.string or entry.fuzzy:
                why = "not translated, so it is shown in English"
            elif _kept(text) != _kept(str(entry.string)):
                why = "the translation changes its code, links, placeholders or form"
            else:
                continue
            yield f"{path.relative_to(root).as_posix()}: {why}: {one_line(text, 70)}"
    for path, text in _pages(root):
        if not path.is_file() or read_text(path).split() != text.split():
            yield f"{path.relative_to(root).as_posix()}: it is older than its catalogue or its English"


def _kept(text: str) -> list[str]:
    return sorted(found[0] for found in _KEPT.finditer(text))


def update(root: Path, lessons: Sequence[Path]) -> None:
    """Add the new English. A text that has changed a little keeps its old translation, marked fuzzy."""
    for language, path, texts in _catalogues(root, lessons):
        template = Catalog()
        for text, note in texts.items():
            template.add(text, auto_comments=[note] if note else [])
        (old := read_catalogue(path)).update(template)
        new = Catalog(language.replace("-", "_"), header_comment=HEADER, project="agent-course", fuzzy=False)
        new.creation_date = new.revision_date = old.creation_date  # So that an update changes no more than it must.
        new.last_translator, new.language_team, new.msgid_bugs_address = "A language model", "none", "none"
        for each in filter(lambda each: each.id, old):
            new[each.id] = each
            each.flags &= {"fuzzy"}  # Babel takes any % or brace for a format.
        write_po(written := io.BytesIO(), new, width=0)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, written.getvalue().decode())
    for path, text in _pages(root):
        path.parent.mkdir(exist_ok=True)
        write_text(path, text)
