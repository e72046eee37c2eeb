"""What a visitor meets in an exported project. The model is the practice model, behind a fussy loopback server."""

import json
import re

import httpx2
import pytest

from tests.support.browser import browser, new_page, page  # noqa: F401
from tests.support.failing_server import completion
from tests.support.strict_server import KEY, StrictServer

pytestmark = pytest.mark.slow

TWO_AT_ONCE = "Weigh 8, which works, and 0, which raises"
AGENT = '''\
import time
from dataclasses import dataclass
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_tool_call
from langchain.tools import ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

from agent_course import course_path
from helpers.tools import advisor_tools, calculator, document_search, wikipedia


@dataclass
class Visitor:
    username: str


@tool
def weigh(number: float) -> str:
    """Weigh a number."""
    while number == 60 and not Path("go").exists():
        time.sleep(0.1)
    return f"the weight is {1 / (2 / number)}"


@tool
def stamp(number: int, runtime: ToolRuntime[Visitor]) -> str:
    """Stamp a number."""
    runtime.store.put(("stamps", runtime.context.username), str(number), {})
    stamps = sorted(item.key for item in runtime.store.search(("stamps", runtime.context.username)))
    return f"{runtime.context.username} has the stamps {' and '.join(stamps)}."


@wrap_tool_call
def not_asynchronous(request, handler):
    return handler(request)


def make_agent(llm):
    tools = [weigh, stamp, calculator, wikipedia, advisor_tools()[0], document_search(course_path("data/handbooks"))]
    middleware = [not_asynchronous, HumanInTheLoopMiddleware({"student_data": True})]
    memory = {"checkpointer": InMemorySaver(), "store": InMemoryStore()}
    return create_agent(llm, tools, middleware=middleware, context_schema=Visitor, **memory)
'''


class Server(StrictServer):
    is_down = False

    def _answer(self, *request):
        if self.is_down:
            return 401, "application/json", json.dumps({"error": {"message": f"Incorrect API key provided: {KEY}"}})
        return super()._answer(*request)

    def _completion(self, request):
        if request["messages"][-1]["content"] != TWO_AT_ONCE:
            return super()._completion(request)
        functions = [{"name": "weigh", "arguments": json.dumps({"number": number})} for number in (8, 0)]
        calls = [{"id": f"call_{n}", "type": "function", "function": each} for n, each in enumerate(functions)]
        return completion(None, "tool_calls", tool_calls=calls)


@pytest.fixture
def server(project, tmp_path):
    questions = [("What is 17*6?", "102"), ("When was Joe Biden born?", "1942"), ("Stamp 5", "5")]
    rows = (json.dumps({"question": question, "facts": [fact]}) for question, fact in questions)
    (tmp_path / "questions.jsonl").write_text("\n".join(rows))
    project.export(AGENT, "--with", "questions.jsonl")
    with Server() as server:
        project.configure(MODEL="openai:loopback", **server.env)
        yield server
        assert server.refusals == []


def sees(page, *texts, never=()):
    from playwright.sync_api import expect

    for text in texts:
        expect(page.get_by_role("log")).to_contain_text(text, timeout=60_000)
    for text in never:
        expect(page.get_by_role("log")).not_to_contain_text(text, timeout=60_000)


def says(page, typed, *shown, never=()):
    page.locator("button.submit-button").wait_for()
    page.get_by_role("textbox").fill(typed)
    page.get_by_role("textbox").press("Enter")
    sees(page, typed, *shown, never=never)


def test_the_chat_survives_reloads_restarts_failures_and_a_second_visitor(project, server, port, browser, page):
    ours = re.compile(r"(?m)^\s*(from|import) (agent_course|helpers|tool_runtime)\b")
    assert [path.name for path in project.folder.rglob("*.py") if ours.search(path.read_text("utf-8"))] == []
    project.run(project.python, "-c", "from importlib.util import find_spec; assert not find_spec('agent_course')")
    assert "3 passed" in project.run(project.python, "-m", "pytest")
    assert "3 of 3 passed" in project.run(project.python, "evaluate.py")

    with project.serving(port, project.python, "chat.py") as url, new_page(browser) as other:
        page.goto(url), other.goto(url)
        says(page, "What is 17*6?", "Tool: calculator", "Result: calculator", "17 * 6 = 102")
        says(page, "Stamp 11", "has the stamps 11.")
        says(page, "Weigh 60", "Tool: weigh")  # It waits for the file.
        says(other, "Stamp 22", "has the stamps 22.", never=["17*6"])
        page.reload()
        sees(page, "17 * 6 = 102", "Weigh 60", never=["the weight is", "Stamp 22"])
        (project.folder / "go").touch()
        sees(page, "the weight is 30")

        says(page, TWO_AT_ONCE, "a tool failed", never=["ZeroDivisionError"])
        says(page, "Weigh 9", "the weight is 4.5")
        server.is_down = True
        says(page, "Weigh 7", "the model could not be reached", never=["Incorrect"])
        server.is_down = False
        says(page, 'Search the documents for "application fee"', "£45")
        says(page, "<b>bold</b> **x**")
        assert page.get_by_role("log").locator("b").count() == 0
        says(page, "What is Ana's data?", "Waiting for your approval: student_data", never=["Campinas"])
        page.reload()
        sees(page, "Waiting for your approval")
    assert "ZeroDivisionError" in project.log and "Incorrect" in project.log and KEY not in project.log

    with project.serving(port, project.python, "chat.py"):
        page.reload()
        sees(page, "17 * 6 = 102", "a tool failed", "Waiting for your approval")
        says(page, "yes", "Campinas")
        page.locator("button.submit-button").wait_for()
        page.get_by_role("button", name="New conversation").click()
        sees(page, never=["17*6"])
        says(page, "Stamp 33", "has the stamps 11 and 33.")
        page.reload()
        sees(page, "Stamp 33", never=["17*6"])
        page.get_by_role("button", name="Clear").click()
        says(page, "Weigh 6", "the weight is 3", never=["Stamp 33"])

    with (project.folder / "agent.py").open("a") as file:
        file.write("def make_context(visitor):\n    return Visitor(f'Ms {visitor}')")
    project.configure(MODEL="openai:loopback", USERS='{"Iara": "made-up"}', **server.env)
    with project.serving(port, project.python, "chat.py"):
        page.reload()
        page.get_by_label("username").fill("Iara"), page.get_by_label("password").fill("made-up")
        page.get_by_role("button", name="Login").click()
        says(page, "Stamp 44", "Ms Iara has the stamps 44.", never=["Weigh 6"])


def test_langgraph_dev_answers_through_its_api(project, server, port):
    project.install("langgraph-cli[inmem]")
    command = [project.python.with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", str(port)]
    with project.serving(port, *command) as url, httpx2.Client(base_url=url, trust_env=False, timeout=120) as web:
        thread = web.post("/threads", json={}).json()["thread_id"]

        def run(**request):
            return web.post(f"/threads/{thread}/runs/wait", json={"assistant_id": "agent", **request}).json()

        assert "102" in str(run(input={"messages": "What is 17*6?"})), project.log
        for number, stamps in [(1, "1"), (2, "1 and 2")]:
            messages = run(input={"messages": f"Stamp {number}"}, context={"username": "Iara"})["messages"]
            assert messages[-2]["content"] == f"Iara has the stamps {stamps}."
        assert len(messages) == 12
        assert "__interrupt__" in run(input={"messages": "What is Ana's data?"})
        assert "Campinas" in run(command={"resume": {"decisions": [{"type": "approve"}]}})["messages"][-1]["content"]
