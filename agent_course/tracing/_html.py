"""The HTML view.

An untrusted notebook keeps only plain tags and literal inline styles. So text takes the page's own colour, and every
tint is translucent, which suits light and dark themes alike.
"""

from __future__ import annotations

import html
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agent_course.tracing import _diff, _story
from agent_course.tracing._steps import ModelCall, ToolCall
from agent_course.tracing._story import Row, plain
from agent_course.tracing._text import count, cut, opening, visible

if TYPE_CHECKING:
    from agent_course.tracing._run import Run

MAX_NOTEBOOK_BYTES = 25_000
MAX_PAGE_BYTES = 900_000
MAX_NOTEBOOK_DEBUG = 8_000  # Characters of raw debug text.
MAX_DEBUG_PROMPTS = 1_000_000  # Debug text repeats every prompt, so past this many characters it is slow to write.


class Level(NamedTuple):
    limit: int  # Characters kept of each text. With 0, no step opens.
    fold: bool  # Whether what a prompt repeats is left out.
    rows: int


# Tried in turn until a view fits.
_LEVELS = [Level(limit, False, 2000) for limit in (100_000, 6000)]
_LEVELS += [Level(limit, True, 1000) for limit in (6000, 1500, 400)]
_LEVELS += [Level(400, True, 200), Level(400, True, 16), Level(0, True, 40), Level(0, True, 10), Level(0, True, 2)]

AMBER, _BLUE, _GREEN, _RED = "#d98a00", "#3b82f6", "#2da44e", "#e5484d"
_COLOURS = {"Model call": "#9b6df2", "Tool": _BLUE, "Result": _BLUE, "Failed": _RED, "answered": _GREEN, "error": _RED}
_COLOURS |= dict.fromkeys(("Retry", "Paused", "Unsupported", "paused", "step_limit"), AMBER)
TINT = "background-color:rgba(128,128,128,0.11)"
GLOW = "background-color:rgba(255,190,0,0.25)"
_MONO = "font-family:Menlo,Consolas,monospace;font-size:0.92em"
_BLOCK = f"margin:0 0 6px;padding:4px 8px;white-space:pre-wrap;{_MONO};{TINT}"


def fragment(run: Run, budget: int = MAX_NOTEBOOK_BYTES) -> str:
    body, level = fit(lambda level: View(run, level).lines(_story.rows(run, level.rows)), budget * 9 // 10)
    if run.stopped != "running":
        body += _footer(run, level, budget, budget - len(body.encode()) - 800)
    return frame(body)


def page(run: Run) -> str:
    return document(f"Trace: {run.question}", fragment(run, MAX_PAGE_BYTES))


def fit(build: Callable[[Level], Iterator[str]], budget: int) -> tuple[str, Level]:
    """The fullest form of a view that fits in so many bytes."""
    for level in _LEVELS:
        parts, size = [], 0
        for part in build(level):
            parts.append(part)
            if (size := size + len(part.encode())) > budget and level != _LEVELS[-1]:
                break
        else:
            break
    return "".join(parts), level


def frame(body: str, style: str = "max-width:66em", attributes: str = "") -> str:
    return (
        f'<div class="agent-trace tex2jax_ignore mathjax_ignore"{attributes} style="{style};width:100%;line-height:1.5;'
        f"box-sizing:border-box;word-wrap:break-word;display:grid;grid-template-columns:100%;overflow:hidden;"
        f'border:1px solid rgba(128,128,128,0.35);border-radius:6px">{body}</div>'
    )


def document(title: str, body: str) -> str:
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>{html.escape(opening(title, 80))}</title>"
        "<style>:root{color-scheme:light dark}body{font-family:system-ui,sans-serif;margin:2em auto;padding:0 1em;"
        "max-width:90em}.agent-trace{margin:auto}summary{cursor:pointer}"
        f"summary:hover{{{TINT}}}</style></head><body>{body}</body></html>\n"
    )


def save(path: str | Path, title: str, body: str) -> None:
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"Cannot save this view as {path.name!r}. End the name with .html.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(document(title, body), encoding="utf-8")


def escape(text: str) -> str:
    # MathJax pairs dollar signs only within one element.
    return html.escape(visible(text), quote=False).replace("$", "<span>$</span>")


def badge(text: str) -> str:
    style = "background-color:#ffd24d;color:#000;padding:0 5px;border-radius:3px;font-size:0.85em"
    return f'<b style="{style}">{text}</b> '


