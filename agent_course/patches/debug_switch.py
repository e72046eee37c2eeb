"""`langchain.debug = True` works again, and debug output keeps its `[tool/start]` line."""

import json
from functools import cache
from types import ModuleType
from typing import Any

import langchain
from langchain_core.globals import get_debug, set_debug
from langchain_core.tracers.context import register_configure_hook
from langchain_core.tracers.stdout import ConsoleCallbackHandler, FunctionCallbackHandler

NOTICE = (
    "Note: langchain.debug works here because this course connects it. Today's spelling is set_debug(True), "
    "from langchain_core.globals."
)
_stock_tool_start = FunctionCallbackHandler._on_tool_start


def tool_start(self: FunctionCallbackHandler, run: Any) -> None:
    """LangChain's version loses this line unless the tool has one string argument called "input"."""
    if list(run.inputs) != ["input"] or not isinstance(run.inputs["input"], str):
        run = run.model_copy(update={"inputs": {"input": json.dumps(run.inputs, ensure_ascii=False, default=str)}})
    _stock_tool_start(self, run)


class _WithDebugSwitch(ModuleType):
    @property
    def debug(self) -> bool:
        return get_debug()

    @debug.setter
    def debug(self, value: bool) -> None:
        set_debug(bool(value))
        if value:
            _tell_once()


class _WhileDebugging:
    """LangChain asks this for a callback as each run starts. It gives none, but can follow set_debug() from there."""

    def get(self) -> None:
        wanted = tool_start if get_debug() else _stock_tool_start
        if ConsoleCallbackHandler._on_tool_start is not wanted:
            ConsoleCallbackHandler._on_tool_start = wanted  # type: ignore[method-assign]


@cache
def _tell_once() -> None:
    print(NOTICE)


def install() -> None:
    """Safe to call twice."""
    if not isinstance(langchain, _WithDebugSwitch):
        langchain.__class__ = _WithDebugSwitch
        register_configure_hook(_WhileDebugging(), inheritable=False)  # type: ignore[arg-type]
    if vars(langchain).pop("debug", False):  # It was switched on before the switch was connected.
        langchain.debug = True  # type: ignore[attr-defined]
