"""The list of the files that come with the course. It tells them from an instructor's, even in a clone.

Data, pages and pictures are listed with a checksum, so an edited one is no longer the course's. Code, lessons and
catalogues are there to be edited, and are known by their names.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from agent_course.text.commands import CHECKOUT
from tool_runtime.errors import Explained
from tool_runtime.paths import SHIPPED, own_helpers

LIST = "agent_course/settings/shipped.json"
VERSION = 1
PACKAGES = ("agent_course/", "helpers/", "tool_runtime/")
# The lines that the `address` command puts at the top of a lesson's first cell.
COLAB = re.compile(r'(?s)\Aimport sys\n\nif "google\.colab".*?/colab\.py"\)\n+')

Entry = dict[str, Any]  # "sha256" and "size", or a lesson's "cells" and "outputs", or nothing.


@cache
def listed() -> Mapping[str, Entry]:
    """Each file by its path in a clone."""
    try:
        found = json.loads((CHECKOUT / LIST).read_bytes())
        if found["version"] == VERSION:
            return dict(found["files"])
    except (OSError, ValueError, LookupError, TypeError):
        pass
    raise Explained(f"{CHECKOUT / LIST} is missing or damaged. Download or install the course again.")


def as_text(files: Mapping[str, Entry]) -> str:
    """The list's own file, with one line for each entry, so that git can merge it."""
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in sorted(files.items()))
    return f'{{"version": {VERSION}, "files": {{\n{lines}\n}}}}\n'


def installed(name: str) -> Path:
    """Where the kit that is running keeps a listed file. In a clone, that is the instructor's own folder."""
    if name.startswith("helpers/") and (own := own_helpers()):
        return own.parent / name
    return (CHECKOUT if name.startswith(PACKAGES) else SHIPPED) / name


def checksum(content: bytes) -> Entry:
    return {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content)}


def as_shipped(name: str, path: Path) -> bytes | None:
    """The listed file's very bytes, if `path` still holds them: alone, or before lines that were added since."""
    if "sha256" not in (entry := listed().get(name, {})) or not path.is_file():
        return None
    with path.open("rb") as file:
        start = file.read(2 * entry["size"])
    forms = (form[: entry["size"]] for form in (start, start.replace(b"\r\n", b"\n")))  # Git on Windows adds the \r.
    return next((form for form in forms if checksum(form) == entry), None)


def cell_checksum(code: str) -> str:
    return hashlib.sha256(COLAB.sub("", code).strip().encode("utf-8", "replace")).hexdigest()[:12]


def outputs_checksum(notebook: bytes) -> str:
    outputs = [cell["outputs"] for cell in json.loads(notebook)["cells"] if cell.get("outputs")]
    return cell_checksum(json.dumps(outputs, sort_keys=True))


def cell_checksums(lesson: str) -> list[str]:
    """Of a listed lesson's code cells, in order."""
    return listed().get(lesson, {}).get("cells", "").split()
