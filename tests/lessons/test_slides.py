import json
from itertools import product

import pytest

from tests.support import slides
from tests.support.browser import browser, copy_course, course, new_page, page, running_lab  # noqa: F401
from tests.support.lessons import committed, lessons, path_of
from tests.support.slides import NOTEBOOK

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

    with running_lab(course, "--port=0", "--expose-app-in-browser") as lab:
        slides.open_lab(page, lab)
        slides.start_show(page, lesson)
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


@pytest.fixture(scope="module")
def screen(tmp_path_factory, browser):
    """One page for all the lessons, since JupyterLab takes as long to load as a lesson does to walk."""
    root = copy_course(tmp_path_factory.mktemp("slides") / "course")
    with running_lab(root, "--port=0", "--expose-app-in-browser") as lab, new_page(browser) as page:
        slides.open_lab(page, lab)
        yield page


@pytest.fixture
def present(screen):
    yield lambda lesson: slides.start_show(screen, f"notebooks/{path_of(lesson).name}")
    slides.end_show(screen)


# A theme changes only colours. Between them, these lessons have every kind of view.
ALSO_DARK = ("03", "07", "15", "19")


@pytest.mark.slow
@pytest.mark.parametrize(("theme", "lesson"), [*product(["Light"], lessons()), *product(["Dark"], ALSO_DARK)])
def test_every_slide_is_whole_and_legible_from_the_back_row(screen, present, theme, lesson):
    slides.use_theme(screen, theme)
    present(lesson)
    ends = slides.last_cells(committed(lesson).cells)
    assert [f"cell {last}: {fault}" for last in ends for fault in slides.lasting_faults(screen, last)] == []


@pytest.mark.slow
def test_the_check_finds_small_faint_and_overflowing_text(screen, present):
    present("00")
    screen.locator(".jp-Deck h1").evaluate("title => title.style.cssText = 'font-size:14px;opacity:0.2;height:900px'")
    found = " ".join(slides.faults(slides.measure(screen, 0)))
    assert "14 px" in found and "contrast" in found and "cut off" in found
