"""Load the model, and have it read a new agent's tools, while the student is still reading the page."""

import asyncio
import inspect
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from langchain_core.utils.function_calling import convert_to_openai_tool

from agent_course.models._transports import Body
from agent_course.models.local._transport import Local
from agent_course.notebook import live
from agent_course.settings import ModelChoice
from tool_runtime import new_agents

_choices: dict[str, ModelChoice] = {}  # The local models in use, by their labels.
_seen: WeakSet[Any] = WeakSet()


def begin(choice: ModelChoice) -> None:
    """Not with a class's engine, where it would hold up those who have asked something."""
    if choice._url:
        return
    _choices[choice.label] = choice
    new_agents.listeners.add(_read_tools)
    if shell := live.notebook():
        shell.events.register("post_run_cell", _find_new_agents)  # IPython registers a function only once.
        _start(choice, None)


def _find_new_agents(cell: Any) -> None:
    """create_agent tells nobody of an agent, so this looks among the notebook's variables."""
    for value in list(live.notebook().user_ns.values()):
        if type(value).__name__ == "CompiledStateGraph" and value not in _seen:
            _seen.add(value)
            with suppress(LookupError, AttributeError, TypeError):  # It is a graph of another kind.
                given = inspect.getclosurevars(value.nodes["model"].bound.func).nonlocals
                _read_tools(given["model"], given["default_tools"], given["system_message"])


def _read_tools(llm: Any, tools: Sequence[Any], system_prompt: Any) -> None:
    if choice := _choices.get((getattr(llm, "metadata", None) or {}).get("course_model", "")):
        content = getattr(system_prompt, "content", system_prompt)
        messages = [] if content is None else [{"role": "system", "content": content}]
        with suppress(ValueError, TypeError):  # The agent's first run will say what is wrong with that tool.
            _start(choice, {"messages": messages, "tools": [convert_to_openai_tool(tool) for tool in tools]})


def _start(choice: ModelChoice, request: Body | None) -> None:
    def work() -> None:
        with suppress(Exception):  # The first question will meet the same failure, and report it.
            asyncio.run(Local(choice).read_ahead(request, wanted))

    wanted = Local.claim()
    threading.Thread(target=work, daemon=True).start()
