"""The explorer in Chromium: run live in JupyterLab, reopened without trust, and as saved files."""

import re
from types import SimpleNamespace

import nbformat
import pytest

from tests.support.browser import PATIENCE_SECONDS, browser, copy_course, notebook_of, run_all_cells, running_lab  # noqa: F401

pytestmark = pytest.mark.slow

HOSTILE = (
    "<script>window.ran=1</script></details><img src=x onerror=window.ran=1> $x$ \\(y\\) [red]西游记 São \x1b[31m\u202e"
)
SHOWN = HOSTILE.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")
SET_UP = f"""
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from agent_course import load_model, setup, trace
from helpers.agents import build_agent
from helpers.tools import calculator

class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self

def keep(view, name):
    view.save(name + ".html")
    return view

def echo(text: str) -> str:
    "Repeat the text."
    return text

setup(quiet=True)
agent = build_agent(load_model(), [calculator])
text = {HOSTILE!r}
calls = [dict(name="echo", args=dict(text=text), id="1"), dict(name=text, args={{text: 1}}, id="2")]
replies = [AIMessage("", tool_calls=calls), "It was built in 1987."]
hostile = trace(build_agent(Scripted(messages=iter(replies)), [echo]), text)
run = trace(agent, "What is 17*6?")
"""
VIEWS = {
    "run": "run",
    "hostile": "hostile",
    "compare": 'run.compare(trace(agent, "What is 17*7?"))',
    "present": "run.present()",
}
LIGHTNESS = """element => {
    const swatch = document.createElement('canvas').getContext('2d');
    swatch.fillStyle = getComputedStyle(element).color;
    swatch.fillRect(0, 0, 1, 1);
    return swatch.getImageData(0, 0, 1, 1).data[1];
}"""


@pytest.fixture(scope="module")
def session(browser, tmp_path_factory):
    """One server and one run of a notebook, which leaves an unsigned copy of itself and the saved pages."""
    root = copy_course(tmp_path_factory.mktemp("explorer") / "course")
    sources = [SET_UP, *(f'keep({code}, "{name}")' for name, code in VIEWS.items())]
    notebook = notebook_of(*sources)
    notebook.cells[0].metadata.jupyter = {"source_hidden": True}
    nbformat.write(notebook, root / "live.ipynb")
    context = browser.new_context(viewport={"width": 1300, "height": 2600})
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    context.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), lambda route: route.abort())
    with running_lab(root, "--port=0", "--expose-app-in-browser") as lab:
        page = context.new_page()
        page.goto(lab.link_to("live.ipynb"))
        for cell, ran in zip(notebook.cells, run_all_cells(page), strict=True):
            cell.outputs = nbformat.from_dict(ran["outputs"])
            assert all(output.output_type != "error" for output in cell.outputs), cell.outputs
        nbformat.write(notebook, root / "reopened.ipynb")
        context.set_default_timeout(20_000)
        yield SimpleNamespace(root=root, page=page, context=context)
        context.close()


