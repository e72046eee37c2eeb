"""A course for students: chosen lessons with the kit that runs them, and nothing else unless it is named."""

import json
import re
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from agent_course.authoring._trial import refuse_answers, try_lesson
from agent_course.authoring.contents import Contents
from agent_course.authoring.editions import catalogue_of, in_language, notebook_in_language
from agent_course.authoring.links import without_dead_links
from agent_course.exercises import mistakes
from agent_course.settings import shipped
from agent_course.settings.shipped import LIST, listed
from agent_course.text.editions import CATALOGUES, EDITION, ENGLISH, KIT, LANGUAGES, Edition, catalogue_file, edition_of
from agent_course.workspace.course import CourseError, find_notebooks, labels_in, notebooks_in, read_notebook
from tool_runtime.paths import HANDOUT

FORMAT_VERSION = 1
_GITIGNORE = b".venv/\n.env\n.env.txt\n__pycache__/\n.ipynb_checkpoints/\n"
_README = """# Your course on LangChain agents

With Python 3.11 to 3.14, in this folder (on Windows, write `py` for `python3`):

```sh
python3 start.py
```

The first start installs the packages, and opens the first lesson. If anything goes wrong, see [Set up](docs/setup.md).

{lessons}

To hand in your work, save it and send each lesson's `.ipynb` file from the folder that you worked in.
On Colab, get it with **File > Download > Download .ipynb**.
"""


def chosen_lessons(root: Path, names: Sequence[str]) -> list[Path]:
    """One lesson for each name. With no names, the course's own."""
    ours = [path for path in notebooks_in(root / "notebooks") if f"notebooks/{path.name}" in listed()]
    if not names and not ours:
        raise CourseError(f"{root / 'notebooks'} has none of the course's lessons. Name the lessons to hand out.")
    chosen = []
    for name in names or map(str, ours):
        found = find_notebooks([name])
        if strays := [path for path in found if path.parent != root / "notebooks"]:
            raise CourseError(
                f"{strays[0]} is not a lesson. A hand-out takes notebooks that are directly in notebooks/."
            )
        # A copy or a worked version has the lesson's number too, but has no file of checks of its own.
        with_checks = [path for path in found if (root / f"notebooks/checks/{path.stem}.py").is_file()]
        if len(meant := [path for path in found if path in ours] or with_checks or found) > 1:
            raise CourseError(f"{name} could be {' or '.join(path.stem for path in meant)}. Give each whole name.")
        chosen += meant
    return list(dict.fromkeys(chosen))


class Handout:
    """`files` is what students get, by path. `notes` says what stays at home. `on_trial` is told of each slow step."""

    def __init__(
        self,
        root: Path,
        lessons: list[Path],
        named: Sequence[Path],
        on_trial: Callable[[str], None],
        language: str = "",
    ) -> None:
        """With no `language`, the lessons keep the one that they are in."""
        contents = Contents(root, lessons, named)
        self.parcel, self._notebooks = contents.parcel, contents.notebooks
        self.files, self.notes = self.parcel.files, self.parcel.notes
        self.lessons = [*self._notebooks]
        changed = [name for name, notebook in self._notebooks.items() if not is_as_shipped(name, notebook)]
        for name in changed:
            refuse_answers(name, read_notebook(root / name))
        own = edition_of(root).notebooks
        self._add_pages(lessons, language or own)
        self._translate(own, language or own)
        contents.require(contents.needs)
        if broken := mistakes([label for name in self._notebooks for label in labels_in(root / name)]):
            raise CourseError(broken[0])
        for name in changed:
            on_trial(name)
            missed, failures = try_lesson(name, self.files, root)
            contents.require(list(map(self.parcel.spelt_out, missed)))
            self.notes += failures
        recordings = [path for path in root.glob("data/recordings/**/[!.]*.jsonl") if contents.stays(path)]
        self.parcel.left("Your own recordings stay at home, since no --with names them", recordings)

    def _add_pages(self, lessons: list[Path], language: str) -> None:
        """What is written for this hand-out, and the texts that link to its other files."""
        links = "\n".join(f"- [{path.stem.replace('_', ' ')}](<notebooks/{path.name}>)" for path in lessons)
        readme = in_language(_README, f"{KIT}.md", ENGLISH, language).format(lessons=links)
        self.files.setdefault("README.md", readme.encode())
        self.files.setdefault(".gitignore", _GITIGNORE)
        self.files[HANDOUT] = json.dumps(
            {"version": FORMAT_VERSION, "lessons": [path.name for path in lessons]}
        ).encode()
        names, entries = {*self.files, *self._notebooks}, dict(listed())
        for name, notebook in self._notebooks.items():
            for cell in notebook.cells:
                if cell.cell_type == "markdown":
                    cell.source = without_dead_links(cell.source, name, names)
            self.parcel.add(name, (nbformat.writes(notebook) + "\n").encode(), name in listed())
        for name, content in self.files.items():
            if re.fullmatch(r"docs/.*\.md", name) and shipped.checksum(content) == entries.get(name):
                self.files[name] = without_dead_links(content.decode(), name, names).encode()
                entries[name] = shipped.checksum(self.files[name])  # So that it is still the course's own page there.
        self.files[LIST] = shipped.as_text(entries).encode()

    def _translate(self, old: str, new: str) -> None:
        """Every language's catalogues go too, so that each student can choose another."""
        for language, name in product(LANGUAGES, [KIT, *map(catalogue_of, self.lessons)]):
            if path := catalogue_file(language, name):
                name = f"{CATALOGUES}/{language}/{name}.po"
                self.parcel.add(name, self.parcel.code(path), name in listed())
        for name in self.lessons:
            self.files[name] = notebook_in_language(name, self.files[name], old, new, self.files)
        if new != ENGLISH:
            self.files[EDITION] = Edition(new, new).as_bytes()


def is_as_shipped(name: str, notebook: NotebookNode) -> bool:
    """Is its code the course's own? Then it is known to run, and to hold no answer."""
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    return list(map(shipped.cell_checksum, code)) == shipped.cell_checksums(name)
