"""A course for students: chosen lessons with the kit that runs them, and nothing else unless it is named."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from agent_course.authoring._links import targets, without_dead_links
from agent_course.authoring._trial import refuse_answers, try_lesson
from agent_course.authoring.imports import files_of, imported, parse
from agent_course.authoring.needs import Need, Reader
from agent_course.authoring.packing import Parcel
from agent_course.exercises import mistakes
from agent_course.workspace import shipped
from agent_course.workspace.course import CourseError, find_notebooks, labels_in, notebooks_in, read_notebook
from agent_course.workspace.shipped import LIST, PACKAGES, installed, listed
from tool_runtime.files import decode, read_text
from tool_runtime.paths import HANDOUT

FORMAT_VERSION = 1
INSTRUCTORS_PAGES = tuple(f"docs/{name}.md" for name in ("grading", "handouts", "hub", "instructors", "teaching"))
_NOT_FOR_STUDENTS = (*INSTRUCTORS_PAGES, "README.md", "data/recordings/sources/")
# What the kit reads, or is installed with, whichever lessons are chosen.
_KIT_NEEDS = re.compile(r"data/(school|samples|recordings/lessons)/(?!README).*|pyproject\.toml|requirements\.txt")
_GITIGNORE = b".venv/\n.env\n.env.txt\n__pycache__/\n.ipynb_checkpoints/\n"
_README = """# Your course on LangChain agents

With Python 3.11 to 3.14, in this folder (on Windows, write `py` for `python3`):

```sh
python3 start.py
```

The first start installs the packages, and opens the first lesson. If anything goes wrong, see [Set up](docs/setup.md).

