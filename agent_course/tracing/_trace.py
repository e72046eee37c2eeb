"""trace(): give an agent its input, and record what it does."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Any, overload

from agent_course.models.messages import fresh
from agent_course.tracing._origin import Origin, input_for, is_agent
from agent_course.tracing._outcome import read_ending
from agent_course.tracing._run import Run
from agent_course.tracing._running import NOTHING, ainvoke, invoke, recording


@overload
def trace() -> AbstractContextManager[Run]: ...
@overload
def trace(agent: Any, question: Any, config: Any = None) -> Run: ...
def trace(agent: Any = NOTHING, question: Any = NOTHING, config: Any = None) -> Run | AbstractContextManager[Run]:
    """Run an agent, graph, chain or model, and return the record of what it did.

    `question` is a string, or whatever `agent.invoke` takes, such as a dict or a Command.
    A run that fails does not raise: see `run.stopped` and `run.error`. An interrupt still stops your code. A notebook
    then shows the steps so far, and the exception carries them as `.run` (in the next cell, `sys.last_value.run`).
    In a notebook, a run that lasts over half a second shows its steps as they happen.

    `with trace() as run:` records your own `.invoke`, `await .ainvoke` or `.stream` instead. Your exception is still
    raised, and `run` keeps the steps. With several calls, the question is the first's and the answer is the last's.

    Traces in different threads or tasks stay apart. A trace inside another holds only its own steps; the outer one
    shows them too only if one of its tools or nodes ran them.
    """
    if agent is NOTHING and question is NOTHING and config is None:
        return _block()
    origin = _checked(agent, question, config)
    with recording(run := Run(), question):
        run._origin = replace(origin, question=fresh(question)).with_thread()
        invoke(run, origin)
    return run


async def atrace(agent: Any, question: Any, config: Any = None) -> Run:
    """trace() for async agents and tools, such as MCP tools: `run = await atrace(agent, "your question")`.

    Cancelling it still raises CancelledError, which carries the steps so far as `.run`.
    """
    origin = _checked(agent, question, config)
    with recording(run := Run(), question):
        run._origin = await replace(origin, question=fresh(question), is_async=True).awith_thread()
        await ainvoke(run, origin)
    return run


@contextmanager
def _block() -> Iterator[Run]:
    with recording(run := Run(), NOTHING) as recorder:
        yield run
        if recorder.outermost:
            read_ending(recorder)
        else:
            run.error = ValueError("Nothing ran inside `with trace()`. Call agent.invoke(...) there.")


def _checked(agent: Any, question: Any, config: Any) -> Origin:
    if not is_agent(agent):
        raise TypeError(
            f"trace() needs an agent, graph, chain or model first, but got {type(agent).__name__}. "
            'Write trace(agent, "your question"). A StateGraph needs .compile() first.'
        )
    if question is NOTHING:
        raise TypeError('trace() needs a question too. Write trace(agent, "your question"), or: with trace() as run:')
    if config is not None and not isinstance(config, dict):
        raise TypeError('config must be a dict, such as {"configurable": {"thread_id": "1"}}.')
    input_for(agent, question)  # It raises if the question has no place.
    return Origin(agent, question, config)
