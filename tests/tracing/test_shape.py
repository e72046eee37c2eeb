"""The timeline, and how compare pairs steps."""

import threading

from langchain_classic.agents import initialize_agent
from langchain_core.tools import tool

from agent_course import load_model, scripted_model, setup, trace
from agent_course.tracing.views.shape import bars
from helpers.agents import build_agent
from helpers.tools import calculator


def asks(*calls):
    return [{"name": name, "args": arguments} for name, arguments in calls]


def test_parallel_calls_overlap_and_a_sub_agent_is_nested(echo):
    both = threading.Barrier(2, timeout=30)

    @tool
    def helper(text: str) -> str:
        """Ask a helper."""
        both.wait()
        return trace(build_agent(scripted_model("fine"), [echo]), text).answer

    llm = scripted_model(asks(("helper", {"text": "<b>"}), ("helper", {"text": "b"})), "done")
    run = trace(build_agent(llm, [helper]), "Go")
    found = bars(run)
    assert [(bar.kind, bar.depth) for bar in found] == [("model", 0), *[("tool", 0), ("model", 1)] * 2, ("model", 0)]
    one, two = found[1], found[3]
    assert max(one.start, two.start) < min(one.start + one.width, two.start + two.width)
    assert run.timeline()._repr_mimebundle_()["text/html"].count('class="bar"') == 6


def test_a_prompt_is_divided_into_system_tools_history_and_results(echo):
    llm = scripted_model(asks(("echo", {"text": "x" * 500})), "done")
    first, _, second = bars(trace(build_agent(llm, [echo], system_prompt="Be kind."), "Go"))
    assert first.sizes == (8, second.sizes[1], 2, 0) and first.sizes[1] > 50
    assert (second.sizes[0], second.sizes[3]) == (8, 500) and second.sizes[2] > 500


def test_a_classic_agents_one_text_is_divided_too():
    setup(quiet=True)
    run = trace(initialize_agent([calculator], load_model("practice")), "What is 17*6?")
    first, _, second = bars(run)
    assert first.sizes[:2] == second.sizes[:2] and min(first.sizes[:3]) > 0
    assert (first.sizes[3], second.sizes[3]) == (0, len(run.tool_calls[0].result))
    assert sum(second.sizes) == len(run.model_calls[1].messages[0].content)


def test_compare_pairs_steps_by_what_they_are(echo, times):
    def run(*replies):
        return trace(build_agent(scripted_model(*replies, "done"), [echo, times]), "Go")

    say, multiply = ("echo", {"text": "a"}), ("times", {"a": 2, "b": 3})
    assert run(asks(say, multiply)).compare(run(asks(multiply, say))).divergence is None
    pairs = run(asks(say, multiply)).compare(run(asks(("times", {"a": 4, "b": 4}))))._pairs
    tools = [[row and row.step.name for row in pair] for pair in pairs if "Tool" in [row and row.label for row in pair]]
    assert tools == [["echo", None], ["times", "times"]]


def test_a_run_of_200_steps_can_be_edited_and_its_views_stay_small(echo):
    llm = scripted_model(*(asks(("echo", {"text": str(n)})) for n in range(100)), "done", "again")
    run = trace(build_agent(llm, [echo], max_steps=200), "Go")
    new = run.what_if(run.tool_calls[-1], result="last")
    assert (new.answer, sum(call.reused for call in new.model_calls + new.tool_calls)) == ("again", 199)
    pages = [view._repr_mimebundle_()["text/html"] for view in (new, new.timeline(), run.compare(new))]
    assert all(len(page) < 60_000 and "EDITED" in page for page in pages)
