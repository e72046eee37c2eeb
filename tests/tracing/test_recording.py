import json
import threading
from typing import TypedDict

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
    ToolCallLimitMiddleware,
    ToolRetryMiddleware,
)
from langchain.agents.structured_output import ToolStrategy
from langchain_classic.agents import AgentExecutor, create_openai_tools_agent, initialize_agent
from langchain_community.agent_toolkits.load_tools import load_tools
from langchain_core.callbacks import BaseCallbackHandler, CallbackManager
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from agent_course import trace

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

TIMES = [("times", {"a": 17, "b": 6})]
ACT = "Thought: I should repeat it.\nAction: echo\nAction Input: hello"
THREAD = {"configurable": {"thread_id": "1"}}


def tools_executor(model, tools, **options):
    prompt = ChatPromptTemplate([("human", "{input}"), ("placeholder", "{agent_scratchpad}")])
    return AgentExecutor(agent=create_openai_tools_agent(model, tools, prompt), tools=tools, **options)


def calls(run):
    return [(call.name, call.arguments, call.result, call.ok) for call in run.tool_calls]


either_agent = pytest.mark.parametrize("build", [create_agent, tools_executor])


@either_agent
def test_a_two_step_run_is_recorded(build, scripted, times, capsys):
    run = trace(build(scripted(TIMES, "It is 102."), [times]), "What is 17*6?")
    assert (run.question, run.model, run.answer, run.stopped) == ("What is 17*6?", "scripted", "It is 102.", "answered")
    assert calls(run) == [("times", {"a": 17, "b": 6}, "102", True)]
    first, second = run.model_calls
    assert first.messages == [{"role": "user", "content": "What is 17*6?"}]
    assert first.tools[0]["function"]["description"] == "Multiply two numbers."
    assert first.reply["tool_calls"][0]["arguments"] == {"a": 17, "b": 6}
    assert second.messages[-1] == {"role": "tool", "content": "102", "tool_call_id": "call_1_0"}
    assert (first.input_tokens, first.output_tokens) == (10, 3)
    assert 0 < first.seconds < run.seconds
    assert capsys.readouterr() == ("", "")


def test_a_classic_text_agent_shows_its_thought_and_a_dict_of_arguments(scripted, echo):
    run = trace(initialize_agent([echo], scripted(ACT, "Final Answer: hello")), "Say hello")
    assert (run.answer, calls(run)) == ("hello", [("echo", {"input": "hello"}, "hello", True)])
    assert "Model call 1  I should repeat it.\n" in str(run)


def test_a_model_call_inside_a_tool_is_nested(scripted):
    model = scripted("Action: Calculator\nAction Input: 3 times 4", "```text\n3*4\n```", "Final Answer: 12")
    run = trace(initialize_agent(load_tools(["llm-math"], llm=model), model), "3 times 4?")
    steps = run.to_dict()["steps"]
    assert [(step["kind"], step["call"]) for step in steps] == [("model", 0), ("tool", 0), ("model", 2)]
    assert [(step["kind"], step["call"]) for step in steps[1]["steps"]] == [("model", 1)]
    assert "\n  | Model call 2" in str(run)


def test_an_agent_inside_a_tool_keeps_its_own_calls_and_its_own_limit(scripted, times):
    inner = create_agent(scripted(TIMES), [times], middleware=[ModelCallLimitMiddleware(run_limit=1)])

    @tool
    def expert(question: str) -> str:
        """Ask an expert."""
        return inner.invoke({"messages": [question]})["messages"][-2].text + "!"

    run = trace(create_agent(scripted([("expert", {"question": "?"})], "Done"), [expert]), "Go")
    assert run.tool_calls[0].id == run.tool_calls[1].id
    assert [(call.name, call.result) for call in run.tool_calls] == [("expert", "102!"), ("times", "102")]
    assert run.stopped == "answered"


