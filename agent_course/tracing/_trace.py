"""trace(): give an agent its input, record what it does, and work out why it stopped."""

import logging
import time
from contextvars import ContextVar
from typing import Any

from langchain_core.exceptions import ModelRefusalError, OutputParserException
from langchain_core.messages import BaseMessage, HumanMessage, convert_to_messages
from langchain_core.tracers.context import register_configure_hook
from langgraph.types import Command

from agent_course.tracing._messages import BAD_ARGUMENTS, EMPTY, messages_in, requests_in
from agent_course.tracing._recorder import Recorder
from agent_course.tracing._run import Run
from agent_course.tracing._steps import Step

_QUESTION_KEYS = ("input", "question", "query")
_ANSWER_KEYS = ("structured_response", "output", "answer", "messages", "text", "result")
_LIMIT_ERRORS = {"GraphRecursionError", "ModelCallLimitExceededError", "ToolCallLimitExceededError"}
# What LangChain's agents return in place of an answer when they run out of steps.
_LIMIT_NOTICES = ("Agent stopped due to ", "Model call limits exceeded", "Sorry, need more steps")
_AT_LIMIT = "The agent reached its step limit before it finished."

# LangChain adds whatever this holds to every run, so the caller's config and callbacks are never touched.
_active: ContextVar[Recorder | None] = ContextVar("agent_course_trace", default=None)
register_configure_hook(_active, inheritable=True)
# A trace shows a faulty reply itself, so the model need not print a note about it.
logging.getLogger("agent_course.replies").addFilter(lambda record: _active.get() is None)


def trace(agent: Any, question: Any, config: Any = None) -> Run:
    """Run an agent, graph, chain or model, and return the record of what it did.

    `question` is a string, or whatever `agent.invoke` takes, such as a dict or a Command.
    A run that fails does not raise: see `run.stopped` and `run.error`.
    """
    if isinstance(agent, type) or not callable(getattr(agent, "invoke", None)):
        raise TypeError(
            f"trace() needs an agent, graph, chain or model first, but got {type(agent).__name__}. "
            'Write trace(agent, "your question"). A StateGraph needs .compile() first.'
        )
    if config is not None and not isinstance(config, dict):
        raise TypeError('config must be a dict, such as {"configurable": {"thread_id": "1"}}.')
    inputs = _input_for(agent, question) if isinstance(question, str) else question
    recorder = Recorder()
    asked = recorder.clean.text(_question_in(question, recorder))
    output, error = None, None
    token = _active.set(recorder)
    try:
        output = agent.invoke(inputs, config)
    except Exception as caught:
        error = caught
    finally:
        _active.reset(token)
    seconds = round(time.perf_counter() - recorder.began, 6)

    pauses = [] if error else _pauses(agent, output, config)
    recorder.root.steps += [Step(kind="pause", started=seconds, detail=recorder.clean.data(p)) for p in pauses]
    stopped, reason, answer = _outcome(recorder, output, error, bool(pauses))
    return Run(
        question=asked,
        model=", ".join(dict.fromkeys(call.name for call in recorder.model_calls)) or "no model was called",
        answer=answer,
        stopped=stopped,
        reason=reason,
        error=error,
        output=output,
        seconds=seconds,
        tool_calls=recorder.tool_calls,
        model_calls=recorder.model_calls,
        steps=recorder.root.steps,
        _events=recorder.events,
        _clean=recorder.clean,
    )


def _input_for(agent: Any, question: str) -> Any:
    while hasattr(agent, "bound"):  # with_config, with_retry and the like wrap the real thing.
        agent = agent.bound
    if hasattr(agent, "channels"):
        keys = [key for key in agent.channels if not key.startswith(("__", "branch:", "join:"))]
        if "messages" in keys:
            return {"messages": [HumanMessage(question)]}
        if not keys:
            return question
        if fitting := [key for key in _QUESTION_KEYS if key in keys] or (keys if len(keys) == 1 else []):
            return {fitting[0]: question}
        raise ValueError(
            f"trace() cannot tell where the question goes in this graph's state ({', '.join(keys)}). "
            f'Pass a dict, such as trace(graph, {{"{keys[0]}": "your question"}}).'
        )
    if getattr(agent, "input_keys", None) == []:  # An AgentExecutor round a runnable does not name its input.
        return {"input": question}
    return question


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
        named = [inputs[key] for key in _QUESTION_KEYS if key in inputs] if isinstance(inputs, dict) else []
        return named[0] if named else inputs


def _pauses(agent: Any, output: Any, config: Any) -> list[Any]:
    if isinstance(output, dict) and output.get("__interrupt__"):
        return [interrupt.value for interrupt in output["__interrupt__"]]
    breakpoints = getattr(agent, "interrupt_before_nodes", None) or getattr(agent, "interrupt_after_nodes", None)
    if breakpoints and agent.checkpointer:  # These leave no mark on the output.
        thread = {k: v for k, v in (config or {}).get("configurable", {}).items() if k != "checkpoint_id"}
        return [f"before {node}" for node in agent.get_state({"configurable": thread}).next]
    return []


def _outcome(recorder: Recorder, output: Any, error: Exception | None, paused: bool) -> tuple[str, str, str]:
    """How the run stopped, a sentence that says why, and the answer."""
    if error:
        if _LIMIT_ERRORS & {kind.__name__ for kind in type(error).__mro__}:
            return "step_limit", _AT_LIMIT, ""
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
    if answer.startswith(_LIMIT_NOTICES) and answer not in said:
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
