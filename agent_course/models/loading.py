"""Build the ChatOpenAI for a choice of model."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
from langchain_openai import ChatOpenAI

from agent_course.models import _chat
from agent_course.models._loop_guard import LoopGuard
from agent_course.models._transports import CutAtStop, Transport
from agent_course.models.failures import explain
from agent_course.models.providers import PROVIDERS, choose_model
from agent_course.settings import ModelChoice, SettingsError, guard_uploads

NO_KEY = "not-needed"  # The OpenAI client insists on a key, even for a server that does not.

# With one of these, the label would no longer say who answers.
_FIXED_OPTIONS = {"model", "model_name", "base_url", "openai_api_base", "api_key", "openai_api_key", "openai_proxy"}
_FIXED_OPTIONS |= {"http_client", "http_async_client", "client", "async_client", "use_responses_api"}


def load_model(spec: str | None = None, **chat_openai_options: Any) -> ChatOpenAI:
    """The chat model that COURSE_MODEL names, or `spec`, such as "local", "openai:NAME" or "practice".

    Other options go to ChatOpenAI, as in `load_model(temperature=0)`.
    """
    if fixed := sorted(_FIXED_OPTIONS & chat_openai_options.keys()):
        raise SettingsError(
            f'load_model() sets {", ".join(fixed)} itself. Name a model with load_model("openai:NAME"), and put '
            "OPENAI_API_KEY and OPENAI_BASE_URL in .env. For full control, use ChatOpenAI(...) directly."
        )
    return connect(choose_model(spec), **chat_openai_options)


def connect(choice: ModelChoice, **chat_openai_options: Any) -> ChatOpenAI:
    guard_uploads()
    provider = PROVIDERS[choice.kind]
    choice = provider.prepare(choice)
    far_end = provider.connect(choice)
    defaults = {"stream_usage": True, **provider.options}
    if "request_timeout" in chat_openai_options:
        defaults.pop("timeout", None)
    if choice.live:
        defaults["require_finish_signal"] = True
    else:
        defaults |= {"max_retries": 0, "custom_get_token_ids": estimated_tokens}
    transport = far_end.transport
    if choice.live and (record_to := os.environ.get("_COURSE_RECORD_TO")):
        from agent_course.models._recorder import Recorder

        added = {"reasoning_effort": "none", **defaults}
        unasked = {name: value for name, value in added.items() if name not in chat_openai_options}
        transport = Recorder(transport, Path(record_to), choice.name, unasked)
    if choice.live:
        transport = LoopGuard(transport)

    options = defaults | chat_openai_options
    options.setdefault("stream_chunk_timeout", None)  # So that `timeout` is the one limit, for an async stream too.
    options["metadata"] = {**(options.get("metadata") or {}), "course_model": choice.label}
    chat = _chat.ChatOpenAI if choice.live else ChatOpenAI
    url = far_end.url or f"http://{choice.kind}.invalid/v1"
    build = partial(chat, model=far_end.model, base_url=url, **wiring(transport, choice._key))
    model = build(**options)
    # Reasoning makes each step slower and dearer. Only some models can switch it off; the rest refuse the parameter.
    if "none" in (model.profile or {}).get("reasoning_effort_levels", ()):
        model = build(**{"reasoning_effort": "none", **options})
    if isinstance(model, _chat.ChatOpenAI):
        model._explain = partial(explain, choice=choice, provider=provider)
    return model


def wiring(far_end: Transport, key: str = "") -> dict[str, Any]:
    """The options that make a ChatOpenAI send its requests to this far end, and nowhere else."""
    transport = CutAtStop(far_end)
    return {
        "api_key": key or NO_KEY,
        "http_client": httpx2.Client(transport=transport),
        "http_async_client": httpx2.AsyncClient(transport=transport),
        "http_socket_options": (),
        "openai_proxy": None,
        "use_responses_api": False,
    }


def estimated_tokens(text: str) -> list[int]:
    """About four characters a token. ChatOpenAI's own counter would download a vocabulary."""
    return list(range((len(text) + 3) // 4))
