"""Write the list of the course's files again: `python -m tests.support.shipped`. Git must know of a new file first."""

import json
import re
import subprocess
from pathlib import Path

from agent_course.settings.shipped import LIST, PACKAGES, as_text, cell_checksum, checksum, outputs_checksum

ROOT = Path(__file__).resolve().parents[2]
COURSE = ("notebooks", "data", "docs", ".env.example", ".gitignore", "LICENSE", "README.*")
INSTALLER = ("start.py", "colab.py", "hatch_build.py", "pyproject.toml", "requirements.txt", ".devcontainer")


def entry(name):
    if re.fullmatch(r"notebooks/[^/]+\.ipynb", name):
        cells = json.loads(content := (ROOT / name).read_bytes())["cells"]
        code = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
        return {
            "cells": " ".join(cell_checksum(each) for each in code if each.strip()),
            "outputs": outputs_checksum(content),
        }
    if name.startswith((*PACKAGES, "notebooks/solutions/")) or name.endswith((".py", ".po")):
        return {}
    return checksum((ROOT / name).read_bytes())


def current(*options):
    """The list's text, for the files that git knows, as they are in the working tree."""
    command = ["git", "ls-files", "-z", *options, "--", *PACKAGES, *COURSE, *INSTALLER]
    names = subprocess.run(command, cwd=ROOT, capture_output=True, check=True, encoding="utf-8").stdout.split("\0")
    return as_text({name: entry(name) for name in names if (ROOT / name).is_file()} | {LIST: {}})


if __name__ == "__main__":
    (ROOT / LIST).write_text(current(), encoding="utf-8", newline="\n")
    print(f"Wrote {LIST}.")
