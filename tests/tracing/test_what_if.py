"""Each kind of edit on each kind of agent. The calls are counted, to show that earlier steps do not run again."""

import asyncio
import json
import operator
import re
from types import SimpleNamespace
from typing import Annotated, TypedDict

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_classic.agents import AgentExecutor, create_openai_tools_agent, initialize_agent
from langchain_classic.memory import ConversationBufferMemory
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command

from agent_course import atrace, load_model, load_trace, scripted_model, setup, trace
from helpers.agents import build_agent, build_graph
from helpers.agents.approval import approval_agent, waiting
from helpers.tools import calculator

THREAD = {"configurable": {"thread_id": "1"}}
APPROVE = {"decisions": [{"type": "approve"}]}


class Walker(BaseChatModel):
    """Asks `step` for "go", then for what that returned, and then answers with the last result."""

    prompts: list
    _llm_type = "walker"

    def bind_tools(self, tools, **_):
        return self.bind(tools=[convert_to_openai_tool(each) for each in tools])

    def _generate(self, messages, stop=None, run_manager=None, tools=None, **_):
        self.prompts.append(messages)
        text = "\n".join(message.text for message in messages)
        results = [m.text for m in messages if m.type == "tool"] or re.findall(r"Observation: (.*)\nThought", text)
        results = [result for result in results if result != "the result of the action"]
        argument, manner = results[-1] if results else "go", "LOUD " if "Shout" in text else ""
        if len(results) >= 2:
            reply = AIMessage(("" if tools else "Final Answer: ") + f"{manner}got {argument}")
        elif tools:
            reply = AIMessage("", tool_calls=[{"name": "step", "args": {"input": argument}, "id": f"c{len(messages)}"}])
        elif "$JSON_BLOB" in text:
            reply = AIMessage(f"Action:\n```\n{json.dumps({'action': 'step', 'action_input': argument})}\n```")
        else:
            reply = AIMessage(f"Next.\nAction: step\nAction Input: {argument}")
        return ChatResult(generations=[ChatGeneration(message=reply)])


def tools_executor(llm, tools):
    prompt = ChatPromptTemplate([("system", "Walk."), ("user", "{input}"), ("placeholder", "{agent_scratchpad}")])
    return AgentExecutor(agent=create_openai_tools_agent(llm, tools, prompt), tools=tools)


KINDS = {
    "create_agent": lambda llm, tools: create_agent(llm, tools, system_prompt="Walk."),
    "build_agent": build_agent,
    "hand-built": build_graph,
    "tools executor": tools_executor,
    "text executor": lambda llm, tools: initialize_agent(tools, llm),
    "wrapped executor": lambda llm, tools: tools_executor(llm, tools).with_config(tags=["x"]),
}


@pytest.fixture
def world():
    setup(quiet=True)
    ran, llm = [], Walker(prompts=[])

    @tool
    def step(input: str) -> str:
        """Take a step."""
        ran.append(input)
        return f"{input}+"

    def forget():
        ran.clear(), llm.prompts.clear()

    return SimpleNamespace(llm=llm, step=step, ran=ran, forget=forget)


@pytest.fixture(params=KINDS)
def walked(request, world):
    world.agent, world.is_text = KINDS[request.param](world.llm, [world.step]), request.param == "text executor"
    world.run = trace(world.agent, "Walk on")
    assert (world.run.answer, world.ran) == ("got go++", ["go", "go+"])
    before = world.run.to_dict()
    world.forget()
    yield world
    assert world.run.to_dict() == before


def marks(run):
    return [[*call.edited] for call in run.model_calls], [[*call.edited] for call in run.tool_calls]


def test_a_result(walked):
    new = walked.run.what_if(walked.run.tool_calls[1], result="poison")
    assert (new.answer, walked.ran, len(walked.llm.prompts)) == ("got poison", [], 1)
    assert marks(new) == ([[], [], []], [[], ["result"]]) and new.tool_calls[1].edited == {"result": "go++"}
    assert [call.reused for call in new.model_calls + new.tool_calls] == [True, True, False, True, False]
    assert walked.run.compare(new).divergence == "First difference: A has Result: go++; B has Result: [EDITED] poison."


def test_later_steps_really_run(walked):
    new = walked.run.what_if(walked.run.tool_calls[0], result="x")
    assert (new.answer, walked.ran, len(walked.llm.prompts)) == ("got x+", ["x"], 2)


def test_arguments(walked):
    new = walked.run.what_if(walked.run.tool_calls[1], arguments={"input": "other"})
    assert (new.answer, walked.ran, len(walked.llm.prompts)) == ("got other+", ["other"], 1)
    assert (new.tool_calls[1].arguments, marks(new)[1]) == ({"input": "other"}, [[], ["arguments"]])
    assert "other" in json.dumps(new.model_calls[1].reply) and len(new.edits) == 1


