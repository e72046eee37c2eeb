"""Run an agent while a recorder listens, and work out why it stopped."""

import logging
import time
from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, TypeVar

from langchain_core.exceptions import ModelRefusalError, OutputParserException
from langchain_core.messages import BaseMessage, convert_to_messages
from langchain_core.tracers.context import register_configure_hook
from langgraph.types import Command

from agent_course.models.messages import BAD_ARGUMENTS, EMPTY, LIMIT_NOTICES, LOOP_NOTICE, messages_in, requests_in
from agent_course.notebook import live
from agent_course.notebook.errors import MISSING
from agent_course.tracing._origin import QUESTION_KEYS, Origin, at_latest, input_for
from agent_course.tracing._record import Record
from agent_course.tracing._recorder import Recorder
from agent_course.tracing._steps import Step
from agent_course.tracing.views import html, story

_ANSWER_KEYS = ("structured_response", "output", "answer", "messages", "text", "result")
_LIMIT_ERRORS = {"GraphRecursionError", "ModelCallLimitExceededError", "ToolCallLimitExceededError"}
_AT_LIMIT = "The agent reached its step limit before it finished."
_INTERRUPTED = "The run was interrupted before it finished."
_ASYNC_ONLY = ("does not support sync invocation", "No synchronous function provided")
USE_ATRACE = 'A tool or node here is async only. Write: run = await atrace(agent, "your question")'
_NOTHING_WAITS = "Nothing is waiting in this thread, so nothing was done. The call may already have been decided."
_KEEP = "Interrupted. To keep the steps so far, run this next: import sys; run = sys.last_value.run"
R = TypeVar("R", bound=Record)
NOTHING: Any = object()

# LangChain adds whatever this holds to every run, so the caller's config and callbacks are never touched.
_active: ContextVar[Recorder | None] = ContextVar("agent_course_trace", default=None)
register_configure_hook(_active, inheritable=True)
# A trace shows a faulty reply itself, so the model need not print a note about it.
logging.getLogger("agent_course.replies").addFilter(lambda record: _active.get() is None)


def invoke(run: Record, origin: Origin) -> None:
    """Call this inside `recording`."""
    agent, config = origin.agent, origin.config
    run.output = agent.invoke(input_for(agent, origin.question), config)
    if thread := _breakpoint_thread(agent, run.output, config):
        _pause_before(run, agent.get_state(thread).next)


async def ainvoke(run: Record, origin: Origin) -> None:
    agent, config = origin.agent, origin.config
    run.output = await agent.ainvoke(input_for(agent, origin.question), config)
    if thread := _breakpoint_thread(agent, run.output, config):
        _pause_before(run, (await agent.aget_state(thread)).next)


@contextmanager
def recording(kind: type[R], question: Any) -> Iterator[tuple[R, Recorder]]:
    """Record what happens inside, and complete the run however it ends. With no question, errors are passed on."""
    recorder = Recorder()
    run = kind(
        question="" if question is NOTHING else recorder.clean.text(_question_in(question, recorder)),
        model="",
        answer="",
        stopped="running",
        reason="",
        error=None,
        output=None,
        seconds=0.0,
        tool_calls=recorder.tool_calls,
        model_calls=recorder.model_calls,
        steps=recorder.root.steps,
        _events=recorder.events,
        _clean=recorder.clean,
    )

    def so_far() -> str:
        with recorder.lock:
            _update(run, recorder)
            return str(html.fragment(replace(run, seconds=round(run.seconds, 0))))

    shell = None if _active.get() else live.notebook()
    token = _active.set(recorder)
    try:
        with live.showing(shell, so_far) if shell else nullcontext():
            yield run, recorder
    except BaseException as error:
        run.error = error
        if not isinstance(error, Exception):
            vars(error)["run"] = run
        if question is NOTHING or not isinstance(error, Exception):
            raise
    finally:
        _active.reset(token)
        _complete(run, recorder)
        if shell and question is not NOTHING and isinstance(run.error, KeyboardInterrupt | CancelledError):
            shell.display_pub.publish({"text/html": str(html.fragment(run)), "text/plain": story.as_text(run)})
            vars(run.error)["_render_traceback_"] = lambda: [_KEEP]  # IPython shows this, not pages of LangGraph.


def _update(run: Record, recorder: Recorder) -> None:
    run.seconds = round(time.perf_counter() - recorder.began, 6)
    run.model = ", ".join(dict.fromkeys(call.name for call in run.model_calls)) or "no model was called"
    if not run.question and recorder.outermost:
        name, _, args, _ = recorder.outermost[0]
        inputs = args[1] if name in ("on_chain_start", "on_tool_start", "on_retriever_start") else args[1][0]
        if inputs == {"input": ""}:  # A streamed chain reports its input only at its end.
            inputs = next((event[3]["inputs"] for event in recorder.outermost if event[3].get("inputs")), "")
        run.question = recorder.clean.text(_question_in(inputs, recorder))


