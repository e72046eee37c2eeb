"""A callback handler that turns LangChain's events into a tree of steps."""

from __future__ import annotations

import threading
import time
from asyncio import CancelledError
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, ChatMessage, ToolMessage
from langchain_core.tracers.context import register_configure_hook
from langgraph.errors import GraphBubbleUp, GraphInterrupt

from agent_course.models.local import transcripts
from agent_course.models.messages import ANSWERED_BY, as_dict, fault_in, messages_in, requests_in
from agent_course.tracing._record import Record
from agent_course.tracing._steps import INTERRUPTED, Message, ModelCall, Step, ToolCall

EDITED, REUSED = "course_edited", "course_reused"  # Metadata by which what_if() marks a call.
INTERRUPTIONS = (KeyboardInterrupt, CancelledError, GeneratorExit)

# The recorder of the trace() that is running. LangChain adds it to every run, so the caller's config is never touched.
active: ContextVar[Recorder | None] = ContextVar("agent_course_trace", default=None)
register_configure_hook(active, inheritable=True)


class Event(NamedTuple):
    name: str  # The callback's.
    seconds: float  # Into the run.
    args: tuple[Any, ...]
    details: dict[str, Any]


def _snapshot(value: Any, depth: int = 2) -> Any:
    """Copy the outer containers, which chains go on changing after they report them."""
    if depth and type(value) is dict:
        return {key: _snapshot(item, depth - 1) for key, item in value.items()}
    if isinstance(value, ToolMessage):
        return value.model_copy()
    return list(value) if type(value) is list else value


def _results_in(messages: list[Any]) -> list[ToolMessage]:
    """The tools' results since the model last spoke, newest first."""
    latest = takewhile(lambda message: not isinstance(message, AIMessage), reversed(messages))
    return [message for message in latest if isinstance(message, ToolMessage)]


def _event(name: str, method: Callable[..., None]) -> Callable[..., None]:
    """Make a callback that logs the event and then runs `method`. Parallel tools report from several threads."""

    def callback(self: Recorder, *args: Any, **kwargs: Any) -> None:
        with self.lock:
            if self.closed:  # A worker thread can outlive an interrupted run.
                return
            self.now = round(time.perf_counter() - self.began, 6)
            self.run._events.append(event := Event(name, self.now, tuple(map(_snapshot, args)), kwargs))
            if kwargs.get("parent_run_id") not in self._inside:
                self.outermost.append(event)
            method(self, *args, **kwargs)

    return callback


