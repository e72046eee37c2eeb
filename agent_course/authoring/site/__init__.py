"""The lessons and the manual as a static website. It starts from a hand-out, so it shows nothing that one would not."""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode

from agent_course.authoring._trial import run_lesson
from agent_course.authoring.catalogues import PAGES, page_in_language
from agent_course.authoring.contents import INSTRUCTORS_PAGES
from agent_course.authoring.editions import notebook_in_language
from agent_course.authoring.handout import Handout, is_as_shipped
from agent_course.authoring.links import without_dead_links
from agent_course.authoring.packing import write_new
from agent_course.settings.shipped import installed, listed, outputs_checksum
from agent_course.text.editions import ENGLISH, LANGUAGES, translated
from agent_course.workspace.course import CourseError, read_notebook
from tool_runtime.files import decode_named

TEACHING_NOTES = "docs/teaching.md"
_STUDENTS = "setup models local-model recordings tools school documents tracing evaluation own-agent migrating"
_SPHINX = Path(__file__).parent
_OTHER_EDITIONS = re.compile(rf"(?m)^.*\[{LANGUAGES['zh-CN']}\]\(.*\n")  # The site has a switch of its own.


class Site:
    """`files` is the website, by path. English is at its top. `handout` is in English."""

    def __init__(self, root: Path, handout: Handout, on_trial: Callable[[str], None]) -> None:
        parcel = handout.parcel
        self.notes = handout.notes
        named = {parcel.name(path): path for path in parcel.named if path.suffix != ".ipynb"}
        self._named = {name: path.read_bytes() for name, path in named.items() if name != TEACHING_NOTES}
        self._lessons = {name: _with_outputs(root, name, handout, on_trial) for name in handout.lessons}
        ours = (name for name in listed() if re.fullmatch(r"README\.md|docs/[^/]+|(docs|notebooks)/images/.*", name))
        self._others = {name: data for name in ours if name != TEACHING_NOTES and (data := parcel.content(root / name))}
        self._others = {"README.md": handout.files["README.md"]} | self._others | self._named
        with ThreadPoolExecutor() as pool:
            self.files = {name: data for built in pool.map(self._build, LANGUAGES) for name, data in built.items()}

    def _build(self, language: str) -> dict[str, bytes]:
        sources = dict(self._sources(language))
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            source, out = Path(scratch, "source"), Path(scratch, "out")
            write_new(source, sources)
            write_new(settings := Path(scratch, "settings"), _settings(language))
            command = [sys.executable, "-X", "utf8", "-P", "-m", "sphinx", "--quiet", "--no-color", "-c", str(settings)]
            command += ["-d", str(Path(scratch, "cache")), str(source), str(out)]
            done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
            if done.returncode:
                raise CourseError(f"Sphinx could not build the site, so nothing was written.\n{done.stderr[-1500:]}")
            self.notes += [
                f"Sphinx, in {language}: {line.replace(str(source), '.')}" for line in done.stderr.splitlines()
            ]
            built = {path.relative_to(out).as_posix(): path.read_bytes() for path in out.rglob("*") if path.is_file()}
        downloads = {name: sources[name] for name in self._lessons} | self._named
        return {_folder(language) + name: data for name, data in (downloads | built).items()}

    def _sources(self, language: str) -> Iterator[tuple[str, bytes]]:
        names = {*self._lessons, *self._others}
        for name, content in self._lessons.items():
            notebook = nbformat.reads(notebook_in_language(name, content, ENGLISH, language, names).decode(), 4)
            for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
                cell.source = _linked(cell.source, name, language, names)
            yield name, nbformat.writes(notebook).encode()
        for name, content in self._others.items():
            if name.endswith(".md"):
                text = _OTHER_EDITIONS.sub("", decode_named(content, name))
                text = page_in_language(text, name, language) if name in PAGES else text
                content = (_linked(text, name, language, names) + self._menu(language) * (name == "README.md")).encode()
            yield "index.md" if name == "README.md" else name, content

    def _menu(self, language: str) -> str:
        """The lessons, and then the manual by its reader."""
        students = [f"docs/{name}.md" for name in _STUDENTS.split()]
        pages = [name for name in self._others if name.endswith(".md") and name != "README.md"]
        groups = {
            "Lessons": [*self._lessons],
            "For students": [name for name in students if name in pages],
            "For instructors": [name for name in INSTRUCTORS_PAGES if name in pages],
            "Reference": [name for name in pages if name not in (*students, *INSTRUCTORS_PAGES)],
        }
        return "".join(
            f"\n```{{toctree}}\n:hidden:\n:caption: {translated(title, language=language)}\n\n"
            + "\n".join(names)
            + "\n```\n"
            for title, names in groups.items()
        )


def _with_outputs(root: Path, name: str, handout: Handout, on_trial: Callable[[str], None]) -> bytes:
    """With the outputs that the course came with. Any others may show pupils' marks, so they are made afresh."""
    notebook = nbformat.reads(handout.files[name].decode(), as_version=4)
    copies = (path for path in (root / name, installed(name)) if path.is_file() and is_as_shipped(name, notebook))
    checksum = listed().get(name, {}).get("outputs")
    if saved := next((path for path in copies if outputs_checksum(path.read_bytes()) == checksum), None):
        ran = read_notebook(saved)
    else:
        on_trial(name)
        ran = run_lesson(name, handout.files)[0]
    for cell, same in zip(_code(notebook), _code(ran), strict=False):
        cell.outputs, cell.execution_count = same.outputs, same.execution_count
    return nbformat.writes(notebook).encode()


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]


def _linked(text: str, name: str, language: str, names: set[str]) -> str:
    """On the site, each language's set-up page has the same address, and the README is the first page."""
    text = without_dead_links(text.replace(f"docs/{language}/setup.md", "docs/setup.md"), name, names)
    return re.sub(r"(\]\((?:\.\./)+)README\.md", r"\1index.md", text)


def _folder(language: str) -> str:
    return "" if language == ENGLISH else f"{language}/"


def _settings(language: str) -> dict[str, bytes]:
    context = {
        "edition": language,
        "editions": [(code, name, "../" * (language != ENGLISH) + _folder(code)) for code, name in LANGUAGES.items()],
        "download": translated("Download this notebook", language=language),
        "only_english": translated("This page is only in English.", language=language),
    }
    return {
        "context.json": json.dumps(context).encode(),
        "conf.py": (_SPHINX / "_conf.py").read_bytes(),
        "page.html": (_SPHINX / "page.html").read_bytes(),
        "static/site.css": (_SPHINX / "site.css").read_bytes(),
    }
