"""A callback on every live model. It stops a loop, and puts failures into words. It changes no request or reply."""

import logging
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGeneration, LLMResult

from agent_course.models._provider import Provider
from agent_course.models.failures import explain
from agent_course.models.messages import fault_in, requests_in
from agent_course.settings import ModelChoice
from agent_course.text import Cleaner, one_line
from tool_runtime.errors import Explained

MAX_REPEATS = 25

_log = logging.getLogger("agent_course.replies")
# LangChain also logs what a callback raises, as though the callback were faulty.
logging.getLogger("langchain_core.callbacks.manager").addFilter(lambda record: "LoopError(" not in record.getMessage())


class LoopError(Explained, RuntimeError):
    """`create_agent` allows thousands of steps, and a model that is stuck would be paid for every one."""


class Watcher(BaseCallbackHandler):
    raise_error = run_inline = True

    def __init__(self, choice: ModelChoice, provider: Provider) -> None:
        self._choice, self._provider = choice, provider

    def on_chat_model_start(self, serialized: Any, messages: list[list[BaseMessage]], **_: Any) -> None:
        steps: list[str] = []
        for message in messages[0]:
            if message.type == "human":
                steps = []
            elif message.type == "tool" and steps:
                steps[-1] += message.text
            elif calls := requests_in(message):
                steps.append(str([(call["name"], call["arguments"]) for call in calls]))
        if len(steps) >= MAX_REPEATS and len(set(steps[-MAX_REPEATS:])) <= 2:
            raise LoopError(
                f"The course stopped this run: the model keeps repeating a tool call, and its last {MAX_REPEATS} steps "
                "changed nothing. Give the agent a step limit, as build_agent does, and check what the tool returns."
            )

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        """A faulty reply is still returned, since an agent may recover from it."""
        reply = response.generations[0][0] if any(response.generations) else None
        if isinstance(reply, ChatGeneration) and (fault := fault_in(reply.message, reply.message.response_metadata)):
            _log.warning("Note: %s", one_line(Cleaner().text(fault), 600))

    def on_llm_error(self, error: BaseException, **_: Any) -> None:
        explain(error, self._choice, self._provider)