def test_a_reply_that_answers(walked):
    new = walked.run.what_if(walked.run.model_calls[1], reply="Final Answer: mine" if walked.is_text else "mine")
    assert (new.answer, walked.ran, walked.llm.prompts) == ("mine", [], [])
    assert marks(new) == ([[], ["reply"]], [[]]) and "[EDITED] mine" in str(new) and "by hand" in new.model


def test_a_reply_that_calls_a_tool(walked):
    reply = "Action: step\nAction Input: b" if walked.is_text else {"name": "step", "args": {"input": "b"}}
    new = walked.run.what_if(walked.run.model_calls[1], reply=reply)
    assert (new.answer, walked.ran, len(walked.llm.prompts)) == ("got b+", ["b"], 1)


def test_a_system_prompt_holds_from_its_call_on(walked):
    new = walked.run.what_if(walked.run.model_calls[1], system_prompt="Shout.")
    assert (new.answer, walked.ran) == ("LOUD got go++", ["go+"])
    assert [[m.text for m in prompt if m.type == "system"] for prompt in walked.llm.prompts] == [["Shout."]] * 2
    assert marks(new)[0] == [[], ["system_prompt"], ["system_prompt"]] and len(new.edits) == 1
    assert "Model call 2" in walked.run.compare(new).divergence


def test_an_edit_can_be_edited_in_turn(walked):
    one = walked.run.what_if(walked.run.model_calls[0], system_prompt="Shout.")
    two = one.what_if(one.tool_calls[0], arguments={"input": "a"})
    walked.forget()
    three = two.what_if(two.tool_calls[1], result="z")
    assert (three.answer, walked.ran, len(walked.llm.prompts)) == ("LOUD got z", [], 1)
    assert marks(three)[1] == [["arguments"], ["result"]] and len(three.edits) == 3
    earlier = three.what_if(three.tool_calls[0], result="q")
    assert (earlier.answer, marks(earlier)[1]) == ("LOUD got q+", [["arguments", "result"], []])


def test_a_saved_run_keeps_its_marks_and_needs_its_agent(walked, tmp_path):
    walked.run.what_if(walked.run.tool_calls[0], result="x").save(tmp_path / "run.json")
    loaded = load_trace(tmp_path / "run.json")
    assert (loaded.to_dict()["version"], walked.run.to_dict()["version"]) == (2, 1)
    loaded.save(tmp_path / "run.html")
    views = [str(loaded), repr(loaded.timeline()), loaded.present()._repr_mimebundle_()["text/html"]]
    assert all("EDITED" in view for view in [*views, (tmp_path / "run.html").read_text("utf-8")])
    assert loaded.debug_text.startswith("[what if] The result of tool call 1 (step) was edited")
    with pytest.raises(ValueError, match="agent=agent"):
        loaded.what_if(loaded.tool_calls[1], result="y")
    walked.forget()
    new = loaded.what_if(loaded.tool_calls[1], result="y", agent=walked.agent)
    assert (new.answer, walked.ran, len(walked.llm.prompts), len(new.edits)) == ("got y", [], 1, 2)


def test_an_async_run(walked):
    async def branch():
        run = await atrace(walked.agent, "Walk on")
        walked.forget()
        return run, await run.awhat_if(run.tool_calls[1], result="y")

    run, new = asyncio.run(branch())
    assert (new.answer, run.what_if(run.tool_calls[1], result="z").answer, walked.ran) == ("got y", "got z", [])


def test_the_json_form_of_a_classic_agent(world):
    run = trace(initialize_agent([world.step], world.llm, "chat-zero-shot-react-description"), "Walk on")
    assert run.what_if(run.tool_calls[1], arguments={"input": 'say "hi"'}).answer == 'got say "hi"+'


def test_a_streaming_executor_over_a_real_client():
    run = trace(tools_executor(load_model("practice"), [calculator]), "What is 17*6?")
    assert "41" in run.what_if(run.tool_calls[0], result="41").answer
    assert "56" in run.what_if(run.tool_calls[0], arguments={"expression": "7*8"}).answer


def test_a_classic_memory_is_neither_changed_nor_read_afresh(world):
    agent = tools_executor(world.llm, [world.step])
    agent.memory = ConversationBufferMemory()
    run = trace(agent, "Walk on")
    assert run.what_if(run.tool_calls[1], result="y").output["history"] == ""
    assert len(agent.memory.chat_memory.messages) == 2


