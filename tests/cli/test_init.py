import errno
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agent_course.cli import _app
from agent_course.text import commands
from agent_course.workspace import course as _course
from tests.support.grading import RIGHT, rows_of, write
from tool_runtime.confinement import why_unconfinable

ROOT = Path(__file__).resolve().parents[2]
LESSON = _course.FIRST_LESSON


def command(*arguments):
    return CliRunner().invoke(_app, [str(each) for each in arguments])


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def course(tmp_path):
    folder = tmp_path.resolve() / "new" / "meu curso \u00e9"
    done = command("init", folder)
    assert done.exit_code == 0 and commands.command("lab", folder) in done.output and "Kept" not in done.output
    return folder


def test_whatever_a_lesson_links_to_or_opens_is_in_the_copy(course):
    assert (course / LESSON).read_bytes() == (ROOT / LESSON).read_bytes()
    named = {
        notebook.parent / path
        for notebook in course.glob("notebooks/**/*.ipynb")
        for path in re.findall(r"(?:(?<!\")\]\((?!\w+:)|(?=(?:\.\./)+data/))([\w./-]*\w)", notebook.read_text("utf-8"))
    }
    assert course / "notebooks/../helpers/agents/build.py" in named
    assert [path for path in named if not path.exists()] == []


def test_a_second_run_keeps_work_names_it_and_restores_what_is_missing(course):
    (course / LESSON).write_text("my work")
    (course / ".env").write_text("mine")
    before = contents(course)
    (course / "data/school/students.csv").unlink()
    done = command("init", course)
    assert contents(course) == before
    assert "Copied 1 file " in done.output and "Kept 1 file " in done.output and LESSON in done.output
    assert "Nothing to copy" in command("init", course).output


def test_stray_files_in_a_checkout_are_not_copied(course, tmp_path, monkeypatch):
    wanted = contents(course).keys()
    for name in (".env", "notebooks/Untitled.ipynb", "notebooks/00_a-Copy1.ipynb", "data/school/._students.csv"):
        (course / name).write_text("stray")
    monkeypatch.setattr(_course, "SHIPPED", course)
    assert command("init", tmp_path / "second").exit_code == 0
    assert contents(tmp_path / "second").keys() == wanted


def python(folder, *arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def edit(path, old, new):
    assert old in (text := path.read_text("utf-8"))
    path.write_text(text.replace(old, new), "utf-8")


@pytest.mark.parametrize("inside", [".", "notebooks", "notebooks/solutions"])
def test_in_the_copy_python_imports_the_copys_helpers_and_reads_its_data(course, inside):
    edit(course / "helpers/__init__.py", "(__file__)", "(__file__)\nMINE = 1")
    edit(course / "helpers/school/advice.py", "GOOD_MARK = 7", "GOOD_MARK = 9")
    code = "import helpers.school.fit, tool_runtime.paths as p\n"
    code += "print(helpers.MINE, helpers.school.fit.GOOD_MARK, ascii(p.DATA))"
    assert python(course / inside, "-c", code) == f"1 9 {course / 'data'!a}"


def test_the_commands_and_the_mcp_server_use_the_copys_helpers(course):
    edit(course / "helpers/tools/advisor/student_data.py", "who lives in", "Home town")
    assert "Home town" in python(course / "notebooks", "-P", "-m", "agent_course", "ask", "--json", "Ana's data?")
    client = """
import asyncio
from helpers.providers import mcp_tools
async def main():
    async with mcp_tools() as tools:
        print(ascii(await tools[0].ainvoke({"name": "Ana"})))
asyncio.run(main())
"""
    assert "Home town" in python(course / "notebooks", "-c", client)


def test_a_copy_for_reading_is_never_imported_and_init_moves_it_aside(course):
    (course / "helpers/__init__.py").unlink()
    (course / "helpers/documents.py").write_text("# A copy for reading. The lessons import the installed package\nmine")
    (course / "helpers-old-1").mkdir()
    old, code = contents(course / "helpers"), "import helpers.lookups as it; print(ascii(it.__file__))"
    assert python(course, "-c", code) == ascii(str(ROOT / "helpers/lookups.py"))
    said = command("init", course).output
    assert "helpers-old-2" in said and "Kept" not in said and contents(course / "helpers-old-2") == old
    assert python(course / "notebooks", "-c", code) == ascii(str(course / "helpers/lookups.py"))
    assert "Nothing to copy" in command("init", course).output


def test_a_file_in_the_way_is_named_and_left_alone(tmp_path):
    (tmp_path / "taken").write_text("mine")
    done = command("init", tmp_path / "taken")
    assert done.exit_code == 2 and "a file is in the way" in done.output
    assert contents(tmp_path) == {"taken": b"mine"}


@pytest.mark.parametrize("inside", [".", "notebooks/mine", "data"])
def test_the_course_is_not_copied_into_itself(course, monkeypatch, inside):
    monkeypatch.setattr(_course, "SHIPPED", course)
    before = contents(course)
    done = command("init", course / inside)
    assert done.exit_code == 2 and "Name a new folder" in done.output and contents(course) == before


def test_a_full_disk_leaves_no_half_file_to_be_kept_as_work(tmp_path, monkeypatch):
    def open_on_a_full_disk(path, mode="r", *rest, real=Path.open, **options):
        def write(content):
            raise OSError(errno.ENOSPC, "No space left on device")

        file = real(path, mode, *rest, **options)
        if mode == "wb":
            file.write = write
        return file

    monkeypatch.setattr(Path, "open", open_on_a_full_disk)
    done = command("init", tmp_path)
    assert done.exit_code == 2 and "No space left" in done.output and contents(tmp_path) == {}


@pytest.mark.parametrize("arguments", [["run"], ["run", "00"], ["lab"]])
def test_with_no_course_nearby_an_installed_package_says_to_run_init(tmp_path, monkeypatch, arguments):
    monkeypatch.setattr(_course, "CHECKOUT", tmp_path / "site-packages")
    monkeypatch.chdir(tmp_path)
    done = command(*arguments)
    assert done.exit_code == 2 and commands.command("init") in done.output


def test_a_file_that_was_cut_short_is_completed_and_a_shortened_table_is_kept(tmp_path):
    command("init", tmp_path)
    lesson, table = tmp_path / LESSON, tmp_path / "data/school/students.csv"
    whole, rows = lesson.read_bytes(), b"".join(table.read_bytes().splitlines(keepends=True)[:2])
    lesson.write_bytes(whole[:500])
    table.write_bytes(rows)
    assert command("init", tmp_path).exit_code == 0
    assert (lesson.read_bytes(), table.read_bytes()) == (whole, rows)


def test_submissions_are_graded_with_the_copys_helpers(course):
    edit(course / "helpers/school/advice.py", "GOOD_MARK = 7", "GOOD_MARK = 22")
    (course / "helpers/mine.py").write_text("from helpers.school.fit import GOOD_MARK")
    answer = "from helpers.mine import GOOD_MARK\n" + RIGHT.replace('"(38 + 22)', 'f"(38 + {GOOD_MARK})')
    write(course / "in/Iara Teixo/00_start_here.ipynb", answer)
    options = ["--with", "helpers/mine.py", *["--unconfined"] * bool(why_unconfinable())]
    python(course, "-P", "-m", "agent_course", "grade", "in", *options)
    assert [row["passed"] for row in rows_of(course / "grades.csv").values()] == ["1"]
