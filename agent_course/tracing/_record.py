"""What an agent did, as data."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from agent_course.text import Cleaner
from agent_course.tracing import _unsupported, debug
from agent_course.tracing._steps import INTERRUPTED, ModelCall, Step, ToolCall

FORMAT_VERSION = 2  # Only a run with an edit is written so, since an older reader would drop the marks.
_TOOL_FIELDS = ("name", "arguments", "result", "ok", "status", "id", "asked_by", "seconds")
_MODEL_FIELDS = (
    *("name", "messages", "tools", "reply", "finish_reason"),
    *("input_tokens", "output_tokens", "tokens_estimated", "seconds"),
)
_STEP_FIELDS = ("kind", "name", "node", "started", "seconds", "error", "detail")


@dataclass(eq=False, repr=False, kw_only=True)
class Record:
    question: str = ""
    model: str = ""
    answer: str = ""
    stopped: str = "running"  # Then "answered", "step_limit", "paused" or "error".
    reason: str = ""  # Why it stopped, in a sentence. Empty for an ordinary answer.
    error: BaseException | None = None  # None in a run that was loaded from a file, as is `output`.
    output: Any = None
    seconds: float = 0.0
    tool_calls: list[ToolCall] = field(default_factory=list)
    model_calls: list[ModelCall] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    edits: list[str] = field(default_factory=list)  # A sentence on each change that what_if() made.
    _origin: Any = None  # How the run began, for running it again,
    _scratch: Any = None  # and, for a branch, the copy of the agent and thread that it ran on.
    _input: Any = None  # What the outermost chain was given.
    _is_shown: bool = False
    _events: list[Any] = field(default_factory=list)
    _clean: Cleaner = field(default_factory=Cleaner)

    @property
    def interrupted(self) -> bool:
        """Whether the stop button, Ctrl-C, a cancelled task or a stream that was left early ended it."""
        return self.reason == INTERRUPTED

    @cached_property
    def debug_text(self) -> str:
        """What set_debug(True) prints for this run, without the colour codes or the folders in tracebacks."""
        edits = "".join(f"[what if] {edit}\n" for edit in self.edits)
        return edits + self._clean.text(debug.replay(self._events))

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
        if not self.answer or not self.model_calls:
            return []
        sources = _unsupported.Sources(self.question, self.model, self.steps, self.model_calls, self.tool_calls)
        return _unsupported.find(self.answer, sources)

    def to_dict(self) -> dict[str, Any]:
        """The whole run as plain JSON data, with nothing cut."""
        index = {call: n for calls in (self.model_calls, self.tool_calls) for n, call in enumerate(calls)}
        fields = (*_STEP_FIELDS, "edited", "reused") if self.edits else _STEP_FIELDS

        def tree(steps: list[Step]) -> list[dict[str, Any]]:
            return [_pick(step, fields) | {"call": index.get(step), "steps": tree(step.steps)} for step in steps]

        return {
            "version": FORMAT_VERSION if self.edits else 1,
            **_pick(self, ("edits",) if self.edits else ()),
            **_pick(self, ("model", "question", "answer", "stopped", "reason", "seconds")),
            "tool_calls": [_pick(call, _TOOL_FIELDS) for call in self.tool_calls],
            "model_calls": [_pick(call, _MODEL_FIELDS + ("engine",) * bool(call.engine)) for call in self.model_calls],
            "steps": tree(self.steps),
        }


def _pick(record: object, names: tuple[str, ...]) -> dict[str, Any]:
    return json.loads(json.dumps({name: getattr(record, name) for name in names}))  # A copy, in plain types.
