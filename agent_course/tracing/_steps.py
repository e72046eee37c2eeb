"""The parts of a run. Their public fields are plain data, so that a saved trace shows all that a live one does."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, ValidateAs

from agent_course.text import count, one_line

INTERRUPTED = "The run was interrupted before it finished."  # The run's reason, and the error of each step under way.


class Message(dict[str, Any]):
    """A message as plain data. `message.content` works too, as it does on LangChain's messages."""

    role = property(itemgetter("role"))
    content = property(itemgetter("content"))

    @property
    def tool_calls(self) -> list[dict[str, Any]]:
        return self.get("tool_calls", [])


Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]  # load_trace() checks a file against these annotations.
_Message = Annotated[Message, ValidateAs(dict[str, Any], Message)]


@dataclass(eq=False, kw_only=True)
class Step:
    """One thing that happened, and the steps that happened inside it."""

    kind: Literal["model", "tool", "node", "retry", "pause"]
    name: str = ""
    node: str | None = None  # The graph node that it ran in.
    started: float | None = None  # Seconds into the run. None for a tool call that never ran.
    seconds: Seconds = 0.0
    error: str | None = None
    detail: Any = None  # What a pause asks, what a retry was told, or what a node changed.
    steps: list[Step] = field(default_factory=list)
    edited: dict[str, Any] = field(default_factory=dict)  # What what_if() changed here, with what it was before.
    reused: bool = False  # Whether what_if() took it from the earlier run, and did not run it.
    # For what_if(), and not saved: what it returned or raised, in a list, and a node's place in its graph's course.
    _raw: list[Any] = field(default_factory=list, repr=False)
    _place: tuple = field(default=(), repr=False)

    @property
    def interrupted(self) -> bool:
        return self.error == INTERRUPTED


@dataclass(eq=False, kw_only=True, repr=False)
class ModelCall(Step):
    """One request to a model."""

    kind: Literal["model"] = "model"
    messages: list[_Message]
    tools: list[dict[str, Any]]
    reply: _Message | None = None  # None if the request failed.
    finish_reason: str | None = None
    input_tokens: int | None = None  # None if the model did not say.
    output_tokens: int | None = None
    tokens_estimated: bool = False
    # Only for the local model: at each step of its steering, the text that the engine "read" and the text it "wrote".
    engine: list[dict[str, str]] = field(default_factory=list)

    def __repr__(self) -> str:
        reply = self.reply or Message()
        asked = ", ".join(call["name"] for call in reply.tool_calls)
        said = self.error or (f"asks for {asked}" if asked else f'"{reply.get("content", "")}"')
        sent = f"{count(len(self.messages), 'message')}, {count(len(self.tools), 'tool')}"
        return f"<ModelCall {sent} -> {one_line(said, 60)}>"


@dataclass(eq=False, kw_only=True, repr=False)
class ToolCall(Step):
    """One use of a tool. A classic agent's single string is `arguments["input"]`."""

    kind: Literal["tool"] = "tool"
    arguments: dict[str, Any]
    result: str = ""
    status: Literal["ok", "failed", "not_run"] = "not_run"
    id: str | None = None
    asked_by: NonNegativeInt | None = None  # An index into model_calls. Parallel calls share one.

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    def __repr__(self) -> str:
        values = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in self.arguments.items())
        outcome = {"ok": "", "failed": "failed: ", "not_run": "not run"}[self.status]
        outcome = "" if self.interrupted else outcome
        return f"<ToolCall {one_line(f'{self.name}({values})', 80)} -> {outcome}{one_line(self.result, 60)}>"


def each_step(steps: list[Step]) -> Iterator[Step]:
    """Every step, and every step inside it."""
    for step in steps:
        yield step
        yield from each_step(step.steps)
