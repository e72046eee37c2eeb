"""Find an exercise's check in notebooks/checks/."""

import sys
import traceback
from collections.abc import Collection
from functools import cache
from pathlib import Path
from types import ModuleType

from agent_course.exercises._authoring import Judge
from tool_runtime.errors import Explained
from tool_runtime.files import read_text
from tool_runtime.paths import COURSE, SHIPPED

MISTAKE = "The check itself has a mistake"


class ChecksError(Explained, ValueError):
    """There is no such exercise, or its file of checks has a mistake."""


def find(label: str) -> Judge:
    """Only a file that names the label is run, since each imports what its own lesson needs."""
    mistakes = []
    for path in _files():
        try:
            if str(label) in (source := read_text(path)) and label in (judges := _judges(path, source)):
                return judges[label]
        except ChecksError as mistake:
            mistakes.append(mistake)
    if label in (judges := exercises()):
        return judges[label]
    if mistakes:
        raise mistakes[0]
    lesson = str(label).partition(".")[0]
    known = [each for each in judges if each.startswith(f"{lesson}.")] or judges
    raise ChecksError(f"There is no exercise {label!r}. Use one of these, in quotes: {', '.join(known)}.")


def exercises() -> dict[str, Judge]:
    """Every exercise in the course, by its label. A file with a mistake costs only its own."""
    return dict(sorted(_load_all()[0].items()))


def mistakes(labels: Collection[str] | None = None) -> list[str]:
    """A sentence on each file of checks that cannot be loaded, or on each of these labels that cannot be checked."""
    if labels is None:
        return _load_all()[1]
    found = []
    for label in labels:
        try:
            find(label)
        except ChecksError as mistake:
            found.append(str(mistake))
    return list(dict.fromkeys(found))


def _load_all() -> tuple[dict[str, Judge], list[str]]:
    judges: dict[str, Judge] = {}
    found = []
    for path in _files():
        try:
            judges = _judges(path, read_text(path)) | judges
        except ChecksError as mistake:
            found.append(str(mistake))
    return judges, found


def _files() -> list[Path]:
    """The course folder's own checks come first. The package supplies any file that an older folder lacks."""
    own, shipped = (sorted(root.glob("notebooks/checks/[!._]*.py")) for root in (COURSE, SHIPPED))
    return own + [path for path in shipped if path.name not in {each.name for each in own}]


@cache
def _judges(path: Path, source: str) -> dict[str, Judge]:
    """The source is part of the cache's key, so an edit takes effect at the next check."""
    name = f"_checks_{path.stem}"
    module = sys.modules[name] = ModuleType(name)  # A dataclass or a pydantic model looks its module up there.
    module.__file__ = str(path)
    try:
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ChecksError(mistake_in(str(path), error)) from None
    return {each.exercise: each for each in vars(module).values() if "exercise" in getattr(each, "__dict__", ())}


def mistake_in(file: str, error: BaseException) -> str:
    what = error.msg if isinstance(error, SyntaxError) else " ".join(str(error).split())[:300]
    return (
        f"{MISTAKE}, in {place_in(file, error)}: {type(error).__name__}: {what}. "
        "Mend that line, or tell your instructor."
    )


def place_in(file: str, error: BaseException) -> str:
    """The last line of this file of checks that the error passed through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    return f"notebooks/checks/{Path(file).name}, line {lines[-1] if lines else getattr(error, 'lineno', '?')}"