def test_parallel_calls_keep_the_order_asked_whichever_ends_first(scripted):
    second_done = threading.Event()

    @tool
    def race(n: int) -> int:
        """Finish the second call first."""
        assert second_done.wait(5) if n == 1 else second_done.set() is None
        return n

    run = trace(create_agent(scripted([("race", {"n": 1}), ("race", {"n": 2})], "Done"), [race]), "Go")
    assert [(call.result, call.asked_by, call.node) for call in run.tool_calls] == [
        ("1", 0, "tools"),
        ("2", 0, "tools"),
    ]


@either_agent
def test_reused_call_ids_do_not_mix_results(build, scripted, echo):
    a, b, c = (("echo", {"text": text}, "same") for text in "abc")
    run = trace(build(scripted([a, b], [c], "Done"), [echo]), "Go")
    assert [(call.arguments["text"], call.result) for call in run.tool_calls] == [("a", "a"), ("b", "b"), ("c", "c")]


@either_agent
def test_unknown_tools_and_error_results_are_not_ok(build, scripted, echo):
    asked = [("missing", {"x": 1}), ("echo", {"text": "Error: no"}), ("echo", {"text": "Errors happen"})]
    run = trace(build(scripted(asked, "Done"), [echo]), "Go")
    assert [(call.name, call.ok) for call in run.tool_calls] == [("missing", False), ("echo", False), ("echo", True)]
    assert "not a valid tool" in run.tool_calls[0].result


def test_arguments_of_the_wrong_type_are_not_ok(scripted, times):
    run = trace(create_agent(scripted([("times", {"a": "x"})], "Sorry"), [times]), "Go")
    assert [(call.arguments, call.ok) for call in run.tool_calls] == [({"a": "x"}, False)]
    assert run.tool_calls[0].result == run.model_calls[1].messages[-1]["content"]


@either_agent
def test_unparsable_arguments_are_not_an_answer(build, scripted, times):
    run = trace(build(scripted([("times", "a=1 b=2")], ""), [times]), "Go")
    assert (run.stopped, run.answer) == ("error", "")
    assert [(call.arguments, call.ok) for call in run.tool_calls] == [({"input": "a=1 b=2"}, False)]


@either_agent
def test_an_empty_reply_is_not_an_answer(build, scripted, times):
    run = trace(build(scripted(" "), [times]), "Go")
    assert (run.stopped, run.error) == ("error", None)
    assert "empty" in run.reason


def test_a_parsing_error_is_a_retry_and_not_a_tool_call(scripted, echo):
    run = trace(initialize_agent([echo], scripted("Chatter", "Final Answer: hi"), handle_parsing_errors=True), "Go")
    assert ([step.kind for step in run.steps], run.tool_calls, run.answer) == (["model", "retry", "model"], [], "hi")


@either_agent
def test_a_tool_that_raises_leaves_a_partial_trace(build, scripted, echo):
    run = trace(build(scripted([("echo", {"text": "raise"})]), [echo]), "Go")
    assert (run.stopped, type(run.error), len(run.model_calls)) == ("error", RuntimeError, 1)
    assert calls(run) == [("echo", {"text": "raise"}, "RuntimeError: The tool broke.", False)]
    assert "Traceback" not in str(run)


def test_a_failed_request_leaves_a_partial_trace(scripted, times):
    run = trace(create_agent(scripted(TIMES, 500), [times]), "Go")
    assert (run.stopped, run.tool_calls[0].result, run.model_calls[1].reply) == ("error", "102", None)
    assert "The server is down." in str(run)
    assert "The server is down." in run._repr_mimebundle_()["text/html"]


def test_a_retried_tool_is_one_call_with_its_failures_inside(scripted):
    attempts = iter([0, 1])

    @tool
    def flaky() -> float:
        """Fail once."""
        return 1 / next(attempts)

    retry = ToolRetryMiddleware(initial_delay=0, jitter=False)
    run = trace(create_agent(scripted([("flaky", {})], "Done"), [flaky], middleware=[retry]), "Go")
    assert calls(run) == [("flaky", {}, "1.0", True)]
    assert [step.error for step in run.tool_calls[0].steps] == ["ZeroDivisionError: division by zero"]


