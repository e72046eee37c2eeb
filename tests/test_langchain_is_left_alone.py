"""Only the three patches that docs/migrating.md lists. This file runs itself in a fresh process to find others."""

import inspect
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool, tool

MODULES = [
    *(f"langchain.{name}" for name in ("agents", "chat_models", "tools")),
    *(f"langchain_classic.agents.{name}.base" for name in ("mrkl", "chat", "conversational", "conversational_chat")),
    "langchain_classic.chains.llm_math.base",
    "langchain_community.agent_toolkits.load_tools",
    "langchain_community.utilities.duckduckgo_search",
    "langchain_community.utilities.wikipedia",
    "langchain_core.tracers.stdout",
    "langchain_openai",
]
LOOK_UPS = {
    "langchain_community.utilities.duckduckgo_search.DuckDuckGoSearchAPIWrapper.run",
    "langchain_community.utilities.wikipedia.WikipediaAPIWrapper.run",
}


def functions(modules):
    """Each function and class of these modules, each method of those classes, and each function in their tables."""
    found = {}
    for home in modules:
        for name, value in list(vars(sys.modules[home]).items()):
            is_own_class = inspect.isclass(value) and value.__module__ == home
            members = vars(value) if is_own_class else value if type(value) is dict and name[:2] != "__" else {}
            for key, each in [(name, value), *((f"{name}.{key}", each) for key, each in members.items())]:
                if inspect.isroutine(each) or inspect.isclass(each) or isinstance(each, property):
                    found[f"{home}.{key}"] = each
    return found


def use_the_course():
    from agent_course import last_run, load_model, setup, trace
    from helpers.tools import calculator

    setup(quiet=True, traces=True)
    agent = create_agent(load_model(), [calculator])
    run = trace(agent, "What is 17*6?")
    assert "41" in run.what_if(run.tool_calls[0], result="41").answer and run.debug_text
    agent.invoke({"messages": "What is 17*7?"})
    assert "119" in last_run().answer


def changed_by_the_course():
    for name in MODULES:
        import_module(name)
    modules = [name for name in sys.modules if name.startswith(("langchain", "langgraph"))]
    before = functions(modules)
    use_the_course()
    after = functions(modules)
    assert len(before) > 3000
    added = {name for name in after.keys() - before if not inspect.isclass(after[name])}  # Packages load classes late.
    return added | {name for name in before if before[name] is not after.get(name)}


def test_setup_a_trace_and_a_what_if_change_no_function_but_the_look_ups():
    command = [sys.executable, "-m", "tests.test_langchain_is_left_alone"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert set(done.stdout.split()) == LOOK_UPS


def test_no_import_hook_of_ours_answers_for_langchain():
    from agent_course import setup

    setup(quiet=True)
    ours = [finder for finder in sys.meta_path if finder.__module__.startswith(("agent_course", "tool_runtime"))]
    for name in [*MODULES, "langchain.chains"]:
        path = import_module(name.rpartition(".")[0] or name).__path__
        assert not any(finder.find_spec(name, path) for finder in ours), name


@pytest.fixture
def rerun():
    """`rerun(action)` makes a what_if whose second tool call really runs, and does `action`."""
    from agent_course import scripted_model, trace

    def make(action):
        @tool
        def act(text: str) -> str:
            """Do it."""
            return action() if text == "now" else text

        run = trace(create_agent(scripted_model({"name": "act", "args": {"text": "later"}}, "A", "B"), [act]), "Go")
        return run.what_if(run.tool_calls[0], arguments={"text": "now"})

    stock = [dict(vars(kind)) for kind in (BaseTool, BaseChatModel)]
    yield make
    assert [dict(vars(kind)) for kind in (BaseTool, BaseChatModel)] == stock


def test_a_rerun_inside_another_leaves_the_outer_ones_wrappers_in_place(rerun):
    stock = BaseTool.run
    outer = rerun(lambda: rerun(lambda: "inner").tool_calls[0].result + str(BaseTool.run is not stock))
    assert outer.tool_calls[0].result == "innerTrue"


def test_the_wrappers_stay_until_the_last_of_two_reruns_ends(rerun):
    stock, second_is_in, first_is_out = BaseTool.run, threading.Event(), threading.Event()

    def wait():
        second_is_in.set()
        return first_is_out.wait(60) and BaseTool.run is not stock

    with ThreadPoolExecutor() as pool:
        started = []
        rerun(lambda: started.append(pool.submit(rerun, wait)) or second_is_in.wait(60))
        first_is_out.set()
        assert started[0].result().tool_calls[0].result == "true"


def test_an_interrupted_rerun_takes_its_wrappers_out(rerun):
    def stop():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rerun(stop)


if __name__ == "__main__":
    print(*changed_by_the_course(), sep="\n")
