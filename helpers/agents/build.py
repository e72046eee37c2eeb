"""`create_agent`, made ready for a model that loops or makes mistakes."""

from collections.abc import Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, ToolErrorMiddleware
from langchain_core.language_models import BaseChatModel

from tool_runtime.calls import KeepConversationValid, report_unreadable_calls
from tool_runtime.new_agents import announce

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
    Set the limit with `max_steps`, and not with a second `ModelCallLimitMiddleware`.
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
    announce(llm, tools, system_prompt)  # A model on this computer reads the tools while you write your question.
    return create_agent(llm, tools, system_prompt=system_prompt, middleware=middleware, **create_agent_kwargs)


def describe_error(error: Exception, request: Any) -> str:
    """What the model reads when a tool raises an exception, which would otherwise end the run."""
    return f"Error: {request.tool_call['name']} failed with {type(error).__name__}: {error}"