{lessons}
To hand in your work, save it and send each lesson's `.ipynb` file from the `notebooks` folder.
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

    def __init__(self, root: Path, lessons: list[Path], named: Sequence[Path], on_trial: Callable[[str], None]) -> None:
        self._root, self._parcel = root, Parcel(root, named)
        self.files, self.notes = self._parcel.files, self._parcel.notes
        self._needs: list[Need] = []
        self._add_kit()
        notebooks = dict.fromkeys([*lessons, *(path for path in self._parcel.named if path.suffix == ".ipynb")])
        self._notebooks = {self._parcel.name(path): read_notebook(path) for path in notebooks}
        changed = [name for name, notebook in self._notebooks.items() if not _is_as_shipped(name, notebook)]
        for name, notebook in self._notebooks.items():
            if name in changed:
                refuse_answers(name, notebook)
            self._add_notebook(name, notebook)
            for label in labels_in(root / name):
                self._add_code(*self._checks_of(label, root / name))
        for path in self._parcel.named:
            if path.suffix == ".py":
                self._add_code(self._parcel.name(path), path)
            elif path.suffix != ".ipynb":
                self._parcel.add_data(self._parcel.name(path), path)
        self._add_pages(lessons)
        self._require(self._needs)
        if broken := mistakes([label for path in notebooks for label in labels_in(path)]):
            raise CourseError(broken[0])
        for name in changed:
            on_trial(name)
            missed, failures = try_lesson(name, self.files, root)
            self._require(list(map(self._parcel.spelt_out, missed)))
            self.notes += failures
        recordings = [path for path in root.glob("data/recordings/**/[!.]*.jsonl") if self._stays(path)]
        self._parcel.left("Your own recordings stay at home, since no --with names them", recordings)

    def _stays(self, path: Path) -> bool:
        return self._parcel.name(path) not in self.files and self._parcel.name(path) not in listed()

    def _require(self, needs: list[Need]) -> None:
        self._parcel.require(needs, (self._root / name for name in self.files))

    def _add_kit(self) -> None:
        edited = []
        for name, entry in listed().items():
            path = self._root / name
            if "sha256" in entry and not name.startswith(_NOT_FOR_STUDENTS):
                self._parcel.add_data(name, path)
                if _KIT_NEEDS.fullmatch(name) and path.is_file():
                    self._needs.append(Need("every hand-out", path, (path,)))
                elif name not in self.files and path.is_file() and name != ".gitignore":
                    edited.append(path)
            elif not entry and not name.startswith("notebooks/") and installed(name).is_file():
                self._add_code(name, installed(name))
        self._parcel.left(
            "You changed these files of the course, so they stay at home unless --with names them", edited
        )

    def _add_code(self, name: str, path: Path) -> None:
        """A file, and all that it imports."""
        if name in self.files:
            return
        self._parcel.add(name, content := self._parcel.code(path), name in listed())
        if not name.endswith(".py"):
            return
        tree = parse(content.decode("utf-8-sig", "replace") if name in listed() else decode(content))
        if name in listed() and not name.startswith("notebooks/"):
            # The kit imports nothing from a lesson's folder, and its texts, such as "grades.csv", name nothing there.
            self._add_imports(imported(tree, name), [])
            starts: list[Path | None] = [None] * (b"course_path(" in content)
        else:
            self._add_imports(imported(tree, name), [self._root / "notebooks", self._root])
            starts = [*dict.fromkeys([self._root / "notebooks", path.parent])]
        for start in starts:
            self._needs += map(self._parcel.spelt_out, Reader(self._root, start).needs(tree, name))

    def _add_imports(self, names: Iterable[str], folders: list[Path]) -> None:
        for dotted in dict.fromkeys(names):
            if (package := f"{dotted.partition('.')[0]}/") in PACKAGES:
                kit = installed(package).parent
                for path in files_of(dotted, kit):
                    self._add_code(path.relative_to(kit).as_posix(), path)
            else:  # The first folder that has it, as in Python.
                for path in next(filter(None, (list(files_of(dotted, folder)) for folder in folders)), []):
                    self._add_code(self._parcel.name(path), path)

    def _add_notebook(self, name: str, notebook: NotebookNode) -> None:
        """Without outputs, which may hold pupils' marks."""
        reader, made = Reader(self._root, (self._root / name).parent), set()
        notebook.metadata.pop("widgets", None)
        for number, cell in enumerate(notebook.cells, 1):
            where = f"{name}, cell {number}"
            self._parcel.refuse_keys(where, cell.source.encode("utf-8", "replace"), name in listed())
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
                made.update(re.findall(r"\A\s*%%writefile +(\S+)", cell.source))
                tree = parse(cell.source)
                needs = list(reader.needs(tree, f"{where},"))
                if shipped.cell_checksum(cell.source) in shipped.cell_checksums(name):
                    needs = [need for need in needs if need.by_course_path]  # Its other files are those that it makes.
                else:
                    modules = (each for each in imported(tree) if f"{each.partition('.')[0]}.py" not in made)
                    self._add_imports(modules, [(self._root / name).parent, self._root])
            else:
                links = ((need, shown) for text, shown in targets(cell.source) for need in reader.at(text, f"{where},"))
                needs = [need for need, shown in links if shown or self._is_own_file(need)]
            self._needs += (self._parcel.spelt_out(need) for need in needs if need.path.name not in made)

    def _is_own_file(self, need: Need) -> bool:
        """A link to another lesson, or to a page that students do not get, is simply taken out."""
        is_inside = need.files == (need.path,) and need.path.is_relative_to(self._root)
        return is_inside and need.path.suffix != ".ipynb" and self._stays(need.path)

    def _checks_of(self, label: str, lesson: Path) -> tuple[str, Path]:
        """The one file that has the label. A copy of that file, or another that only mentions the label, stays."""
        folders = (installed("notebooks/checks"), self._root / "notebooks/checks")
        files = {f"notebooks/checks/{path.name}": path for each in folders for path in each.glob("[!._]*.py")}
        quoted = rf"""["']{re.escape(label)}["']"""
        ranked = [
            (not re.search(rf"\(\s*{quoted}", text), path.stem != lesson.stem, name not in listed(), len(name), name)
            for name, path in files.items()
            if re.search(quoted, text := read_text(path))
        ]
        if not ranked:
            raise CourseError(f"{lesson.name} checks {label}, which no file in notebooks/checks/ has. Add it.")
        return (name := min(ranked)[-1]), files[name]

    def _add_pages(self, lessons: list[Path]) -> None:
        """What is written for this hand-out, and the texts that link to its other files."""
        links = "".join(f"- [{path.stem.replace('_', ' ')}](<notebooks/{path.name}>)\n" for path in lessons)
        self.files.setdefault("README.md", _README.format(lessons=links).encode())
        self.files.setdefault(".gitignore", _GITIGNORE)
        self.files[HANDOUT] = json.dumps(
            {"version": FORMAT_VERSION, "lessons": [path.name for path in lessons]}
        ).encode()
        names, entries = {*self.files, *self._notebooks}, dict(listed())
        for name, notebook in self._notebooks.items():
            for cell in notebook.cells:
                if cell.cell_type == "markdown":
                    cell.source = without_dead_links(cell.source, name, names)
            self._parcel.add(name, (nbformat.writes(notebook) + "\n").encode(), name in listed())
        for name, content in self.files.items():
            if re.fullmatch(r"docs/.*\.md", name) and shipped.checksum(content) == entries.get(name):
                self.files[name] = without_dead_links(content.decode(), name, names).encode()
                entries[name] = shipped.checksum(self.files[name])  # So that it is still the course's own page there.
        self.files[LIST] = shipped.as_text(entries).encode()


def _is_as_shipped(name: str, notebook: NotebookNode) -> bool:
    """Is its code the course's own? Then it is known to run, and to hold no answer."""
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    return list(map(shipped.cell_checksum, code)) == shipped.cell_checksums(name)