@pytest.fixture(scope="module", params=["trusted", "untrusted", "saved"])
def place(request, session):
    """Where the views are shown: `view(name)` finds one, and `theme(name)` changes the theme."""
    saved = request.param == "saved"
    page, requests = session.context.new_page() if saved else session.page, []
    page.on("request", lambda sent: requests.append(sent.url))

    def command(name, **arguments):
        page.evaluate("async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments])

    def view(name):
        if saved:
            page.goto((session.root / f"{name}.html").as_uri())
            return page.locator(".agent-trace")
        panel = page.evaluate("jupyterapp.shell.currentWidget.id")
        found = page.locator(f"[id='{panel}'] .agent-trace").nth(list(VIEWS).index(name))
        found.evaluate("view => view.querySelectorAll('details').forEach(step => step.open = false)")
        return found

    def theme(name):
        if saved:
            return page.emulate_media(color_scheme=name.lower())
        command("apputils:change-theme", theme=f"JupyterLab {name}")
        page.wait_for_selector(f"body[data-jp-theme-name='JupyterLab {name}']", state="attached")
        page.wait_for_selector("#jupyterlab-splash", state="detached")

    if not saved:
        command("docmanager:open", path="live.ipynb" if request.param == "trusted" else "reopened.ipynb")
        page.wait_for_function(
            "live => (jupyterapp.shell.currentWidget.title.label === 'live.ipynb') === live",
            arg=request.param == "trusted",
        )
    return SimpleNamespace(name=request.param, page=page, view=view, theme=theme, requests=requests)


def test_opening_a_step_shows_what_is_new(place):
    view = place.view("run")
    assert "in reply to" not in view.inner_text()
    assert view.bounding_box()["height"] <= 12 * view.get_by_text("Question", exact=True).bounding_box()["height"] + 30
    view.locator("summary", has_text="writes the answer").click()
    assert "What was added since model call 1 is marked NEW." in view.inner_text()
    request, result = view.locator("ins").all()
    assert "asks for calculator" in request.inner_text()
    assert result.inner_text().endswith("= 102")
    assert result.evaluate("mark => getComputedStyle(mark).backgroundColor") == "rgba(255, 190, 0, 0.25)"


def test_the_raw_debug_text_is_one_click_away(place):
    view = place.view("run")
    assert "[chain/start]" not in view.inner_text()
    view.get_by_text("Raw debug text").click()
    assert "[chain/start]" in view.inner_text()


def test_hostile_text_stays_text_and_parallel_calls_sit_side_by_side(place):
    view = place.view("hostile")
    left, right = (lane.bounding_box() for lane in view.locator(".parallel > div").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"] + 1
    assert view.locator("u").all_inner_texts() == ["1987"]
    view.evaluate("view => view.querySelectorAll('details').forEach(step => step.open = true)")
    assert view.inner_text().count(SHOWN) >= 5
    assert view.locator("script, img, mjx-container").count() == 0
    assert place.page.evaluate("window.ran") is None
    assert all(url.startswith(("file:", "http://127.0.0.1")) for url in place.requests)


def test_a_comparison_marks_the_first_divergence(place):
    marked = place.view("compare").locator(".divergence")
    assert "FIRST DIFFERENCE" in marked.inner_text()
    left, right = (marked.locator("summary", has_text=digit).bounding_box() for digit in ("6", '7"'))
    assert left["y"] == right["y"] and left["x"] < right["x"]
    assert place.view("compare").locator("b").evaluate_all("all => all.every(b => b.scrollWidth <= b.clientWidth + 1)")


@pytest.mark.parametrize("key", ["Enter", "Space"])
def test_tab_and_one_key_reveal_each_step(place, key):
    view = place.view("present")
    view.get_by_text("1 of 5").click()
    for label in ("Tool", "Result", "Model call 2", "Answer"):
        assert not view.get_by_text(label, exact=True).is_visible()
        place.page.keyboard.press("Tab")
        place.page.keyboard.press(key)
        assert view.get_by_text(label, exact=True).is_visible()
    assert view.get_by_text("Answer", exact=True).evaluate("label => getComputedStyle(label).fontSize") == "22px"


def test_arrow_keys_work_wherever_script_may_run(place):
    view = place.view("present")
    if place.name == "untrusted":
        assert view.get_attribute("onkeydown") is None
        return
    view.get_by_text("1 of 5").click()
    for key, shown in [("ArrowRight", 2), ("PageDown", 3), ("ArrowDown", 4), ("ArrowLeft", 3), ("ArrowUp", 2)]:
        place.page.keyboard.press(key)
        assert view.locator("details[open]").count() == shown


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_text_follows_the_theme(place, theme, tmp_path):
    place.theme(theme)
    for name in VIEWS:
        view = place.view(name)
        opened = "details" if name == "present" else "details:has(ins)"
        view.evaluate(f"view => view.querySelectorAll('{opened}').forEach(step => step.open = true)")
        for text in view.locator("summary, ins, u, small").all():
            assert (text.evaluate(LIGHTNESS) > 128) == (theme == "Dark")
        view.screenshot(path=tmp_path.parent / f"{place.name}-{theme}-{name}.png")  # To look at, with --basetemp.
