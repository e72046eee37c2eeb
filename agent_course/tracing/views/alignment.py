"""Pair each line of one run with its like in another.

A model call, the tools that it asked for and their results move as one, so whole turns are paired first, and then the
lines inside each pair.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from agent_course.tracing._edits import current
from agent_course.tracing._record import Record
from agent_course.tracing._steps import ModelCall, ToolCall
from agent_course.tracing.views.story import Row

Pair = tuple[Row | None, Row | None]
_LIKENESSES = ("whole", "request", "names", "kind")  # From the closest to the loosest.


@dataclass
class _Block:
    """A line, and the lines that belong to it."""

    row: Row
    key: str
    inner: list["_Block"] = field(default_factory=list)

    @cached_property
    def kind(self) -> str:
        return "Result" if self.row.is_result else self.row.label.rstrip(" 0123456789")

    @cached_property
    def names(self) -> tuple[str | None, ...]:
        """The tools that it uses, or else its node."""
        step = self.row.step
        if isinstance(step, ToolCall):
            return self.kind, step.name
        if isinstance(step, ModelCall):
            tools = sorted(each.row.step.name for each in self.inner if each.row.step)
            return self.kind, *(tools or [step.node or ""])
        return self.kind, self.row.whole.partition(":")[0] if self.kind == "Node" else None

    @cached_property
    def request(self) -> tuple[Any, ...]:
        """What it asks for, whatever came of it."""
        asked = [each.key for each in self.inner] if isinstance(self.row.step, ModelCall) else []
        return self.names, self.key, *asked

    @cached_property
    def whole(self) -> tuple[Any, ...]:
        return self.names, *(each.key for each in self.flat())

    def flat(self) -> Iterator["_Block"]:
        yield self
        for each in self.inner:
            yield from each.flat()


def aligned(first: Record, lefts: list[Row], second: Record, rights: list[Row]) -> Iterator[Pair]:
    """A step which only one run took stands beside a gap."""
    return _pairs(_blocks(first, lefts), _blocks(second, rights))


def key(run: Record, row: Row | None) -> Any:
    """What must be equal for two lines to count as the same."""
    if row is None:
        return None
    if isinstance(row.step, ModelCall):
        own = {name: current(row.step, name) for name, was in row.step.edited.items() if was or name != "reply"}
        return row.depth, row.step.reply is None, own
    if isinstance(row.step, ToolCall):
        return row.depth, row.step.name, row.step.arguments
    return row.depth, row.label, (run.stopped, run.interrupted) if row.label == "Stopped" else row.whole or row.text


def _blocks(run: Record, rows: list[Row]) -> list[_Block]:
    outermost: list[_Block] = []
    around: list[_Block] = []
    for row in rows:
        while around and _level(around[-1].row) >= _level(row):
            around.pop()
        block = _Block(row, json.dumps(key(run, row), sort_keys=True))
        (around[-1].inner if around else outermost).append(block)
        around.append(block)
    return outermost


def _level(row: Row) -> int:
    """A tool is under the model call that asked for it. Its result and its own steps are under the tool."""
    if row.is_result:
        return 2 * row.depth + 2
    was_asked = isinstance(row.step, ToolCall) and row.step.asked_by is not None
    return 2 * row.depth + was_asked


def _pairs(lefts: list[_Block], rights: list[_Block]) -> Iterator[Pair]:
    """The common start is paired first, or a longer match further on could move the first difference."""
    start = 0
    while start < min(len(lefts), len(rights)) and _is_in_place(lefts[start], rights[start]):
        yield from _together(lefts[start], rights[start])
        start += 1
    yield from _matched(lefts[start:], rights[start:], _LIKENESSES)


def _is_in_place(left: _Block, right: _Block) -> bool:
    """They are the same, or one is an edit, which belongs beside the step that it replaced."""
    is_edited = any(each.row.edited for each in (*left.flat(), *right.flat()))
    is_same = [each.key for each in left.flat()] == [each.key for each in right.flat()]
    return is_same or (is_edited and left.kind == right.kind)


def _together(left: _Block, right: _Block) -> Iterator[Pair]:
    yield left.row, right.row
    yield from _pairs(left.inner, right.inner)


def _matched(lefts: list[_Block], rights: list[_Block], likenesses: tuple[str, ...]) -> Iterator[Pair]:
    """Pair by the first likeness, and what is left between those pairs by the next."""
    if not (likenesses and lefts and rights):
        yield from ((each.row, None) for block in lefts for each in block.flat())
        yield from ((None, each.row) for block in rights for each in block.flat())
        return
    a, b = ([getattr(block, likenesses[0]) for block in side] for side in (lefts, rights))
    for verdict, a_from, a_to, b_from, b_to in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        ours, theirs = lefts[a_from:a_to], rights[b_from:b_to]
        if verdict == "equal":
            for left, right in zip(ours, theirs, strict=True):
                yield from _together(left, right)
        else:
            yield from _matched(ours, theirs, likenesses[1:])
