"""Where the course's own data lives."""

import os
import sys
from contextlib import suppress
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from tool_runtime.files import expanded

FIRST_LESSON = "notebooks/00_start_here.ipynb"
HANDOUT = "handout.json"  # It marks a course folder that has only some of the lessons.
HELPERS_VARIABLE = "_COURSE_HELPERS"  # Names the helpers for a process that works outside the course's folder.
_BESIDE = Path(__file__).resolve().parents[1]

# The files that came with this package. A wheel keeps them in a folder of their own.
SHIPPED = _BESIDE / "agent_course_files" if (_BESIDE / "agent_course_files").is_dir() else _BESIDE


def nearest_course() -> Path | None:
    """The course folder that you are working in."""
    with suppress(OSError):  # The working folder has been deleted, or is not ours to read.
        here = Path.cwd()
        for folder in (here, *here.parents):
            if (folder / FIRST_LESSON).is_file() or (folder / HANDOUT).is_file():
                return folder
    return None


COURSE = nearest_course() or SHIPPED
_NEEDED = ("data",) if (COURSE / HANDOUT).is_file() else ("data/questions.jsonl", "data/samples", "data/school")
DATA = (COURSE if all((COURSE / name).exists() for name in _NEEDED) else SHIPPED) / "data"  # What the tools read.


def course_path(name: str | Path = "") -> Path:
    """A file or folder of the course, such as "data/school". What a course folder lacks comes from the package."""
    own, shipped = COURSE / name, SHIPPED / name
    return shipped if shipped.exists() and not own.exists() else own


def own_helpers() -> Path | None:
    """The `helpers` that `init` put in the course folder. A clone or a hand-out has its own kit, and needs no other."""
    course = nearest_course()
    if course and (course / "helpers/__init__.py").is_file() and not (course / "tool_runtime").exists():
        return course / "helpers"
    return None


def prefer_own_helpers(loading: str) -> None:
    """Have the import of `helpers` that is running this file give the course folder's package in its place."""
    if not (own := os.environ.get(HELPERS_VARIABLE) or own_helpers()) or Path(loading).parent.samefile(own):
        return
    if (spec := spec_from_file_location("helpers", Path(own, "__init__.py"))) and spec.loader:
        sys.modules["helpers"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["helpers"])


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    named = os.environ.get("COURSE_CACHE", "").strip().strip("\"'")
    return expanded(named).absolute() if named else user_cache_path("agent-course", appauthor=False)