@pytest.mark.parametrize(
    ("middleware", "config"),
    [
        ([ModelCallLimitMiddleware(run_limit=2)], None),
        ([ModelCallLimitMiddleware(run_limit=2, exit_behavior="error")], None),
        ([ToolCallLimitMiddleware(run_limit=1, exit_behavior="end")], None),
        ([], {"recursion_limit": 4}),
    ],
)
def test_a_graph_that_loops_stops_at_its_step_limit(middleware, config, scripted, times):
    run = trace(create_agent(scripted(TIMES), [times], middleware=middleware), "Go", config)
    assert (run.stopped, run.answer, len(run.model_calls)) == ("step_limit", "", 2)


@pytest.mark.parametrize(("method", "answer"), [("force", ""), ("generate", "a guess")])
def test_an_executor_that_loops_stops_at_its_step_limit(method, answer, scripted, echo):
    model = scripted(ACT, ACT, "Final Answer: a guess")
    run = trace(initialize_agent([echo], model, max_iterations=2, early_stopping_method=method), "Go")
    assert (run.stopped, run.answer, len(run.tool_calls)) == ("step_limit", answer, 2)


def test_the_loop_guards_error_is_a_step_limit():
    @tool
    def stuck() -> str:
        """Stand in for the guard."""
        raise type("LoopError", (RuntimeError,), {})("It repeats itself.")

    assert trace(stuck, {}).stopped == "step_limit"


def test_a_model_may_talk_about_limits(scripted):
    assert trace(create_agent(scripted("Agent stopped due to rain."), []), "Go").stopped == "answered"


@either_agent
def test_a_direct_tool_result_is_the_answer(build, scripted, times):
    times.return_direct = True
    run = trace(build(scripted(TIMES), [times]), "Go")
    assert (run.stopped, run.answer) == ("answered", "102")


@pytest.mark.parametrize(
    ("decision", "b", "ok"),
    [
        ({"type": "approve"}, 6, True),
        ({"type": "reject"}, 6, False),
        ({"type": "edit", "edited_action": {"name": "times", "args": {"a": 17, "b": 2}}}, 2, True),
    ],
)
def test_a_pause_and_its_resumption(decision, b, ok, scripted, times):
    approval = HumanInTheLoopMiddleware(interrupt_on={"times": True})
    agent = create_agent(scripted(TIMES, "Done"), [times], middleware=[approval], checkpointer=InMemorySaver())
    run = trace(agent, "Go", THREAD)
    assert (run.stopped, run.tool_calls[0].status, run.steps[-1].kind) == ("paused", "not_run", "pause")
    assert "for a decision on times" in str(run)
    run = trace(agent, Command(resume={"decisions": [decision]}), THREAD)
    assert (run.stopped, [(call.arguments["b"], call.ok) for call in run.tool_calls]) == ("answered", [(b, ok)])


def test_a_pause_inside_a_tool_is_not_a_failure(scripted):
    @tool
    def confirm() -> str:
        """Ask the user."""
        return interrupt("Sure?")

    agent = create_agent(scripted([("confirm", {})], "Done"), [confirm], checkpointer=InMemorySaver())
    run = trace(agent, "Go", THREAD)
    assert (run.stopped, run.tool_calls[0].error, run.steps[-1].detail) == ("paused", None, "Sure?")
    assert calls(trace(agent, Command(resume="yes"), THREAD)) == [("confirm", {}, "yes", True)]


def test_a_breakpoint_is_a_pause(scripted, times):
    agent = create_agent(scripted(TIMES, "Done"), [times], checkpointer=InMemorySaver(), interrupt_before=["tools"])
    assert trace(agent, "Go", THREAD).steps[-1].detail == "before tools"
    assert trace(agent, None, THREAD).answer == "Done"


