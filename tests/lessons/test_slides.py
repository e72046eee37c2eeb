import io
import json
from itertools import product

import pytest
from PIL import Image

from tests.support import awkward_deck, slides
from tests.support.browser import browser, copy_course, course, new_page, page, running_lab  # noqa: F401
from tests.support.lessons import committed, lessons, path_of
from tests.support.slides import NOTEBOOK

SHOWN = f"() => {NOTEBOOK}.widgets.flatMap((cell, at) => cell.hasClass('jp-deck-mod-visible') ? [at] : [])"
IN_VIEW = f"""() => {{
    const box = {NOTEBOOK}.activeCell.node.getBoundingClientRect();
    return box.height > 0 && box.top < innerHeight - 15 && box.bottom > 15;
}}"""
SIGNS = """() => [...document.querySelectorAll('.jp-Deck :is(.jp-WindowedPanel-outer, .jp-Cell-outputArea)')]
    .map(box => getComputedStyle(box, '::after'))
    .filter(sign => sign.visibility === 'visible' && sign.content.includes('Scroll for more')).length"""
END_IN_VIEW = """cell => {
    const content = cell.querySelector('.jp-Cell-outputArea') ?? cell;
    const {left, bottom} = content.getBoundingClientRect();
    return cell.contains(document.elementFromPoint(left + 50, bottom - 4));
}"""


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
    awkward_deck.write(root)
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


@pytest.fixture
def show(screen):
    """Present the awkward deck. `show(name)` goes to one of its cells, and returns it."""

    def go(name):
        slides.measure(screen, awkward_deck.place(name))
        return screen.locator(".jp-Deck .jp-Cell.jp-mod-active")

    slides.start_show(screen, awkward_deck.NAME)
    yield go
    slides.end_show(screen)
    screen.set_viewport_size(slides.SCREEN)


@pytest.mark.slow
def test_one_press_moves_one_slide_wherever_the_last_click_was(screen, show):
    start = awkward_deck.place("trace")
    for target in (".agent-trace summary", ".agent-trace b"):
        for key, move in {"ArrowRight": 1, "PageDown": 1, "ArrowLeft": -1, "PageUp": -1}.items():
            show("trace").locator(target).first.click()
            for presses in (1, 2):
                screen.keyboard.press(key)
                arrived = f"() => {NOTEBOOK}.activeCellIndex === {start + move * presses}"
                screen.wait_for_function(arrived, timeout=20_000)


@pytest.mark.slow
def test_a_clicker_goes_through_a_presented_run_and_on_to_the_next_slide(screen, show):
    cell = show("presented run")
    cell.get_by_text("1 of 2").click()
    screen.keyboard.press("PageDown")
    assert cell.locator("details[open]").count() == 2
    screen.keyboard.press("PageDown")
    screen.wait_for_function(f"() => {NOTEBOOK}.activeCellIndex === {awkward_deck.place('end')}", timeout=20_000)


@pytest.mark.slow
@pytest.mark.parametrize(("width", "height"), [(1280, 720), (1920, 1080)])
def test_content_that_does_not_fit_has_a_sign_until_its_end_is_in_view(screen, show, width, height):
    def wait_for_signs(number):
        screen.wait_for_function(f"() => ({SIGNS})() === {number}", timeout=20_000)

    screen.set_viewport_size({"width": width, "height": height})
    for name in ("tall text", "tall code", "tall output"):
        screen.keyboard.press("PageDown")
        screen.wait_for_function(f"() => {NOTEBOOK}.activeCellIndex === {awkward_deck.place(name)}", timeout=20_000)
        cell = show(name)
        wait_for_signs(1)
        screen.mouse.move(300, 300)
        screen.mouse.wheel(0, 10_000)
        wait_for_signs(0)
        screen.wait_for_function(END_IN_VIEW, arg=cell.element_handle(), timeout=20_000)
    show("end")
    wait_for_signs(0)


@pytest.mark.slow
def test_a_remark_is_not_drawn_over_tall_code(screen, show):
    remark = show("remark").bounding_box()
    output = screen.locator(".jp-deck-mod-onscreen .jp-Cell-outputWrapper").bounding_box()
    assert output["height"] >= 24 and output["y"] + output["height"] <= remark["y"]


@pytest.mark.slow
def test_arrows_stand_out_after_a_change_to_the_dark_theme(screen, show):
    def spread(picture):
        darkest, lightest = Image.open(io.BytesIO(picture.screenshot())).convert("L").getextrema()
        return lightest - darkest

    slides.use_theme(screen, "Light")
    show("mermaid")
    slides.use_theme(screen, "Dark")
    for name in ("mermaid", "drawing"):
        assert spread(show(name).locator("img")) > 110, name
    assert spread(screen.locator(".jp-deck-mod-direction-forward")) > 90
