"""What some lessons need in order to run: the kit, their checks, the code that they import, and their files."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from nbformat import NotebookNode

from agent_course.authoring.imports import files_of, imported, parse
from agent_course.authoring.links import targets
from agent_course.authoring.needs import Need, Reader
from agent_course.authoring.packing import Parcel
from agent_course.settings import shipped
from agent_course.settings.shipped import PACKAGES, installed, listed
from agent_course.workspace.course import CourseError, labels_in, read_notebook
from tool_runtime.files import decode_named, read_text

_FOR_INSTRUCTORS = ("teaching", "instructors", "handouts", "grading", "hub", "site")
INSTRUCTORS_PAGES = tuple(f"docs/{name}.md" for name in _FOR_INSTRUCTORS)
_NOT_FOR_STUDENTS = (*INSTRUCTORS_PAGES, "README.", "data/recordings/sources/")
# Colab also saves who ran each cell, and a widget saves what it showed.
_METADATA = {"kernelspec", "language_info", "tags", "slideshow", "scrolled", "jupyter", "editable", "deletable"}
# What the kit reads, or is installed with, whichever lessons are chosen.
_KIT_NEEDS = re.compile(r"data/(school|samples|recordings/lessons)/(?!README).*|pyproject\.toml|requirements\.txt")


class Contents:
    """`parcel` has the code and the files that may go. `needs` is what the code names. `notebooks` have no outputs."""

    def __init__(self, root: Path, lessons: Sequence[Path], named: Sequence[Path]) -> None:
        self._root, self.parcel = root, Parcel(root, named)
        self.needs: list[Need] = []
        self._add_kit()
        paths = dict.fromkeys([*lessons, *(path for path in self.parcel.named if path.suffix == ".ipynb")])
        self.notebooks = {self.parcel.name(path): read_notebook(path) for path in paths}
        for name, notebook in self.notebooks.items():
            self._add_notebook(name, notebook)
            for label in labels_in(root / name):
                self.add_code(*self._checks_of(label, root / name))
        for path in self.parcel.named:
            if path.suffix == ".py":
                self.add_code(self.parcel.name(path), path)
            elif path.suffix != ".ipynb":
                self.parcel.add_data(self.parcel.name(path), path)

    def stays(self, path: Path) -> bool:
        return self.parcel.name(path) not in self.parcel.files and self.parcel.name(path) not in listed()

    def require(self, needs: list[Need]) -> None:
        self.parcel.require(needs, (self._root / name for name in [*self.parcel.files, *self.notebooks]))

    def _add_kit(self) -> None:
        edited = []
        for name, entry in listed().items():
            path = self._root / name
            if "sha256" in entry and not name.startswith(_NOT_FOR_STUDENTS):
                self.parcel.add_data(name, path)
                if _KIT_NEEDS.fullmatch(name) and path.is_file():
                    self.needs.append(Need("every hand-out", path, (path,)))
                elif name not in self.parcel.files and path.is_file() and name != ".gitignore":
                    edited.append(path)
            elif not entry and not name.startswith("notebooks/") and installed(name).is_file():
                self.add_code(name, installed(name))
        self.parcel.left("You changed these files of the course, so they stay at home unless --with names them", edited)

    def add_code(self, name: str, path: Path) -> None:
        """A file, and all that it imports."""
        if name in self.parcel.files:
            return
        self.parcel.add(name, content := self.parcel.code(path), name in listed())
        if not name.endswith(".py"):
            return
        if name in listed() and not name.startswith("notebooks/"):
            # The kit imports nothing from a lesson's folder, and its texts, such as "grades.csv", name nothing there.
            tree = parse(content.decode("utf-8-sig", "replace"))
            self._add_imports(imported(tree, name), [])
            if b"course_path(" in content:
                self.needs += map(self.parcel.spelt_out, Reader(self._root, None).needs(tree, name))
        else:
            self.follow(name, decode_named(content, name))

    def follow(self, name: str, code: str) -> None:
        """Add what a lesson's module imports, and note the files that it names."""
        tree = parse(code)
        self._add_imports(imported(tree, name), [self._root / "notebooks", self._root])
        for start in dict.fromkeys([self._root / "notebooks", (self._root / name).parent]):
            needs = Reader(self._root, start).needs(tree, name)
            # The course's own checks make up names, such as f"{word}.md", that stand for no file.
            self.needs += (self.parcel.spelt_out(x) for x in needs if not (name in listed() and "*" in x.path.name))

    def _add_imports(self, names: Iterable[str], folders: list[Path]) -> None:
        for dotted in dict.fromkeys(names):
            if (package := f"{dotted.partition('.')[0]}/") in PACKAGES:
                kit = installed(package).parent
                for path in files_of(dotted, kit):
                    self.add_code(path.relative_to(kit).as_posix(), path)
            else:  # The first folder that has it, as in Python.
                for path in next(filter(None, (list(files_of(dotted, folder)) for folder in folders)), []):
                    self.add_code(self.parcel.name(path), path)

    def _add_notebook(self, name: str, notebook: NotebookNode) -> None:
        """Without outputs, which may hold pupils' marks."""
        reader, made = Reader(self._root, (self._root / name).parent), set()
        for part in (notebook, *notebook.cells):
            for key in part.metadata.keys() - _METADATA:
                del part.metadata[key]
        for number, cell in enumerate(notebook.cells, 1):
            where = f"{name}, cell {number}"
            self.parcel.refuse_keys(where, cell.source.encode("utf-8", "replace"), name in listed())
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
            self.needs += (self.parcel.spelt_out(need) for need in needs if need.path.name not in made)

    def _is_own_file(self, need: Need) -> bool:
        """A link to another lesson, or to a page that students do not get, is simply taken out."""
        is_inside = need.files == (need.path,) and need.path.is_relative_to(self._root)
        return is_inside and need.path.suffix != ".ipynb" and self.stays(need.path)

    def _checks_of(self, label: str, lesson: Path) -> tuple[str, Path]:
        """The one file that has the label. A copy of that file, or another that only mentions the label, stays."""
        folders = (installed("notebooks/checks"), self._root / "notebooks/checks")
        files = {f"notebooks/checks/{path.name}": path for each in folders for path in each.glob("[!._]*.py")}
        quoted = rf"""["']{re.escape(label)}["']"""
        ranked = [
            (not re.search(rf"\(\s*{quoted}", text), path.stem != lesson.stem, name not in listed(), len(name), name)
            for name, path in files.items()
            if re.search(quoted, text := read_text(path)) or path.stem == lesson.stem
        ]
        if not ranked:
            raise CourseError(f"{lesson.name} checks {label}, which no file in notebooks/checks/ has. Add it.")
        return (name := min(ranked)[-1]), files[name]