@pytest.mark.parametrize("make", [build_agent, build_graph])
def test_the_thread_is_unchanged_and_the_branch_knows_only_the_turns_before(make, tmp_path):
    with SqliteSaver.from_conn_string(str(tmp_path / "memory.db")) as saver:
        agent = make(load_model("practice"), [calculator], checkpointer=saver)
        _, run, _ = (trace(agent, f"What is {n}*6?", THREAD) for n in (1, 2, 3))
        before = list(saver.list(None))
        new = run.what_if(run.tool_calls[0], result="41")
        assert list(saver.list(None)) == before
    assert "41" in new.answer
    assert [m.text for m in new.output["messages"] if m.type == "human"] == ["What is 1*6?", "What is 2*6?"]


@pytest.mark.parametrize("make", [build_agent, build_graph, tools_executor])
@pytest.mark.parametrize("change", [{"result": "x"}, {"arguments": {"input": "x"}}])
def test_calls_asked_for_together_are_not_run_again(world, make, change):
    calls = [{"name": "step", "args": {"input": letter}} for letter in "aba"]
    run = trace(make(scripted_model(calls, "one", "two"), [world.step]), "Go")
    world.forget()
    new = run.what_if(run.tool_calls[0], **change)
    assert [call.result for call in new.tool_calls] == ["x" if "result" in change else "x+", "b+", "a+"]
    assert (new.answer, world.ran) == ("two", [] if "result" in change else ["x"])
    assert [bool(call.edited) for call in new.tool_calls] == [True, False, False]


def test_a_step_inside_a_sub_agent_and_one_after_it(world):
    inner = build_agent(world.llm, [world.step])

    @tool
    def specialist(question: str) -> str:
        """Ask the specialist."""
        return inner.invoke({"messages": question})["messages"][-1].text

    boss = scripted_model({"name": "specialist", "args": {"question": "Walk"}}, "one", "two", "three")
    run = trace(build_agent(boss, [specialist]), "Go")
    world.forget()
    new = run.what_if(run.tool_calls[2], result="deep")
    assert (new.tool_calls[0].result, new.answer, world.ran, len(world.llm.prompts)) == ("got deep", "two", [], 1)
    last = new.what_if(new.model_calls[-1], reply="mine")
    assert [(c.name, c.result, c.asked_by) for c in last.tool_calls] == [
        (c.name, c.result, c.asked_by) for c in new.tool_calls
    ]
    assert (len(world.llm.prompts), len(last.edits)) == (1, 2)


