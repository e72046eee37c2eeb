"""Find the course folder and the lessons in it, or make a new one."""

import json
import re
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from agent_course.settings.shipped import listed
from agent_course.text import one_line
from agent_course.text.commands import CHECKOUT, command
from tool_runtime.errors import BadText, Explained
from tool_runtime.files import read_text, replacing
from tool_runtime.paths import FIRST_LESSON, HANDOUT, SHIPPED, nearest_course

if TYPE_CHECKING:
    from nbformat import NotebookNode

# check("lab.1", ...). As a method of something, it counts only if its text has the form of a label.
LABEL = re.compile(r"""(?:(?<![\w.])check\(\s*["']|\.check\(\s*["'](?=\w+\.\d+["']))([^"'\s]{1,80})["']""")

# Which of the listed files a course folder holds. The rest are the kit, and what installs it.
_IN_A_FOLDER = ("notebooks/", "data/", "docs/", "helpers/", ".env.example", ".gitignore", "LICENSE", "README.")
_READING_COPY = b"# A copy for reading."


class CourseError(Explained):
    """The course folder, or a lesson in it, cannot be found."""


def course_root() -> Path:
    """The nearest course at or above the working folder, or else the checkout that this package is in."""
    if folder := nearest_course():
        return folder
    if SHIPPED == CHECKOUT and (CHECKOUT / "notebooks").is_dir():
        return CHECKOUT
    raise CourseError(
        f"There is no course in this folder or above it: cannot find {FIRST_LESSON}.\n"
        f"If you have a course folder, go to it and try again. To make one, run: {command('init my-course')}"
    )


def copy_course(
    folder: Path, rewrite: Callable[[str, bytes], bytes] = lambda name, content: content
) -> tuple[list[str], list[str]]:
    """Give `folder` each course file that it lacks. Returns the names copied, and those kept that differ from ours."""
    sources = (SHIPPED / "notebooks", SHIPPED / "data", SHIPPED / "docs", CHECKOUT / "helpers")
    if folder == SHIPPED or any(folder.is_relative_to(source) for source in sources):
        raise CourseError(f"{folder} holds the files that init copies from. Name a new folder, such as my-course.")
    if not (SHIPPED / FIRST_LESSON).is_file():
        raise CourseError(f"{SHIPPED / FIRST_LESSON} is missing. Download or install the course again.")
    copied, kept = [], []
    for name in sorted(name for name in listed() if name.startswith(_IN_A_FOLDER)):
        source, path = (CHECKOUT if name.startswith("helpers/") else SHIPPED) / name, folder / name
        if not source.is_file():
            continue
        content = rewrite(name, source.read_bytes())
        if create(path, content):
            copied.append(name)
        elif not path.is_file() or path.read_bytes() != content:
            kept.append(name)
    return copied, kept


def move_reading_copy(folder: Path) -> Path | None:
    """Rename a `helpers` that was made only for reading, and return its new path. Its code may not suit this kit."""
    old = folder / "helpers"
    if (old / "__init__.py").exists() or not any(x.read_bytes().startswith(_READING_COPY) for x in old.rglob("*.py")):
        return None
    names = (folder / f"helpers-old-{number}" for number in count(1))
    return old.rename(next(path for path in names if not path.exists()))


def create(path: Path, content: bytes) -> bool:
    """Write a file that is missing or cut short, or return False if the name is taken."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir() or path.is_symlink() or (path.exists() and not _is_cut(path, content)):
        return False
    with replacing(path) as draft:
        draft.write_bytes(content)
    return True


def _is_cut(path: Path, whole: bytes) -> bool:
    """Is it only the start of our file? A table whose last rows somebody deleted is their own."""
    start = path.read_bytes()
    if len(start) >= len(whole.rstrip()) or not whole.startswith(start):
        return False
    at_a_line_end = b"\n" in whole[len(start) - 1 : len(start) + 1]
    return not start or path.suffix in (".ipynb", ".json") or not at_a_line_end


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))


def lessons(root: Path | None = None) -> list[Path]:
    """The numbered notebooks in order, then any other with checks of its own. Untitled.ipynb is not a lesson."""
    folder = (root or course_root()) / "notebooks"
    found = [path for path in notebooks_in(folder) if path.name[:2].isdigit()]
    others = [path for path in notebooks_in(folder) if path not in found]
    taken = {label for path in found for label in labels_in(path)} if others else set()
    for path in sorted(others, key=lambda path: len(path.name)):  # A copy has a longer name.
        if (folder / "checks" / f"{path.stem}.py").is_file() or not taken.issuperset(labels_in(path)):
            found.append(path)
            taken.update(labels_in(path))
    return found


def read_notebook(path: Path, strict: bool = False, content: bytes | None = None) -> "NotebookNode":
    """`content` is the file's bytes, if they are at hand."""
    import nbformat

    try:
        notebook = nbformat.reads(read_text(path) if content is None else content.decode("utf-8-sig"), as_version=4)
        if strict:
            nbformat.validate(notebook)
    except BadText as problem:
        raise CourseError(str(problem)) from None
    except Exception as problem:  # nbformat raises many kinds of error on a damaged file.
        raise CourseError(
            f"{path.name} cannot be read as a notebook ({one_line(str(problem), 200)}). Restore it from a fresh copy."
        ) from None
    return notebook


def labels_in(notebook: Path) -> list[str]:
    """The exercises that a notebook's code checks, in order."""
    try:
        cells = json.loads(read_text(notebook))["cells"]
        code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    except BadText as problem:  # Otherwise the lesson would seem to have no exercises.
        raise CourseError(str(problem)) from None
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return []
    return list(dict.fromkeys(LABEL.findall(re.sub(r"(?m)^\s*#.*", "", code))))


def first_lesson(root: Path) -> str:
    """A handout may lack lesson 00."""
    own = lessons(root) if (root / HANDOUT).is_file() else []
    return f"notebooks/{own[0].name}" if own else FIRST_LESSON


def find_notebooks(names: Sequence[str]) -> list[Path]:
    """The notebooks meant by lesson numbers, lesson names, `solutions` or paths. No names means every lesson."""
    found = [path for name in names for path in _find(name)] if names else lessons()
    if not found:
        raise CourseError(f"There are no lessons in {course_root() / 'notebooks'}. Download the course again.")
    return list(dict.fromkeys(path.resolve() for path in found))


def _find(name: str) -> list[Path]:
    if name.isdecimal():
        found = [path for path in lessons() if path.stem.split("_")[0].lstrip("0") == name.lstrip("0")]
    elif re.fullmatch(r"solutions[/\\]\d+", name):
        found = [each for path in _find(name[10:]) for each in _at(path.parent / "solutions" / path.name)]
    else:
        found = _at(Path(name)) or _at(course_root() / "notebooks" / name)
    if not found:
        choices = "".join(f"  {path.stem}\n" for path in lessons())
        raise CourseError(
            f"There is no lesson {name!r}. The lessons are:\n{choices}"
            "Give a lesson's number, the word solutions, or the path of a notebook."
        )
    return found


def _at(path: Path) -> list[Path]:
    try:
        if path.is_dir():
            return notebooks_in(path)
        return [each for each in (path, Path(f"{path}.ipynb")) if each.suffix == ".ipynb" and each.is_file()][:1]
    except OSError:  # Not a name that a file could have.
        return []
