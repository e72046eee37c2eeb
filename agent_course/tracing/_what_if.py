"""Run an agent again with one step changed, on a copy of its thread."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar

from langchain_core.runnables.history import RunnableWithMessageHistory
from langgraph.pregel import Pregel
from langgraph.types import Command

from agent_course.models.messages import fresh
from agent_course.patches.rerun import answered_by, with_node_hooks
from agent_course.tracing import _edits
from agent_course.tracing._edits import Edit, EditError
from agent_course.tracing._origin import Origin, at_latest, input_for, is_agent, saver_of, unwrapped
from agent_course.tracing._outcome import USE_ATRACE
from agent_course.tracing._record import Record
from agent_course.tracing._rerun import Rerun, prompts_in
from agent_course.tracing._running import ainvoke, invoke, recording

R = TypeVar("R", bound=Record)
_USE_AWHAT_IF = "A tool or node here is async only. Write: other = await run.awhat_if(...)"
_NO_AGENT = (
    "This run does not hold its agent, since only trace(agent, question) keeps it. Pass the agent: "
    "run.what_if(step, ..., agent=agent), or run.explore(agent)"
)


def what_if(old: R, step: Any, agent: Any, change: dict[str, Any]) -> R:
    edit = _edits.checked_edit(old, step, change)
    origin = _origin(old, agent)
    if origin.is_async and not _has_loop():
        return asyncio.run(awhat_if(old, step, agent, change))
    with _branch(old, edit, origin) as (run, scratch):
        invoke(run, scratch)
    return run


async def awhat_if(old: R, step: Any, agent: Any, change: dict[str, Any]) -> R:
    edit = _edits.checked_edit(old, step, change)
    with _branch(old, edit, replace(_origin(old, agent), is_async=True)) as (run, scratch):
        await ainvoke(run, scratch)
    return run


def resume(old: R, decision: Any) -> R:
    place = old._scratch or old._origin
    if old.stopped != "paused" or not place or not saver_of(place.agent, place.config):
        raise EditError("Only a paused run of an agent with a checkpointer can be resumed, and not from a file.")
    is_async = place.is_async and not _has_loop()
    question = decision if decision is None or isinstance(decision, Command) else Command(resume=decision)
    prompts = (*old._origin.prompts, *prompts_in(old.model_calls))
    origin = Origin(place.agent, question, at_latest(place.config), [], is_async, (*old.edits,), prompts)
    begun = asyncio.run(origin.awith_thread()) if is_async else origin.with_thread()
    with _rerunning(type(old), Rerun(old, None, prompts, False), begun, question) as run:
        if is_async:
            asyncio.run(ainvoke(run, origin))
        else:
            invoke(run, origin)
    if run.reason == _USE_AWHAT_IF:
        run.reason = "A tool or node here is async only. Go on with: await atrace(agent, None, config)"
    return run


def _has_loop() -> bool:
    with suppress(RuntimeError):
        return bool(asyncio.get_running_loop())
    return False


def _origin(old: Record, agent: Any) -> Origin:
    if agent is None and old._origin is None:
        raise EditError(_NO_AGENT)
    if agent is not None and not is_agent(agent):
        raise EditError(f"agent= needs an agent, graph or chain, not {type(agent).__name__}.")
    if old._origin is None:
        return _rebuilt(old, agent)
    origin = old._origin
    if getattr(unwrapped(origin.agent), "memory", None):  # A classic agent's memory has grown since.
        origin = replace(origin, agent=_forgetful(origin.agent), question=old._input)
    return origin if agent in (None, old._origin.agent) else replace(origin, agent=_forgetful(agent))


def _rebuilt(old: Record, agent: Any) -> Origin:
    """The start of a run that was only watched, or was saved. Its first prompt holds its earlier turns."""
    if old.question.startswith("(resumed"):
        raise EditError("This run went on from a pause, and does not hold its thread. Use trace(agent, ...) for it.")
    question = old._input if isinstance(old._input, dict | list) else input_for(agent, old.question)
    said = [each for call in old.model_calls[:1] for each in call.messages if each.role != "system"]
    if isinstance(question, dict) and "messages" in question and said and said[-1].content == old.question:
        question = question | {"messages": _edits.as_messages(said)}
    return Origin(_forgetful(agent), question, {"configurable": {"thread_id": "what if"}})


def _inside(agent: Any, change: Any) -> Any:
    """The agent with `change` made to the real thing, inside any wrappers."""
    if isinstance(agent, RunnableWithMessageHistory):
        raise EditError(
            "RunnableWithMessageHistory would add this run to its history. Trace the agent inside it, and pass the "
            "history in its input."
        )
    return (
        agent.model_copy(update={"bound": _inside(agent.bound, change)}) if hasattr(agent, "bound") else change(agent)
    )


def _forgetful(agent: Any) -> Any:
    return _inside(agent, lambda own: own.model_copy(update={"memory": None}) if getattr(own, "memory", None) else own)


def _scratch(origin: Origin) -> Origin:
    """The same start, with nothing that the first run could notice."""

    def copied(agent: Any) -> Any:
        if not isinstance(agent, Pregel):
            if "thread_id" in (config.get("configurable") or {}):  # A graph inside a chain must not write to it.
                config["configurable"] = config["configurable"] | {"__pregel_checkpointer": origin.scratch_saver(None)}
            return agent
        has_thread = agent.checkpointer or origin.checkpoints
        return with_node_hooks(agent, checkpointer=origin.scratch_saver(agent.checkpointer) if has_thread else None)

    config = {key: value for key, value in (origin.config or {}).items() if key != "run_id"}
    if getattr(unwrapped(origin.agent), "checkpointer", None):
        config["configurable"] = {"thread_id": "what if"} | (config.get("configurable") or {})
    return replace(origin, agent=_inside(origin.agent, copied), question=fresh(origin.question), config=config)


@contextmanager
def _branch(old: R, edit: Edit, origin: Origin) -> Iterator[tuple[R, Origin]]:
    is_same_agent = bool(old._origin) and origin.agent is old._origin.agent
    rerun, scratch = Rerun(old, edit, origin.prompts, is_same_agent), _scratch(origin)
    if rerun.reached:
        scratch = _asking_again(scratch, edit)
    with _rerunning(type(old), rerun, origin, old.question if not rerun.reached else scratch.question) as run:
        run._scratch = scratch
        yield run, scratch
    if isinstance(run.error, EditError) and not rerun.strayed:
        raise run.error
    if not rerun.reached or rerun.strayed:
        why = rerun.strayed or run.reason or "it finished before that step"
        raise EditError(
            f"The agent did not reach the edited step: {why.rstrip('.')}. Is it the agent that made this run?"
        )


def _asking_again(scratch: Origin, edit: Edit) -> Origin:
    """An approval was for the old arguments. Put the new ones in the thread, and leave the decision out."""
    state = scratch.agent.get_state(scratch.config) if saver_of(scratch.agent, scratch.config) else None
    asked = [m for m in (state.values.get("messages", []) if state else []) if m.type == "ai"][-1:]
    if not asked or edit.step.id not in [call["id"] for call in asked[0].tool_calls]:
        raise EditError("This call was asked for before the pause. Change its arguments in the run that paused.")
    scratch.agent.update_state(scratch.config, {"messages": [_edits.with_arguments(asked[0], edit.step, edit.value)]})
    return replace(scratch, question=None, config=at_latest(scratch.config))


@contextmanager
def _rerunning(kind: type[R], rerun: Rerun, origin: Origin, question: Any) -> Iterator[R]:
    with answered_by(rerun), recording(run := kind(), question) as rerun.recorder:
        run._origin, run.edits = origin, [*origin.edits]
        try:
            yield run
        finally:
            rerun.mark(run)
            run.edits += _edits.described(run)
    if run.reason == USE_ATRACE:
        run.reason = _USE_AWHAT_IF
    elif run.stopped == "paused" and run.edits:
        run.reason += " This branch has a thread of its own: go on with .resume(decision)."
