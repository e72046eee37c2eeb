"""OpenAI, or any server that speaks its chat API."""

import re

from agent_course._env_file import KEY
from agent_course.models._providers.provider import TO_NO_MODEL, FarEnd, Provider
from agent_course.settings import (
    DEFAULT_MODEL,
    ModelChoice,
    SettingsError,
    host_of,
    is_placeholder,
    server_url,
    setting,
)

_HOST = "api.openai.com"


def has_key() -> bool:
    return bool(setting(KEY)) and (bool(server_url()) or not is_placeholder(setting(KEY)))


def _url() -> str:
    return server_url() or f"https://{_HOST}/v1"


def _host() -> str:
    return host_of(_url(), "OPENAI_BASE_URL", "http://localhost:8000/v1")


def _needs_key() -> bool:
    return _host() == _HOST and (not setting(KEY) or is_placeholder(setting(KEY)))


def _choose(name: str) -> ModelChoice:
    name, key = name or DEFAULT_MODEL, setting(KEY)
    if _needs_key():
        raise SettingsError(
            f"OpenAI needs a key, and {KEY} {'holds a placeholder' if key else 'is not set'}. To put yours in .env, "
            'run use_model("openai") in a cell. To go on without one, set COURSE_MODEL=practice.'
        )
    if not re.fullmatch(r"[!-~]*", key):  # An HTTP library would refuse it, and quote it in the error.
        raise SettingsError(f"{KEY} holds a space or a character that no key has. Copy the key into .env again.")
    label = f"{name} (OpenAI)" if _host() == _HOST else f"{name} (at {_host()})"
    return ModelChoice("openai", name, label, True, _url(), key)


def _connect(choice: ModelChoice) -> FarEnd:
    from agent_course.models._remote import Remote

    remote = Remote(choice._url, choice._key)
    return FarEnd(remote, choice.name, remote.public_url)


PROVIDER = Provider(
    forms=("openai", "openai:NAME"),
    choose=_choose,
    connect=_connect,
    options={"timeout": 120},
    needs_key=_needs_key,
    switch=TO_NO_MODEL,
    live_lookups=True,
    probe={"timeout": 90},
    address="OPENAI_BASE_URL if you set it",
)
