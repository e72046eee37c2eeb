"""Write a new folder or zip: all of it or none."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_course.workspace.course import CourseError


def write_new(place: Path, files: Mapping[str, bytes], as_zip: bool = False) -> None:
    if place.is_file() or (place.is_dir() and any(place.iterdir())):
        raise CourseError(f"{place} is already there, and was left alone. Choose a new name.")
    place.parent.mkdir(parents=True, exist_ok=True)
    # An empty folder may be somebody's working folder, so it is filled and not replaced.
    with TemporaryDirectory(prefix=".writing-", dir=place if place.is_dir() else place.parent) as scratch:
        draft = Path(scratch, "draft")
        if as_zip:
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in sorted(files.items()):
                    archive.writestr(f"{place.stem}/{name}", content)
        else:
            for name, content in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)
        if place.is_dir():
            for part in draft.iterdir():
                part.rename(place / part.name)
        else:
            draft.rename(place)
