"""Submissions to grade, and the files that come back. All names are fictional."""

import csv
import io
import json
import zipfile
from pathlib import Path

from typer.testing import CliRunner

from agent_course.cli import _app

RIGHT = 'from agent_course import check\ncheck("00.1", {"expression": "(38 + 22) * 1.15 / 3"})'
WRONG = 'from agent_course import check\ncheck("00.1", {"expression": "38 + 22"})'


def notebook(*sources, outputs=()):
    """A cell that starts with "md:" is Markdown."""
    cells = [
        {"cell_type": "markdown", "source": source[3:]}
        if source.startswith("md:")
        else {"cell_type": "code", "source": source, "outputs": list(outputs)}
        for source in sources
    ]
    return json.dumps({"cells": cells})


def write(path, *sources, outputs=()):
    (path := Path(path)).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(notebook(*sources, outputs=outputs), encoding="utf-8")
    return path


def zipped(files, encoding=None):
    """With an `encoding`, the names are in it and the zip does not say so, as when Windows makes one."""

    class Member(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), self.flag_bits

    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(Member(name) if encoding else name, content)
    return data.getvalue()


def grade(*arguments, status=0):
    result = CliRunner().invoke(_app, ["grade", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def rows_of(path, key="student"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}
