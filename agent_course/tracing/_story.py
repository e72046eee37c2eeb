"""A run told line by line. The text view and the HTML view show the same lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from agent_course.tracing._steps import ModelCall, Step, ToolCall
from agent_course.tracing._text import count, cut, one_line, visible

if TYPE_CHECKING:
    from agent_course.tracing._run import Run

MAX_LINE = 200
MAX_ANSWER = 3000
MAX_ROWS = 100
LABEL_WIDTH = 14

_AFTER_THOUGHT = re.compile(r"^\W*(Action|Final Answer)\W*:", re.M)


class Row(NamedTuple):
    label: str
    text: str
    depth: int = 0
    step: Step | None = None  # What opening this row shows.


def rows(run: Run, limit: int = MAX_ROWS) -> list[Row]:
    middle = list(_walk(run, run.steps, 0))
    if len(middle) > limit:
        gap = Row("...", f"[{len(middle) - limit:,} lines cut; to_dict() has every step]")
        middle = [*middle[: limit // 2], gap, *middle[-(limit // 2) :]]
    answer = [Row("Answer", visible(cut(run.answer, MAX_ANSWER)))] if run.answer else []
    reason = f". {visible(cut(run.reason, 4 * MAX_LINE))}" if run.reason else ""
    totals = [count(len(run.model_calls), "model call"), count(len(run.tool_calls), "tool call")]
    return [
        Row("Question", visible(cut(run.question, MAX_ANSWER))),
        Row("Model", one_line(run.model, MAX_LINE)),
        *middle,
        *answer,
        Row("Stopped", run.stopped.replace("_", " ") + reason),
        Row("Total", "; ".join(filter(None, [*totals, tokens(run.model_calls), f"{run.seconds:.2f} s"]))),
    ]


def as_text(run: Run) -> str:
    lines = []
    for label, text, depth, _ in rows(run):
        start = f"{'  | ' * depth}{label:<{LABEL_WIDTH - 1}} "
        lines.append(start + text.replace("\n", "\n" + " " * len(start)))
    return "\n".join(lines)


def tokens(calls: list[ModelCall]) -> str:
    counted = [call for call in calls if call.input_tokens is not None]
    if not counted:
        return "tokens not reported" if calls else ""
    text = (
        f"{sum(c.input_tokens or 0 for c in counted):,} tokens in, {sum(c.output_tokens or 0 for c in counted):,} out"
    )
    text += " (estimated)" if any(call.tokens_estimated for call in counted) else ""
    return text + (f" from {len(counted)} of the calls" if len(counted) < len(calls) else "")


def _walk(run: Run, steps: list[Step], depth: int) -> Iterator[Row]:
    for step in steps:
        if isinstance(step, ModelCall):
            index = run.model_calls.index(step)
            asked = [call for call in run.tool_calls if call.asked_by == index]
            yield Row(f"Model call {index + 1}", one_line(_gist(run, step, asked), MAX_LINE), depth, step)
            for call in asked:  # In the order asked, whichever thread started first.
                yield from _tool_rows(run, call, depth)
        elif isinstance(step, ToolCall):
            if step.asked_by is None:
                yield from _tool_rows(run, step, depth)
        elif step.kind == "node":
            # A node gets a line only if it is the student's own and no call speaks for it.
            if (
                not step.steps
                and step.name not in ("model", "tools")
                and not re.search(r"\.(before|after)_", step.name)
            ):
                change = step.error or _pairs(step.detail or "")
                yield Row("Node", one_line(f"{step.name}: {change}" if change else step.name, MAX_LINE), depth)
            yield from _walk(run, step.steps, depth)
        elif step.kind == "retry":
            told = f" The model was told: {step.detail}" if step.detail else ""
            yield Row("Retry", one_line(f"{step.error}{told}", MAX_LINE), depth)
        else:
            requests = step.detail.get("action_requests") if isinstance(step.detail, dict) else None
            approval = isinstance(requests, list) and all(isinstance(request, dict) for request in requests)
            names = ", ".join(str(request.get("name")) for request in requests or []) if approval else ""
            yield Row(
                "Paused", one_line(f"for a decision on {names}" if names else _pairs(step.detail), MAX_LINE), depth
            )


def _tool_rows(run: Run, call: ToolCall, depth: int) -> Iterator[Row]:
    yield Row("Tool", one_line(call._signature(), MAX_LINE), depth, call)
    yield from _walk(run, call.steps, depth + 1)
    if call.status != "not_run":
        yield Row("Result" if call.ok else "Failed", one_line(call.result, MAX_LINE) or "(nothing)", depth)
    else:
        yield Row("Result", "(not run)", depth)


def _gist(run: Run, call: ModelCall, asked: list[ToolCall]) -> str:
    """The model's thought if it wrote one, or else what it did."""
    if call.reply is None:
        return f"failed: {(call.error or 'no reply').partition(':')[0]}"
    text = str(call.reply["content"] or call.reply.get("refusal", "")).strip()
    thought = _AFTER_THOUGHT.split(text)[0].strip().removeprefix("Thought:").strip()
    if asked:
        return thought or f"asks for {asked[0].name if len(asked) == 1 else f'{len(asked)} tools at once'}"
    if text and (text == run.answer or (not thought and run.answer and text.endswith(run.answer))):
        return "writes the answer"
    return thought or text or "(an empty reply)"


def _pairs(detail: object) -> str:
    return ", ".join(f"{key}={value!r}" for key, value in detail.items()) if isinstance(detail, dict) else str(detail)
