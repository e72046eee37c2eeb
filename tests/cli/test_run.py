import nbformat
import pytest
from typer.testing import CliRunner

from agent_course.cli import _app
from agent_course.workspace.course import find_notebooks
from tests.support.failing_server import serving

SOURCES = {"00_start_here": "1 / 0", "04_tool": "6 * 7", "40_more": "", "Untitled": "", "solutions/04_tool": ""}


@pytest.fixture(autouse=True)
def notebooks(tmp_path, monkeypatch):
    folder = tmp_path.resolve() / "notebooks"
    (folder / "solutions").mkdir(parents=True)
    for name, source in SOURCES.items():
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), folder / f"{name}.ipynb")
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([], ["00_start_here", "04_tool", "40_more"]),
        (["4", "04", "0"], ["04_tool", "00_start_here"]),
        (["solutions"], ["solutions/04_tool"]),
        (["04_tool", "notebooks/Untitled.ipynb"], ["04_tool", "Untitled"]),
    ],
)
def test_lessons_are_found_by_number_name_or_path(notebooks, names, expected):
    assert find_notebooks(names) == [notebooks / f"{name}.ipynb" for name in expected]


@pytest.mark.parametrize("name", ["99", "lesson", "x" * 5000], ids=len)
def test_an_unknown_lesson_lists_the_real_ones_and_runs_nothing(name):
    result = CliRunner().invoke(_app, ["run", "4", name])
    assert (result.exit_code, result.stdout) == (2, "")
    assert "04_tool" in result.stderr and "Untitled" not in result.stderr


def test_a_failed_lesson_is_not_saved_and_the_next_still_runs(notebooks):
    before = (notebooks / "00_start_here.ipynb").read_bytes()
    result = CliRunner().invoke(_app, ["run", "0", "4", "--save"])
    assert result.exit_code == 1
    assert "ZeroDivisionError" in result.output and "1 of 2 passed" in result.output
    assert (notebooks / "00_start_here.ipynb").read_bytes() == before
    assert nbformat.read(notebooks / "04_tool.ipynb", 4).cells[0].outputs[0].data["text/plain"] == "42"


def test_a_cell_that_is_added_during_the_run_is_kept(notebooks):
    path = notebooks / "04_tool.ipynb"
    edit = f"""import nbformat
mine = nbformat.read({path.name!r}, 4)
mine.cells.append(nbformat.v4.new_markdown_cell("Added meanwhile"))
nbformat.write(mine, {path.name!r})
print("ran")"""
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(edit)]), path)
    assert CliRunner().invoke(_app, ["run", "4", "--save"]).exit_code == 0
    first, added = nbformat.read(path, 4).cells
    assert (first.outputs[0].text, added.source) == ("ran\n", "Added meanwhile")


def test_a_refused_key_fails_the_run_even_though_a_trace_catches_it(notebooks):
    path = notebooks / "04_tool.ipynb"
    source = "from agent_course import load_model, trace\ntrace(load_model(), 'Hello')"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), path)
    before = path.read_bytes()
    with serving((401, {"error": {"message": "No"}})):
        result = CliRunner().invoke(_app, ["run", "4", "--save"])
    assert result.exit_code == 1 and "did not accept your key" in result.output
    assert path.read_bytes() == before
