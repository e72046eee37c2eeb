"""A run told line by line. The text, terminal and HTML views show the same lines."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from agent_course.text import count, cut, opening, visible
from agent_course.tracing._record import Record
from agent_course.tracing._steps import ModelCall, Step, ToolCall

ANSWER_LINES = 8
WIDTH = 100  # About as many characters as a notebook shows on one line.
MAX_LINE = 240
MAX_RESULT_LINES = 8
MAX_RESULT = 600  # Characters in those lines.
MAX_ANSWER = 20_000
MAX_ROWS = 100
LABEL_WIDTH = 14
LIMITS = "A hint only: it matches text, not meaning."

_TONES = {"Model call": "model", "Tool": "tool", "Result": "tool", "Failed": "bad", "error": "bad", "answered": "good"}
_TONES |= dict.fromkeys(("Retry", "Paused", "What if", "Unsupported", "paused", "step_limit", "interrupted"), "doubt")
_CUT_SHORT = "(interrupted)"
_AFTER_THOUGHT = re.compile(r"^\W*(Action|Final Answer)\W*:", re.M)


class Row(NamedTuple):
    label: str
    text: str  # Short, and safe to print.
    depth: int = 0
    step: Step | None = None  # The call that opening this row shows,
    whole: str = ""  # or the text.
    lane: int = 0  # Which of several parallel calls it belongs to, from 1.
    edited: bool = False  # Whether what_if() changed what it shows.

    @property
    def marked(self) -> str:
        """The text, for a view that has no badges."""
        gap = "\n" if self.is_result and "\n" in self.text else " "  # A table's first line stays above its second.
        return f"[EDITED]{gap}{self.text}" if self.edited else self.text

    def tone(self, run: Record) -> str:
        """Which colour a view gives it."""
        name = _state(run) if self.label in ("Answer", "Stopped") else self.label.rstrip(" 0123456789")
        return _TONES.get(name, "")

    @property
    def is_result(self) -> bool:
        return self.label in ("Result", "Failed")


def rows(run: Record, limit: int = MAX_ROWS, whole_answer: bool = False) -> list[Row]:
    middle = list(walk(run, run.steps))
    if len(middle) > limit:
        gap = Row("...", f"[{len(middle) - limit:,} lines cut; to_dict() has every step]")
        middle = [*middle[: limit // 2], gap, *middle[-(limit // 2) :]]
    before = [*set_up(run), *middle]
    after = [_ending(run)]
    if run.unsupported:
        after.insert(0, Row("Unsupported", f"No source found for {opening(', '.join(run.unsupported), 120)}. {LIMITS}"))
    if not run.answer:
        return before + after
    shown = visible(cut(run.answer, MAX_ANSWER)) if whole_answer else _first_lines(run.answer)
    return [*before, Row("Answer", shown, whole=run.answer, edited=_is_edit(run)), *after]


def set_up(run: Record) -> list[Row]:
    """The lines that come before the steps."""
    return [_said("Question", run.question), _said("Model", run.model), *(_said("What if", e) for e in run.edits)]


def _is_edit(run: Record) -> bool:
    """Is the answer a person's own words?"""
    texts = [
        str(call.reply.content) for call in run.model_calls[-1:] if call.reply and call.edited.get("reply") is not None
    ]
    return any(run.answer in text for text in texts) or any(
        run.answer == call.result.strip() for call in run.tool_calls if "result" in call.edited
    )


def as_text(run: Record, whole_answer: bool = False) -> str:
    lines = []
    for row in rows(run, whole_answer=whole_answer):
        start = f"{'  | ' * row.depth}{row.label:<{LABEL_WIDTH - 1}} "
        lines.append(start + row.marked.replace("\n", "\n" + " " * len(start)))
    return "\n".join(lines)


def pieces(text: str, marked: list[str]) -> list[str]:
    """Split a text so that every second piece is one of `marked`, and never part of a longer word or number."""
    if not marked:
        return [text]
    choices = "|".join(re.escape(visible(fact)) for fact in sorted(marked, key=len, reverse=True))
    return re.split(rf"(?<![A-Za-zÀ-ž\d])(?<!\d[.,])({choices})(?![.,]?\d|(?<!\d)[A-Za-zÀ-ž])", text)


def opening_lines(text: str) -> str:
    """The start of a text, with its line breaks and indentation, so that a table is still a table."""
    lines = re.sub(r"\A\s*\n", "", text).rstrip().split("\n")
    if len(lines) == 1:
        return opening(text, MAX_LINE)
    shown: list[str] = []
    for line in lines[:MAX_RESULT_LINES]:
        shown.append(opening(line, MAX_LINE) if len(line) > MAX_LINE else visible(line.rstrip()))
        if sum(map(len, shown)) > MAX_RESULT:
            break
    if rest := len(lines) - len(shown):
        shown.append(f"[... {count(rest, 'more line')}]")
    return "\n".join(shown)


def plain(value: Any, indent: int | None = None) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)


def tokens(calls: list[ModelCall]) -> str:
    counted = [call for call in calls if call.input_tokens is not None]
    if not counted:
        return "tokens not reported" if calls else ""
    text = (
        f"{sum(c.input_tokens or 0 for c in counted):,} tokens in, {sum(c.output_tokens or 0 for c in counted):,} out"
    )
    text += " (estimated)" if any(call.tokens_estimated for call in counted) else ""
    return text + (f" from {len(counted)} of the calls" if len(counted) < len(calls) else "")


