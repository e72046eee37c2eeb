"""The agent of lesson 11: a model, its tools, and a router that goes back and forth between them."""

from collections.abc import Sequence
from typing import Annotated, Any, TypedDict

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage, SystemMessage, ToolMessage
from langchain_core.tools import BaseTool, tool
from langgraph.errors import GraphBubbleUp
from langgraph.graph import END, START, StateGraph, add_messages

from tool_runtime.calls import NOT_JSON, failure, mend_calls, waiting_calls, without_gaps
from tool_runtime.new_agents import announce

# LangChain's own words for running out of steps, by which trace() knows that this is no answer.
STEP_LIMIT = "Model call limits exceeded"


class State(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]


def build_graph(
    llm: BaseChatModel,
    tools: Sequence[Any],
    *,
    system_prompt: str | None = None,
    max_steps: int = 10,
    checkpointer: Any = None,
) -> Any:
    """An agent that answers every tool call, and calls the model at most `max_steps` times for each question.

    Every result goes back to the model, even from a tool marked `return_direct`. Tools cannot change the state.
    """
    if not isinstance(max_steps, int) or max_steps < 1:
        raise ValueError(f"max_steps must be a whole number, 1 or more, not {max_steps!r}.")
    tools = [each if isinstance(each, BaseTool) else tool(each) for each in tools]
    by_name = {each.name: each for each in tools}
    if len(by_name) < len(tools):
        raise ValueError(f"Give each tool its own name. These are: {', '.join(each.name for each in tools)}.")
    announce(llm, tools, system_prompt)  # A model on this computer reads the tools while you write your question.
    model = llm.bind_tools(tools) if tools else llm
    rules = [SystemMessage(system_prompt)] if system_prompt else []

    def call_llm(state: State) -> State:
        if steps_taken(state["messages"]) >= max_steps:
            return {"messages": [AIMessage(f"{STEP_LIMIT}: no answer after {max_steps}. Try a smaller question.")]}
        reply = model.invoke([*rules, *without_gaps(state["messages"])])
        mend_calls(reply, tools)
        return {"messages": [reply]}

    def tool_node(state: State) -> State:
        # One call a visit: after a pause a node starts again, and a finished tool must not run twice.
        return {"messages": [run_tool(waiting_calls(state["messages"])[0], by_name)]}

    def router(state: State) -> str:
        if waiting_calls(state["messages"]):
            return "tool_node"
        return "call_llm" if state["messages"][-1].type == "tool" else END

    builder = StateGraph(State)
    builder.add_node(call_llm)
    builder.add_node(tool_node)
    builder.add_edge(START, "call_llm")
    builder.add_conditional_edges("call_llm", router, ["tool_node", END])
    builder.add_conditional_edges("tool_node", router, ["tool_node", "call_llm"])
    return builder.compile(checkpointer=checkpointer)


def run_tool(call: Any, by_name: dict[str, BaseTool]) -> ToolMessage:
    """The answer to one call: the tool's result, or what went wrong."""
    if call["name"] not in by_name:
        return failure(call, f"there is no tool called {call['name']}. The tools are: {', '.join(by_name)}.")
    if call["type"] == "invalid_tool_call":
        return failure(call, NOT_JSON)
    try:
        result = by_name[call["name"]].invoke(call)
    except GraphBubbleUp:  # interrupt() pauses the graph by raising this. It is not a failure.
        raise
    except Exception as error:
        return failure(call, f"{call['name']} failed with {type(error).__name__}: {error}")
    if not isinstance(result, ToolMessage) or result.tool_call_id != call["id"]:  # The call would wait for ever.
        return failure(call, f"{call['name']} returned a {type(result).__name__} that does not answer this call.")
    return result


def steps_taken(messages: list[AnyMessage]) -> int:
    """How many replies the model has given since the user last spoke."""
    steps = 0
    for message in messages:
        steps = 0 if message.type == "human" else steps + (message.type == "ai")
    return steps
