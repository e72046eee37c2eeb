"""Everyone who can answer. To add a company whose package init_chat_model knows, add a row in hosted.py."""

import re

from agent_course.models._provider import Provider
from agent_course.models.local import provider as local
from agent_course.models.providers import hosted, offline, ollama
from agent_course.settings import ModelChoice, Settings, SettingsError, read_settings
from agent_course.text.redaction import key_in

PROVIDERS: dict[str, Provider] = {
    "local": local.PROVIDER,
    "recorded": offline.RECORDED,
    "practice": offline.PRACTICE,
    **{kind: hosted.provider(kind) for kind in hosted.HOSTS},
    "ollama": ollama.PROVIDER,
    "replay": offline.REPLAY,
}

_SECRET = re.compile(r"\bsk-|\w{32}|://")
_default = "practice"  # Who answers when there is neither a COURSE_MODEL nor a key.


def set_default(spec: str) -> None:
    global _default
    split(spec)
    _default = spec


def choose_model(spec: str | None = None) -> ModelChoice:
    """Who answers for `spec`, or for COURSE_MODEL when there is none. Raises SettingsError; never falls back."""
    return choose(read_settings(), spec)


def choose(settings: Settings, spec: str | None = None) -> ModelChoice:
    if spec is None or (isinstance(spec, str) and not spec.strip()):
        has_key = settings["OPENAI_API_KEY"] and not hosted.needs_key("openai", settings)
        spec = settings["COURSE_MODEL"] or ("openai" if has_key else _default)
    kind, name = split(spec)
    return PROVIDERS[kind].choose(name, settings)


def prepared(choice: ModelChoice) -> ModelChoice:
    """Install or find out what the model needs."""
    return PROVIDERS[choice.kind].prepare(choice)


def split(spec: str) -> tuple[str, str]:
    """A provider's name, and what follows the colon."""
    if not isinstance(spec, str):
        raise SettingsError(f'Name the model with text, as in load_model("practice"), not a {type(spec).__name__}.')
    kind, colon, name = (part.strip() for part in spec.partition(":"))
    kind = kind.lower()
    forms = PROVIDERS[kind].forms if kind in PROVIDERS else ()
    takes_a_name = any(":" in form for form in forms)
    if (
        (takes_a_name and name and name.isprintable() and key_in(name) < 0 and not name.startswith("sk-"))
        if colon
        else kind in forms
    ):
        return kind, name
    if kind in hosted.HOSTS and not name:
        raise SettingsError(f"COURSE_MODEL needs the model's name too, as in {kind}:{hosted.HOSTS[kind].example}.")
    *others, last = (form for provider in PROVIDERS.values() for form in provider.forms)
    shown = "That value" if _SECRET.search(spec) else repr(spec.strip()[:80])
    hint = ' To give a key or a server, run use_model("openai:NAME"), or add url="...".' if _SECRET.search(spec) else ""
    raise SettingsError(f"{shown} is not a valid COURSE_MODEL. Use {', '.join(others)} or {last}.{hint}")