def test_a_later_turn_holds_only_its_own_calls(scripted, times):
    agent = create_agent(scripted(TIMES, "102", "Bye"), [times], checkpointer=InMemorySaver())
    trace(agent, "Go", THREAD)
    run = trace(agent, {"messages": [{"role": "user", "content": "Thanks"}]}, THREAD)
    assert (run.question, run.answer, run.tool_calls) == ("Thanks", "Bye", [])


def test_a_hand_built_graph_that_runs_tools_itself(scripted, times):
    model = scripted(TIMES, "Done")

    def act(state):
        return {"messages": [("user", str(times.invoke(state["messages"][-1].tool_calls[0]["args"])))]}

    def think(state):
        return {"messages": [model.invoke(state["messages"])]}

    graph = StateGraph(MessagesState).add_sequence([think, act, ("finish", think)]).add_edge(START, "think")
    run = trace(graph.compile(), "Go")
    assert (run.answer, calls(run)) == ("Done", [("times", {"a": 17, "b": 6}, "102", True)])
    assert [step.name for step in run.steps] == ["think", "act", "finish"]


def one_node_graph(keys, node):
    return StateGraph(TypedDict("State", dict.fromkeys(keys, str))).add_node("work", node).add_edge(START, "work")


def test_a_graph_without_messages_or_a_model():
    run = trace(one_node_graph(["question", "answer"], lambda s: {"answer": s["question"].upper()}).compile(), "hi")
    assert (run.answer, run.model) == ("HI", "no model was called")
    assert "work: answer='HI'" in str(run)


def test_misuse_is_refused_with_the_fix():
    graph = one_node_graph(["left", "right"], lambda state: {})
    with pytest.raises(TypeError, match=r"\.compile\(\)"):
        trace(graph, "hi")
    with pytest.raises(ValueError, match="left, right.*Pass a dict"):
        trace(graph.compile(), "hi")
    with pytest.raises(TypeError, match="thread_id"):
        trace(graph.compile(), {}, "1")


def test_a_bare_model_and_a_chain(scripted, times):
    assert trace(scripted("Hello"), "Hi").answer == "Hello"
    chain = ChatPromptTemplate([("human", "Greet {name}")]) | scripted("Hello") | StrOutputParser()
    run = trace(chain, "Ana")
    assert (run.answer, run.model_calls[0].messages[0]["content"]) == ("Hello", "Greet Ana")
    assert trace(scripted(TIMES).bind_tools([times]), "Go").stopped == "paused"


def test_a_structured_answer_is_json(scripted):
    class Total(BaseModel):
        value: int

    run = trace(create_agent(scripted([("Total", {"value": 3})]), [], response_format=ToolStrategy(Total)), "Go")
    assert (json.loads(run.answer), run.output["structured_response"]) == ({"value": 3}, Total(value=3))


@pytest.mark.parametrize("way", ["list", "manager", "bound"])
def test_the_callers_callbacks_still_run_and_the_config_is_unchanged(way, scripted, times):
    seen = []

    class Watcher(BaseCallbackHandler):
        def on_tool_end(self, output, **_):
            seen.append(output.content)

    handlers = [Watcher()]
    config = {"callbacks": CallbackManager(handlers, handlers) if way == "manager" else handlers}
    agent = create_agent(scripted(TIMES, "Done"), [times])
    run = trace(agent.with_config(config), "Go") if way == "bound" else trace(agent, "Go", config)
    assert (seen, len(run.tool_calls), len(handlers), list(config)) == (["102"], 1, 1, ["callbacks"])


def test_recording_ends_with_the_run(scripted):
    model = scripted("Hello")
    run = trace(model, "Hi")
    model.invoke("Again")
    assert len(run.model_calls) == 1
