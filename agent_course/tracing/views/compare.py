"""Two runs side by side."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path
from typing import Any

from markupsafe import Markup

from agent_course._templates import macros
from agent_course._text import opening
from agent_course.tracing._record import Record
from agent_course.tracing._steps import ModelCall, ToolCall
from agent_course.tracing.views import html, story
from agent_course.tracing.views.story import Row

_SAME = "Both runs took the same steps and gave the same answer."
_SET_UP = 2  # The question and the model come first. They are causes of a divergence, and never count as one.
_Pair = tuple[Row | None, Row | None]


class Comparison:
    """Two runs, line by line. `divergence` says in a sentence where they first part, or is None if they never do."""

    def __init__(self, first: Record, second: Record) -> None:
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
        html.save(path, "Two runs compared", self._draw(html.MAX_PAGE_BYTES))

    def __repr__(self) -> str:
        lines = [self.divergence or _SAME]
        for n in self._shown(story.MAX_ROWS):
            if n is None:
                lines.append("     [lines cut]")
                continue
            left, right = (_brief(row, story.MAX_LINE) for row in self._pairs[n])
            mark = ">>" if n == self._at else "  "
            same = left == right and not self._differs[n]
            lines += [f"   = {left}"] if same else [f"{mark} A {left}", f"{mark} B {right}"]
        return "\n".join(lines)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        return {"text/html": str(self._draw(html.MAX_NOTEBOOK_BYTES)), "text/plain": str(self)}

    def _shown(self, limit: int) -> Iterator[int | None]:
        """The lines to show: both ends, and those round the divergence. None stands for a cut."""
        last, total = -1, len(self._pairs)
        for n in range(total):
            if total <= limit or n < _SET_UP or n >= total - 3 or abs(n - (self._at or 0)) <= limit // 2:
                yield from [n] if n == last + 1 else [None, n]
                last = n

    def _draw(self, budget: int) -> Markup:
        return macros("compare").comparison(html.fit(self._lines, budget - 1000)[0], self._at is not None)

    def _lines(self, level: html.Level) -> Iterator[Markup]:
        draw, views = macros("compare"), [html.View(run, level) for run in self._runs]
        for n in self._shown(level.rows):
            if n is None:
                yield draw.gap()
                continue
            cells = [view.line(row) if row else "" for view, row in zip(views, self._pairs[n], strict=True)]
            pair = draw.pair(*cells, self._differs[n])
            yield draw.divergence(pair) if n == self._at else pair


def _sections(run: Record) -> list[list[Row]]:
    rows = story.rows(run, limit=2)
    ends = [[row for row in rows if row.label == label] for label in ("Answer", "Unsupported")]
    ends[0] = [row._replace(text=opening(row.whole, story.MAX_LINE)) for row in ends[0]]
    return [rows[:_SET_UP], list(story.walk(run, run.steps)), *ends, rows[-1:]]


def _aligned(first: Record, lefts: list[Row], second: Record, rights: list[Row]) -> Iterator[_Pair]:
    """Pair the lines that match, so that a step which only one run took stands beside a gap."""
    a, b = [_key(first, row) for row in lefts], [_key(second, row) for row in rights]
    # The common start is paired first, or a longer match further on could move the first divergence.
    start = next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    yield from zip(lefts[:start], rights[:start], strict=True)
    a, b = ([json.dumps(key, sort_keys=True) for key in keys[start:]] for keys in (a, b))
    for _, a_from, a_to, b_from, b_to in SequenceMatcher(None, a, b).get_opcodes():
        yield from zip_longest(lefts[start + a_from : start + a_to], rights[start + b_from : start + b_to])


def _key(run: Record, row: Row | None) -> Any:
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
