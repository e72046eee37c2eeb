"""Let a Rerun answer in place of any model, tool or node, whatever kind of agent holds it.

A callback can only watch, so LangChain's own methods are wrapped while what_if() runs, and put back afterwards. The
wrappers do nothing outside the context of a rerun, so other threads and tasks are not affected.
"""

import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

from langchain_core.language_models import BaseChatModel, BaseLLM
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGeneration, Generation, LLMResult
from langchain_core.prompt_values import ChatPromptValue
from langchain_core.runnables import Runnable, ensure_config
from langchain_core.tools import BaseTool
from langgraph.pregel import Pregel

Rerun = Any  # The class is in tracing/_rerun.py, a layer above this one.
# What to return without running, or else nothing; and the positional and keyword arguments to run with.
Decision = tuple[list[Any], tuple[Any, ...], dict[str, Any]]

_active: ContextVar[Rerun] = ContextVar("agent_course_rerun", default=None)
_running_now: list[Rerun] = []  # In every thread and task.
_originals: dict[tuple[type, str], Any] = {}
_lock = threading.Lock()


@contextmanager
def answered_by(rerun: Rerun) -> Iterator[None]:
    """The first rerun to start puts the wrappers in, and the last to end takes them out."""
    with _lock:
        if not _running_now:
            for kind in (BaseChatModel, BaseLLM):
                _wrap(kind, "generate_prompt", _generating)
                _wrap(kind, "stream", _streaming)
            _wrap(BaseTool, "run", _running)
        _running_now.append(rerun)
    token = _active.set(rerun)
    try:
        yield
    finally:
        with _lock:
            _running_now.remove(rerun)
            while _originals and not _running_now:
                (owner, name), original = _originals.popitem()
                setattr(owner, name, original)
        _active.reset(token)


def _parent(callbacks: Any) -> Any:
    return getattr(callbacks, "parent_run_id", None)


def _generating(
    rerun: Rerun, model: Any, prompts: Any, stop: Any = None, callbacks: Any = None, **more: Any
) -> Decision:
    if len(prompts) == 1:
        messages = prompts[0].to_messages()
        for reply in rerun.model(messages, _parent(callbacks)):
            is_chat = isinstance(model, BaseChatModel)
            generation = ChatGeneration(message=reply) if is_chat else Generation(text=reply.text)
            return [LLMResult(generations=[[generation]])], (), {}
        messages, marks = rerun.prompted(messages, more.get("tools"))
        if marks:
            prompts, more["metadata"] = [ChatPromptValue(messages=messages)], (more.get("metadata") or {}) | marks
    return [], (prompts, stop, callbacks), more


def _streaming(rerun: Rerun, model: Any, input: Any, config: Any = None, **more: Any) -> Decision:
    config, messages = ensure_config(config), model._convert_input(input).to_messages()
    for reply in rerun.model(messages, _parent(config.get("callbacks"))):
        names = ("content", "id", "additional_kwargs", "tool_calls", "invalid_tool_calls")
        chunk = AIMessageChunk(**{name: getattr(reply, name) for name in names})
        return [chunk if isinstance(model, BaseChatModel) else reply.text], (), {}
    messages, marks = rerun.prompted(messages, more.get("tools"))
    return [], (messages, config | {"metadata": config["metadata"] | marks}) if marks else (input, config), more


def _running(rerun: Rerun, tool: Any, tool_input: Any, *others: Any, **more: Any) -> Decision:
    output = rerun.tool(tool.name, tool_input, more.get("tool_call_id"), _parent(more.get("callbacks")))
    return output, (tool_input if output else rerun.given(tool.name, tool_input), *others), more


def _wrap(kind: type, name: str, decide: Callable[..., Decision]) -> None:
    """Wrap a method and its async twin."""
    plain = _originals.setdefault((kind, name), vars(kind)[name])
    twin = _originals.setdefault((kind, f"a{name}"), vars(kind)[f"a{name}"])

    def decided(self: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Decision:
        return decide(rerun, self, *args, **kwargs) if (rerun := _active.get()) else ([], args, kwargs)

    def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        output, args, kwargs = decided(self, args, kwargs)
        return output[0] if output else plain(self, *args, **kwargs)

    async def acall(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        output, args, kwargs = decided(self, args, kwargs)
        return output[0] if output else await twin(self, *args, **kwargs)

    def stream(self: Any, /, *args: Any, **kwargs: Any) -> Iterator[Any]:
        output, args, kwargs = decided(self, args, kwargs)
        yield from output or plain(self, *args, **kwargs)

    async def astream(self: Any, /, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        output, args, kwargs = decided(self, args, kwargs)
        if output:
            yield output[0]
            return
        async for chunk in twin(self, *args, **kwargs):
            yield chunk

    setattr(kind, name, wraps(plain)(stream if name == "stream" else call))
    setattr(kind, f"a{name}", wraps(twin)(astream if name == "stream" else acall))


class _Node(Runnable):
    def __init__(self, body: Runnable) -> None:
        self._body = body

    def _output(self, config: Any) -> list[Any]:
        return rerun.node(_parent(config.get("callbacks"))) if (rerun := _active.get()) else []

    def invoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        return output[0] if (output := self._output(config)) else self._body.invoke(input, config, **kwargs)

    async def ainvoke(self, input: Any, config: Any = None, **kwargs: Any) -> Any:
        return output[0] if (output := self._output(config)) else await self._body.ainvoke(input, config, **kwargs)


def with_node_hooks(graph: Any, **changes: Any) -> Any:
    """A copy of a graph whose nodes ask the rerun first, so that even their plain code does not run twice."""

    def hooked(node: Any) -> Any:
        body = with_node_hooks(node.bound) if isinstance(node.bound, Pregel) else node.bound
        return node.copy({"bound": _Node(body)})

    nodes = {name: node if name == "__start__" else hooked(node) for name, node in graph.nodes.items()}
    return graph.copy({"nodes": nodes, **changes})
