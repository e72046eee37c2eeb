"""The HTML view.

An untrusted notebook keeps only plain tags and literal inline styles. So text takes the page's own colour, and every
tint is translucent, which suits light and dark themes alike.
"""

from __future__ import annotations

import html
import json
from os.path import commonprefix
from typing import TYPE_CHECKING, Any

from agent_course.tracing import _story
from agent_course.tracing._steps import ModelCall, ToolCall
from agent_course.tracing._text import count, cut, one_line, visible

if TYPE_CHECKING:
    from agent_course.tracing._run import Run

MAX_NOTEBOOK_BYTES = 24_000
MAX_PAGE_BYTES = 900_000
# Tried in turn until the view fits: characters kept of each text, whether repeats are left out, and rows kept.
_LEVELS = (
    *((100_000, False, 2000), (6000, False, 2000), (6000, True, 2000), (1500, True, 1000)),
    *((400, True, 1000), (400, True, 30), (0, True, 40), (0, True, 10)),
)
_COLOURS = {"Tool": "#3b82f6", "Result": "#3b82f6", "Failed": "#e5484d", "Retry": "#d98a00", "Paused": "#d98a00"}
_ENDINGS = {"answered": "#2da44e", "error": "#e5484d"}
_GREY = "#999"
_BLOCK = "margin:0 0 8px;padding:6px;white-space:pre-wrap;word-break:normal;background-color:rgba(128,128,128,0.12)"


def fragment(run: Run, budget: int = MAX_NOTEBOOK_BYTES) -> str:
    for limit, fold, max_rows in _LEVELS:
        parts, size = [], 0
        previous: dict[int, ModelCall] = {}  # The last model call shown at each depth.
        for row in _story.rows(run, max_rows):
            inside = ""
            if limit and isinstance(row.step, ModelCall):
                inside = _model_call(row.step, previous.get(row.depth), limit, fold)
                previous[row.depth] = row.step
            elif limit and isinstance(row.step, ToolCall):
                inside = _tool_call(row.step, limit)
            parts.append(_row(run, row, inside))
            size += len(parts[-1].encode())
            if size > budget and (limit, fold, max_rows) != _LEVELS[-1]:
                break
        else:
            break
    hint = "Click a line with a triangle to open it." if limit and (run.model_calls or run.tool_calls) else ""
    if fold and budget == MAX_NOTEBOOK_BYTES:
        hint += ' This view is shortened: .save("run.html") keeps more.'
    return (
        '<div class="agent-trace tex2jax_ignore mathjax_ignore" style="max-width:62em;line-height:1.5;'
        f'word-wrap:break-word">{"".join(parts)}'
        f'<div style="padding:2px 13px;opacity:0.7"><small>{hint}</small></div></div>'
    )


def page(run: Run) -> str:
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>Trace: {html.escape(one_line(run.question, 60))}</title>"
        "<style>:root{color-scheme:light dark}body{font-family:system-ui,sans-serif;max-width:62em;margin:2em auto;"
        f"padding:0 1em}}summary{{cursor:pointer}}</style></head><body>{fragment(run, MAX_PAGE_BYTES)}</body></html>\n"
    )


def _escape(text: str) -> str:
    # MathJax pairs dollar signs only within one element.
    return html.escape(visible(text), quote=False).replace("$", "<span>$</span>")


def _row(run: Run, row: _story.Row, inside: str) -> str:
    ending = row.label in ("Answer", "Stopped")
    colour = _ENDINGS.get(run.stopped, _COLOURS["Paused"]) if ending else _COLOURS.get(row.label, _GREY)
    style = f"display:flex;padding:2px 10px;border-left:3px solid {colour}"
    style += f";margin-left:{2 * row.depth}em" if row.depth else ""
    style += ";background-color:rgba(128,128,128,0.12)" if row.label in ("Question", "Answer") else ""
    text = _escape(row.text)
    if inside:
        text = f'<details><summary>{text}</summary><div style="padding:4px 0">{inside}</div></details>'
    wrap = ";white-space:pre-wrap" if "\n" in row.text else ""
    label = f'<b style="min-width:8.5em">{row.label}</b>'
    return f'<div style="{style}">{label}<div style="min-width:0;width:100%{wrap}">{text}</div></div>'


def _block(title: str, text: str, limit: int) -> str:
    return f'<small>{_escape(cut(title, 200))}</small><pre style="{_BLOCK}">{_escape(cut(text, limit))}</pre>'


def _json(value: Any, indent: int | None = None) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)


def _words(message: dict[str, Any]) -> str:
    extras = [f"{key}: {_json(message[key])}" for key in ("function_call", "refusal") if key in message]
    calls = [f"asks for {c['name']} {_json(c['arguments'])} (id {c['id']})" for c in message.get("tool_calls", [])]
    return "\n".join(filter(None, [_json(message["content"]), *extras, *calls])) or "(empty)"


def _model_call(call: ModelCall, previous: ModelCall | None, limit: int, fold: bool) -> str:
    parts = [f"<div><b>Sent:</b> {count(len(call.messages), 'message')}</div>"]
    earlier = previous.messages if fold and previous else []
    same = next((n for n, pair in enumerate(zip(call.messages, earlier, strict=False)) if pair[0] != pair[1]), None)
    same = min(len(earlier), len(call.messages)) if same is None else same
    if same:
        parts.append(f"<div>[{count(same, 'message')} cut: the same as in the call before]</div>")
    for n, message in enumerate(call.messages[same:], same):
        text = _words(message)
        # A classic agent's prompt is one message that grows.
        if n < len(earlier) and (shared := len(commonprefix([text, _words(earlier[n])]))) > 200:
            text = f"[{shared:,} characters cut: the same as in the call before]{text[shared:]}"
        reply_to = f", in reply to {message['tool_call_id']}" if "tool_call_id" in message else ""
        parts.append(_block(message["role"] + reply_to, text, limit))
    if call.tools and previous and previous.tools == call.tools:
        parts.append(f"<div><b>Tools offered:</b> {len(call.tools)}, the same as in the call before</div>")
    elif call.tools:
        schemas = "".join(_block(str(t.get("function", t).get("name", "")), _json(t, 2), limit) for t in call.tools)
        parts.append(f"<details><summary><b>Tools offered:</b> {len(call.tools)}</summary>{schemas}</details>")
    facts = _escape(f"{_story.tokens([call])}, {call.seconds:.2f} s")
    reply = _words(call.reply) if call.reply else call.error or "(no reply)"
    return "".join([*parts, f"<div><b>Reply:</b> {facts}</div>", _block(call.name, reply, limit)])


def _tool_call(call: ToolCall, limit: int) -> str:
    """The arguments and result in full, where their lines do not already show everything."""
    lines = (call._signature(), call.result)
    if all(one_line(line, _story.MAX_LINE) == line.strip() and "\\n" not in line for line in lines):
        return ""
    arguments = "".join(_block(name, _json(value, 2), limit) for name, value in call.arguments.items())
    return arguments + _block(f"result, after {call.seconds:.2f} s", call.result, limit)
