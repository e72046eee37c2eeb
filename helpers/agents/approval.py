"""An agent that stops for a person's decision before it saves an e-mail."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import BaseChatModel
from langgraph.errors import GraphInterrupt

from helpers.agents.build import build_agent
from helpers.tools.outbox import save_email


class ForgivingApproval(HumanInTheLoopMiddleware):
    """LangGraph saves a mistyped decision, and hands it over again at every resume. This reads on to the next one."""

    name = "HumanInTheLoopMiddleware"  # A saved pause is found by this name.

    def after_model(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        mistake = None
        while True:
            try:
                return super().after_model(state, runtime)
            except (ValueError, LookupError, TypeError) as error:
                mistake = error
            except GraphInterrupt:  # No decision is left to read.
                if mistake is None:
                    raise
                form = 'Command(resume={"decisions": [{"type": ...}]})'
                fix = f"Nothing was done. Resume again with {form}, giving one decision for each call."
                raise ValueError(f"That decision cannot be used. {fix} Details: {mistake}") from None


def approval_agent(llm: BaseChatModel, tools: Sequence[Any], outbox: str | Path, checkpointer: Any, **more: Any) -> Any:
    """`build_agent`, plus a `save_email` tool that waits to be approved, edited or rejected.

    Resume with `Command(resume={"decisions": [...]})`, giving one decision for each call that `waiting` lists.
    """
    if not checkpointer:
        raise ValueError("A paused run needs somewhere to wait. Give a checkpointer, such as InMemorySaver().")
    gate = ForgivingApproval({"save_email": {"allowed_decisions": ["approve", "edit", "reject"]}})
    middleware = [gate, *more.pop("middleware", ())]
    return build_agent(llm, [*tools, save_email(outbox)], checkpointer=checkpointer, middleware=middleware, **more)


def waiting(agent: Any, thread: dict[str, Any]) -> list[dict[str, Any]]:
    """The tool calls that wait for a decision in this thread, each with its "name" and "args"."""
    pauses = [pause.value for pause in agent.get_state(thread).interrupts if isinstance(pause.value, dict)]
    return [call for pause in pauses for call in pause.get("action_requests", [])]
