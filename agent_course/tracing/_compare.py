"""Two runs side by side."""

from __future__ import annotations

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent_course.tracing import _html, _story
from agent_course.tracing._steps import ModelCall, ToolCall
from agent_course.tracing._story import Row
from agent_course.tracing._text import opening

if TYPE_CHECKING:
    from agent_course.tracing._run import Run

_SAME = "Both runs took the same steps and gave the same answer."
_SET_UP = 2  # The question and the model come first. They are causes of a divergence, and never count as one.
_Pair = tuple[Row | None, Row | None]


class Comparison:
    """Two runs, line by line. `divergence` says in a sentence where they first part, or is None if they never do."""

    def __init__(self, first: Run, second: Run) -> None:
        self._runs = first, second
        self._pairs: list[_Pair] = []
        upcoming: list[_Pair] = []  # The same lines by position. Up to the divergence, the two lists agree.
        for lefts, rights in zip(_sections(first), _sections(second), strict=True):
            upcoming += zip_longest(lefts, rights)
            self._pairs += _aligned(first, lefts, second, rights)
        self._differs = [_key(first, left) != _key(second, right) for left, right in self._pairs]
        self._at = next((n for n, differs in enumerate(self._differs) if differs and n >= _SET_UP), None)
        self.divergence: str | None = None
        if self._at is not None:
            left, right = (_brief(row, 80) for row in upcoming[self._at])
            unseen = " They differ in a part that is not shown here." if left == right else ""
            self.divergence = f"First divergence: A has {left}; B has {right}.{unseen}"

    def save(self, path: str | Path) -> None:
        """Write a self-contained .html page."""
        _html.save(path, "Two runs compared", self._draw(_html.MAX_PAGE_BYTES))

    def __repr__(self) -> str:
        lines = [self.divergence or _SAME]
        for n in self._shown(_story.MAX_ROWS):
            if n is None:
                lines.append("     [lines cut]")
                continue
            left, right = (_brief(row, _story.MAX_LINE) for row in self._pairs[n])
            mark = ">>" if n == self._at else "  "
            same = left == right and not self._differs[n]
            lines += [f"   = {left}"] if same else [f"{mark} A {left}", f"{mark} B {right}"]
        return "\n".join(lines)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        return {"text/html": self._draw(_html.MAX_NOTEBOOK_BYTES), "text/plain": str(self)}

    def _shown(self, limit: int) -> Iterator[int | None]:
        """The lines to show: both ends, and those round the divergence. None stands for a cut."""
        last, total = -1, len(self._pairs)
        for n in range(total):
            if total <= limit or n < _SET_UP or n >= total - 3 or abs(n - (self._at or 0)) <= limit // 2:
                yield from [n] if n == last + 1 else [None, n]
                last = n

    def _draw(self, budget: int) -> str:
        return _html.frame(_html.fit(self._lines, budget - 500)[0], "max-width:90em")

    def _lines(self, level: _html.Level) -> Iterator[str]:
        views = [_html.View(run, level) for run in self._runs]
        yield _pair([f'<b style="padding:0 14px">Run {name}</b>' for name in "AB"], "padding:4px 0")
        for n in self._shown(level.rows):
            if n is None:
                yield '<div style="text-align:center">[lines cut]</div>'
                continue
            cells = [v.line(row) if row else "" for v, row in zip(views, self._pairs[n], strict=True)]
            pair = _pair(cells, sign="≠" if self._differs[n] else "")
            if n == self._at:
                title = f'<div style="padding:2px 12px">{_html.badge("FIRST DIVERGENCE")}</div>'
                pair = (
                    f'<div class="divergence" style="border:2px solid {_html.AMBER};{_html.GLOW}">{title}{pair}</div>'
                )
            yield pair
        note = _SAME if self._at is None else "≠ marks lines that differ. Thoughts, tokens and times are not compared."
        yield f'<small style="padding:4px 14px">{note}</small>'


def _sections(run: Run) -> list[list[Row]]:
    rows = _story.rows(run, limit=2)
    ends = [[row for row in rows if row.label == label] for label in ("Answer", "Unsupported")]
    ends[0] = [row._replace(text=opening(row.whole, _story.MAX_LINE)) for row in ends[0]]
    return [rows[:_SET_UP], list(_story.walk(run, run.steps)), *ends, rows[-1:]]


def _aligned(first: Run, lefts: list[Row], second: Run, rights: list[Row]) -> Iterator[_Pair]:
    """Pair the lines that match, so that a step which only one run took stands beside a gap."""
    a, b = [_key(first, row) for row in lefts], [_key(second, row) for row in rights]
    # The common start is paired first, or a longer match further on could move the first divergence.
    start = next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    yield from zip(lefts[:start], rights[:start], strict=True)
    a, b = ([json.dumps(key, sort_keys=True) for key in keys[start:]] for keys in (a, b))
    for _, a_from, a_to, b_from, b_to in SequenceMatcher(None, a, b).get_opcodes():
        yield from zip_longest(lefts[start + a_from : start + a_to], rights[start + b_from : start + b_to])


def _key(run: Run, row: Row | None) -> Any:
    """What must be equal for two lines to count as the same."""
    if row is None:
        return None
    if isinstance(row.step, ModelCall):
        return row.depth, row.step.reply is None
    if isinstance(row.step, ToolCall):
        return row.depth, row.step.name, row.step.arguments
    return row.depth, row.label, run.stopped if row.label == "Stopped" else row.whole or row.text


def _brief(row: Row | None, limit: int) -> str:
    return f"{row.label}: {opening(row.text, limit)}" if row else "nothing"


def _pair(cells: list[str], style: str = "", sign: str = "") -> str:
    left, right = (f'<div style="width:49%;min-width:0">{cell}</div>' for cell in cells)
    return f'<div style="display:flex;{style}">{left}<b style="width:1.5em;text-align:center">{sign}</b>{right}</div>'
