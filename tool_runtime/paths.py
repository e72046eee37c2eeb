"""Where the course's own data lives."""

import os
from contextlib import suppress
from pathlib import Path

from tool_runtime.files import expanded

FIRST_LESSON = "notebooks/00_start_here.ipynb"
HANDOUT = "handout.json"  # It marks a course folder that has only some of the lessons.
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


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    named = os.environ.get("COURSE_CACHE", "").strip().strip("\"'")
    return expanded(named).absolute() if named else user_cache_path("agent-course", appauthor=False)
