import json

import pytest

from tests.support.browser import browser, course, page, running_lab  # noqa: F401

NOTEBOOK = "window.jupyterapp.shell.currentWidget.content"
SHOWN = f"() => {NOTEBOOK}.widgets.flatMap((cell, at) => cell.hasClass('jp-deck-mod-visible') ? [at] : [])"
IN_VIEW = f"""() => {{
    const box = {NOTEBOOK}.activeCell.node.getBoundingClientRect();
    return box.height > 0 && box.top < innerHeight - 15 && box.bottom > 15;
}}"""


@pytest.mark.slow
def test_the_keys_present_a_lesson_and_each_prediction_comes_before_its_output(course, page):
    lesson = "notebooks/00_start_here.ipynb"
    cells = json.loads((course / lesson).read_text(encoding="utf-8"))["cells"]
    kinds = [cell["metadata"].get("slideshow", {}).get("slide_type") for cell in cells]

    def press(key, arrives_at):
        page.keyboard.press(key)
        page.wait_for_function(f"() => {NOTEBOOK}.activeCellIndex === {arrives_at}", timeout=20_000)

    page.set_viewport_size({"width": 1280, "height": 720})
    with running_lab(course, "--port=0", "--expose-app-in-browser") as lab:
        page.goto(lab.link_to(lesson))
        page.locator(".jp-Cell h1").wait_for()
        page.locator('.jp-NotebookPanel [data-command^="deck:"]').click()
        page.locator(".jp-Deck .jp-Cell.jp-mod-active h1").click(position={"x": 5, "y": 5})
        for key, arrives_at in [("Space", 1), ("Shift+Space", 0), ("ArrowRight", 1), ("ArrowLeft", 0)]:
            press(key, arrives_at)

        start = 0
        for at in range(1, len(cells)):
            press("ArrowRight", at)
            page.wait_for_function(IN_VIEW, timeout=20_000)
            if any(kinds):  # Without slide types, a notebook is one long slide.
                start = at if kinds[at] == "slide" else start
                assert page.evaluate(SHOWN) == list(range(start, at + 1))
                assert start < at or "Predict before you run" not in "".join(cells[at - 1]["source"])

        page.keyboard.press("Shift+Escape")
        page.locator(".jp-Deck").wait_for(state="detached")
