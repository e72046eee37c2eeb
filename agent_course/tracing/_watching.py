"""setup(traces=True): record every run through a callback, whoever starts it.

An agent that a tool runs in a thread of its own is shown as a separate run, unless the tool passes `config` on.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers.context import register_configure_hook

from agent_course.notebook import live, traces
from agent_course.tracing._cell import Cell
from agent_course.tracing._outcome import complete, read_ending
from agent_course.tracing._recorder import Recorder, active
from agent_course.tracing._run import Run
from tool_runtime.errors import Explained


class NoRunYet(Explained, LookupError):
    """last_run() has nothing to return."""


class _Watcher(BaseCallbackHandler):
    """Gives each outermost run a recorder, and passes it the events of all that happens inside that run."""

    run_inline = True

    def __init__(self) -> None:
        self.cell = Cell()
        self.newest: Any = None
        self._recorders: dict[UUID, Recorder | None] = {}  # For each LangChain run that is going. None if unwatched.

    def hear(self, name: str, /, *args: Any, **event: Any) -> None:
        run_id, parent = event["run_id"], event.get("parent_run_id")
        if name.endswith("_start"):
            self._recorders[run_id] = self._recorders[parent] if parent in self._recorders else self._begin()
        is_end = name.endswith(("_end", "_error"))
        if recorder := (self._recorders.pop(run_id, None) if is_end else self._recorders.get(run_id)):
            getattr(recorder, name)(*args, **event)
            if is_end and run_id == recorder.outermost[0].details["run_id"]:
                self._end(recorder)

    def _begin(self) -> Recorder | None:
        if active.get() or not traces.are_on():  # trace() has its own recorder, and returns the run to be shown.
            return None
        self.cell.going.append(recorder := Recorder(Run()))
        return recorder

    def _end(self, recorder: Recorder) -> None:
        read_ending(recorder)
        complete(recorder)
        if recorder.has_an_agent:
            self.newest = recorder.run
        self.cell.finished(recorder)


def _passing_on(name: str) -> Callable[..., None]:
    return lambda watcher, *args, **event: watcher.hear(name, *args, **event)


for _name in vars(Recorder):
    if _name.startswith("on_"):
        setattr(_Watcher, _name, _passing_on(_name))
_watcher = _Watcher()


@cache
def watch() -> None:
    """LangChain adds a variable's handler to every run. As the default, it is there in every thread and task."""
    register_configure_hook(ContextVar("agent_course_watcher", default=_watcher), inheritable=True)
    if shell := live.notebook():
        shell.events.register("pre_run_cell", _watcher.cell.begin)
        shell.events.register("post_run_cell", _watcher.cell.end)
        _watcher.cell.begin()


def last_run() -> Run:
    """The newest run that ended after setup(traces=True). Those of trace(), what_if() and check() do not count."""
    if _watcher.newest is None:
        first = "Run an agent" if traces.wanted else "Write setup(traces=True), and run an agent"
        raise NoRunYet(f"No run has been recorded yet. {first} with .invoke(...). trace() returns its run itself.")
    return _watcher.newest
