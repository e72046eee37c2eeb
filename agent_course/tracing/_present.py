"""A run for the lectern: large type, and one step at a time.

Each step is a <details> inside the one before, so Tab and Enter work with no script. Script only adds the arrow keys.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent_course.tracing import _diff, _html, _story
from agent_course.tracing._steps import ModelCall
from agent_course.tracing._story import Row
from agent_course.tracing._text import count

if TYPE_CHECKING:
    from agent_course.tracing._run import Run

MAX_ROWS = 200  # Browsers stop nesting elements at a depth of about 500.

# A presenter's remote sends PageDown and PageUp.
_KEYS = (
    "const move={ArrowRight:1,ArrowDown:1,PageDown:1,ArrowLeft:-1,ArrowUp:-1,PageUp:-1}[event.key];"
    "if(!move||event.altKey||event.ctrlKey||event.metaKey)return;event.preventDefault();event.stopPropagation();"
    "const steps=[...this.querySelectorAll('details')],next=steps.findIndex(step=>!step.open);"
    "const shown=(next==-1?steps.length:next)+move;steps.forEach((step,n)=>step.open=shown>n);"
    "const last=steps[Math.max(0,Math.min(shown,steps.length)-1)];last.firstChild.focus();"
    "last.scrollIntoView({block:'nearest'})"
)
_HINT = "Click a step, then press Tab and Enter for the next. Arrow keys work in a trusted notebook or a saved page."


class Presentation:
    """Make it a cell's last line, then reveal the steps by keyboard."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def save(self, path: str | Path) -> None:
        """Write a self-contained .html page."""
        _html.save(path, f"Trace: {self._run.question}", self._draw(_html.MAX_PAGE_BYTES, " autofocus"))

    def __repr__(self) -> str:
        return _story.as_text(self._run)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        return {"text/html": self._draw(_html.MAX_NOTEBOOK_BYTES), "text/plain": str(self)}

    def _draw(self, budget: int, focus: str = "") -> str:
        body, _ = _html.fit(self._lines, budget - 1200)
        return _html.frame(body, "font-size:22px", f' tabindex="0"{focus} onkeydown="{_KEYS}"')

    def _lines(self, level: _html.Level) -> Iterator[str]:
        view = _html.View(self._run, level._replace(limit=0))  # Nothing else opens, so one Tab reaches the next step.
        rows = _story.rows(self._run, min(level.rows, MAX_ROWS), whole_answer=level.limit > 0)
        steps: list[list[Row]] = []
        for row in rows[2:]:
            if steps and (row.label in ("Unsupported", "Stopped") or (row.lane and steps[-1][-1].lane)):
                steps[-1].append(row)
            else:
                steps.append([_with_prompt(view, row)])
        yield f'<div style="padding:4px 12px;font-size:14px">{_HINT}</div>'
        yield f'<div style="margin-left:110px">{"".join(view.lines(rows[:2]))}</div>'
        for number, step in enumerate(steps, 1):
            style = "float:left;width:94px;margin:4px;padding:4px;font-size:16px;cursor:pointer"
            yield f'<details style="clear:left"><summary style="{style}">{number} of {len(steps)}</summary>'
            yield f'<div style="margin-left:110px">{"".join(view.lines(step))}</div>'
        yield "</details>" * len(steps)


def _with_prompt(view: _html.View, row: Row) -> Row:
    """Say how the prompt has grown."""
    if not isinstance(call := row.step, ModelCall):
        return row
    size = count(sum(len(_diff.words(message)) for message in call.messages), "character")
    new = sum(len(change[2]) for change in _diff.changes(call, view.earlier.get(call)))
    return row._replace(text=f"{row.text} [prompt: {size}{f', {new:,} new' if new else ''}]")