def _complete(run: Record, recorder: Recorder) -> None:
    with recorder.lock:
        recorder.closed = True
    _update(run, recorder)
    if not run.error:
        asks = [pause.value for pause in _interrupts(run.output)] or recorder.pauses.values()
        run.steps += [Step(kind="pause", started=run.seconds, detail=recorder.clean.data(ask)) for ask in asks]
    paused = any(step.kind == "pause" for step in run.steps)
    run.stopped, run.reason, run.answer = _outcome(recorder, run.output, run.error, paused)
    if run.question.startswith("(resumed with") and not run.steps and not run.error:  # LangGraph gives the old answer.
        run.stopped, run.reason, run.answer = "error", _NOTHING_WAITS, ""
    for call in run.tool_calls if run.error else []:
        if call.started is not None and call.status == "not_run":
            call.result, call.status = "The run stopped before this tool finished.", "failed"
    for name in ("debug_text", "unsupported"):  # They may have been read while the run was going.
        vars(run).pop(name, None)


def _question_in(inputs: Any, recorder: Recorder) -> Any:
    if isinstance(inputs, Command):
        return f"(resumed with {recorder.clean.text(inputs.update if inputs.resume is None else inputs.resume)})"
    if inputs is None:
        return "(resumed)"
    messages: Any = inputs.get("messages") if isinstance(inputs, dict) else inputs
    try:
        converted = convert_to_messages(messages if isinstance(messages, list) else [messages])
        return [str(message.text) for message in converted if message.type == "human"][-1]
    except (ValueError, TypeError, LookupError, NotImplementedError):  # It holds no message from the user.
        named = [inputs[key] for key in QUESTION_KEYS if key in inputs] if isinstance(inputs, dict) else []
        return named[0] if named else inputs


def _interrupts(output: Any) -> Any:
    return output.get("__interrupt__", []) if isinstance(output, dict) else []


def _breakpoint_thread(agent: Any, output: Any, config: Any) -> dict[str, Any] | None:
    """Where to ask whether a graph stopped at a breakpoint, which leaves no mark on the output."""
    breakpoints = getattr(agent, "interrupt_before_nodes", None) or getattr(agent, "interrupt_after_nodes", None)
    if not breakpoints or not agent.checkpointer or _interrupts(output):
        return None
    return at_latest(config or {})


def _pause_before(run: Record, nodes: tuple[str, ...]) -> None:
    now = run._events[-1][1]
    run.steps += [Step(kind="pause", started=now, detail=f"before {node}") for node in nodes]


def _outcome(recorder: Recorder, output: Any, error: BaseException | None, paused: bool) -> tuple[str, str, str]:
    """How the run stopped, a sentence that says why, and the answer."""
    if error and not isinstance(error, Exception):
        return "error", _INTERRUPTED, ""
    failures = [str(error), *(call.error or "" for call in recorder.tool_calls)]
    if any(sign in failure for sign in _ASYNC_ONLY for failure in failures):
        return "error", USE_ATRACE, ""
    if error:
        if _LIMIT_ERRORS & {kind.__name__ for kind in type(error).__mro__}:
            return "step_limit", _AT_LIMIT, ""
        if type(error) is NameError:
            return "error", f"{recorder.clean.text(error)}. {MISSING}", ""
        unreadable = isinstance(error, ModelRefusalError | OutputParserException) or isinstance(
            error.__context__, OutputParserException
        )
        return "error", (unreadable and recorder.fault) or recorder.clean.text(error), ""
    if paused:
        return "paused", "The agent is waiting to be resumed.", ""

    final = output
    if isinstance(output, dict):
        key = next((key for key in _ANSWER_KEYS if output.get(key) not in (None, "")), None)
        key = key or next((key for key in _ANSWER_KEYS if key in output), None)
        final = output[key] if key else output
    if isinstance(final, list) and (messages := messages_in(final)):
        final = messages[-1]
    requests = []
    if isinstance(final, BaseMessage):
        requests = requests_in(final)
        final = "" if final.type == "human" else str(final.text) or final.additional_kwargs.get("refusal")
    answer = "" if final is None else recorder.clean.text(final).strip()

    last = recorder.model_calls[-1] if recorder.model_calls else None
    said = str(last.reply["content"]) if last and last.reply else ""
    if answer.startswith(LOOP_NOTICE) or (answer.startswith(LIMIT_NOTICES) and answer not in said):
        return "step_limit", _AT_LIMIT, ""
    if recorder.hit_limit:
        return "step_limit", _AT_LIMIT, answer if answer in said else ""
    if recorder.fault not in ("", EMPTY):  # A graph may have found its answer elsewhere after an empty reply.
        return "error", recorder.fault, answer if answer in said else ""
    if any(not isinstance(request["arguments"], dict) for request in requests):
        return "error", BAD_ARGUMENTS, ""
    if requests:
        return "paused", "The model asked for a tool, and nothing has run it yet.", ""
    if not answer:
        return "error", EMPTY, ""
    return "answered", "", answer
