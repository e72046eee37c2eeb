"""LangChain's own debug output: bring back the old switch, mend a lost line, and write it out for a recorded run."""

import json
import re
from datetime import timedelta
from types import ModuleType
from typing import Any

import langchain
from langchain_core.globals import get_debug, set_debug
from langchain_core.messages import get_buffer_string
from langchain_core.tracers.stdout import FunctionCallbackHandler

from agent_course.text import visible

NOTICE = (
    "Note: langchain.debug works here because this course connects it. Today's spelling is set_debug(True), "
    "from langchain_core.globals."
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_FOLDERS = re.compile(r'(?<=  File ")[^"\n]*[/\\](?=[^"/\\]+", line \d)')  # In a traceback.
_stock_tool_start = FunctionCallbackHandler._on_tool_start


class _WithDebugSwitch(ModuleType):
    _told = False

    @property
    def debug(self) -> bool:
        return get_debug()

    @debug.setter
    def debug(self, value: bool) -> None:
        set_debug(bool(value))
        if value and not _WithDebugSwitch._told:
            _WithDebugSwitch._told = True
            print(NOTICE)


def _tool_start(self: FunctionCallbackHandler, run: Any) -> None:
    """LangChain's version loses this line unless the tool has one string argument called "input"."""
    if list(run.inputs) != ["input"] or not isinstance(run.inputs["input"], str):
        run = run.model_copy(update={"inputs": {"input": json.dumps(run.inputs, ensure_ascii=False, default=str)}})
    _stock_tool_start(self, run)


def install() -> None:
    """Make `langchain.debug = True` work, and keep `[tool/start]` in the output. Safe to call twice."""
    FunctionCallbackHandler._on_tool_start = _tool_start  # type: ignore[method-assign]
    langchain.__class__ = _WithDebugSwitch
    if vars(langchain).pop("debug", False):  # It was switched on before the switch was connected.
        langchain.debug = True  # type: ignore[attr-defined]


class _Replayer(FunctionCallbackHandler):
    """Prints recorded events with the times that they had."""

    now = 0.0
    _on_tool_start = _tool_start

    def _on_run_create(self, run: Any) -> None:
        run.extra["recorded_start"] = self.now

    def _on_run_update(self, run: Any) -> None:
        run.error = run.error and _FOLDERS.sub("", run.error)
        run.end_time = run.start_time + timedelta(seconds=self.now - run.extra["recorded_start"])


def replay(events: list[Any]) -> str:
    pieces: list[str] = []
    handler = _Replayer(pieces.append)
    known = {kwargs["run_id"] for *_, kwargs in events}
    for name, handler.now, args, kwargs in events:
        if kwargs.get("parent_run_id") not in known:  # The trace began inside another run.
            kwargs = kwargs | {"parent_run_id": None}
        if name == "on_chat_model_start":  # The debug output shows a chat as one flat prompt.
            name, args = "on_llm_start", (args[0], [get_buffer_string(messages) for messages in args[1]])
        getattr(handler, name)(*args, **kwargs)
    return visible(_COLOUR.sub("", "\n".join(pieces)))
