"""How a run began: the agent, its input and its thread. From this it can be begun again, on a copy of the thread."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.messages import HumanMessage
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.memory import InMemorySaver

QUESTION_KEYS = ("input", "question", "query")


@dataclass(frozen=True)
class Origin:
    agent: Any
    question: Any  # Text, or whatever the agent's invoke takes.
    config: Any
    checkpoints: list[CheckpointTuple] = field(default_factory=list)  # Its thread, as it was before the run.
    is_async: bool = False
    edits: tuple[str, ...] = ()  # Those of the run that this one resumes,
    prompts: tuple = ()  # and the system prompts among them, which still hold.

    def with_thread(self) -> "Origin":
        saver = saver_of(self.agent, self.config)
        latest = saver.get_tuple(self.config) if saver else None
        if not saver or not latest:
            return self
        return replace(self, checkpoints=list(saver.list(self._thread())) if self._needs_all(latest) else [latest])

    async def awith_thread(self) -> "Origin":
        saver = saver_of(self.agent, self.config)
        latest = await saver.aget_tuple(self.config) if saver else None
        if not saver or not latest:
            return self
        saved = [each async for each in saver.alist(self._thread())] if self._needs_all(latest) else [latest]
        return replace(self, checkpoints=saved)

    def _thread(self) -> Any:
        return {"configurable": {"thread_id": self.config["configurable"]["thread_id"]}}

    def _needs_all(self, latest: CheckpointTuple) -> bool:
        """A pause may be inside a subgraph, and some channels keep only their changes."""
        channels = unwrapped(self.agent).channels.values()
        return bool(latest.pending_writes) or any(isinstance(channel, DeltaChannel) for channel in channels)

    def scratch_saver(self, like: Any) -> InMemorySaver:
        """A copy of the thread as it was, in memory."""
        saver = InMemorySaver(serde=getattr(like, "serde", None))
        for saved in reversed(self.checkpoints):
            parent = saved.parent_config or at_latest(saved.config)
            saver.put(parent, saved.checkpoint, saved.metadata, saved.checkpoint["channel_versions"])
            writes = defaultdict(list)
            for task, *write in saved.pending_writes or ():
                writes[task].append(write)
            for task, made in writes.items():
                saver.put_writes(saved.config, made, task)
        return saver


def unwrapped(agent: Any) -> Any:
    while hasattr(agent, "bound"):  # with_config, with_retry and the like wrap the real thing.
        agent = agent.bound
    return agent


def saver_of(agent: Any, config: Any) -> BaseCheckpointSaver | None:
    saver = getattr(unwrapped(agent), "checkpointer", None)
    has_thread = "thread_id" in ((config or {}).get("configurable") or {})
    return saver if isinstance(saver, BaseCheckpointSaver) and has_thread else None


def input_for(agent: Any, question: Any) -> Any:
    if not isinstance(question, str):
        return question
    agent = unwrapped(agent)
    if hasattr(agent, "channels"):
        keys = [key for key in agent.channels if not key.startswith(("__", "branch:", "join:"))]
        if "messages" in keys:
            return {"messages": [HumanMessage(question)]}
        if not keys:
            return question
        if fitting := [key for key in QUESTION_KEYS if key in keys] or (keys if len(keys) == 1 else []):
            return {fitting[0]: question}
        raise ValueError(
            f"trace() cannot tell where the question goes in this graph's state ({', '.join(keys)}). "
            f'Pass a dict, such as trace(graph, {{"{keys[0]}": "your question"}}).'
        )
    if getattr(agent, "input_keys", None) == []:  # An AgentExecutor round a runnable does not name its input.
        return {"input": question}
    return question


def at_latest(config: Any) -> Any:
    """The same thread, wherever it has got to."""
    thread = {key: value for key, value in config.get("configurable", {}).items() if key != "checkpoint_id"}
    return config | {"configurable": thread}


def is_agent(thing: Any) -> bool:
    return not isinstance(thing, type) and callable(getattr(thing, "invoke", None))
