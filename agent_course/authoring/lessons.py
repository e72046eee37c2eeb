"""What an instructor adds to the course: a lesson of their own, and the address that Colab fetches it from."""

import re
from pathlib import Path
from string import Template
from urllib.parse import urlsplit

import nbformat

from agent_course.settings.shipped import COLAB
from agent_course.workspace.course import CourseError, labels_in, lessons, notebooks_in, read_notebook
from agent_course.workspace.notebooks import KERNELSPEC
from tool_runtime.files import read_text, write_text

MAX_NAME_CHARS = 60
_DEVICES = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d|solutions")  # Windows has no files by the first of these names.
ON_COLAB = """\
import sys

if "google.colab" in sys.modules:  # Only on Colab: fetch the course and install it
    import runpy, subprocess

    address = "{}"
    subprocess.run(["git", "clone", "--", address, "/content/course"])
    runpy.run_path("/content/course/colab.py")

"""


def new_lesson(root: Path, title: str) -> list[Path]:
    """Write a working lesson, its visible and hidden checks and its solution, and return their paths."""
    title = " ".join(title.removesuffix(".ipynb").split())
    if not re.fullmatch(rf"[^\W_][\w -]{{0,{MAX_NAME_CHARS}}}", title) or _DEVICES.fullmatch(title):
        raise CourseError(
            f"{title[:80]!r} cannot name a lesson. Use letters, digits and spaces, as in lab or 90_stock."
        )
    name = title.replace(" ", "_")
    label = found[1] if (found := re.match(r"(\d+)[_-]", name)) else name
    folder = root / "notebooks"
    paths = {
        "lesson": folder / f"{name}.ipynb",
        "checks": folder / "checks" / f"{name}.py",
        "hidden": folder / "checks" / "hidden" / f"{name}.py",
        "solution": folder / "solutions" / f"{name}.ipynb",
    }
    for path in paths.values():
        if path.parent.is_dir() and path.name.lower() in (each.name.lower() for each in path.parent.iterdir()):
            raise CourseError(f"{path} is already there, and was left alone. Choose another name.")
    for lesson in lessons(root):
        if f"{label}.1" in labels_in(lesson):
            raise CourseError(f"{lesson.name} already has the exercise {label}.1. Choose another number or name.")

    values = {"title": title.replace("_", " "), "name": name, "label": label, "on_colab": _on_colab(root)}
    for template, path in paths.items():
        text = Template(read_text(Path(__file__).with_name("_new_lesson") / f"{template}.txt")).substitute(values)
        path.parent.mkdir(exist_ok=True)
        write_text(path, _notebook(text) if path.suffix == ".ipynb" else text)
    return list(paths.values())


def _on_colab(root: Path) -> str:
    """What the course's lessons begin with, once they have an address."""
    sources = (cell.source for path in lessons(root)[:1] for cell in read_notebook(path).cells)
    return next((found[0] for source in sources if (found := COLAB.search(source))), "")


def _notebook(text: str) -> str:
    notebook = nbformat.v4.new_notebook(metadata={"kernelspec": KERNELSPEC})
    for kind, source in re.findall(r"(?ms)^# %% (\w+)\n(.*?)\n(?=# %%|\Z)", text):
        make = nbformat.v4.new_markdown_cell if kind == "markdown" else nbformat.v4.new_code_cell
        notebook.cells.append(make(source, metadata={"slideshow": {"slide_type": kind.replace("markdown", "slide")}}))
    return nbformat.writes(notebook) + "\n"


def set_address(root: Path, address: str) -> int:
    """Have each lesson's first cell fetch the course from there on Colab, and return how many lessons will."""
    parts = urlsplit(address)
    if (
        parts.scheme != "https"
        or not parts.hostname
        or "@" in parts.netloc
        or not re.fullmatch(r"[\w:/.~%+-]+", address)
    ):
        raise CourseError("Give the https address of a public git repository, with no login or token in it.")
    changed = {}
    for path in notebooks_in(root / "notebooks"):
        notebook = read_notebook(path)
        first = next((cell for cell in notebook.cells if cell.cell_type == "code"), None)
        if first and "agent_course" in first.source:
            first.source = ON_COLAB.format(address) + COLAB.sub("", first.source)
            changed[path] = notebook
    for path, notebook in changed.items():
        write_text(path, nbformat.writes(notebook) + "\n")
    return len(changed)
