"""ChatOpenAI for a real model: the same requests and exceptions, with failures put into words."""

import json
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import langchain_openai
from langchain_core.exceptions import ModelRefusalError
from langchain_core.messages import AIMessageChunk
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.outputs.chat_generation import merge_chat_generation_chunks

from agent_course.models.failures import FAILURES, in_a_notebook
from agent_course.models.messages import fault_in
from agent_course.text import Cleaner, one_line

_log = logging.getLogger("agent_course.replies")
# with_structured_output raises this one from its parser, after the model has returned.
ModelRefusalError._render_traceback_ = in_a_notebook  # type: ignore[attr-defined]


class ChatOpenAI(langchain_openai.ChatOpenAI):
    """It keeps its parent's name, which debug output shows."""

    _explain: Callable[[Exception], None]

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        with self._explaining():
            result = super()._generate(*args, **kwargs)
        self._note(result.generations[0])
        return result

    async def _agenerate(self, *args: Any, **kwargs: Any) -> ChatResult:
        with self._explaining():
            result = await super()._agenerate(*args, **kwargs)
        self._note(result.generations[0])
        return result

    def _stream(self, *args: Any, **kwargs: Any) -> Iterator[ChatGenerationChunk]:
        chunks = []
        with self._explaining():
            for chunk in super()._stream(*args, **kwargs):
                chunks.append(chunk)
                yield chunk
            yield from self._ending(chunks)

    async def _astream(self, *args: Any, **kwargs: Any) -> AsyncIterator[ChatGenerationChunk]:
        chunks = []
        with self._explaining():
            async for chunk in super()._astream(*args, **kwargs):
                chunks.append(chunk)
                yield chunk
            for chunk in self._ending(chunks):
                yield chunk

    def _create_chat_result(self, response: Any, generation_info: dict | None = None) -> ChatResult:
        # LangChain raises on arguments such as [6, 7]. As an unreadable call, they can go back to the model.
        for choice in getattr(response, "choices", None) or []:
            for call in getattr(choice.message, "tool_calls", None) or []:
                with suppress(ValueError, TypeError, AttributeError):
                    if (value := json.loads(call.function.arguments)) and not isinstance(value, dict):
                        call.function.arguments += " (not a JSON object)"
        result = super()._create_chat_result(response, generation_info)
        for generation, choice in zip(result.generations, getattr(response, "choices", None) or [], strict=False):
            generation.message.additional_kwargs |= _to_send_back(choice.message.model_dump(exclude={"parsed"}))
        return result

    def _convert_chunk_to_generation_chunk(self, chunk: dict, *args: Any, **kwargs: Any) -> ChatGenerationChunk | None:
        converted = super()._convert_chunk_to_generation_chunk(chunk, *args, **kwargs)
        if converted and (choices := chunk.get("choices") or chunk.get("chunk", {}).get("choices")):
            converted.message.additional_kwargs |= _to_send_back(choices[0].get("delta") or {})
        return converted

    def _get_request_payload(self, input_: Any, **kwargs: Any) -> dict:
        payload = super()._get_request_payload(input_, **kwargs)
        for message, sent in zip(self._convert_input(input_).to_messages(), payload["messages"], strict=True):
            for call in sent.get("tool_calls") or []:
                if extra := message.additional_kwargs.get("extra_content", {}).get(call["id"]):
                    call["extra_content"] = extra
            if "reasoning_content" in message.additional_kwargs:
                sent["reasoning_content"] = message.additional_kwargs["reasoning_content"]
        return payload

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except FAILURES as error:
            self._explain(error)
            raise

    def _ending(self, chunks: list[ChatGenerationChunk]) -> list[ChatGenerationChunk]:
        whole = merge_chat_generation_chunks(chunks)
        if not whole or (self.require_finish_signal and not (whole.generation_info or {}).get("finish_reason")):
            raise self._incomplete_stream_error(whole.message if whole else None)
        ending = list(_keep_unreadable(whole))
        self._note(sum(ending, whole))
        return ending

    def _note(self, reply: ChatGeneration) -> None:
        """A faulty reply is still returned, since an agent may recover from it."""
        if fault := fault_in(reply.message, reply.generation_info or {}):
            _log.warning("Note: %s", one_line(Cleaner().text(fault), 600))


def _keep_unreadable(whole: ChatGenerationChunk) -> Iterator[ChatGenerationChunk]:
    """LangChain closes half-written arguments by itself, so a tool would run on {"b": 3 in place of {"b": 34}.

    It gives up only at a bracket that closes nothing. So add one, whether or not the text broke off inside a string.
    """
    accepted = {call["id"] for call in getattr(whole.message, "tool_calls", [])}
    for call in getattr(whole.message, "tool_call_chunks", []):
        try:
            json.loads(call["args"] or "{}", strict=False)
        except ValueError:
            if call["id"] in accepted:
                brackets = "]" * (call["args"].count("[") + 1)
                mark = tool_call_chunk(args=f' (not JSON {brackets}"{brackets})', index=call["index"])
                yield ChatGenerationChunk(message=AIMessageChunk(content="", tool_call_chunks=[mark]))


def _to_send_back(message: dict) -> dict:
    """What LangChain drops, and DeepSeek or Gemini wants to see again. Kept on the message, it outlives a restart."""
    calls = [call for call in message.get("tool_calls") or [] if call.get("extra_content") and call.get("id")]
    kept = {"extra_content": {call["id"]: call["extra_content"] for call in calls}} if calls else {}
    thought = message.get("reasoning_content")
    return kept | ({"reasoning_content": thought} if isinstance(thought, str) else {})