class Recorder(BaseCallbackHandler):
    run_inline = True

    def __init__(self, run: Record) -> None:
        self.run, self.clean, self.model_calls, self.tool_calls = run, run._clean, run.model_calls, run.tool_calls
        self.lock = threading.RLock()
        self.began = time.perf_counter()
        self.now = 0.0
        self.outermost: list[Event] = []  # The starts and ends of what the student's own code called.
        self.pauses: dict[str, Any] = {}  # What each interrupt asks, by its id.
        self.closed = False
        self.root = Step(kind="node", steps=run.steps)
        self.hit_limit = False
        self.fault = ""  # What was wrong with the latest reply.
        self._own: dict[UUID, Step] = {}  # The step that a LangChain run is; most chains are not steps.
        self._inside: dict[UUID | None, Step] = {}  # The step that a LangChain run's children belong to.
        self._parent: dict[Step, Step] = {}
        self._actions: dict[UUID | None, list[Step]] = {}  # What each AgentExecutor is about to run.
        self._just_acted: set[UUID | None] = set()  # AgentExecutors that have not planned since their last tool.

    @property
    def has_an_agent(self) -> bool:
        """Did a model or a graph run, rather than only a tool, a prompt or a parser?"""
        return bool(self.model_calls) or any(step.kind == "node" for step in self.run.steps)

    # The tree

    def _place(self, step: Step, parent: Step) -> None:
        if step in self._parent:
            self._parent[step].steps.remove(step)
        self._parent[step] = parent
        parent.steps.append(step)

    def _begin(self, step: Step, event: dict[str, Any]) -> None:
        self._place(step, self._inside.get(event.get("parent_run_id"), self.root))
        self._own[event["run_id"]] = self._inside[event["run_id"]] = step
        metadata = event.get("metadata") or {}
        step.started, step.node = self.now, self.clean.data(metadata.get("langgraph_node"))
        step.edited, step.reused = metadata.get(EDITED) or {}, bool(metadata.get(REUSED))
        own = (metadata.get("langgraph_step"), str(metadata.get("langgraph_path"))) if step.kind == "node" else ()
        step._place = (self._parent[step]._place, step.name, *own)

    def step_of(self, run_id: UUID | None) -> Step:
        """The step that a LangChain run is, or is inside."""
        return self._inside.get(run_id, self.root)

    def adopt(self, old: Step, where: Step, askers: dict[int, int], old_calls: list[ModelCall], whole: bool) -> None:
        """Add a copy of another run's step. `askers` maps that run's numbers for its model calls to ours.

        Unless `whole`, a call that reached no tool is left waiting, for a later node to settle.
        """
        self.now = max(round(time.perf_counter() - self.began, 6), round(self.now + 1e-6, 6))  # Never two at once.
        new = replace(old, steps=[], started=None if old.started is None else self.now, seconds=0.0, reused=True)
        if isinstance(new, ToolCall):
            if new.started is None and not whole:
                return
            new.asked_by = None if new.asked_by is None else askers.get(new.asked_by)
            if (asked := self._find(where, new.id, new.name, new.arguments)) and asked.started is None:
                vars(asked).update(vars(new))
                new = asked
            else:
                self.tool_calls.append(new)
        self._place(new, where)
        if isinstance(new, ModelCall):
            askers[old_calls.index(old)] = number = len(self.model_calls)  # type: ignore[arg-type]
            self.model_calls.append(new)
            for request in new.reply.tool_calls if new.reply else ():
                self._ask(where, number, **request)
        for inner in old.steps:
            self.adopt(inner, new, askers, old_calls, True)

    def _finish(self, run_id: UUID) -> Step | None:
        step = self._own.get(run_id)
        if step:
            step.seconds = round(self.now - (step.started or 0), 6)
        return step

    def _scope(self, step: Step) -> Step:
        """The tool call that a step is inside, or the root. A nested agent's calls are matched only with its own."""
        while step is not self.root and not isinstance(step, ToolCall):
            step = self._parent[step]
        return step

    def _failed(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        step = self._finish(run_id)
        if isinstance(error, GraphInterrupt):
            self.pauses |= {pause.id: pause.value for pause in error.args[0]}
        if step and not isinstance(error, GraphBubbleUp):  # A pause travels as an exception.
            step.error = INTERRUPTED if isinstance(error, INTERRUPTIONS) else self.clean.text(error)
            if isinstance(step, ToolCall):
                step.result, step.status, step._raw = step.error, "failed", [error]

    # Models

    def _chat_started(self, serialized: Any, messages: list[list[Any]], **event: Any) -> None:
        metadata, sent = event.get("metadata") or {}, event.get("invocation_params") or {}
        name = metadata.get("ls_model_name") or sent.get("model") or (serialized or {}).get("name") or "unnamed model"
        call = ModelCall(
            name=self.clean.text(metadata.get("course_model") or name),
            messages=[Message(self.clean.data(as_dict(message))) for message in messages[0]],
            tools=self.clean.data(sent.get("tools") or sent.get("functions") or []),
            tokens_estimated=name == "practice",
        )
        self.model_calls.append(call)
        self._just_acted.discard(event.get("parent_run_id"))
        self._begin(call, event)
        for message in _results_in(messages[0]):  # A loop that is written by hand reports a failure nowhere else.
            asked = self._find(self._parent[call], message.tool_call_id, message.name)
            if asked and message.status == "error" and asked.status != "failed" and self._is_alone(asked):
                self._settle(asked, message)

    def _llm_started(self, serialized: Any, prompts: list[str], **event: Any) -> None:
        self._chat_started(serialized, [[ChatMessage(role="user", content=prompts[0])]], **event)

    def _model_ended(self, response: Any, *, run_id: UUID, **_: Any) -> None:
        call = self._finish(run_id)
        if not isinstance(call, ModelCall) or not any(response.generations):
            return
        generation = response.generations[0][0]
        message = getattr(generation, "message", None) or AIMessage(generation.text)
        usage = getattr(message, "usage_metadata", None) or {}
        call._raw = [message]
        call.reply = Message(self.clean.data(as_dict(message)))
        if (signed := str(message.response_metadata.get("system_fingerprint"))).startswith(ANSWERED_BY):
            call.name = self.clean.text(signed.removeprefix(ANSWERED_BY))
            call.tokens_estimated = message.response_metadata.get("model_name") == "practice"
        call.engine = self.clean.data(transcripts.find(signed))
        call.finish_reason = self.clean.data(message.response_metadata.get("finish_reason"))
        self.fault = self.clean.text(fault_in(message, message.response_metadata))
        call.input_tokens, call.output_tokens = usage.get("input_tokens"), usage.get("output_tokens")
        for request in requests_in(message):
            asked = self._ask(self._parent[call], self.model_calls.index(call), **request)
            if not isinstance(request["arguments"], dict):
                asked.result, asked.status = "The arguments are not a valid JSON object.", "failed"

    # Tools

    def _ask(self, where: Step, asked_by: int | None, name: str, arguments: Any, id: str | None = None) -> ToolCall:
        arguments = self.clean.data(arguments if isinstance(arguments, dict) else {"input": arguments})
        call = ToolCall(name=self.clean.text(name), arguments=arguments, id=self.clean.data(id), asked_by=asked_by)
        self.tool_calls.append(call)
        self._place(call, where)
        return call

    def _find(self, where: Step, id: str | None, name: str | None, arguments: Any = None) -> ToolCall | None:
        """The request that a tool's start or result belongs to. Some servers reuse ids, so the newest wins."""
        scope, id = self._scope(where), self.clean.data(id)
        calls = [c for c in self.tool_calls if (c.id == id if id else c.name == name and c.started is None)]
        calls = [c for c in calls if self._scope(self._parent[c]) is scope]
        calls = [c for c in calls if c.asked_by == calls[-1].asked_by]
        arguments = self.clean.data(arguments)
        return min(calls, key=lambda c: (c.arguments != arguments, c.started is not None), default=None)

    def _acted(self, action: Any, *, run_id: UUID, **_: Any) -> None:
        where = self._inside.get(run_id, self.root)
        step: Step | None
        if action.tool == "_Exception":  # AgentExecutor's way of sending a parsing error back to the model.
            told = self.clean.text(action.tool_input)
            step = Step(kind="retry", error="The reply could not be parsed.", detail=told)
        elif not (step := self._find(where, getattr(action, "tool_call_id", None), action.tool, action.tool_input)):
            asker = next((s for s in reversed(where.steps) if isinstance(s, ModelCall)), None)
            step = self._ask(where, self.model_calls.index(asker) if asker else None, action.tool, action.tool_input)
        self._actions.setdefault(run_id, []).append(step)
        self._just_acted.add(run_id)

    def _tool_started(self, serialized: Any, text: str, **event: Any) -> None:
        name, inputs, id = (serialized or {}).get("name", ""), event.get("inputs"), event.get("tool_call_id")
        where = self._inside.get(event.get("parent_run_id"), self.root)
        if waiting := self._actions.get(event.get("parent_run_id")):
            step = next((s for s in waiting if s.name == name), waiting[0])
            waiting.remove(step)
            if name == "invalid_tool" != step.name:  # AgentExecutor's stand-in for a tool that it does not have.
                step.error = "There is no such tool."
        else:
            arguments = inputs if isinstance(inputs, dict) else {"input": text}
            step = self._find(where, id, name, arguments) or self._ask(where, None, name, arguments, id)
            if step.started is not None:
                self._place(Step(kind="retry", started=self.now, error=step.error or step.result), step)
            if isinstance(inputs, dict):  # A person or middleware may have edited the request.
                step.name, step.arguments = self.clean.text(name), self.clean.data(inputs)
            step.error = None
        self._begin(step, event)

    def _tool_ended(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        # Under AgentExecutor, an error that handle_tool_error turned into text arrives here as a plain result.
        if isinstance(call := self._finish(run_id), ToolCall):
            call._raw = [_snapshot(output)]
            replies = [m for m in messages_in(output) if isinstance(m, ToolMessage)]
            self._settle(call, replies[-1] if replies else output)

    def _settle(self, call: ToolCall, output: Any) -> None:
        failed = call.error is not None
        if isinstance(output, ToolMessage):
            failed, output = failed or output.status == "error", str(output.text) or output.content or ""
        call.result = self.clean.text(output)
        call.status = "failed" if failed or call.result.lstrip().startswith("Error:") else "ok"

    # Chains and graph nodes

    def _chain_started(self, serialized: Any, inputs: Any, **event: Any) -> None:
        if event.get("parent_run_id") not in self._inside:  # A second call resumes the first, or replaces it.
            self.pauses, self.hit_limit = {}, False
        where = self._inside[event["run_id"]] = self._inside.get(event.get("parent_run_id"), self.root)
        self._just_acted.discard(event.get("parent_run_id"))
        name = (event.get("metadata") or {}).get("langgraph_node")
        if name in (None, "__start__") or not any(tag.startswith("graph:step:") for tag in event.get("tags") or []):
            return
        if not self.model_calls and not self.tool_calls:  # A resumed run starts with requests made before the pause.
            for message in messages_in(inputs)[-1:]:
                for request in requests_in(message):
                    self._ask(where, None, **request)
        self._begin(Step(kind="node", name=self.clean.text(name)), event)

    def _chain_ended(self, outputs: Any, *, run_id: UUID, **_: Any) -> None:
        if not (node := self._finish(run_id)):
            return
        node._raw = [_snapshot(outputs)]
        # What the model is told settles each call, including those that reached no tool.
        for message in _results_in(messages_in(outputs)):
            call = self._find(node, message.tool_call_id, message.name)
            if call and (call.started is None or call.error or self._is_alone(call)):
                self._settle(call, message)
        if isinstance(outputs, dict):
            node.detail = self.clean.data({key: value for key, value in outputs.items() if key != "messages"}) or None
            if "CallLimit" in node.name and outputs.get("jump_to") == "end" and self._scope(node) is self.root:
                self.hit_limit = True

    def _is_alone(self, call: ToolCall) -> bool:
        return sum((other.id, other.asked_by) == (call.id, call.asked_by) for other in self.tool_calls) == 1

    def _agent_finished(self, finish: Any, *, run_id: UUID, **_: Any) -> None:
        # With early_stopping_method="generate", the last words come from outside the loop.
        if finish.log and run_id in self._just_acted and self._scope(self._inside.get(run_id, self.root)) is self.root:
            self.hit_limit = True

    def _retriever_started(self, *_: Any, **event: Any) -> None:
        self._inside[event["run_id"]] = self._inside.get(event.get("parent_run_id"), self.root)

    on_chat_model_start = _event("on_chat_model_start", _chat_started)
    on_llm_start = _event("on_llm_start", _llm_started)
    on_llm_end = _event("on_llm_end", _model_ended)
    on_llm_error = _event("on_llm_error", _failed)
    on_agent_action = _event("on_agent_action", _acted)
    on_agent_finish = _event("on_agent_finish", _agent_finished)
    on_tool_start = _event("on_tool_start", _tool_started)
    on_tool_end = _event("on_tool_end", _tool_ended)
    on_tool_error = _event("on_tool_error", _failed)
    on_chain_start = _event("on_chain_start", _chain_started)
    on_chain_end = _event("on_chain_end", _chain_ended)
    on_chain_error = _event("on_chain_error", _failed)
    on_retriever_start = _event("on_retriever_start", _retriever_started)
    on_retriever_end = _event("on_retriever_end", _chain_ended)
    on_retriever_error = _event("on_retriever_error", _failed)
