"""run.explore(), in real JupyterLab with no network."""

import re

import nbformat
import pytest

from agent_course import load_model, trace
from helpers.agents import build_agent
from helpers.tools import calculator
from tests.support.browser import browser, copy_course, new_page, notebook_of, run_all_cells, running_lab  # noqa: F401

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


def test_the_controls_need_no_method_that_ipywidgets_7_lacks(monkeypatch):
    run, shown = trace(build_agent(load_model("practice"), [calculator]), "What is 17*6?"), []
    monkeypatch.delattr("ipywidgets.Widget._repr_mimebundle_")
    monkeypatch.setattr("agent_course.notebook.live.notebook", lambda: True)
    monkeypatch.setattr("IPython.display.display", lambda data, raw: shown.append(data))
    run.explore()
    assert shown[-1]["application/vnd.jupyter.widget-view+json"]["model_id"]


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    """One server and one kernel for all these tests."""
    root = copy_course(tmp_path_factory.mktemp("explore") / "course")
    nbformat.write(notebook_of(SOURCE), root / "edit.ipynb")
    with running_lab(root, "--port=0", "--expose-app-in-browser") as lab, new_page(browser) as page:
        page.goto(lab.link_to("edit.ipynb"))
        yield page


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=40_000)
    yield expect
    expect.set_options(timeout=None)


@pytest.fixture
def controls(page, expect):
    (cell,) = run_all_cells(page)
    assert any("agent-trace" in "".join(output["data"].get("text/html", "")) for output in cell["outputs"])
    expect(page.locator(".what-if textarea")).to_have_value("17 * 6 = 102")
    return page.locator(".what-if")


def run_with(controls, text):
    controls.locator("textarea").fill(text)
    controls.get_by_role("button", name="Run", exact=True).click()


@pytest.mark.slow
def test_a_result_is_edited_by_keyboard_and_stays_text(page, controls, expect):
    box, status = controls.locator("textarea"), controls.get_by_role("status")
    controls.get_by_label("Change").focus()
    for key in ("Tab", "ControlOrMeta+a"):
        page.keyboard.press(key)
    page.keyboard.insert_text(MARKUP)
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(status).to_contain_text("Done")
    answers = controls.locator(".side-by-side", has_text=re.compile(r"^\s*Answer")).last
    expect(answers).to_contain_text("102")
    expect(answers).to_contain_text(MARKUP)
    expect(controls.locator(".divergence")).to_contain_text("EDITED")
    assert controls.locator("img, mjx-container").count() == 0 and page.evaluate("window.ran") is None

    controls.get_by_label("Change").press("ArrowDown")
    expect(box).to_have_value('{"expression": "17 * 6"}')


@pytest.mark.slow
def test_like_steps_are_side_by_side_after_a_reply_is_edited(controls, expect):
    controls.get_by_label("Step").select_option(index=0)
    expect(controls.locator("textarea")).to_have_value(re.compile("calculator"))
    run_with(controls, '[{"name": "calculator", "args": {"expression": "17*7"}}]')
    expect(controls.locator(".divergence")).to_be_visible()
    for label in ("Model call 1", "Tool", "Result", "Model call 2", "Answer"):
        both = controls.locator(".side-by-side").get_by_text(label, exact=True).all()
        left, right = (each.bounding_box() for each in both)
        assert left["y"] == right["y"] and left["x"] < right["x"], label


@pytest.mark.slow
def test_a_comparison_goes_when_the_controls_no_longer_hold_its_edit(controls, expect):
    comparison = controls.locator(".divergence")
    changes = [
        lambda: controls.locator("textarea").fill("42"),
        lambda: controls.get_by_role("button", name="Edit the new run").click(),
        lambda: controls.get_by_label("Step").select_option(index=0),
    ]
    for number, change in enumerate(changes):
        run_with(controls, f"Edit {number}")
        expect(comparison).to_contain_text(f"Edit {number}" if number < 2 else "EDITED")
        change()
        expect(comparison).to_have_count(0)
        expect(controls.get_by_role("status")).not_to_contain_text("Done")

    run_with(controls, "No idea")
    expect(comparison).to_be_visible()
    run_with(controls, '[{"name": oops')
    expect(controls.get_by_role("status")).to_contain_text("not JSON")
    expect(comparison).to_have_count(0)
    expect(controls.get_by_role("button", name="Edit the new run")).to_be_disabled()


@pytest.mark.slow
def test_a_saved_notebook_reopens_with_a_hint_and_no_error(page, controls, expect):
    hint = page.locator(".what-if-stand-in")
    expect(hint).to_be_hidden()
    page.evaluate("""async () => {
        const panel = jupyterapp.shell.currentWidget;
        await panel.context.save();
        await panel.sessionContext.shutdown();
        panel.dispose();
        await jupyterapp.commands.execute('docmanager:open', {path: 'edit.ipynb'});
    }""")
    error = page.get_by_text("Error displaying widget")
    error.wait_for(state="attached")
    expect(error).to_be_hidden()
    expect(hint).to_be_visible()
    expect(page.locator(".agent-trace")).to_be_visible()
