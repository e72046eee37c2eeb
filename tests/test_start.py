"""start.py's decisions, on a real but empty virtual environment. Only the slow test installs anything."""

import ast
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import time
import tomllib
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
FOLDER = "meu curso \u00e9 bom"


@pytest.fixture
def start(tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("start", ROOT / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.ROOT = tmp_path.resolve() / FOLDER
    (module.ROOT / "agent_course").mkdir(parents=True)
    for name in ("requirements.txt", "pyproject.toml", "start.py", "agent_course/__init__.py"):
        shutil.copy(ROOT / name, module.ROOT / name)
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    return module


def site_of(start):
    return Path(start.inspect(start.ROOT / ".venv")["site"])


@pytest.fixture
def installs(start):
    """Replaces the downloads with a stand-in, and lists what was asked of it as (dev, afresh)."""
    calls = []

    def make_venv(env):
        venv.create(env, symlinks=not start.WINDOWS)
        (site_of(start) / "pip.py").write_text("print('pip')")

    def install_packages(env, dev, afresh):
        calls.append((dev, afresh))
        (site_of(start) / "typer").mkdir(exist_ok=True)
        (site_of(start) / "_agent_course.pth").write_text(str(start.ROOT), encoding="utf-8")
        return True

    start.make_venv, start.install_packages = make_venv, install_packages
    return calls


def prepare(start, dev=False):
    start.prepare(start.ROOT / ".venv", dev)


def test_a_second_start_installs_nothing_and_test_packages_come_only_on_request(start, installs, capsys):
    for dev in (False, False, True, True, False):
        prepare(start, dev)
    assert installs == [(False, False), (True, False)]
    assert capsys.readouterr().out == ""


def change_pins(start):
    with (start.ROOT / "requirements.txt").open("a") as file:
        file.write("extra==1\n")


def move(start):
    start.ROOT = start.ROOT.rename(start.ROOT.with_name("moved"))


@pytest.mark.parametrize(
    ("mishap", "afresh"),
    [
        (change_pins, False),
        (move, True),
        (lambda start: (site_of(start) / "typer").rmdir(), True),
        (lambda start: Path(start.python_in(start.ROOT / ".venv")).unlink(), True),
        (lambda start: (start.ROOT / ".venv" / start.RECORD).write_text('{"fini'), True),
    ],
)
def test_a_mishap_is_repaired_once(start, installs, mishap, afresh):
    prepare(start)
    mishap(start)
    prepare(start)
    prepare(start)
    assert installs[1:] == [(False, afresh)]


def test_an_interrupted_install_is_done_again(start, installs):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    working, start.install_packages = start.install_packages, interrupt
    with pytest.raises(SystemExit, match="130"):
        start.main([])
    start.install_packages = working
    prepare(start)
    assert installs == [(False, True)]


def test_failing_to_add_the_test_packages_leaves_the_course_usable(start, installs):
    prepare(start)
    start.install_packages = lambda *arguments: False
    with pytest.raises(SystemExit, match="needs the internet"):
        prepare(start, dev=True)
    prepare(start)


def test_two_starts_at_once_install_once(start, installs):
    quick = start.install_packages
    start.install_packages = lambda *arguments: time.sleep(0.3) or quick(*arguments)
    with ThreadPoolExecutor() as pool:
        list(pool.map(prepare, [start, start]))
    assert len(installs) == 1


def test_an_accented_folder_is_importable_whatever_the_systems_encoding(start, installs):
    prepare(start)
    assert (site_of(start) / "_agent_course.pth").read_bytes().isascii()
    assert Path(start.inspect(start.ROOT / ".venv")["course"]).parents[1] == start.ROOT


@pytest.mark.parametrize(("pinned", "installs_in_all"), [(True, 1), (False, 2)])
def test_an_environment_built_another_way_is_kept_if_it_matches_the_pins(start, installs, pinned, installs_in_all):
    prepare(start)
    (start.ROOT / ".venv" / start.RECORD).unlink()
    (site_of(start) / f"typer-{dict(start.pins())['typer'] if pinned else '0.1'}.dist-info").mkdir()
    prepare(start)
    assert len(installs) == installs_in_all


@pytest.mark.parametrize(
    ("name", "holds", "used"),
    [
        ("agent-course", [], True),
        ("renamed", ["lib/python3.12/site-packages/agent_course-0.1.0.dist-info"], True),
        ("another-project", [], False),
        ("base", ["condabin", "lib/python3.12/site-packages/agent_course-0.1.0.dist-info"], False),
    ],
)
def test_only_the_courses_own_conda_environment_replaces_venv(start, tmp_path, monkeypatch, name, holds, used):
    for folder in ("conda-meta", *holds):
        (tmp_path / name / folder).mkdir(parents=True)
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / name))
    assert start.choose_environment() == (tmp_path / name if used else start.ROOT / ".venv")


