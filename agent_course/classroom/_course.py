"""Find the course folder and the lessons in it."""

from collections.abc import Sequence
from pathlib import Path

FIRST_LESSON = "notebooks/00_start_here.ipynb"
CHECKOUT = Path(__file__).resolve().parents[2]


class CourseError(Exception):
    """The course folder, or a lesson in it, cannot be found."""


def course_root() -> Path:
    """The nearest course at or above the working folder, or else the one this package came in."""
    here = Path.cwd()
    for folder in (here, *here.parents, CHECKOUT):
        if (folder / FIRST_LESSON).is_file():
            return folder
    if (CHECKOUT / "notebooks").is_dir():
        return CHECKOUT
    raise CourseError(f"Cannot find {FIRST_LESSON}. Go to the course's folder and try again.")


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))


def lessons() -> list[Path]:
    """The numbered notebooks, in order. A student's own Untitled.ipynb is not a lesson."""
    return [path for path in notebooks_in(course_root() / "notebooks") if path.name[:2].isdigit()]


def find_notebooks(names: Sequence[str]) -> list[Path]:
    """The notebooks meant by lesson numbers, lesson names, `solutions` or paths. No names means every lesson."""
    found = [path for name in names for path in _find(name)] if names else lessons()
    if not found:
        raise CourseError(f"There are no lessons in {course_root() / 'notebooks'}. Download the course again.")
    return list(dict.fromkeys(path.resolve() for path in found))


def _find(name: str) -> list[Path]:
    if name.isdecimal():
        found = [path for path in lessons() if path.stem.split("_")[0].lstrip("0") == name.lstrip("0")]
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
