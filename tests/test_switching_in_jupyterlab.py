"""A student goes to a compatible server and back, with no terminal and no editor."""

import os

import nbformat
import pytest

from tests.support.browser import browser, course, notebook_of, page, run_all_cells, running_lab  # noqa: F401
from tests.support.strict_server import StrictServer

ASK = 'setup()\nprint("Asked:", load_model().invoke("Hello").response_metadata["model_name"])'


@pytest.mark.slow
def test_from_cells_alone(course, page, tmp_path):
    del os.environ["COURSE_ENV_FILE"]
    with StrictServer() as server:
        cells = ["from agent_course import load_model, setup, use_model"]
        cells += [f'use_model("openai:mine", url="{server.url}")', ASK, 'use_model("practice")', ASK]
        nbformat.write(notebook_of(*cells), course / "switch.ipynb")
        page.set_viewport_size({"width": 1300, "height": 1200})
        with running_lab(course, "--port=0", "--expose-app-in-browser") as lab:
            page.goto(lab.link_to("switch.ipynb"))
            run_all_cells(page)
            page.get_by_text("Asked: practice").wait_for()
            page.screenshot(path=tmp_path / "switch.png")
            there = page.locator(".jp-CodeCell").nth(2).inner_text()
    assert f"mine (at {server.host})" in there and "Asked: mine" in there and len(server.requests) == 1
    assert "COURSE_MODEL=practice" in (course / ".env").read_text(encoding="utf-8")
