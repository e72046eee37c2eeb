"""A message names a command that works as the course was installed, from where the user is."""

import shlex
import sys
from unittest.mock import Mock

import nbformat
import pytest
from typer.testing import CliRunner

from agent_course import load_model, load_trace
from agent_course.cli import _app
from agent_course.text import commands
from agent_course.workspace import doctor as _doctor
from agent_course.workspace import notebooks as _notebooks


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The folder that holds the package. It has no start.py, as after `pip install`."""
    folder = tmp_path / "my course"
    folder.mkdir()
    monkeypatch.setattr(commands, "CHECKOUT", folder)
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def checkout(home, monkeypatch):
    (home / "start.py").touch()
    (home / "pyproject.toml").touch()
    monkeypatch.setattr(commands, "sys", Mock(prefix=str(home / ".venv"), platform="linux"))
    return home


def messages(monkeypatch):
    """Messages that name a command, from each part of the course."""
    nbformat.write(nbformat.v4.new_notebook(), "empty.ipynb")
    monkeypatch.setattr(_notebooks._Client, "execute", Mock(side_effect=OSError("no kernel")))
    yield _notebooks.run_notebook("empty.ipynb").error
    for read in (load_trace, lambda name: load_model(f"replay:{name}")):
        with pytest.raises(ValueError) as caught:
            read("empty.ipynb")
        yield str(caught.value)
    for arguments in (["ask", " "], ["ask", "Hi", "--nope"], ["init", " "]):
        yield CliRunner().invoke(_app, arguments).output


def doctors_fix(monkeypatch):
    monkeypatch.setattr(_doctor, "CHECKS", {"Kernel": Mock(side_effect=ImportError)})
    return next(_doctor.examine())[1].fix


def test_an_installed_package_never_names_start_py(home, monkeypatch):
    for message in messages(monkeypatch):
        assert "agent-course " in message and "start.py" not in message
    assert "pip install" in doctors_fix(monkeypatch) and "start.py" not in doctors_fix(monkeypatch)


@pytest.mark.parametrize("inside", [True, False])
def test_a_checkout_names_start_py_as_it_is_reached_from_here(checkout, monkeypatch, inside):
    if inside:
        monkeypatch.chdir(checkout)
    script = "start.py" if inside else shlex.quote(str(checkout / "start.py"))
    for message in (*messages(monkeypatch), doctors_fix(monkeypatch)):
        assert f"python3 {script} " in message


def test_init_names_the_command_that_works_in_the_new_folder(checkout, monkeypatch, tmp_path):
    monkeypatch.chdir(checkout)
    said = CliRunner().invoke(_app, ["init", str(tmp_path / "new")]).output
    assert f"python3 {shlex.quote(str(checkout / 'start.py'))} lab" in said


def test_a_checkout_in_an_environment_of_ones_own_names_the_installed_command(checkout):
    commands.sys.prefix = sys.prefix
    assert commands.command("doctor") == "agent-course doctor"


def test_windows_has_its_own_launcher_and_quotes(checkout):
    commands.sys.platform = "win32"
    assert commands.command("doctor") == f'py "{checkout / "start.py"}" doctor'
