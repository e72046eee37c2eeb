"""An agent that stops for a person's decision before it saves an e-mail."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import BaseChatModel

from helpers.agents.build import build_agent
from helpers.tools.outbox import save_email


def approval_agent(llm: BaseChatModel, tools: Sequence[Any], outbox: str | Path, checkpointer: Any, **more: Any) -> Any:
    """`build_agent`, plus a `save_email` tool that waits to be approved, edited or rejected.

    Resume with `Command(resume={"decisions": [...]})`, giving one decision for each call that `waiting` lists.
    A mistyped decision is saved too. To be asked afresh, call `agent.invoke(None, agent.get_state(thread).config)`.
    """
    if not checkpointer:
        raise ValueError("A paused run needs somewhere to wait. Give a checkpointer, such as InMemorySaver().")
    gate = HumanInTheLoopMiddleware({"save_email": {"allowed_decisions": ["approve", "edit", "reject"]}})
    middleware = [gate, *more.pop("middleware", ())]
    return build_agent(llm, [*tools, save_email(outbox)], checkpointer=checkpointer, middleware=middleware, **more)


def waiting(agent: Any, thread: dict[str, Any]) -> list[dict[str, Any]]:
    """The tool calls that wait for a decision in this thread, each with its "name" and "args"."""
    return [call for pause in agent.get_state(thread).interrupts for call in pause.value["action_requests"]]
