"""Two runs side by side."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, zip_longest
from typing import Any

from markupsafe import Markup

from agent_course.templates import macros
from agent_course.text import opening
from agent_course.tracing._edits import current
from agent_course.tracing._record import Record
from agent_course.tracing._steps import ModelCall, ToolCall
from agent_course.tracing.views import html, story
from agent_course.tracing.views.story import Row

_SAME = "Both runs took the same steps and gave the same answer."
_LEVELS = 3  # Of likeness.
_Pair = tuple[Row | None, Row | None]


class Comparison(html.Page):
    """Two runs, line by line. `divergence` says in a sentence where they first part, or is None if they never do."""

    def __init__(self, first: Record, second: Record) -> None:
        self._runs, self._title = (first, second), "Two runs compared"
        # The question, the model and the edits come first. They are causes of a divergence, and never count as one.
        self._pairs: list[_Pair] = list(zip_longest(story.set_up(first), story.set_up(second)))
        self._set_up = len(self._pairs)
        upcoming = [*self._pairs]  # The same lines by position. Up to the divergence, the two lists agree.
        for lefts, rights in zip(_sections(first), _sections(second), strict=True):
            rights = _in_order_of(lefts, rights)
            upcoming += zip_longest(lefts, rights)
            self._pairs += _aligned(first, lefts, second, rights)
        self._differs = [_key(first, left) != _key(second, right) for left, right in self._pairs]
        self._at = next((n for n, differs in enumerate(self._differs) if differs and n >= self._set_up), None)
        self.divergence: str | None = None
        if self._at is not None:
            left, right = (_brief(row, 80) for row in upcoming[self._at])
            unseen = " They differ in a part that is not shown here." if left == right else ""
            self.divergence = f"First divergence: A has {left}; B has {right}.{unseen}"

    def __repr__(self) -> str:
        lines = [self.divergence or _SAME]
        for n in self._shown(story.MAX_ROWS):
            if n is None:
                lines.append("     [lines cut]")
                continue
            left, right = (_brief(row, story.MAX_LINE) for row in self._pairs[n])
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
    ends[0] = [row._replace(text=opening(row.whole, story.MAX_LINE)) for row in ends[0]]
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


def _aligned(first: Record, lefts: list[Row], second: Record, rights: list[Row]) -> Iterator[_Pair]:
    """Pair each line with its like, so that a step which only one run took stands beside a gap."""
    a, b = _likenesses(first, lefts), _likenesses(second, rights)
    # The common start is paired first, or a longer match further on could move the first divergence.
    start = next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x[0] != y[0]), min(len(a), len(b)))
    yield from zip(lefts[:start], rights[:start], strict=True)

    def pairs(ours: range, theirs: range, level: int) -> Iterator[_Pair]:
        if level == _LEVELS or not (ours and theirs):
            yield from [(lefts[n], None) for n in ours] + [(None, rights[n]) for n in theirs]
            return
        matcher = SequenceMatcher(None, [a[n][level] for n in ours], [b[n][level] for n in theirs], autojunk=False)
        for verdict, a_from, a_to, b_from, b_to in matcher.get_opcodes():
            if verdict == "equal":
                yield from ((lefts[x], rights[y]) for x, y in zip(ours[a_from:a_to], theirs[b_from:b_to], strict=True))
            else:
                yield from pairs(ours[a_from:a_to], theirs[b_from:b_to], level + 1)

    yield from pairs(range(start, len(a)), range(start, len(b)), 0)


def _likenesses(run: Record, rows: list[Row]) -> list[tuple[str, str, str]]:
    """For each line, what it is, from the closest likeness to the loosest: the same, of the same tool, of a kind."""
    found, open_calls = [], {}
    for row in rows:
        kind = "Result" if row.label == "Failed" else row.label.rstrip(" 0123456789")
        if isinstance(row.step, ToolCall):
            open_calls[row.depth] = row.step.name
        tool = open_calls.get(row.depth, "") if kind in ("Tool", "Result") else ""
        exact = json.dumps([_key(run, row), tool], sort_keys=True)
        found.append((exact, f"{row.depth} {kind} {tool}", f"{row.depth} {kind}"))
    return found


def _key(run: Record, row: Row | None) -> Any:
    """What must be equal for two lines to count as the same."""
    if row is None:
        return None
    if isinstance(row.step, ModelCall):
        own = {field: current(row.step, field) for field, was in row.step.edited.items() if was or field != "reply"}
        return row.depth, row.step.reply is None, own
    if isinstance(row.step, ToolCall):
        return row.depth, row.step.name, row.step.arguments
    return row.depth, row.label, run.stopped if row.label == "Stopped" else row.whole or row.text


def _brief(row: Row | None, limit: int) -> str:
    return f"{row.label}: {opening(row.marked, limit)}" if row else "nothing"
