"""The companies that run models. Each is one row, under the name that init_chat_model has for it."""

import re
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from agent_course.models._provider import NO_KEY, TO_NO_MODEL, FarEnd, Provider
from agent_course.settings import (
    DEFAULT_MODEL,
    ModelChoice,
    Settings,
    SettingsError,
    host_of,
    is_placeholder,
    read_settings,
)
from tool_runtime.extras import install

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


class Host(NamedTuple):
    title: str
    keys: str  # The settings that its package takes a key from,
    addresses: str  # and another server's address.
    key_page: str
    example: str  # A model that calls tools.
    options: dict[str, Any] = {}


_LIMITS = {"timeout": 120, "max_retries": 2}
# DeepSeek wants a thinking model's reasoning sent back after a tool's result, and its package does not send it.
_NO_THINKING = {"extra_body": {"thinking": {"type": "disabled"}}}
# OpenRouter's package counts milliseconds, and takes each retry as 150 seconds of trying.
_ONE_TRY = {"timeout": 120_000, "max_retries": 0}


# fmt: off
HOSTS = {
    "openai": Host("OpenAI", "OPENAI_API_KEY", "OPENAI_BASE_URL OPENAI_API_BASE",
                   "platform.openai.com/api-keys", DEFAULT_MODEL),
    "anthropic": Host("Anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_API_URL ANTHROPIC_BASE_URL",
                      "console.anthropic.com/settings/keys", "claude-haiku-5-5"),
    "deepseek": Host("DeepSeek", "DEEPSEEK_API_KEY", "DEEPSEEK_API_BASE",
                     "platform.deepseek.com/api_keys", "deepseek-flash", _NO_THINKING),
    "google_genai": Host("Google", "GOOGLE_API_KEY GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL",
                         "aistudio.google.com/apikey", "gemini-flash-lite-latest"),
    "groq": Host("Groq", "GROQ_API_KEY", "GROQ_API_BASE GROQ_BASE_URL",
                 "console.groq.com/keys", "openai/gpt-oss-120b"),
    "mistralai": Host("Mistral", "MISTRAL_API_KEY", "MISTRAL_BASE_URL",
                      "console.mistral.ai/api-keys", "mistral-small-latest"),
    "openrouter": Host("OpenRouter", "OPENROUTER_API_KEY", "OPENROUTER_API_BASE",
                       "openrouter.ai/keys", "thinkingmachines/inkling:free", _ONE_TRY),
}
# fmt: on


class Server(NamedTuple):
    """Where a provider's requests go, and the key that was given for that place."""

    url: str  # Empty for the company's own.
    url_name: str
    key: str
    key_name: str


def own_names(kind: str) -> tuple[str, str]:
    """Where use_model keeps a server and its key. No library reads these, so each key stays with its server."""
    return f"COURSE_{kind.upper()}_URL", f"COURSE_{kind.upper()}_KEY"


def server_of(kind: str, settings: Settings) -> Server:
    url_name, key_name = own_names(kind)
    if not settings[url_name]:
        url_name, key_name = _first_set(HOSTS[kind].addresses, settings), _first_set(HOSTS[kind].keys, settings)
    return Server(settings[url_name], url_name, settings[key_name], key_name)


def _first_set(names: str, settings: Settings) -> str:
    return next((name for name in names.split() if settings[name]), names.split()[0])


def needs_key(kind: str, settings: Settings) -> bool:
    """Another server may need none."""
    server = server_of(kind, settings)
    is_the_company = not server.url or "://api.openai.com/" in f"{server.url}/"
    return is_the_company and (not server.key or is_placeholder(server.key))


def _choose(kind: str, name: str, settings: Settings) -> ModelChoice:
    host, server, name = HOSTS[kind], server_of(kind, settings), name or DEFAULT_MODEL
    where = server.url and host_of(server.url, server.url_name, "http://localhost:8000/v1")
    if needs_key(kind, settings):
        raise SettingsError(
            f"{host.title} needs a key, and {server.key_name} {'holds a placeholder' if server.key else 'is not set'}. "
            f'Make one at https://{host.key_page}, and run use_model("{kind}:{name}") in a cell to put it in .env. '
            "To go on without one, set COURSE_MODEL=practice."
        )
    if not re.fullmatch(r"[!-~]*", server.key):  # An HTTP library would refuse it, and quote it in the error.
        raise SettingsError(f"{server.key_name} holds a space or a character that no key has. Copy the key again.")
    label = f"{name} (at {where})" if where not in ("", "api.openai.com") else f"{name} ({host.title})"
    return ModelChoice(kind, name, label, True, server.url, server.key)


def _install(choice: ModelChoice) -> ModelChoice:
    install([f"langchain_{choice.kind}"], TO_NO_MODEL)
    return choice


def _adopt(choice: ModelChoice) -> None:
    _install(choice)


def chat_model(choice: ModelChoice, options: dict[str, Any]) -> "BaseChatModel":
    from langchain.chat_models import init_chat_model

    options = options | {"api_key": choice._key or NO_KEY} | ({"base_url": choice._url} if choice._url else {})
    model: Any = init_chat_model(choice.name, model_provider=choice.kind, **options)
    if choice.kind == "openrouter" and not model.max_retries:  # Its client would fall back on trying for an hour.
        model.client.sdk_configuration.retry_config = None
    return model


def _openai(choice: ModelChoice) -> FarEnd:
    """OpenAI's form is also that of most other servers, whose replies need more care than langchain-openai takes."""
    from agent_course.models._remote import Remote

    server = Remote(choice._url or "https://api.openai.com/v1", choice._key)
    return FarEnd(server, choice.name, server.public_url)


def _next_steps(choice: ModelChoice) -> dict[str, str]:
    name = server_of(choice.kind, read_settings()).key_name
    steps = {"key": f'Run use_model("{choice.spec}", new_key=True) to change {name}.'}
    if choice.kind == "openrouter":
        steps["timeout"] = "Try again, or allow more milliseconds with load_model(timeout=900_000)."
    if not choice._url:
        current = f'Name a current model, as in use_model("{choice.kind}:{HOSTS[choice.kind].example}").'
        steps |= {"retired": current, "model": f"Check its spelling, and your access to it. {current}"}
    return steps


def provider(kind: str) -> Provider:
    return Provider(
        forms=(*[kind] * (kind == "openai"), f"{kind}:NAME"),
        choose=partial(_choose, kind),
        prepare=_install,
        connect=_openai if kind == "openai" else None,
        options=_LIMITS | HOSTS[kind].options,
        adopt=_adopt,
        switch=TO_NO_MODEL,
        live_lookups=True,
        probe={},
        address="the server's address, if you gave one",
        next_steps=_next_steps,
    )