class View:
    """Draws a run's rows at one level of detail."""

    def __init__(self, run: Run, level: Level) -> None:
        self.run, self.limit, self.fold = run, level.limit, level.fold
        self.earlier = _diff.earlier_calls(run.steps)

    def lines(self, rows: list[Row]) -> Iterator[str]:
        for parallel, group in groupby(rows, lambda row: row.lane > 0):
            if not parallel:
                yield from map(self.line, group)
                continue
            yield '<div class="parallel" style="display:flex;flex-wrap:wrap">'
            for _, lane in groupby(group, lambda row: row.lane):
                yield f'<div style="flex-grow:1;width:22em;border-top:1px dotted {_BLUE}">'
                yield from (self.line(row, narrow=True) for row in lane)
                yield "</div>"
            yield "</div>"

    def line(self, row: Row, narrow: bool = False) -> str:
        kind = row.label.rstrip(" 0123456789")
        colour = _COLOURS.get(self.run.stopped if kind in ("Answer", "Stopped") else kind, "#999")
        style = f"display:flex;padding:2px 10px;border-left:4px solid {colour}"
        style += f";margin-left:{1.5 * row.depth:g}em" if row.depth else ""
        style += f";{TINT}" if kind in ("Question", "Answer") else ""
        marked = self.run.unsupported if kind == "Answer" else []
        text = _marked(row.text, marked)
        if kind == "Tool":
            text = f'<span style="{_MONO}">{text}</span>'
        if inside := self._inside(row, marked):
            text = f'<details><summary>{text}</summary><div style="padding:4px 0">{inside}</div></details>'
        wrap = ";white-space:pre-wrap" if "\n" in row.text else ""
        label = f'<b style="min-width:{4 if narrow else 8}em;margin-right:6px;flex-shrink:0">{row.label}</b>'
        return f'<div style="{style}">{label}<div style="min-width:0;width:100%{wrap}">{text}</div></div>'

    def _inside(self, row: Row, marked: list[str]) -> str:
        if not self.limit:
            return ""
        if isinstance(row.step, ModelCall):
            return self._prompt(row.step) + self._tools(row.step) + self._reply(row.step)
        if isinstance(row.step, ToolCall):
            time = "It has not run." if row.step.started is None else f"It took {row.step.seconds:.2f} s."
            return "".join(self._block(name, plain(value, 2)) for name, value in row.step.arguments.items()) + time
        if row.whole.strip() in ("", row.text):
            return ""
        whole = cut(row.whole, max(self.limit, 3000) if row.label == "Answer" else self.limit)
        return f'<div style="{_BLOCK}">{_marked(visible(whole), marked)}</div>'

    def _block(self, title: str, text: str) -> str:
        return f'<small>{escape(cut(title, 200))}</small><div style="{_BLOCK}">{escape(cut(text, self.limit))}</div>'

    def _prompt(self, call: ModelCall) -> str:
        before, parts = self.earlier.get(call), []
        changes = list(_diff.changes(call, before))
        for changed, group in groupby(changes, lambda change: bool(change[2])):
            if before and self.fold and not changed:
                parts.append(f"<div>[{count(len(list(group)), 'message')} cut: nothing new]</div>")
                continue
            for message, start, new, end in group:
                title = message["role"] + (f", in reply to {id}" if (id := message.get("tool_call_id")) else "")
                start, end = (escape(cut(text, 200 if new and self.fold else self.limit)) for text in (start, end))
                if new:
                    new = f'<ins style="text-decoration:none;{GLOW}">{escape(cut(new, self.limit))}</ins>'
                    new = badge("NEW") + new + (badge("END OF NEW") if end else "")
                parts.append(f'<small>{escape(cut(title, 200))}</small><div style="{_BLOCK}">{start}{new}{end}</div>')
        news = "This is the agent's first prompt."
        if before:
            since = f"since model call {self.run.model_calls.index(before) + 1}"
            grew = any(change[2] for change in changes)
            news = f"What was added {since} is marked NEW." if grew else f"Nothing was added {since}."
        return f"<div><b>Sent:</b> {count(len(call.messages), 'message')}. {news}</div>{''.join(parts)}"

    def _tools(self, call: ModelCall) -> str:
        if not call.tools:
            return ""
        names = [str(tool.get("function", tool).get("name", "")) for tool in call.tools]
        title = f"<b>Tools offered:</b> {escape(opening(', '.join(names), 200))}"
        first = next(other for other in self.run.model_calls if other.tools == call.tools)
        if first is not call and (self.fold or len(plain(call.tools)) > 1000):
            return f"<div>{title} (as in model call {self.run.model_calls.index(first) + 1})</div>"
        schemas = "\n\n".join(cut(plain(tool, None if self.fold else 2), self.limit) for tool in call.tools)
        return f'<details><summary>{title}</summary><div style="{_BLOCK}">{escape(schemas)}</div></details>'

    def _reply(self, call: ModelCall) -> str:
        ending = f"; finish reason: {opening(str(call.finish_reason), 40)}" if call.finish_reason else ""
        facts = escape(f"{_story.tokens([call])}; {call.seconds:.2f} s{ending}")
        reply = _diff.words(call.reply) if call.reply else call.error or "(no reply)"
        return f"<div><b>Reply:</b> {facts}</div>{self._block(call.name, reply)}"


def _marked(text: str, facts: list[str]) -> str:
    mark = f'<u title="No source found" style="{GLOW}">{{}}</u><sup><b>?</b></sup>'
    return "".join((mark if n % 2 else "{}").format(escape(p)) for n, p in enumerate(_story.pieces(text, facts)))


def _footer(run: Run, level: Level, budget: int, room: int) -> str:
    hint = "Click a line with a triangle to open it." if level.limit else ""
    in_notebook, text = budget < MAX_PAGE_BYTES, ""
    if level.fold and in_notebook:
        hint += ' This view is shortened: run.save("run.html") keeps more.'
    sizes = (300 + len(str(message.content)) for call in run.model_calls for message in call.messages)
    if sum(sizes) + sum(len(call.result) for call in run.tool_calls) < MAX_DEBUG_PROMPTS:
        limit = min(room, MAX_NOTEBOOK_DEBUG) if in_notebook else room
        while limit > 200 and len((text := escape(cut(run.debug_text, limit))).encode()) > room:
            limit, text = limit * 3 // 4, ""
    if not text or len(run.debug_text) > limit + 40:
        text = f"[Cut to fit. print(run.debug_text) shows it all.]\n{text}"
    return (
        '<details style="padding:2px 14px;border-top:1px solid rgba(128,128,128,0.35)">'
        f'<summary><small><b>Raw debug text</b><span style="float:right;opacity:0.8">{hint}</span></small></summary>'
        f'<div style="{_BLOCK};max-height:30em;overflow:auto">{text}</div></details>'
    )
