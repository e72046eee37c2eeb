"""setup(traces=True) and the advice under an error, as JupyterLab draws them."""

import nbformat
import pytest

from tests.support.browser import browser, course, notebook_of, page, run_all_cells, running_lab  # noqa: F401

pytestmark = pytest.mark.slow

CELLS = [
    """from agent_course import last_run, load_model, setup
from langchain.agents import create_agent
from helpers.tools import calculator
setup(traces=True)
agent = create_agent(load_model(), [calculator])""",
    'result = await agent.ainvoke({"messages": "What is 17*6?"})\nprint(result["messages"][-1].text)',
    "last_run().explore(agent)",
    """from langchain_classic.agents import initialize_agent
from langchain_community.agent_toolkits.load_tools import load_tools
%xmode Minimal
llm = load_model()
initialize_agent(load_tools(["llm-math"], llm=llm), llm).invoke("What is the factorial of 6?")""",
]


def test_a_trace_an_edit_and_an_error_with_its_advice(course, page, tmp_path):
    nbformat.write(notebook_of(*CELLS), course / "watched.ipynb")
    page.set_viewport_size({"width": 1300, "height": 2200})
    with running_lab(course, "--port=0", "--expose-app-in-browser") as lab:
        page.goto(lab.link_to("watched.ipynb"))
        run_all_cells(page)
        cells = page.locator(".jp-CodeCell")
        cells.nth(2).locator(".what-if textarea").fill("41")
        cells.nth(2).get_by_role("button", name="Run", exact=True).click()
        cells.nth(2).get_by_text("FIRST DIFFERENCE").wait_for()
        page.screenshot(path=tmp_path / "watched.png")
        assert cells.nth(1).locator(".agent-trace").count() == 1
        error, advice, trace = [
            text for text in cells.nth(3).locator(".jp-OutputArea-output").all_inner_texts() if text
        ][-3:]
    assert "ValueError" in error and advice.startswith("llm-math can only") and advice in trace
