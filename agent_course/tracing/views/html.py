"""The explorer: how much of a run fits, and what each line opens to. The markup is in templates/trace.html."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from agent_course.templates import macros
from agent_course.text import cut, opening, visible
from agent_course.tracing._record import Record
from agent_course.tracing._steps import ModelCall, ToolCall
from agent_course.tracing.views import diff, story
from agent_course.tracing.views.shape import bars
from agent_course.tracing.views.story import Row, plain
from tool_runtime.files import expanded, require_ours, write_text

MAX_NOTEBOOK_BYTES = 25_000
MAX_PAGE_BYTES = 900_000
MAX_NOTEBOOK_DEBUG = 8_000  # Characters of raw debug text.
MAX_DEBUG_PROMPTS = 1_000_000  # Debug text repeats every prompt, so past this many characters it is slow to write.


class Level(NamedTuple):
    limit: int  # Characters kept of each text. With 0, no step opens.
    fold: bool  # Whether what a prompt repeats is left out.
    rows: int


class Part(NamedTuple):
    """One message of a prompt, round what is new in it."""

    title: str
    start: str
    new: str
    end: str


# Tried in turn until a view fits.
_LEVELS = [Level(limit, False, 2000) for limit in (100_000, 6000)]
_LEVELS += [Level(limit, True, 1000) for limit in (6000, 1500, 400)]
_LEVELS += [Level(400, True, 200), Level(400, True, 16), Level(0, True, 40), Level(0, True, 10), Level(0, True, 2)]


def fragment(run: Record, budget: int = MAX_NOTEBOOK_BYTES) -> Markup:
    lines, level = fit(lambda level: View(run, level).lines(story.rows(run, level.rows)), budget * 9 // 10)
    if run.stopped == "running":
        return macros("trace").explorer(lines, "")
    if budget >= MAX_PAGE_BYTES and run.model_calls:
        lines += macros("timeline").folded(bars(run))
    footer = _footer(run, level, budget, budget - len(lines.encode()))
    return macros("trace").explorer(lines, footer)


def fit(build: Callable[[Level], Iterable[Markup]], budget: int) -> tuple[Markup, Level]:
    """The fullest form of a view that fits in so many bytes."""
    for level in _LEVELS:
        parts, size = [], 0
        for part in build(level):
            parts.append(part)
            if (size := size + len(part.encode())) > budget and level != _LEVELS[-1]:
                break
        else:
            break
    return Markup().join(parts), level


def save(path: str | Path, title: str, body: Markup) -> None:
    path = expanded(path)
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"Cannot save this view as {path.name!r}. End the name with .html.")
    require_ours(path, "a page of a run", lambda text: '<body><div class="agent-trace ' in text)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, macros("parts").page(title, body))


class Page(ABC):
    """A view that a cell shows as its last line, that prints as text, and that can be saved."""

    _title: str

    @abstractmethod
    def _draw(self, budget: int) -> Markup: ...

    def save(self, path: str | Path) -> None:
        """Write a self-contained .html page."""
        save(path, self._title, self._draw(MAX_PAGE_BYTES))

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return {"text/html": str(self._draw(MAX_NOTEBOOK_BYTES)), "text/plain": str(self)}


class View:
    """A run at one level of detail. The template asks it for the texts to show."""

    def __init__(self, run: Record, level: Level) -> None:
        self.run, self.limit, self.fold = run, level.limit, level.fold
        self.earlier = diff.earlier_calls(run.steps)

    def lines(self, rows: list[Row]) -> Iterator[Markup]:
        for parallel, group in groupby(rows, lambda row: row.lane > 0):
            if parallel:
                yield macros("trace").lanes(self, [list(lane) for _, lane in groupby(group, lambda row: row.lane)])
            else:
                yield from map(self.line, group)

    def line(self, row: Row) -> Markup:
        return macros("trace").line(self, row)

    def pieces(self, row: Row, text: str) -> list[str]:
        return story.pieces(text, self.run.unsupported if row.label == "Answer" else [])

    def whole(self, row: Row) -> str:
        return visible(cut(row.whole, max(self.limit, 3000) if row.label == "Answer" else self.limit))

    def arguments(self, call: ToolCall) -> list[tuple[str, str]]:
        return [(name, plain(value, 2)) for name, value in call.arguments.items()]

    def prompt(self, call: ModelCall) -> tuple[str, list[Part | int]]:
        """A sentence on what is new, and the messages. A number stands for so many that are left out."""
        before = self.earlier.get(call)
        changes = list(diff.changes(call, before))
        parts: list[Part | int] = []
        for changed, group in groupby(changes, lambda change: bool(change[2])):
            messages = [self._part(*change) for change in group]
            parts += [len(messages)] if before and self.fold and not changed else messages
        if not before:
            return "This is the agent's first prompt.", parts
        since = f"since model call {self.run.model_calls.index(before) + 1}"
        grew = any(change[2] for change in changes)
        return f"What was added {since} is marked NEW." if grew else f"Nothing was added {since}.", parts

    def _part(self, message: dict, start: str, new: str, end: str) -> Part:
        title = message["role"] + (f", in reply to {id}" if (id := message.get("tool_call_id")) else "")
        title += " (EDITED)" if self._is_edited(message) else ""
        old_limit = 200 if new and self.fold else self.limit
        return Part(title, cut(start, old_limit), cut(new, self.limit), cut(end, old_limit))

    def _is_edited(self, message: dict) -> bool:
        if not self.run.edits:
            return False
        results = [(call.id, call.result) for call in self.run.tool_calls if "result" in call.edited]
        written = [call.reply for call in self.run.model_calls if "reply" in call.edited]
        written += [call.messages[0] for call in self.run.model_calls if "system_prompt" in call.edited]
        is_written = message["role"] != "user" and message in written
        return is_written or (message.get("tool_call_id"), message["content"]) in results

    def tools(self, call: ModelCall) -> tuple[str, int | None, str]:
        """Their names, and either the number of an earlier call that shows them, or their schemas."""
        names = ", ".join(str(tool.get("function", tool).get("name", "")) for tool in call.tools)
        first = next(other for other in self.run.model_calls if other.tools == call.tools)
        if first is not call and (self.fold or len(plain(call.tools)) > 1000):
            return names, self.run.model_calls.index(first) + 1, ""
        return names, None, "\n\n".join(cut(plain(tool, None if self.fold else 2), self.limit) for tool in call.tools)

    def engine(self, call: ModelCall) -> Iterator[tuple[int, str, str]]:
        """For each request: how many characters repeat the one before it, the rest of its text, and the reply."""
        before = self.earlier.get(call)
        known = before.engine[-1]["read"] if before and before.engine and self.fold else ""
        for step in call.engine:
            same = commonprefix([known, step["read"]]).rfind("\n") + 1
            yield same, cut(step["read"][same:], self.limit), cut(step["wrote"], self.limit)
            known = step["read"]

    def reply(self, call: ModelCall) -> tuple[str, str]:
        ending = f"; finish reason: {opening(str(call.finish_reason), 40)}" if call.finish_reason else ""
        facts = f"{story.tokens([call])}; {call.seconds:.2f} s{ending}"
        return facts, diff.words(call.reply) if call.reply else call.error or "(no reply)"


def _footer(run: Record, level: Level, budget: int, room: int) -> Markup:
    """As much of the raw debug text as there is room for."""
    in_notebook = budget < MAX_PAGE_BYTES
    hints = bool(level.limit), level.fold and in_notebook
    sizes = (300 + len(str(message.content)) for call in run.model_calls for message in call.messages)
    if sum(sizes) + sum(len(call.result) for call in run.tool_calls) < MAX_DEBUG_PROMPTS:
        limit = min(room - 800, MAX_NOTEBOOK_DEBUG) if in_notebook else room - 800
        while limit > 200:
            text = cut(run.debug_text, limit)
            footer = macros("trace").footer(text, text != run.debug_text, *hints)
            if len(footer.encode()) <= room - 300:
                return footer
            limit = limit * 3 // 4
    return macros("trace").footer("", True, *hints)