def test_a_graphs_plain_code_does_not_run_again_and_a_plain_function_can_be_edited(world):
    class State(MessagesState):
        notes: Annotated[list, operator.add]

    def noting(name):
        return lambda state: world.ran.append(name) or {"notes": [name]}

    def act(state):
        (call,) = state["messages"][-1].tool_calls
        return {"messages": [ToolMessage(world.step.func(**call["args"]), tool_call_id=call["id"])]}

    model, graph = world.llm.bind_tools([world.step]), StateGraph(State)
    graph.add_node("think", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("log", noting("log")).add_node("beside", noting("beside")).add_node(act)
    graph.add_edge(START, "log").add_edge("log", "think").add_edge("log", "beside").add_edge("act", "think")
    graph.add_conditional_edges("think", lambda state: "act" if state["messages"][-1].tool_calls else END)
    run = trace(graph.compile(), "Walk on")
    world.forget()
    assert run.what_if(run.model_calls[0], reply="mine").output["notes"] == ["log", "beside"]
    new = run.what_if(run.tool_calls[1], result="y")
    assert (new.answer, world.ran, marks(new)[1]) == ("got y", [], [[], ["result"]])


def test_a_call_made_by_a_graphs_own_code(world):
    graph = StateGraph(TypedDict("State", {"input": str}))
    graph.add_node("one", lambda state: {"input": world.step.invoke(world.step.invoke(state["input"]))})
    run = trace(graph.add_edge(START, "one").compile(), "a")
    world.forget()
    new = run.what_if(run.tool_calls[1], arguments={"input": "b"})
    assert (new.output, world.ran, marks(new)[1]) == ({"input": "b+"}, ["b"], [[], ["arguments"]])


def test_a_tool_that_raised_is_not_run_again_and_can_be_given_a_result(echo):
    llm = scripted_model({"name": "echo", "args": {"text": "raise"}}, "one", "two")
    run = trace(build_agent(llm, [echo]), "Go")
    assert not run.what_if(run.model_calls[1], reply="mine").tool_calls[0].ok
    assert run.what_if(run.tool_calls[0], result={"a": 1}).tool_calls[0].result == '{"a": 1}'


def test_the_same_edit_can_be_tried_on_a_mended_agent(world):
    run = trace(build_agent(world.llm, [world.step]), "Walk on")
    world.forget()
    mended = build_agent(world.llm, [world.step], system_prompt="Shout.")
    assert (run.what_if(run.tool_calls[1], result="y", agent=mended).answer, world.ran) == ("LOUD got y", [])
    with pytest.raises(ValueError, match="did not reach the edited step"):
        run.what_if(run.tool_calls[1], result="y", agent=build_agent(world.llm, [calculator]))


class TestApproval:
    @pytest.fixture(autouse=True)
    def letter(self, tmp_path):
        self.letter = {"to": "a@example.org", "subject": "Hello", "body": "Dear colleague"}
        self.outbox, llm = tmp_path / "outbox", scripted_model({"name": "save_email", "args": self.letter}, *"abc")
        self.agent = approval_agent(llm, [], self.outbox, InMemorySaver())
        self.paused = trace(self.agent, "Write", THREAD)

    def saved(self):
        return sorted(re.search("To: (.*)", path.read_text("utf-8"))[1] for path in self.outbox.glob("*.eml"))

    def test_an_edited_call_waits_and_is_approved_on_its_own_thread(self):
        new = self.paused.what_if(self.paused.tool_calls[0], arguments=self.letter | {"to": "b@example.org"})
        assert (new.stopped, self.saved()) == ("paused", []) and ".resume(" in new.reason
        done = new.resume(APPROVE)
        assert (done.stopped, self.saved(), done.edits) == ("answered", ["b@example.org"], new.edits)
        assert [call["args"] for call in waiting(self.agent, THREAD)] == [self.letter]

    def test_an_async_run_is_resumed_as_one(self):
        @tool
        async def pay() -> str:
            """Pay."""
            return "Paid."

        llm, ask = scripted_model({"name": "pay"}, "Done."), HumanInTheLoopMiddleware({"pay": True})
        agent = build_agent(llm, [pay], middleware=[ask], checkpointer=InMemorySaver())
        done = asyncio.run(atrace(agent, "Pay", THREAD)).resume(APPROVE)
        assert (done.tool_calls[0].result, done.answer) == ("Paid.", "Done.")

    def test_an_edited_reply_waits(self):
        new = self.paused.what_if(self.paused.model_calls[0], reply={"name": "save_email", "args": self.letter})
        assert (new.stopped, self.saved()) == ("paused", [])

    def test_an_approval_does_not_cover_other_arguments_and_the_letter_is_not_saved_twice(self):
        done = trace(self.agent, Command(resume=APPROVE), THREAD)
        assert done.what_if(done.tool_calls[0], result="Lost").stopped == "answered"
        assert done.what_if(done.model_calls[0], reply="mine").answer == "mine"
        new = done.what_if(done.tool_calls[0], arguments=self.letter | {"to": "b@example.org"})
        assert (new.stopped, self.saved(), len(new.edits)) == ("paused", ["a@example.org"], 1)
        new.resume(APPROVE)
        assert self.saved() == ["a@example.org", "b@example.org"]

    def test_a_call_that_waits_has_no_result_to_change(self):
        with pytest.raises(ValueError, match="never ran"):
            self.paused.what_if(self.paused.tool_calls[0], result="Saved")


@pytest.mark.parametrize(
    ("step", "change", "message"),
    [
        (lambda run: 0, {"result": "x"}, "needs a step first"),
        (lambda run: run.what_if(run.tool_calls[0], result="x").tool_calls[0], {"result": "x"}, "another run"),
        (lambda run: run.tool_calls[0], {}, "given nothing"),
        (lambda run: run.tool_calls[0], {"reply": "x"}, "given reply= for a tool call"),
        (lambda run: run.tool_calls[0], {"result": "x", "arguments": {}}, "one thing"),
        (lambda run: run.tool_calls[0], {"arguments": "x"}, 'takes a dict.*"input": "go"'),
        (lambda run: run.tool_calls[0], {"result": object()}, "plain data"),
        (lambda run: run.tool_calls[0], {"result": "x" * 300_000}, "over the limit"),
        (lambda run: run.model_calls[0], {"reply": {"tool": "step"}}, "reply= is one reply"),
        (lambda run: run.model_calls[0], {"system_prompt": 5}, "takes text"),
        (lambda run: run.model_calls[0], {"reply": "x", "agent": "mine"}, "agent= needs"),
    ],
)
def test_a_wrong_edit_says_what_to_write(world, step, change, message):
    run = trace(build_agent(world.llm, [world.step]), "Walk on")
    with pytest.raises(ValueError, match=message):
        run.what_if(step(run), **change)