def walk(run: Record, steps: list[Step], depth: int = 0) -> Iterator[Row]:
    for step in steps:
        if isinstance(step, ModelCall):
            index = run.model_calls.index(step)
            asked = [call for call in run.tool_calls if call.asked_by == index]
            node = f" (node {opening(step.node, 40)})" if step.node and _is_own(step.node) else ""
            author = f" ({opening(step.name.partition(' (')[0], 80)})" if _authors_differ(run) and step.reply else ""
            gist = opening(_gist(run, step, asked), MAX_LINE)
            own_prompt = " (with the edited system prompt)" if "system_prompt" in step.edited else ""
            text = gist + node + author + own_prompt + (" (reused)" if step.reused else "")
            yield Row(f"Model call {index + 1}", text, depth, step, edited=bool(step.edited))
            for lane, call in enumerate(asked, 1):  # In the order asked, whichever thread started first.
                for row in _tool_rows(run, call, depth):
                    yield row._replace(lane=lane) if len(asked) > 1 else row
        elif isinstance(step, ToolCall):
            if step.asked_by is None:
                yield from _tool_rows(run, step, depth)
        elif step.kind == "node":
            yield from walk(run, step.steps, depth)
            if _is_own(step.name) and (step.detail or not step.steps):  # Otherwise its calls speak for it.
                change = _CUT_SHORT if step.interrupted else step.error or _pairs(step.detail or "")
                yield _said("Node", f"{step.name}: {change}" if change else step.name, depth)
        elif step.kind == "retry":
            yield _said("Retry", f"{step.error}{f' The model was told: {step.detail}' if step.detail else ''}", depth)
        else:
            requests = step.detail.get("action_requests") if isinstance(step.detail, dict) else None
            approval = isinstance(requests, list) and all(isinstance(request, dict) for request in requests)
            names = ", ".join(str(request.get("name")) for request in requests or []) if approval else ""
            yield _said("Paused", f"for a decision on {names}" if names else _pairs(step.detail), depth)


def _said(label: str, text: str, depth: int = 0) -> Row:
    return Row(label, opening(text, MAX_LINE) or "(nothing)", depth, whole=text)


def _authors_differ(run: Record) -> bool:
    return any(call.reply and call.name != run.model_calls[0].name for call in run.model_calls)


def _is_own(node: str) -> bool:
    """Whether the student wrote this node, rather than create_agent or a middleware."""
    return node not in ("model", "tools") and not re.search(r"\.(before|after)_", node)


def _height(text: str) -> int:
    return sum(len(line) // WIDTH + 1 for line in text.split("\n"))


def _first_lines(text: str) -> str:
    lines = visible(text[: ANSWER_LINES * WIDTH]).split("\n")
    while lines and _height("\n".join(lines)) > ANSWER_LINES:
        lines.pop()
    shown, rest = "\n".join(lines).rstrip(), text.count("\n") + 1 - len(lines)
    if lines and not rest:
        return shown
    if shown.count("\n") < 2:  # Too little to be of use, so run the lines together.
        return opening(text, ANSWER_LINES * WIDTH - 60)
    return f"{shown} [... {count(rest, 'more line')}]"


def _state(run: Record) -> str:
    return "interrupted" if run.interrupted else run.stopped


def _ending(run: Record) -> Row:
    calls = f"{count(len(run.model_calls), 'model call')}; {count(len(run.tool_calls), 'tool call')}"
    if reused := sum(call.reused for call in (*run.model_calls, *run.tool_calls)):
        calls += f"; {reused} of these reused"
    paid = [call for call in run.model_calls if not call.reused and call.edited.get("reply") is None]
    totals = "; ".join(filter(None, [calls, tokens(paid), f"{run.seconds:.2f} s"]))
    if run.stopped == "running":
        return Row("Running", f"so far: {totals}")
    if run.interrupted:
        return Row("Stopped", f"interrupted before it finished [{totals}]")
    reason = f". {visible(cut(run.reason, 4 * MAX_LINE))}" if run.reason else ""
    return Row("Stopped", f"{run.stopped.replace('_', ' ')}{reason} [{totals}]")


def _tool_rows(run: Record, call: ToolCall, depth: int) -> Iterator[Row]:
    values = (
        f'{key}="{value.strip()}"' if isinstance(value, str) else f"{key}={plain(value)}"
        for key, value in call.arguments.items()
    )
    signature = re.sub(r"\r?\n", " ↵ ", f"{call.name}({', '.join(values)})")
    text = opening(signature, MAX_LINE) + (" (reused)" if call.reused else "")
    yield Row("Tool", text, depth, call, edited="arguments" in call.edited)
    yield from walk(run, call.steps, depth + 1)
    if call.interrupted:
        yield Row("Result", _CUT_SHORT, depth)
    elif call.status != "not_run":
        label, shown = "Result" if call.ok else "Failed", opening_lines(call.result) or "(nothing)"
        yield Row(label, shown, depth, whole=call.result, edited="result" in call.edited)
    else:
        yield Row("Result", "(waiting)" if run.stopped == "running" else "(not run)", depth)


def _gist(run: Record, call: ModelCall, asked: list[ToolCall]) -> str:
    """The model's thought if it wrote one, or else what it did."""
    if call.reply is None and not call.error and run.stopped == "running":
        return "(waiting for the reply)"
    if call.reply is None and (call.interrupted or (run.interrupted and not call.error)):
        return _CUT_SHORT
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
