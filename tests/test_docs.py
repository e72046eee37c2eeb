"""The manual still matches the code: its links, its quoted messages, its names and its commands."""

import ast
import json
import re
from importlib import import_module
from pathlib import Path
from urllib.parse import unquote

import pytest
import typer.main

from agent_course.cli import _app

ROOT = Path(__file__).parents[1]
PACKAGES = ("agent_course", "helpers", "tool_runtime")
PAGES = [*sorted(ROOT.glob("README*.md")), ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
NOT_OUR_MESSAGES = ("From Python or LangChain", "With no message")
PARTLY_PUBLIC = ("agent_course.settings",)  # Its __all__ also holds what the rest of the package uses.


def prose(path):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", path.read_text(encoding="utf-8"))


def anchors(path):
    """The anchors that JupyterLab makes, which keep their capitals. GitHub takes those with no punctuation."""
    headings = re.findall(r"(?m)^#+ +([\w -]+?) *$", prose(path))
    return [heading.replace(" ", "-") for heading in headings]


def broken_links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    links = re.findall(r"""(?m)(?:\]\(|^\[[^\]]+\]: +|\b(?:src|href)=")([^\s)"]+)""", text)
    broken = []
    for link in [link for link in links if not re.match(r"\w+:|//", link)]:
        name, _, anchor = unquote(link).partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            broken.append(link)
    return broken


def first_columns(page, level="##"):
    """For each section of a page, the code spans in its table's first column."""
    sections = re.findall(rf"(?ms)^{level} (.+?)$(.*?)(?=^{level} |\Z)", prose(ROOT / "docs" / page))
    return {
        title.strip("`"): re.findall(r"`([^`]+)`", " ".join(re.findall(r"(?m)^\| (.+?) \|", body)))
        for title, body in sections
    }


REFERENCE = first_columns("reference.md")
MODULES = [title for title in REFERENCE if title not in ("Commands", "Glossary")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_relative_link_and_anchor_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_or_anchor_counts_as_broken(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# The run\n```\n# code\n```\n[a](#The-run) [e](#the-run) [b](a.md#code) ![c](b.png) [d](https://example.org)",
        encoding="utf-8",
    )
    assert broken_links(page) == ["#the-run", "a.md#code", "b.png"]


def texts_in_the_source():
    """Every string that the course can show, with an f-string's fixed parts joined. Docstrings are left out."""
    sources = [ROOT / "start.py", *(path for name in PACKAGES for path in (ROOT / name).rglob("*.py"))]
    for path in sources:
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.JoinedStr):
                yield "{}".join(part.value for part in node.values if isinstance(part, ast.Constant))
            elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                yield node.value
    cells = json.loads((ROOT / "notebooks" / "00_start_here.ipynb").read_text(encoding="utf-8"))["cells"]
    yield "".join(next(cell["source"] for cell in cells if cell["cell_type"] == "code"))


def test_every_message_in_troubleshooting_is_still_in_the_source():
    source = "\n".join(text.replace("\n", " ") for text in texts_in_the_source())
    sections = first_columns("setup.md", "###")
    quoted = [message for title in sections if title not in NOT_OUR_MESSAGES for message in sections[title]]
    patterns = {
        message: ".*".join(re.escape(part.strip()) for part in message.strip(". ").split("...")) for message in quoted
    }
    assert patterns
    assert [message for message, pattern in patterns.items() if not re.search(pattern, source)] == []


@pytest.mark.parametrize("name", MODULES)
def test_the_reference_lists_names_that_import_and_misses_no_export(name):
    module = import_module(name)
    listed = {entry.partition("(")[0] for entry in REFERENCE[name]}
    assert listed
    assert [each for each in listed if not hasattr(module, each)] == []
    if name not in PARTLY_PUBLIC:
        assert set(getattr(module, "__all__", ())) <= listed


def test_the_reference_lists_every_name_that_a_lesson_imports():
    listed = {(name, entry.partition("(")[0]) for name in MODULES for entry in REFERENCE[name]}
    imported = set()
    for path in (ROOT / "notebooks").glob("[0-9][0-9]_*.ipynb"):
        for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
            code = "".join(cell["source"]) if cell["cell_type"] == "code" else ""
            for name, names in re.findall(r"from ((?:helpers|agent_course)\S*) import (\([^)]*|[\w, ]+)", code):
                imported |= {(name, each) for each in re.findall(r"(\w+)(?: as \w+)?", names)}
    assert imported
    assert imported - listed == set()


def test_the_reference_lists_every_command():
    listed = {entry.split()[0] for entry in REFERENCE["Commands"]}
    assert listed == {*typer.main.get_command(_app).commands, "test"}
