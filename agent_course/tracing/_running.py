"""Run an agent while a recorder listens."""

import logging
from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from agent_course.notebook import live
from agent_course.tracing._origin import Origin, at_latest, input_for
from agent_course.tracing._outcome import complete, interrupts_in, question_in, update
from agent_course.tracing._record import Record
from agent_course.tracing._recorder import Recorder, active
from agent_course.tracing._steps import Step
from agent_course.tracing.views import html, story

NOTHING: Any = object()

# A trace shows a faulty reply itself, so the model need not print a note about it.
logging.getLogger("agent_course.replies").addFilter(lambda record: active.get() is None)


def invoke(run: Record, origin: Origin) -> None:
    """Call this inside `recording`."""
    run.output = origin.agent.invoke(input_for(origin.agent, origin.question), origin.config)
    if _may_be_at_a_breakpoint(origin.agent, run.output):
        _pause_before(run, origin.agent.get_state(at_latest(origin.config or {})).next)


async def ainvoke(run: Record, origin: Origin) -> None:
    run.output = await origin.agent.ainvoke(input_for(origin.agent, origin.question), origin.config)
    if _may_be_at_a_breakpoint(origin.agent, run.output):
        _pause_before(run, (await origin.agent.aget_state(at_latest(origin.config or {}))).next)


@contextmanager
def recording(run: Record, question: Any) -> Iterator[Recorder]:
    """Record what happens inside, and complete the run however it ends. With no question, errors are passed on."""
    recorder = Recorder(run)
    run.question = "" if question is NOTHING else question_in(question, recorder)
    shell = None if active.get() else live.notebook()
    token = active.set(recorder)
    try:
        with live.showing(shell, lambda: so_far(recorder)) if shell else nullcontext():
            yield recorder
    except BaseException as error:
        run.error = error
        if not isinstance(error, Exception):
            vars(error)["run"] = run
        if question is NOTHING or not isinstance(error, Exception):
            raise
    finally:
        active.reset(token)
        complete(recorder)
        if shell and question is not NOTHING and isinstance(run.error, KeyboardInterrupt | CancelledError):
            show(run)


def so_far(recorder: Recorder) -> str:
    """The live view. Its time is in whole seconds, so that it seldom changes."""
    with recorder.lock:
        if recorder.closed:
            return str(html.fragment(recorder.run))
        update(recorder)
        return str(html.fragment(replace(recorder.run, seconds=round(recorder.run.seconds, 0))))


def show(run: Record) -> None:
    if live.notebook():
        live.show(str(html.fragment(run)), story.as_text(run))


def _may_be_at_a_breakpoint(agent: Any, output: Any) -> bool:
    """A breakpoint leaves no mark on the output or in the callbacks, so the graph has to be asked."""
    breakpoints = getattr(agent, "interrupt_before_nodes", None) or getattr(agent, "interrupt_after_nodes", None)
    return bool(breakpoints and agent.checkpointer and not interrupts_in(output))


def _pause_before(run: Record, nodes: tuple[str, ...]) -> None:
    run.steps += [Step(kind="pause", started=run._events[-1].seconds, detail=f"before {node}") for node in nodes]
