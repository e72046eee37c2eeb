"""Two runs side by side."""

from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import Any

from markupsafe import Markup

from agent_course.templates import macros
from agent_course.text import opening
from agent_course.tracing._record import Record
from agent_course.tracing._steps import ToolCall
from agent_course.tracing.views import html, story
from agent_course.tracing.views.alignment import Pair, aligned, key
from agent_course.tracing.views.story import Row

_SAME = "Both runs took the same steps and gave the same answer."


class Comparison(html.Page):
    """Two runs, line by line. `divergence` says in a sentence where they first part, or is None if they never do."""

    def __init__(self, first: Record, second: Record) -> None:
        self._runs, self._title = (first, second), "Two runs compared"
        # The question, the model and the edits come first. They are causes of a divergence, and never count as one.
        self._pairs: list[Pair] = list(zip_longest(story.set_up(first), story.set_up(second)))
        self._set_up = len(self._pairs)
        upcoming: list[Pair] = []  # The same lines by position, which tell what each run did next.
        for lefts, rights in zip(_sections(first), _sections(second), strict=True):
            rights = _in_order_of(lefts, rights)
            upcoming += zip_longest(lefts, rights)
            self._pairs += aligned(first, lefts, second, rights)
        self._differs = [key(first, left) != key(second, right) for left, right in self._pairs]
        self._at = next((n for n, differs in enumerate(self._differs) if differs and n >= self._set_up), None)
        self.divergence: str | None = None
        if self._at is not None:
            parted = (pair for pair in upcoming if key(first, pair[0]) != key(second, pair[1]))
            left, right = (_brief(row, 80) for row in next(parted, self._pairs[self._at]))
            unseen = " They differ in a part that is not shown here." if left == right else ""
            self.divergence = f"First difference: A has {left}; B has {right}.{unseen}"

    def __repr__(self) -> str:
        lines = [self.divergence or _SAME]
        for n in self._shown(story.MAX_ROWS):
            if n is None:
                lines.append("     [lines cut]")
                continue
            left, right = map(_as_text, self._pairs[n])
            mark = ">>" if n == self._at else "  "
            same = left.replace(" (reused)", "") == right.replace(" (reused)", "") and not self._differs[n]
            lines += [f"   = {left}"] if same else [f"{mark} A {left}", f"{mark} B {right}"]
        return "\n".join(lines)

    def _shown(self, limit: int) -> Iterator[int | None]:
        """The lines to show: both ends, and those round the divergence. None stands for a cut."""
        last, total = -1, len(self._pairs)
        for n in range(total):
            if total <= limit or n < self._set_up or n >= total - 3 or abs(n - (self._at or 0)) <= limit // 2:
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
    ends[0] = [row._replace(text=story.opening_lines(row.whole)) for row in ends[0]]
    return [list(story.walk(run, run.steps)), *ends, rows[-1:]]


def _in_order_of(lefts: list[Row], rights: list[Row]) -> list[Row]:
    """Calls that were asked for together have no order, so put the right run's in the left run's."""
    calls = [row.step for row in lefts if isinstance(row.step, ToolCall)]

    def place(lane: list[Row]) -> tuple[bool, int]:
        own: Any = lane[0].step
        alike = [(call.arguments != own.arguments, n) for n, call in enumerate(calls) if call.name == own.name]
        return not alike, min(alike, default=(0, 0))[1]

    ordered: list[Row] = []
    for is_parallel, group in groupby(rights, lambda row: row.lane > 0):
        lanes = [list(lane) for _, lane in groupby(group, lambda row: row.lane)]
        is_sortable = is_parallel and all(isinstance(lane[0].step, ToolCall) for lane in lanes)
        ordered += [row for lane in (sorted(lanes, key=place) if is_sortable else lanes) for row in lane]
    return ordered


def _as_text(row: Row | None) -> str:
    if row is None:
        return "nothing"
    indent = " " * len(f">> A {row.label}: ")
    return f"{row.label}: " + row.marked.replace("\n", f"\n{indent}")


def _brief(row: Row | None, limit: int) -> str:
    return f"{row.label}: {opening(row.marked, limit)}" if row else "nothing"
