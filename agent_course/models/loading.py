"""Build the chat model for a choice."""

import os
from pathlib import Path
from typing import Any

import httpx2
from langchain_core.language_models import BaseChatModel
from langchain_openai import ChatOpenAI

from agent_course.models._provider import NO_KEY, Provider
from agent_course.models._transports import CutAtStop, InProcess, Transport
from agent_course.models._watching import Watcher
from agent_course.models.providers import PROVIDERS, choose_model, hosted
from agent_course.settings import ModelChoice, SettingsError, guard_uploads

# With one of these, the label would no longer say who answers.
_FIXED_OPTIONS = {"model", "model_name", "model_provider", "base_url", "openai_api_base", "api_key", "openai_api_key"}
_FIXED_OPTIONS |= {"openai_proxy", "http_client", "http_async_client", "client", "async_client"}


def load_model(spec: str | None = None, **chat_openai_options: Any) -> BaseChatModel:
    """The chat model that COURSE_MODEL names, or `spec`, such as "local", "groq:NAME" or "practice".

    Other options go to the model's class, as in `load_model(temperature=0)`.
    """
    if fixed := sorted(_FIXED_OPTIONS & chat_openai_options.keys()):
        raise SettingsError(
            f'load_model() sets {", ".join(fixed)} itself. Name a model with load_model("openai:NAME"), and set its '
            'server and key with use_model("openai:NAME", url=...). For full control, use init_chat_model(...).'
        )
    return connect(choose_model(spec), **chat_openai_options)


def connect(choice: ModelChoice, **given: Any) -> BaseChatModel:
    guard_uploads()
    provider = PROVIDERS[choice.kind]
    choice = provider.prepare(choice)
    defaults = {name: value for name, value in provider.options.items() if f"request_{name}" not in given}
    options = defaults | given | {"metadata": {**(given.get("metadata") or {}), "course_model": choice.label}}
    if choice.live:
        options["callbacks"] = [Watcher(choice, provider), *(given.get("callbacks") or ())]
    model = _build(choice, provider, options)
    if not (choice.live and (path := os.environ.get("_COURSE_RECORD_TO"))):
        provider.get_ready(choice)
        return model

    from agent_course.models._bridge import Bridge
    from agent_course.models._recorder import Recorder

    if provider.connect and not _needs_responses(model):
        unasked = {name: value for name, value in {"reasoning_effort": "none", **defaults}.items() if name not in given}
        far_end = provider.connect(choice)
        recorder = Recorder(far_end.transport, Path(path), choice.name, unasked)
        return _chat_openai(recorder, far_end.model, far_end.url, choice._key, options | {"use_responses_api": False})
    recorder = Recorder(InProcess(Bridge(model).answer), Path(path), choice.name, {})
    return stand_in(recorder, choice.name, {**given, "metadata": options["metadata"], "reasoning_effort": None})


def _build(choice: ModelChoice, provider: Provider, options: dict[str, Any]) -> BaseChatModel:
    if not provider.connect:
        return hosted.chat_model(choice, options)
    far_end = provider.connect(choice)
    if not choice.live:
        return stand_in(far_end.transport, far_end.model, options)
    return _chat_openai(far_end.transport, far_end.model, far_end.url, choice._key, options)


def stand_in(far_end: Transport, name: str, options: dict[str, Any]) -> ChatOpenAI:
    """A ChatOpenAI whose replies come from inside this process."""
    defaults = {"max_retries": 0, "custom_get_token_ids": _estimated_tokens, "require_finish_signal": None}
    return _chat_openai(
        far_end, name, "", "", {**defaults, "reasoning_effort": None, **options, "use_responses_api": False}
    )


def _chat_openai(far_end: Transport, name: str, url: str, key: str, options: dict[str, Any]) -> ChatOpenAI:
    """One that sends its requests to this far end, and nowhere else."""
    transport = CutAtStop(far_end)
    options = {
        "stream_usage": True,
        "require_finish_signal": True,
        "stream_chunk_timeout": None,  # So that `timeout` is the one limit, for an async stream too.
        **options,
        "model": name,
        "base_url": url or "http://course.invalid/v1",
        "api_key": key or NO_KEY,
        "http_client": httpx2.Client(transport=transport),
        "http_async_client": httpx2.AsyncClient(transport=transport),
        "http_socket_options": (),
        "openai_proxy": None,
    }
    model = ChatOpenAI(**options)
    can_be_quick = "none" in (model.profile or {}).get("reasoning_effort_levels", ())
    if not can_be_quick or "reasoning_effort" in options or model._use_responses_api({}):
        return model
    # Reasoning makes each step slower and dearer. Without it, such a model takes tools on chat completions too.
    return ChatOpenAI(**{"reasoning_effort": "none", "use_responses_api": False, **options})


def _needs_responses(model: BaseChatModel) -> bool:
    return isinstance(model, ChatOpenAI) and model._use_responses_api({"tools": [{"type": "function"}]})


def _estimated_tokens(text: str) -> list[int]:
    """About four characters a token. ChatOpenAI's own counter would download a vocabulary."""
    return list(range((len(text) + 3) // 4))
