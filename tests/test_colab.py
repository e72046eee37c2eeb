"""A hand-out in a simulated Colab: a kernel that lacks the course, and has Colab's own older packages."""

import json
import os
import subprocess
from contextlib import chdir

import pytest
from typer.testing import CliRunner

from agent_course.cli import _app
from agent_course.workspace.course import copy_course
from tests.support import colab, ollama
from tests.support.kernel import kernel
from tests.support.lessons import Ran

pytestmark = pytest.mark.slow

ADDRESS = "https://example.org/me/course"
BECOME_COLAB = """
import os, sys
sys.modules["google.colab"] = sys
sys.path[:] = [folder for folder in sys.path if not os.path.isdir(os.path.join(folder, "agent_course"))]
for name in [name for name in sys.modules if name.startswith(("agent_course", "tool_runtime"))]:
    del sys.modules[name]  # This environment's kernels import some as they start.
"""
STEPS = {
    "the hand-out's own kit": """
import agent_course
for path in (course_path("data"), agent_course.__file__):
    assert str(path).startswith({course!r}), path
""",
    "Colab's releases": """
import ipywidgets, psutil, tokenizers
assert {{each.__name__: each.__version__ for each in (ipywidgets, psutil, tokenizers)}} == {releases!r}
""",
    "the explorer": """
from agent_course import trace
from helpers.agents import build_agent
from helpers.tools import calculator
explorer = trace(build_agent(load_model("practice"), [calculator]), "What is 17*6?").explore()
explorer._text.value = "41"
explorer._go.click()
assert explorer.branch.answer.endswith("41")
""",
    "the Python tool": """
from helpers.tools import python_repl
assert python_repl().invoke("sum(range(5))") == "10"
""",
    "the local model": """
assert load_model({model!r}, max_tokens=2).invoke("Hi").content
""",
    "search by meaning": """
from helpers.documents import has_meaning
from helpers.tools import document_search
assert has_meaning()
assert "95 euros" in document_search({notes!r}, by="meaning").invoke("What does it cost?")
""",
}


def publish(folder):
    copy_course(mine := folder / "mine")
    with chdir(mine):
        assert CliRunner().invoke(_app, ["address", ADDRESS]).exit_code == 0
        result = CliRunner().invoke(_app, ["handout", str(folder / "published"), "07"])
    assert result.exit_code == 0, result.output
    for step in (["init"], ["add", "."], ["-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "-m", "A"]):
        subprocess.run(["git", *step], cwd=folder / "published", check=True, capture_output=True)


def test_the_first_cell_installs_the_course_which_then_works_with_colabs_packages(tmp_path):
    colab.require()
    cache = ollama.cache_with_the_engine(tmp_path / "cache")
    (cache / "embeddings").symlink_to(ollama.CACHE / "embeddings")
    (notes := tmp_path / "notes").mkdir()
    (notes / "fees.md").write_text("The fee is 95 euros.", encoding="utf-8")
    values = {"course": str(tmp_path.resolve() / "course"), "notes": str(notes), "releases": colab.RELEASES}
    values["model"] = f"local:{ollama.GGUF}"
    publish(tmp_path)
    lesson = json.loads(next((tmp_path / "published").glob("notebooks/07*")).read_bytes())
    first_cell = "".join(Ran(lesson["cells"], [], []).code_cells[0]["source"])
    first_cell = first_cell.replace("/content", tmp_path.as_posix()).replace(
        ADDRESS, (tmp_path / "published").as_posix()
    )

    os.environ.update(PYTHONPATH=str(colab.PACKAGES), PIP_NO_INDEX="1", COURSE_CACHE=str(cache))
    with chdir(notes), kernel() as run:
        assert run(BECOME_COLAB) == []
        assert run(first_cell) == []
        errors = {name: run(code.format(**values)) for name, code in STEPS.items()}
    for blob in cache.glob("local/models/blobs/*"):
        blob.unlink()  # pytest would keep these 270 MB for three runs.
    assert {name: lines[-1] for name, lines in errors.items() if lines} == {}
