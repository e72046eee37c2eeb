"""An instructor's folder to try commands in: a clone, or a folder that `init` made from an installed package."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from typer.testing import CliRunner

from agent_course.authoring import editions as _editions
from agent_course.cli import _app
from agent_course.exercises import _finding
from agent_course.export import _project_files
from agent_course.settings import shipped
from agent_course.text import editions
from agent_course.workspace import course as _course
from tests.support.shipped import ROOT, current

PRIVATE = "Zelinda Prata"  # A fictional pupil.


@pytest.fixture(scope="session")
def download(tmp_path_factory):
    """The course as it is now, with a list of its own, so that these tests do not depend on the list being fresh."""
    folder = tmp_path_factory.mktemp("download").resolve()
    text = current("--cached", "--others", "--exclude-standard") if (ROOT / ".git").exists() else None
    for name in json.loads(text)["files"] if text else shipped.listed():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    if text:
        (folder / shipped.LIST).write_text(text, encoding="utf-8")
    return folder


def work_in(root, kit, monkeypatch):
    for module in (shipped, _course):
        monkeypatch.setattr(module, "CHECKOUT", kit)
    for module in (shipped, _course, _finding, editions, _editions):
        monkeypatch.setattr(module, "SHIPPED", kit)
    for module in (_finding, _project_files, editions):
        monkeypatch.setattr(module, "COURSE", root)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.chdir(root)
    shipped.listed.cache_clear()


@pytest.fixture
def clone(download, tmp_path, monkeypatch):
    root = shutil.copytree(download, tmp_path.resolve() / "my course")
    work_in(root, root, monkeypatch)
    yield root
    shipped.listed.cache_clear()


@pytest.fixture
def folder(download, tmp_path, monkeypatch):
    (root := tmp_path.resolve() / "my course").mkdir()
    work_in(root, download, monkeypatch)
    _course.copy_course(root)
    yield root
    shipped.listed.cache_clear()


def command(*arguments, status=0):
    result = CliRunner().invoke(_app, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def refused(*arguments):
    """What the command says, having written nothing to ../out."""
    said = command(*arguments, status=2)
    assert not Path("../out").exists()
    return said


def paste(said):
    """Run the command that a refusal ends with."""
    words = [word.strip('"') for word in shlex.split(said.splitlines()[-1], posix=sys.platform != "win32")]
    return command(*words[next(n for n, word in enumerate(words) if word in ("handout", "export")) :])


def plant(name, content=PRIVATE):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def lesson(name, *cells):
    """A cell that starts with "# " is Markdown."""
    new = nbformat.v4
    made = [(new.new_markdown_cell if cell.startswith("# ") else new.new_code_cell)(cell) for cell in cells]
    return plant(f"notebooks/{name}.ipynb", nbformat.writes(new.new_notebook(cells=made)))


def files_in(folder="../out"):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def leaks(folder="../out"):
    return [name for name, content in files_in(folder).items() if PRIVATE.encode() in content]
