"""Read from a recorder what was asked, what was answered, and why the run stopped."""

import time
from typing import Any

from langchain_core.exceptions import ModelRefusalError, OutputParserException
from langchain_core.messages import BaseMessage, convert_to_messages
from langchain_core.outputs import LLMResult
from langgraph.types import Command

from agent_course.models.messages import BAD_ARGUMENTS, EMPTY, LIMIT_NOTICES, messages_in, requests_in
from agent_course.notebook.advice import advice_for
from agent_course.tracing._origin import QUESTION_KEYS
from agent_course.tracing._recorder import INTERRUPTIONS, Recorder
from agent_course.tracing._steps import INTERRUPTED, Step

_ANSWER_KEYS = ("structured_response", "output", "answer", "messages", "text", "result")
_LIMIT_ERRORS = {"GraphRecursionError", "ModelCallLimitExceededError", "ToolCallLimitExceededError", "LoopError"}
_AT_LIMIT = "The agent reached its step limit before it finished."
_ASYNC_ONLY = ("does not support sync invocation", "No synchronous function provided")
USE_ATRACE = 'A tool or node here is async only. Write: run = await atrace(agent, "your question")'
_NOTHING_WAITS = "Nothing is waiting in this thread, so nothing was done. The call may already have been decided."


def update(recorder: Recorder) -> None:
    """Fill in what is known of a run that may still be going."""
    run = recorder.run
    run.seconds = round(time.perf_counter() - recorder.began, 6)
    run.model = ", ".join(dict.fromkeys(call.name for call in run.model_calls)) or "no model was called"
    for first in recorder.outermost[:1]:
        run._input = first.args[1][0] if first.name in ("on_chat_model_start", "on_llm_start") else first.args[1]
        if isinstance(run._input, dict) and run._input == {"input": ""}:  # A streamed chain reports it only at its end.
            run._input = next((each.details["inputs"] for each in recorder.outermost if each.details.get("inputs")), "")
        run.question = run.question or question_in(run._input, recorder)


def read_ending(recorder: Recorder) -> None:
    """Where the student's own code called the agent, only the last event tells what it returned or raised."""
    run, last = recorder.run, recorder.outermost[-1]
    if last.name.endswith("_error"):
        run.error = last.args[0]
    elif not last.name.endswith("_end"):  # A stream was left early.
        run.error = GeneratorExit()
    elif isinstance(output := last.args[0], LLMResult):
        run.output = next((getattr(reply, "message", reply.text) for reply in output.generations[0]), None)
    else:
        run.output = output


def complete(recorder: Recorder) -> None:
    run = recorder.run
    with recorder.lock:
        recorder.closed = True
    update(recorder)
    if not run.error:
        asks = [pause.value for pause in interrupts_in(run.output)] or recorder.pauses.values()
        run.steps += [Step(kind="pause", started=run.seconds, detail=recorder.clean.data(ask)) for ask in asks]
    run.stopped, run.reason, run.answer = _outcome(recorder, run.output, run.error)
    if run.question.startswith("(resumed with") and not run.steps and not run.error:  # LangGraph gives the old answer.
        run.stopped, run.reason, run.answer = "error", _NOTHING_WAITS, ""
    for call in run.tool_calls if run.error else []:
        if call.started is not None and call.status == "not_run":
            call.result, call.status = "The run stopped before this tool finished.", "failed"
            call.error = INTERRUPTED if run.interrupted else call.error
        elif run.interrupted and not call.ok and "SIGINT" in call.result:  # The interrupt ended the tool's process too.
            call.result = call.error = INTERRUPTED
    for name in ("debug_text", "unsupported"):  # They may have been read while the run was going.
        vars(run).pop(name, None)


def question_in(inputs: Any, recorder: Recorder) -> str:
    if isinstance(inputs, Command):
        return f"(resumed with {recorder.clean.text(inputs.update if inputs.resume is None else inputs.resume)})"
    if inputs is None:
        return "(resumed)"
    messages: Any = inputs.get("messages") if isinstance(inputs, dict) else inputs
    try:
        converted = convert_to_messages(messages if isinstance(messages, list) else [messages])
        asked = [str(message.text) for message in converted if message.type == "human"][-1]
    except (ValueError, TypeError, LookupError, NotImplementedError):  # It holds no message from the user.
        named = [inputs[key] for key in QUESTION_KEYS if key in inputs] if isinstance(inputs, dict) else []
        asked = named[0] if named else inputs
    return recorder.clean.text(asked)


def interrupts_in(output: Any) -> Any:
    return output.get("__interrupt__", []) if isinstance(output, dict) else []


def _outcome(recorder: Recorder, output: Any, error: BaseException | None) -> tuple[str, str, str]:
    """How the run stopped, a sentence that says why, and the answer."""
    if isinstance(error, INTERRUPTIONS):
        return "error", INTERRUPTED, ""
    failures = [str(error), *(call.error or "" for call in recorder.tool_calls)]
    if any(sign in failure for sign in _ASYNC_ONLY for failure in failures):
        return "error", USE_ATRACE, ""
    if error:
        if _LIMIT_ERRORS & {kind.__name__ for kind in type(error).__mro__}:
            return "step_limit", _AT_LIMIT, ""
        unreadable = isinstance(error, ModelRefusalError | OutputParserException) or isinstance(
            error.__context__, OutputParserException
        )
        explained = f"{recorder.clean.text(error)}\n{advice_for(error)}".strip()
        return "error", (unreadable and recorder.fault) or explained, ""
    if any(step.kind == "pause" for step in recorder.run.steps):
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
    if answer.startswith(LIMIT_NOTICES) and answer not in said:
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
