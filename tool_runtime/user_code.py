"""Run a user's Python file, and find their own line in an error's traceback."""

import sys
from collections.abc import Callable
from pathlib import Path
from traceback import FrameSummary, extract_tb
from types import ModuleType


def run_file(path: Path, source: str, name: str) -> ModuleType:
    """The file as a module. It raises whatever the file does."""
    module = sys.modules[name] = ModuleType(name)  # A dataclass or a pydantic model looks its module up there.
    module.__file__ = str(path)
    exec(compile(source, path, "exec"), vars(module))
    return module


def last_frame(error: BaseException, is_theirs: Callable[[str], object] = bool) -> FrameSummary | None:
    """The last line that the error passed through, in the files whose names `is_theirs` accepts."""
    return next((frame for frame in reversed(extract_tb(error.__traceback__)) if is_theirs(frame.filename)), None)


def faulty_line(error: BaseException, is_theirs: Callable[[str], object]) -> FrameSummary | None:
    """Like `last_frame`, but it also finds a line that could not be compiled, and so never ran."""
    if isinstance(error, SyntaxError) and error.filename and is_theirs(error.filename):
        return FrameSummary(error.filename, error.lineno, "", line=error.text)
    return last_frame(error, is_theirs)
