"""The parts of a run. Their public fields are plain data, so that a saved trace shows all that a live one does."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from agent_course.text import count, one_line


class Message(dict[str, Any]):
    """A message as plain data. `message.content` works too, as it does on LangChain's messages."""

    @property
    def role(self) -> str:
        return self["role"]

    @property
    def content(self) -> Any:
        return self["content"]

    @property
    def tool_calls(self) -> list[dict[str, Any]]:
        return self.get("tool_calls", [])


@dataclass(eq=False, kw_only=True)
class Step:
    """One thing that happened, and the steps that happened inside it."""

    kind: str  # "model", "tool", "node", "retry" or "pause"
    name: str = ""
    node: str | None = None  # The graph node that it ran in.
    started: float | None = None  # Seconds into the run. None for a tool call that never ran.
    seconds: float = 0.0
    error: str | None = None
    detail: Any = None  # What a pause asks, what a retry was told, or what a node changed.
    steps: list[Step] = field(default_factory=list)
    edited: dict[str, Any] = field(default_factory=dict)  # What what_if() changed here, with what it was before.
    reused: bool = False  # Whether what_if() took it from the earlier run, and did not run it.
    # For what_if(), and not saved: what it returned or raised, in a list, and a node's place in its graph's course.
    _raw: list[Any] = field(default_factory=list, repr=False)
    _place: tuple = field(default=(), repr=False)


@dataclass(eq=False, kw_only=True, repr=False)
class ModelCall(Step):
    """One request to a model."""

    kind: str = "model"
    messages: list[Message]
    tools: list[dict[str, Any]]
    reply: Message | None = None  # None if the request failed.
    finish_reason: str | None = None
    input_tokens: int | None = None  # None if the model did not say.
    output_tokens: int | None = None
    tokens_estimated: bool = False

    def __repr__(self) -> str:
        reply = self.reply or Message()
        asked = ", ".join(call["name"] for call in reply.tool_calls)
        said = self.error or (f"asks for {asked}" if asked else f'"{reply.get("content", "")}"')
        sent = f"{count(len(self.messages), 'message')}, {count(len(self.tools), 'tool')}"
        return f"<ModelCall {sent} -> {one_line(said, 60)}>"


@dataclass(eq=False, kw_only=True, repr=False)
class ToolCall(Step):
    """One use of a tool. A classic agent's single string is `arguments["input"]`."""

    kind: str = "tool"
    arguments: dict[str, Any]
    result: str = ""
    status: str = "not_run"  # "ok", "failed" or "not_run"
    id: str | None = None
    asked_by: int | None = None  # An index into model_calls. Calls that share one were asked for in parallel.

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    def _signature(self) -> str:
        values = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in self.arguments.items())
        return f"{self.name}({', '.join(values)})"

    def __repr__(self) -> str:
        outcome = {"ok": "", "failed": "failed: ", "not_run": "not run"}[self.status]
        return f"<ToolCall {one_line(self._signature(), 80)} -> {outcome}{one_line(self.result, 60)}>"


def each_step(steps: list[Step]) -> Iterator[Step]:
    """Every step, and every step inside it."""
    for step in steps:
        yield step
        yield from each_step(step.steps)
