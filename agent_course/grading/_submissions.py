"""Find who handed in what."""

from pathlib import Path

from tool_runtime.errors import Explained

_NOT_THEIR_WORK = ("solutions", "__MACOSX")  # A student may hand in the whole course folder.


def find_submissions(folder: Path) -> dict[str, list[Path]]:
    """Each student's notebooks. A student is named by a sub-folder, or by a notebook directly in the folder."""
    found: dict[str, list[Path]] = {}
    try:
        entries = sorted(folder.iterdir(), key=lambda path: path.name.casefold())
    except OSError as problem:
        fix = "Name the folder that holds the notebooks."
        raise Explained(f"Cannot read the folder {folder}: {problem.strerror}. {fix}") from None
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            continue
        if entry.is_dir():
            found.setdefault(entry.name, []).extend(
                path
                for path in sorted(entry.rglob("*.[iI][pP][yY][nN][bB]"))
                if not any(part.startswith(".") or part in _NOT_THEIR_WORK for part in path.relative_to(entry).parts)
            )
        elif entry.suffix.lower() == ".ipynb":
            found.setdefault(entry.stem, []).append(entry)
    return found
