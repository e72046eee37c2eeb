"""Find an exercise's check in notebooks/checks/."""

import sys
from functools import cache
from pathlib import Path
from types import ModuleType

from agent_course.exercises._authoring import Judge
from tool_runtime.files import read_text
from tool_runtime.paths import DATA, SHIPPED


def find(label: str) -> Judge:
    """Only a file that names the label is run, since each imports what its own lesson needs."""
    for path in _files():
        source = read_text(path)
        if str(label) in source and label in (judges := _judges(path, source)):
            return judges[label]
    if label not in (judges := exercises()):
        lesson = str(label).partition(".")[0]
        known = [each for each in judges if each.startswith(f"{lesson}.")] or judges
        raise ValueError(f"There is no exercise {label!r}. Use one of these, in quotes: {', '.join(known)}.")
    return judges[label]


def exercises() -> dict[str, Judge]:
    """Every exercise in the course, by its label."""
    return dict(sorted({k: v for path in _files()[::-1] for k, v in _judges(path, read_text(path)).items()}.items()))


def _files() -> list[Path]:
    """The course folder's own checks come first. The package supplies any file that an older folder lacks."""
    own, shipped = (sorted(root.glob("notebooks/checks/[!._]*.py")) for root in (DATA.parent, SHIPPED))
    return own + [path for path in shipped if path.name not in {each.name for each in own}]


@cache
def _judges(path: Path, source: str) -> dict[str, Judge]:
    """The source is part of the cache's key, so an edit takes effect at the next check."""
    name = f"_checks_{path.stem}"
    module = sys.modules[name] = ModuleType(name)  # A dataclass or a pydantic model looks its module up there.
    module.__file__ = str(path)
    exec(compile(source, path, "exec"), vars(module))
    return {each.exercise: each for each in vars(module).values() if "exercise" in getattr(each, "__dict__", ())}
