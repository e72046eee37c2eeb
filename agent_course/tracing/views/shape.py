"""The shape of a run, as figures: when each call ran, and what each prompt was made of."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_course.text import opening
from agent_course.tracing._record import Record
from agent_course.tracing._steps import ModelCall, Step, ToolCall
from agent_course.tracing.views import diff
from agent_course.tracing.views.story import plain

MAX_BARS = 60
PARTS = ("system", "tools", "history", "results")
_OBSERVATION = re.compile(r"(?s)\nObservation: ?(.*?)(?=\nThought:|\Z)")
_TOOL_LIST = re.compile(r"(?s)following tools:\s*(.*?)\s*(?:Use the following format|The way you use the tools)")


class Bar(NamedTuple):
    label: str
    depth: int = 0
    start: float = 0  # In per cent of the run.
    width: float = 0
    note: str = ""  # Its time, or why it has none.
    kind: str = ""
    sizes: tuple[int, ...] = ()  # The characters in each part of a model call's prompt.
    scale: int = 1  # The characters in the run's longest prompt.


def bars(run: Record) -> list[Bar]:
    calls = list(_calls(run.steps, 0))
    cut = len(calls) - MAX_BARS
    calls = calls if cut <= 0 else calls[: MAX_BARS // 2] + calls[-MAX_BARS // 2 :]
    sizes: dict[Step, tuple[int, ...]] = {
        call: prompt_sizes(call, run.question) for call, _ in calls if isinstance(call, ModelCall)
    }
    scale, whole = max([1, *map(sum, sizes.values())]), run.seconds or 1
    found = []
    for call, depth in calls:
        label = f"Model call {run.model_calls.index(call) + 1}" if isinstance(call, ModelCall) else call.name
        notes = ["EDITED"] if call.edited else []
        if call.error or getattr(call, "status", "") == "failed":
            notes.append("interrupted" if call.interrupted else "failed")
        notes.append("reused" if call.reused else "not run" if call.started is None else f"{call.seconds:.2f} s")
        start, width = min(99, 100 * (call.started or 0) / whole), 100 * call.seconds / whole
        width = 0 if call.started is None else min(max(width, 1), 100 - start)
        own = sizes.get(call, ())
        found.append(Bar(opening(label, 40), depth, start, width, ", ".join(notes), call.kind, own, scale))
    if cut > 0:
        found.insert(MAX_BARS // 2, Bar(f"[{cut:,} calls cut]"))
    return found


def _calls(steps: list[Step], depth: int) -> Iterator[tuple[Step, int]]:
    for step in steps:
        is_call = isinstance(step, ModelCall | ToolCall)
        if is_call:
            yield step, depth
        yield from _calls(step.steps, depth + (is_call or any(inner.kind == "node" for inner in step.steps)))


def prompt_sizes(call: ModelCall, question: str) -> tuple[int, ...]:
    """The characters of instructions, of tool descriptions, of the conversation, and of tools' results."""
    sizes = dict.fromkeys(PARTS, 0) | {"tools": len(plain(call.tools)) if call.tools else 0}
    is_classic = not call.tools and any("Observation:" in str(message.content) for message in call.messages)
    for message in call.messages:
        text = diff.words(message)
        part = {"system": "system", "developer": "system", "tool": "results", "function": "results"}.get(message.role)
        if not is_classic:
            sizes[part or "history"] += len(text)
            continue
        # A classic prompt is one text: instructions that list the tools, then the question and the steps so far.
        begun = text.find(question, text.find("Begin!") + 1) if question and not part else -1
        head, rest = (text, "") if part == "system" else (text[: max(begun, 0)], text[max(begun, 0) :])
        tools, results = sum(map(len, _TOOL_LIST.findall(head))), sum(map(len, _OBSERVATION.findall(rest)))
        for name, size in zip(PARTS, (len(head) - tools, tools, len(rest) - results, results), strict=True):
            sizes[name] += size
    return tuple(sizes.values())
