"""The source archive, the wheel built from it, and the course installed from that wheel outside the checkout."""

import io
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from agent_course.workspace.course import FIRST_LESSON, copy_course
from tests.support.browser import running_lab
from tests.support.lessons import Ran, execute
from tests.support.shipped import INSTALLER

ROOT = Path(__file__).resolve().parents[1]
STRAYS = (
    ".env",
    "notebooks/.env",
    "notebooks/Untitled.ipynb",
    "notebooks/04_custom_tool_solution.ipynb",
    "notebooks/checks/exam.py",
    "data/school/class_9b.csv",
    "docs/exam.md",
    "notebooks/00_start_here-Copy1.ipynb",
    "notebooks/.ipynb_checkpoints/00_start_here-checkpoint.ipynb",
    "scratch/lesson_12/README.md",
    "data/recordings/some-model/weights.bin",
    "helpers/__pycache__/stray.pyc",
)
AGENT = """\
from helpers.agents import build_agent
from helpers.tools import advisor_tools


def make_agent(llm):
    return build_agent(llm, advisor_tools())
"""


def run(folder, *command, status=0):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env |= {"PYTHONUTF8": "1", "UV_COMPILE_BYTECODE": "0"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The sdist of an untidy checkout, and the wheel of that sdist."""
    folder = tmp_path_factory.mktemp("build")
    unwanted = shutil.ignore_patterns(".git", ".venv", ".env", ".*cache", "__pycache__", "tests", "SmolLM2-*", "dist")
    checkout = shutil.copytree(ROOT, folder / "checkout", ignore=unwanted)
    for name in STRAYS:
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).write_text("stray")
    run(checkout, sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder)
    (sdist,) = folder.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        archive.extractall(folder, filter="data")
    source = folder / sdist.name.removesuffix(".tar.gz")
    run(source, sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder)
    (wheel,) = folder.glob("*.whl")
    return checkout, source, wheel


def test_the_archives_hold_the_whole_course_and_nothing_stray(built, tmp_path):
    checkout, source, wheel = built
    assert not files_in(source) & set(STRAYS)
    assert {"start.py", "requirements.txt", "environment.yml"} <= files_in(source)

    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    tidy = {name for name in files_in(checkout) - set(STRAYS) if "/." not in name}
    code = {name for name in tidy if name.startswith(("agent_course/", "helpers/", "tool_runtime/"))}
    copied = {name for name in copy_course(tmp_path)[0] if not name.startswith("helpers/")}
    kit = {name for name in files_in(checkout) if name.startswith(INSTALLER)}
    [kernel_settings] = [name for name in packed if name.endswith(".data/data/etc/ipython/ipython_kernel_config.json")]
    assert packed == code | {f"agent_course_files/{name}" for name in copied | kit} | {kernel_settings}
    assert {name for name in tidy if name.startswith(("data/", "docs/", "notebooks/images/"))} <= copied


@pytest.fixture(scope="module")
def installed(built, tmp_path_factory):
    """An environment that holds the wheel, its Python, and its `agent-course`."""
    tmp_path = tmp_path_factory.mktemp("installed").resolve()
    env = tmp_path / "env"
    venv.create(env, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": env, "platbase": env})
    python, command = Path(paths["scripts"], Path(sys.executable).name), Path(paths["scripts"], "agent-course")
    run(tmp_path, sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", built[2])
    # Borrow the dependencies. A folder added this way has its .pth files, which lead to the checkout, ignored.
    borrow = f"import sys; sys.path.append({sysconfig.get_path('purelib')!a})\n"
    Path(paths["purelib"], "borrowed.pth").write_text(borrow, encoding="ascii")
    return env, python, command


@pytest.mark.slow
def test_an_installed_wheel_runs_init_a_lesson_ask_and_lab(installed, tmp_path, monkeypatch):
    tmp_path, (env, python, command) = tmp_path.resolve(), installed
    monkeypatch.setenv("JUPYTERLAB_DIR", str(Path(sys.prefix, "share/jupyter/lab")))

    assert "agent-course init" in run(tmp_path, command, "run", "00", status=2)
    answer = json.loads(run(tmp_path, command, "ask", "What is 17*6?", "--json"))
    assert answer["tool_calls"][0]["result"].endswith("= 102")

    run(tmp_path, command, "init", "my course")
    course = tmp_path / "my course"
    probe = "import agent_course, helpers, sys; print(agent_course.__file__, helpers.__file__, *sys.path, sep='\\n')"
    first, second, *search_path = map(Path, run(course, python, "-c", probe).splitlines())
    assert first.is_relative_to(env) and second.is_relative_to(course) and ROOT not in search_path
    assert "1 of 1 passed" in run(course, command, "run", "00")

    monkeypatch.setattr(sys, "executable", str(python))
    with running_lab(course) as lab:
        opener = build_opener(ProxyHandler({}))
        with opener.open(f"{lab.url}/api/contents/{FIRST_LESSON}?token={lab.token}", timeout=60) as reply:
            assert json.load(reply)["content"]["cells"]
        with opener.open(lab.link, timeout=60) as reply:
            assert b"jupyter-config-data" in reply.read()


@pytest.mark.slow
def test_an_installed_wheel_has_every_edition_and_builds_a_site(installed, tmp_path):
    run(tmp_path, installed[2], "init", "mine", "--language", "pt-BR")
    run(tmp_path, installed[2], "init", "mine", "--language", "zh-CN")
    run(tmp_path / "mine", installed[2], "site", "../site", "04")
    for name in ("mine/notebooks/04_custom_tool.ipynb", "site/pt-BR/notebooks/04_custom_tool.html"):
        assert "Exercício 04.1" in (tmp_path / name).read_text(encoding="utf-8")
    for name in ("mine/notebooks-zh-CN/04_custom_tool.ipynb", "site/zh-CN/notebooks/04_custom_tool.html"):
        assert "练习 04.1" in (tmp_path / name).read_text(encoding="utf-8")
    assert "Exercício" not in (tmp_path / "site/notebooks/04_custom_tool.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The first released course folder."""
    archive = subprocess.run(["git", "archive", "4d545c6", "notebooks", "data"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("This copy of the course has no git history, and so no released lessons.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder := tmp_path_factory.mktemp("released"), filter="data")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("number", [f"{number:02}" for number in range(17)])
def test_a_released_lesson_and_its_solutions_run_unchanged(released, number):
    for folder, verdict in [("notebooks", "not_done"), ("notebooks/solutions", "passed")]:
        [path] = (released / folder).glob(f"{number}_*.ipynb")
        outcome = execute(path, "practice")
        assert "failure" not in outcome, outcome["failure"]
        checks = Ran(**outcome).checks
        kept = checks.keys() - {"00.3", "16.1"}  # These are new exercises: see CHANGELOG.md.
        assert {checks[label] for label in kept} - {"not_judged"} == {verdict}  # Exercise 14.2 is prose.


@pytest.mark.slow
def test_the_released_course_folder_runs_from_the_wheel(installed, released):
    assert "2 of 2 passed" in run(released, installed[2], "run", "15", "solutions/15")


@pytest.mark.slow
def test_an_instructor_goes_from_the_wheel_to_an_import_file(installed, tmp_path):
    tmp_path, command = tmp_path.resolve(), installed[2]
    run(tmp_path, command, "init", "mine")
    course = tmp_path / "mine"
    (course / ".env").write_text("OPENAI_API_KEY=made-up-for-this-test\nCOURSE_MODEL=recorded\n")
    run(course, command, "new", "lab")
    assert "2 of 2 passed" in run(course, command, "run", "lab", "solutions/lab")
    run(course, command, "handout", "week 1.zip", "lab", "04")

    shutil.unpack_archive(course / "week 1.zip", tmp_path)
    given = tmp_path / "week 1"
    assert not [name for name in files_in(given) if "solutions/" in name or name.endswith(".env")]
    # The student's one command, with a real installation.
    assert "2 of 2 passed" in run(given, sys.executable, "start.py", "run")

    (given / "agent.py").write_text(AGENT)
    run(given, sys.executable, "start.py", "export", "agent.py", "project")
    assert (given / "project/toolkit/data/school/students.csv").is_file()

    starter = (given / "notebooks/lab.ipynb").read_text(encoding="utf-8")
    right = "return sorted(name for name in stock if not stock[name])"
    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as sent:
        sent.writestr("limaana_101_9001_lab.ipynb", starter.replace("return ...", right))
        sent.writestr("costarui_LATE_102_9002_lab-1.ipynb", starter.replace("return ...", "return list(stock)"))
        sent.writestr("valeeva_103_9003_lab.ipynb", starter)
    people = ["Lima, Ana", "Costa, Rui", "Vale, Eva", "Teixo, Iara"]
    rows = "".join(f'"{name}",{n},s{n},u{n},9A\n' for n, name in enumerate(people, 101))
    (tmp_path / "roster.csv").write_text(f"Student,ID,SIS User ID,SIS Login ID,Section\n  Points Possible,,,,\n{rows}")
    options = ["--roster", "../roster.csv", "--format", "canvas", "--lessons", "lab", "--feedback", "pages"]
    run(course, command, "grade", "../submissions.zip", *options)

    assert (course / "grades.csv").read_text(encoding="utf-8-sig").splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Agent course lab",
        "Points Possible,,,,,5",
        *(f"{row},{mark}" for row, mark in zip(rows.splitlines(), "3000", strict=True)),
    ]
    assert "I expected" in (course / "pages/class.html").read_text(encoding="utf-8")
