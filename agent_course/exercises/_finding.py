"""Find an exercise's check in notebooks/checks/."""

from collections.abc import Collection
from functools import cache
from pathlib import Path

from agent_course.exercises._authoring import Exercise, declared
from agent_course.settings.shipped import listed
from tool_runtime.errors import BadText, Explained
from tool_runtime.files import read_text
from tool_runtime.paths import COURSE, SHIPPED
from tool_runtime.user_code import faulty_line, run_file

MISTAKE = "The check itself has a mistake"


class ChecksError(Explained, ValueError):
    """There is no such exercise, or its file of checks has a mistake."""


def find(label: str) -> Exercise:
    return locate(label)[1]


def locate(label: str) -> tuple[Path, Exercise]:
    """A file that names the label is tried first, since each imports what its own lesson needs."""
    mistakes, labels = list[ChecksError](), list[str]()
    sources, damaged = dict[Path, str](), list[ChecksError]()
    for path in _files():
        try:
            sources[path] = read_text(path)
        except BadText as problem:
            damaged.append(ChecksError(f"{MISTAKE}, in {problem}"))
    for path, source in sorted(sources.items(), key=lambda each: str(label) not in each[1]):
        try:
            found = {each.label: each for each in load(path, source)}
        except ChecksError as mistake:
            mistakes += [mistake] if str(label) in source else []
            continue
        if label in found:
            return path, found[label]
        labels += found
    if mistakes or damaged:
        raise [*mistakes, *damaged][0]
    known = [each for each in labels if each.startswith(f"{str(label).partition('.')[0]}.")] or labels
    raise ChecksError(f"There is no exercise {label!r}. Use one of these, in quotes: {', '.join(sorted(known))}.")


def exercises() -> dict[str, Exercise]:
    """Every exercise in the course, by its label. A file with a mistake costs only its own."""
    return dict(sorted(_load_all(_files())[0].items()))


def hidden_files() -> list[Path]:
    """The checks that only `grade` runs."""
    return sorted(COURSE.glob("notebooks/checks/hidden/[!._]*.py"))


def mistakes(labels: Collection[str] | None = None) -> list[str]:
    """A sentence on each file of checks that cannot be loaded, or on each of these labels that cannot be checked."""
    if labels is None:
        return _load_all(_files() + hidden_files())[1]
    found = []
    for label in labels:
        try:
            find(label)
        except ChecksError as mistake:
            found.append(str(mistake))
    return list(dict.fromkeys(found))


def _load_all(paths: list[Path]) -> tuple[dict[str, Exercise], list[str]]:
    loaded: dict[str, Exercise] = {}
    found = []
    for path in paths:
        try:
            loaded = {each.label: each for each in load(path, read_text(path))} | loaded
        except ChecksError as mistake:
            found.append(str(mistake))
        except BadText as problem:
            found.append(f"{MISTAKE}, in {problem}")
    return loaded, found


def _files() -> list[Path]:
    """The first file with a label has it. So an instructor's keep their labels when the course gains a lesson.

    The package supplies any file that an older folder lacks.
    """
    own, shipped = (sorted(root.glob("notebooks/checks/[!._]*.py")) for root in (COURSE, SHIPPED))
    own.sort(key=lambda path: f"notebooks/checks/{path.name}" in listed())
    return own + [path for path in shipped if path.name not in {each.name for each in own}]


@cache
def load(path: Path, source: str) -> tuple[Exercise, ...]:
    """The source is part of the cache's key, so an edit takes effect at the next check."""
    start = len(declared)
    try:
        run_file(path, source, f"_checks_{path.parent.name}_{path.stem}")
        return tuple(declared[start:])
    except (Exception, SystemExit) as error:
        raise ChecksError(mistake_in(str(path), error)) from None
    finally:
        del declared[start:]


def mistake_in(file: str, error: BaseException) -> str:
    what = error.msg if isinstance(error, SyntaxError) else " ".join(str(error).split())[:300]
    frame = faulty_line(error, lambda each: each == file)
    name = "hidden/" * (Path(file).parent.name == "hidden") + Path(file).name
    return (
        f"{MISTAKE}, in notebooks/checks/{name}, line {frame.lineno if frame else '?'}: "
        f"{type(error).__name__}: {what}. Fix that line, or tell your instructor."
    )
