"""Where the course's own data lives."""

import os
from pathlib import Path

from tool_runtime.files import expanded

HANDOUT = "handout.json"  # It marks a course folder that has only some of the lessons.
_BESIDE = Path(__file__).resolve().parents[1]

# The files that came with this package. A wheel keeps them in a folder of their own.
SHIPPED = _BESIDE / "agent_course_files" if (_BESIDE / "agent_course_files").is_dir() else _BESIDE


def _find_data() -> Path:
    """The data of the course folder that you are working in, which is what lessons call ../data, or else our own."""
    signs = ("notebooks/00_start_here.ipynb", "data/questions.jsonl", "data/samples", "data/school")
    try:
        here = Path.cwd()
        for folder in (here, *here.parents):
            if all((folder / sign).exists() for sign in signs) or all((folder / n).exists() for n in (HANDOUT, "data")):
                return folder / "data"
    except OSError:  # The working folder has been deleted, or is not ours to read.
        pass
    return SHIPPED / "data"


DATA = _find_data()


def course_path(name: str | Path = "") -> Path:
    """A file or folder of the course, such as "data/school". What a course folder lacks comes from the package."""
    own, shipped = DATA.parent / name, SHIPPED / name
    return shipped if shipped.exists() and not own.exists() else own


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    named = os.environ.get("COURSE_CACHE", "").strip().strip("\"'")
    return expanded(named).absolute() if named else user_cache_path("agent-course", appauthor=False)
