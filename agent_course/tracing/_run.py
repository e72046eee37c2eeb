"""The record that trace() returns."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent_course.tracing import _debug, _html, _story, _unsupported
from agent_course.tracing._steps import ModelCall, Step, ToolCall
from agent_course.tracing._text import Cleaner

if TYPE_CHECKING:
    from agent_course.tracing._compare import Comparison
    from agent_course.tracing._present import Presentation

FORMAT_VERSION = 1
MAX_FILE_BYTES = 200_000_000
_TOOL_FIELDS = ("name", "arguments", "result", "ok", "status", "id", "asked_by", "seconds")
_MODEL_FIELDS = (
    *("name", "messages", "tools", "reply", "finish_reason"),
    *("input_tokens", "output_tokens", "tokens_estimated", "seconds"),
)
_STEP_FIELDS = ("kind", "name", "node", "started", "seconds", "error", "detail")


@dataclass(eq=False, repr=False, kw_only=True)
class Run:
    """What an agent did. Make it a cell's last line to see it, or print it."""

    question: str
    model: str
    answer: str
    stopped: str  # "answered", "step_limit", "paused" or "error"
    reason: str  # Why it stopped, in a sentence. Empty for an ordinary answer.
    error: BaseException | None  # None in a run that was loaded from a file, as is `output`.
    output: Any
    seconds: float
    tool_calls: list[ToolCall]
    model_calls: list[ModelCall]
    steps: list[Step]
    _events: list[Any] = field(default_factory=list)
    _clean: Cleaner = field(default_factory=Cleaner)

    @cached_property
    def debug_text(self) -> str:
        """What set_debug(True) prints for this run, without the colour codes or the folders in tracebacks."""
        return self._clean.text(_debug.replay(self._events))

    @cached_property
    def unsupported(self) -> list[str]:
        """Numbers and names in the answer that have no source, each spelt as in the answer.

        The sources are the question, the system prompt, earlier turns and tool results. Another way of writing or
        rounding a number counts as the same number. This is a hint: it also lists a sum that the model did in its head,
        a true fact from its memory and some translated names. It misses a number in words, a name in Chinese script,
        a one-word name that opens a sentence, a name used as a heading or label, and a sourced value in the wrong
        place. The opening word of a sentence is listed with a name that follows it. Only the first 20,000 characters
        of the answer are read.
        """
        return _unsupported.find(self)

    def compare(self, other: Run) -> Comparison:
        """This run and another side by side, with the first difference marked."""
        from agent_course.tracing._compare import Comparison

        if not isinstance(other, Run):
            raise TypeError(f"compare() needs another run from trace(), but got {type(other).__name__}.")
        return Comparison(self, other)

    def present(self) -> Presentation:
        """The run in large type, to reveal one step at a time."""
        from agent_course.tracing._present import Presentation

        return Presentation(self)

    def __rich__(self) -> Any:
        from agent_course.tracing._terminal import render

        return render(self)

    def to_dict(self) -> dict[str, Any]:
        """The whole run as plain JSON data, with nothing cut."""
        index = {call: n for calls in (self.model_calls, self.tool_calls) for n, call in enumerate(calls)}

        def tree(steps: list[Step]) -> list[dict[str, Any]]:
            return [_pick(step, _STEP_FIELDS) | {"call": index.get(step), "steps": tree(step.steps)} for step in steps]

        return {
            "version": FORMAT_VERSION,
            **_pick(self, ("model", "question", "answer", "stopped", "reason", "seconds")),
            "tool_calls": [_pick(call, _TOOL_FIELDS) for call in self.tool_calls],
            "model_calls": [_pick(call, _MODEL_FIELDS) for call in self.model_calls],
            "steps": tree(self.steps),
        }

    def save(self, path: str | Path) -> None:
        """Write a self-contained page (.html) or a file for load_trace (.json): to_dict() and the debug text."""
        path = Path(path).expanduser()
        if self.stopped == "running":
            raise ValueError("This run is still going. Save it after the `with trace()` block.")
        if path.suffix.lower() == ".json":
            text = json.dumps(self.to_dict() | {"debug_text": self.debug_text}, ensure_ascii=False, indent=2) + "\n"
            if len(text.encode()) > MAX_FILE_BYTES:
                raise ValueError(f"This run is over {MAX_FILE_BYTES // 10**6} MB as JSON. Save it as .html instead.")
        elif path.suffix.lower() in (".html", ".htm"):
            text = _html.page(self)
        else:
            raise ValueError(f"Cannot save a run as {path.name!r}. End the name with .html or .json.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def __repr__(self) -> str:
        return _story.as_text(self)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        return {"text/html": _html.fragment(self), "text/plain": str(self)}


def _pick(record: object, names: tuple[str, ...]) -> dict[str, Any]:
    return json.loads(json.dumps({name: getattr(record, name) for name in names}))  # A copy, in plain types.
