"""run.explore(), in real JupyterLab with no network."""

import re

import nbformat
import pytest

from agent_course import load_model, trace
from helpers.agents import build_agent
from helpers.tools import calculator
from tests.support.browser import browser, course, page, run_all_cells, running_lab  # noqa: F401

SOURCE = """
from agent_course import load_model, trace
from helpers.agents import build_agent
from helpers.tools import calculator

trace(build_agent(load_model("practice"), [calculator]), "What is 17*6?").explore()
"""
MARKUP = '<img src=x onerror="window.ran=1"> $a$ **41**'


def test_without_widgets_it_is_the_static_view():
    run = trace(build_agent(load_model("practice"), [calculator]), "What is 17*6?")
    assert run.explore()._repr_mimebundle_() == run._repr_mimebundle_()


@pytest.mark.slow
def test_a_result_is_edited_by_keyboard_and_stays_text(course, page):
    from playwright.sync_api import expect

    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SOURCE)]), course / "edit.ipynb")
    with running_lab(course, "--port=0", "--expose-app-in-browser") as lab:
        page.goto(lab.link_to("edit.ipynb"))
        page.get_by_role("button", name="Select Kernel", exact=True).click()
        (cell,) = run_all_cells(page)
        assert any("agent-trace" in "".join(output["data"].get("text/html", "")) for output in cell["outputs"])

        controls = page.locator(".what-if")
        box, status = controls.locator("textarea"), controls.get_by_role("status")
        expect(box).to_have_value("17 * 6 = 102", timeout=40_000)
        controls.get_by_label("Change").focus()
        for key in ("Tab", "ControlOrMeta+a"):
            page.keyboard.press(key)
        page.keyboard.insert_text(MARKUP)
        for key in ("Tab", "Enter"):
            page.keyboard.press(key)
        expect(status).to_contain_text("Done", timeout=40_000)
        answers = controls.locator(".side-by-side", has_text=re.compile(r"^\s*Answer")).last
        expect(answers).to_contain_text("102")
        expect(answers).to_contain_text(MARKUP)
        expect(controls.locator(".divergence")).to_contain_text("EDITED")
        assert controls.locator("img, mjx-container").count() == 0 and page.evaluate("window.ran") is None

        controls.get_by_label("Change").press("ArrowDown")
        expect(box).to_have_value('{"expression": "17 * 6"}', timeout=40_000)
        box.fill("{oops")
        controls.get_by_role("button", name="Run", exact=True).press("Enter")
        expect(status).to_contain_text("not JSON", timeout=40_000)