def test_pips_settings_reach_uv_unless_uv_has_its_own(start, tmp_path, monkeypatch):
    for name in ("UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "SSL_CERT_FILE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("UV_INSECURE_HOST", "mine.invalid")
    settings = {
        ":env:.index-url": "https://first.invalid/simple",
        "global.index-url": "https://second.invalid/simple",
        "global.extra-index-url": f"{(tmp_path / 'gone').as_uri()}\n{tmp_path.as_uri()}",
        "global.trusted-host": "theirs.invalid",
        "install.cert": "C:\\School\\ca.pem",
    }
    variables = start.uv_variables("\n".join(f"{name}={value!r}" for name, value in settings.items()))
    assert variables["UV_INDEX_URL"] == "https://first.invalid/simple"
    assert variables["UV_EXTRA_INDEX_URL"] == tmp_path.as_uri()
    assert variables["UV_INSECURE_HOST"] == "mine.invalid"
    assert variables["SSL_CERT_FILE"] == "C:\\School\\ca.pem"


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        ([], ["agent_course", "lab"]),
        (["--port", "9000"], ["agent_course", "lab", "--port", "9000"]),
        (["ask", "a b"], ["agent_course", "ask", "a b"]),
        (["test", "-k", "x"], ["pytest", "-n", "auto", "-k", "x"]),
    ],
)
def test_arguments_are_passed_on(start, arguments, ending):
    assert start.command_for(arguments)[-len(ending) :] == ending


def refusal(start, pretence):
    code = f"import runpy, sys; {pretence}; runpy.run_path('start.py', run_name='__main__')"
    done = subprocess.run([sys.executable, "-c", code], cwd=start.ROOT, capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    return done.stderr


def test_an_old_python_can_read_the_file_and_is_told_what_to_do(start):
    tree = ast.parse((ROOT / "start.py").read_text(encoding="ascii"), feature_version=(3, 7))
    for node in ast.walk(tree):
        assert not isinstance(node, ast.JoinedStr | ast.AnnAssign)
        assert not any(isinstance(item, ast.Starred) for item in getattr(node, "elts", ()))
        assert not getattr(node, "annotation", None) and not getattr(node, "returns", None)
    assert "3.11 or newer, and this is Python 3.9" in refusal(start, "sys.version_info = (3, 9, 6)")


def test_a_python_too_new_for_the_pins_is_told_which_to_use_and_nothing_is_made(start):
    major, minor = start.NEWEST_PYTHON
    said = refusal(start, f"sys.version_info = ({major}, {minor + 1}, 0)")
    assert f"Python {major}.{minor + 1} is too new" in said and f"python{major}.{minor} start.py" in said
    assert not (start.ROOT / ".venv").exists()


def test_a_python_too_new_can_still_start_and_update_an_environment_made_by_another(start, installs):
    prepare(start)
    start.NEWEST_PYTHON = (3, 0)
    prepare(start, dev=True)
    assert installs == [(False, False), (True, False)]


def test_a_python_without_venv_is_told_what_to_install(start):
    assert "-venv" in refusal(start, "sys.modules['ensurepip'] = None")


def test_every_dependency_has_a_pin_that_satisfies_it(start):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = dict(start.pins())
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    extras = [line for line in extras if not line.startswith(project["name"])]  # One extra may name the others.
    for needed in map(Requirement, [*project["dependencies"], *extras, "uv"]):
        assert needed.specifier.contains(pins[needed.name.replace("_", "-")]), needed


@pytest.mark.slow
def test_a_fresh_copy_fails_plainly_with_no_index_then_installs_and_survives_a_move(tmp_path):
    def run(folder, *arguments, **variables):
        env = {**os.environ, "CONDA_PREFIX": "", "UV_COMPILE_BYTECODE": "0", **variables}
        command = [sys.executable, str(folder / "start.py"), *arguments]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, errors="replace")

    # No hidden files: a student may have renamed .env.example.
    folder = shutil.copytree(ROOT, tmp_path / FOLDER, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    failed = run(folder, "doctor", PIP_NO_INDEX="1", PIP_FIND_LINKS=str(tmp_path))
    assert failed.returncode == 1 and "needs the internet" in failed.stderr and "Traceback" not in failed.stderr

    first = run(folder, "ask", "What is 17*6?", "--json")
    assert first.returncode == 0, first.stderr
    assert "102" in json.loads(first.stdout)["answer"]
    assert not list(folder.glob(".venv/**/site-packages/pytest"))
    assert run(folder, "--help").stderr == ""

    moved = run(folder.rename(tmp_path / "elsewhere"), "doctor")
    assert moved.returncode == 0 and "has moved" in moved.stderr, moved.stdout + moved.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Making a link needs special rights")
def test_a_link_to_somebody_elses_folder_is_left_untouched(start, tmp_path):
    (tmp_path / "other" / "lib").mkdir(parents=True)
    (start.ROOT / ".venv").symlink_to(tmp_path / "other")
    with pytest.raises(SystemExit, match="Nothing there was touched"):
        prepare(start)
    assert [path.name for path in (tmp_path / "other").rglob("*")] == ["lib"]
