import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from agent_course import load_model, scripted_model, trace
from helpers.agents import build_agent, build_graph
from helpers.tools import calculator, multiply
from tests.support.failing_server import completion, serving
from tests.support.strict_server import StrictServer

THREAD = {"configurable": {"thread_id": "1"}}


def times(a, b):
    return {"name": "multiply", "args": {"a": a, "b": b}}


def results_sent(run):
    return [message["content"] for message in run.model_calls[-1].messages if message["role"] == "tool"]


@tool
def broken() -> str:
    """Always fails."""
    raise RuntimeError("out of order")


@pytest.fixture
def strict(monkeypatch):
    with StrictServer() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield load_model()
    assert server.refusals == []


def test_each_step_uses_the_result_of_the_one_before(strict):
    run = trace(build_graph(strict, [calculator]), "Add 302 and 42, multiply that by 12, then divide by 35")
    values = [float(call.result.rpartition(" = ")[2]) for call in run.tool_calls]
    assert values == pytest.approx([344, 4128, 4128 / 35])
    assert "117.94" in run.answer


def test_every_parallel_call_is_answered_in_order():
    run = trace(build_graph(scripted_model([times(2, 3), times(4, 5), times(6, 7)], "Done"), [multiply]), "Go")
    assert results_sent(run) == ["2 * 3 = 6", "4 * 5 = 20", "6 * 7 = 42"]
    assert [call.ok for call in run.tool_calls] == [True] * 3


@pytest.mark.parametrize(
    ("call", "told"),
    [
        ({"name": "divide"}, "The tools are: multiply, broken"),
        ({"name": "my tools.divide"}, "no tool called my-tools-divide"),
        (times("six", 7), "Error:"),
        ({"name": "multiply", "args": "a is 6"}, "not valid JSON"),
        ({"name": "broken"}, "RuntimeError: out of order"),
    ],
)
@pytest.mark.parametrize("beside", [[], [times(2, 3)]])
def test_a_mistake_goes_back_to_the_model_and_leaves_a_valid_history(call, told, beside, strict):
    run = trace(build_graph(scripted_model([call, *beside], "Sorry"), [multiply, broken]), "Go")
    assert (run.stopped, run.answer) == ("answered", "Sorry")
    assert len(results_sent(run)) == 1 + len(beside)
    assert any(result.startswith("Error:") and told in result for result in results_sent(run))
    later = {"messages": [*run.output["messages"], HumanMessage("What is 6 times 7?")]}
    assert "42" in trace(build_graph(strict, [multiply]), later).answer


@pytest.mark.parametrize("build", [build_graph, build_agent])
@pytest.mark.parametrize("call_id", [{}, {"id": ""}, {"id": "shared"}])
def test_calls_that_arrive_without_ids_of_their_own_are_each_answered(build, call_id):
    functions = [{"name": "multiply", "arguments": f'{{"a": {a}, "b": 3}}'} for a in "12"]
    calls = [{"type": "function", "function": function, **call_id} for function in functions]
    with serving((200, completion(None, "tool_calls", tool_calls=calls)), (200, completion("Done"))) as seen:
        build(load_model(), [multiply]).invoke({"messages": ["Go"]})
    _, reply, *results = seen[-1][2]["messages"]
    assert [result["content"] for result in results] == ["1 * 3 = 3", "2 * 3 = 6"]
    assert [result["tool_call_id"] for result in results] == [call["id"] for call in reply["tool_calls"]]
    assert results[0]["tool_call_id"] != results[1]["tool_call_id"]


@pytest.mark.parametrize("build", [build_graph, build_agent])
def test_an_invented_name_is_mended_and_a_real_one_with_an_accent_is_not(build):
    average = tool("média", description="Gives the mean.")(lambda: "7.5")
    run = trace(build(scripted_model([{"name": "média"}, {"name": "no such.tool"}], "Done"), [average]), "Go")
    assert results_sent(run)[0] == "7.5"
    assert [call["name"] for call in run.output["messages"][1].tool_calls] == ["média", "no-such-tool"]


@pytest.mark.parametrize("result", [Command(update={}), ToolMessage("Hello", tool_call_id="another")])
def test_a_result_that_does_not_answer_its_call_is_an_error_and_the_tool_runs_once(result):
    odd = tool("odd", description="Returns something odd.")(lambda: result)
    run = trace(build_graph(scripted_model({"name": "odd"}, "Sorry"), [odd]), "Go", {"recursion_limit": 9})
    assert (run.answer, len(run.tool_calls)) == ("Sorry", 1)
    assert "does not answer this call" in results_sent(run)[0]


def test_the_step_limit_is_for_each_turn_and_the_thread_goes_on(strict):
    saver = InMemorySaver()
    stuck = build_graph(scripted_model([times(1, 1), times(2, 2)]), [multiply], max_steps=3, checkpointer=saver)
    for _ in range(2):
        run = trace(stuck, "Go", THREAD)
        assert (run.stopped, run.answer, len(run.model_calls), len(run.tool_calls)) == ("step_limit", "", 3, 6)
    assert "42" in trace(build_graph(strict, [multiply], checkpointer=saver), "What is 6 times 7?", THREAD).answer


def test_an_answer_on_the_last_step_counts():
    assert trace(build_graph(scripted_model(times(1, 1), "One"), [multiply], max_steps=2), "Go").answer == "One"


def test_an_interrupt_pauses_and_no_finished_tool_runs_twice():
    done = []

    def note() -> str:
        """Makes a note."""
        done.append("note")
        return "noted"

    def approve() -> str:
        """Asks a person."""
        return interrupt("May I?")

    llm = scripted_model([{"name": "note"}, {"name": "approve"}], "Done")
    graph = build_graph(llm, [note, approve], checkpointer=InMemorySaver())
    assert trace(graph, "Go", THREAD).stopped == "paused"
    assert results_sent(trace(graph, Command(resume="yes"), THREAD)) == ["noted", "yes"]
    assert done == ["note"]


@pytest.mark.parametrize("build", [build_graph, build_agent])
def test_a_call_left_unanswered_is_never_sent_that_way(build, strict):
    cut_short = AIMessage("", tool_calls=[{**times(1, 2), "id": "a"}, {**times(3, 4), "id": "b"}])
    messages = ["Go", cut_short, multiply.invoke(cut_short.tool_calls[0]), "What is 6 times 7?"]
    first, gap, last = results_sent(trace(build(strict, [multiply]), {"messages": messages}))
    assert (first, last) == ("1 * 2 = 2", "6 * 7 = 42")
    assert "stopped" in gap


def test_the_system_prompt_is_sent_once_and_not_stored():
    run = trace(build_graph(scripted_model("Hello"), [], system_prompt="Be brief."), "Go")
    assert [message["content"] for message in run.model_calls[0].messages] == ["Be brief.", "Go"]
    assert [message.type for message in run.output["messages"]] == ["human", "ai"]


@pytest.mark.parametrize(("tools", "steps", "told"), [([], 0, "max_steps"), ([multiply, multiply], 1, "own name")])
def test_bad_arguments_are_refused(tools, steps, told):
    with pytest.raises(ValueError, match=told):
        build_graph(scripted_model("Hello"), tools, max_steps=steps)
