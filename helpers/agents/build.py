"""`create_agent`, made ready for a model that loops or makes mistakes."""

from collections.abc import Sequence
from typing import Any

from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import AgentMiddleware, ModelCallLimitMiddleware, ToolErrorMiddleware, after_model
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage

from helpers.agents.graph import NOT_JSON, failure, mend_calls, without_gaps

# The system prompt of the command line's agents.
INSTRUCTIONS = (
    "Use a tool for every fact or calculation. Then answer in the user's language, in plain sentences with the key "
    "figures. Take names, dates and numbers exactly from the tool's result."
)


def build_agent(
    llm: BaseChatModel,
    tools: Sequence[Any],
    *,
    system_prompt: str | None = None,
    max_steps: int = 10,
    **create_agent_kwargs: Any,
) -> Any:
    """An agent that calls the model at most `max_steps` times for each question, and tells it when a tool fails.

    Other arguments, such as `checkpointer` or more `middleware`, go to `create_agent`.
    """
    if not isinstance(max_steps, int) or max_steps < 1:
        raise ValueError(f"max_steps must be a whole number, 1 or more, not {max_steps!r}.")
    middleware: list[Any] = [
        report_unreadable_calls,
        ToolErrorMiddleware(describe_error),
        *create_agent_kwargs.pop("middleware", ()),
        KeepConversationValid(),
        # Last, because after a reply the list runs backwards: the step is counted before anything can jump.
        ModelCallLimitMiddleware(run_limit=max_steps),
    ]
    return create_agent(llm, tools, system_prompt=system_prompt, middleware=middleware, **create_agent_kwargs)


def describe_error(error: Exception, request: Any) -> str:
    """What the model reads when a tool raises an exception, which would otherwise end the run."""
    return f"Error: {request.tool_call['name']} failed with {type(error).__name__}: {error}"


class KeepConversationValid(AgentMiddleware):
    """One unanswered or malformed call makes a server refuse the whole thread, for good. Mend it as the graph does."""

    def wrap_model_call(self, request: Any, handler: Any) -> Any:
        response = handler(request.override(messages=without_gaps(request.messages)))
        mend_calls(response.result[0], request.tools)
        return response

    async def awrap_model_call(self, request: Any, handler: Any) -> Any:
        response = await handler(request.override(messages=without_gaps(request.messages)))
        mend_calls(response.result[0], request.tools)
        return response


@after_model(can_jump_to=["model"])
def report_unreadable_calls(state: AgentState, runtime: Any) -> dict[str, Any] | None:
    """Answer tool calls whose arguments are not JSON. Left alone, they end the run without a word."""
    reply = next(message for message in reversed(state["messages"]) if isinstance(message, AIMessage))
    answers = [failure(call, NOT_JSON) for call in reply.invalid_tool_calls]
    if not answers:
        return None
    if reply.tool_calls:  # the readable calls run first, and then the model has its turn as usual
        return {"messages": answers}
    return {"messages": answers, "jump_to": "model"}
