"""OpenAI, or any server that speaks its chat API."""

import re

from agent_course.models._provider import TO_NO_MODEL, Provider
from agent_course.models.providers._servers import remote
from agent_course.settings import DEFAULT_MODEL, ModelChoice, Settings, SettingsError, host_of, is_placeholder
from agent_course.settings.env_file import KEY

_HOST = "api.openai.com"


def has_key(settings: Settings) -> bool:
    return bool(settings[KEY]) and (bool(settings.server_url) or not is_placeholder(settings[KEY]))


def _server(settings: Settings) -> tuple[str, str]:
    url = settings.server_url or f"https://{_HOST}/v1"
    return url, host_of(url, "OPENAI_BASE_URL", "http://localhost:8000/v1")


def _needs_key(settings: Settings) -> bool:
    return _server(settings)[1] == _HOST and (not settings[KEY] or is_placeholder(settings[KEY]))


def _choose(name: str, settings: Settings) -> ModelChoice:
    name, key, (url, host) = name or DEFAULT_MODEL, settings[KEY], _server(settings)
    if _needs_key(settings):
        raise SettingsError(
            f"OpenAI needs a key, and {KEY} {'holds a placeholder' if key else 'is not set'}. To put yours in .env, "
            'run use_model("openai") in a cell. To go on without one, set COURSE_MODEL=practice.'
        )
    if not re.fullmatch(r"[!-~]*", key):  # An HTTP library would refuse it, and quote it in the error.
        raise SettingsError(f"{KEY} holds a space or a character that no key has. Copy the key into .env again.")
    return ModelChoice("openai", name, f"{name} (OpenAI)" if host == _HOST else f"{name} (at {host})", True, url, key)


PROVIDER = Provider(
    forms=("openai", "openai:NAME"),
    choose=_choose,
    connect=remote,
    options={"timeout": 120},
    needs_key=_needs_key,
    switch=TO_NO_MODEL,
    live_lookups=True,
    probe={"timeout": 90},
    address="OPENAI_BASE_URL if you set it",
    next_steps=lambda choice: {"key": f'Run use_model("openai", new_key=True) to change {KEY}.'},
)
