"""Say that an agent has been made. A model on this computer can then read its tools before the first question."""

from collections.abc import Callable, Sequence
from typing import Any

listeners: set[Callable[[Any, Sequence[Any], Any], None]] = set()


def announce(llm: Any, tools: Sequence[Any], system_prompt: Any) -> None:
    for listener in listeners:
        listener(llm, tools, system_prompt)
