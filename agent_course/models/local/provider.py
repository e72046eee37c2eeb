"""A real model that the course installs, starts and stops; or the one that a class shares."""

from pathlib import Path

from agent_course.models._provider import TO_NO_MODEL, FarEnd, Provider
from agent_course.models.local import _token
from agent_course.models.local.store import DEFAULT, PUBLISHED, LocalError, installed, published, repair, title_of
from agent_course.settings import ModelChoice, Settings, find_file, host_of
from agent_course.text.commands import command

ADDRESS = "COURSE_ENGINE_URL"
_EXAMPLE = "http://127.0.0.1:11435"


def _choose(name: str, settings: Settings) -> ModelChoice:
    url, token = settings[ADDRESS].rstrip("/").removesuffix("/v1"), ""
    if url:
        host_of(url, ADDRESS, _EXAMPLE)
        url, token = _token.split(url)
    return _labelled(_file(name, shared=bool(url)), url, token)


def _file(name: str, shared: bool) -> str:
    if shared and not name:  # Whichever model the class has: _prepare asks.
        return ""
    if model := PUBLISHED.get(name.lower() or DEFAULT):
        return model.file
    if not name.strip("\"'").lower().endswith(".gguf"):
        raise LocalError(
            f"There is no local model of that name. Use {', '.join(f'local:{each}' for each in PUBLISHED)}, or "
            "local:FILE.gguf for a file that you have. For a model in your own Ollama, use ollama:NAME."
        )
    path = find_file(name)
    if path.is_file():
        return str(path)
    if shared or installed(path.name) or (published(name) and name == path.name):
        return path.name
    raise LocalError(f"There is no file {path}. Check the name after local:, and that the stick is plugged in.")


def _labelled(file: str, url: str, token: str) -> ModelChoice:
    title = title_of(file) if file else "the class's model"
    where = f"shared engine at {host_of(url, ADDRESS, _EXAMPLE)}" if url else "on this computer"
    return ModelChoice("local", title, f"{title} ({where})", True, url, token, _file=file)


def _prepare(choice: ModelChoice) -> ModelChoice:
    from agent_course.models.local import _install, _shared

    if choice._url:
        return _labelled(_shared.model_at(choice), choice._url, choice._key)
    _install.install(choice._file)
    return choice


def _connect(choice: ModelChoice) -> FarEnd:
    from agent_course.models.local._transport import Local

    return FarEnd(Local(choice), choice.name)


def _get_ready(choice: ModelChoice) -> None:
    from agent_course.models.local import _read_ahead

    _read_ahead.begin(choice)


def _adopt(choice: ModelChoice) -> str | None:
    """Install or repair it. A file is then known by its name alone, so the stick can be taken out."""
    from agent_course.models.local._install import install

    if not choice._url:
        install(choice._file, verify=True)
    return f"local:{Path(choice._file).name}" if Path(choice._file).is_absolute() else None


def _diagnose(choice: ModelChoice) -> str:
    from agent_course.models.local._install import is_ready
    from agent_course.models.local._weights import check_memory

    if choice._url:
        return ""
    if not is_ready(choice._file):
        spec = "local" if choice.name == PUBLISHED[DEFAULT].title else f"local:{choice._file}"
        raise LocalError(f"It is not installed. Run: {command(f'use {spec}')}")
    if model := installed(choice._file):
        check_memory(model.size)
    return ""


def _next_steps(choice: ModelChoice) -> dict[str, str]:
    ask = f"Check {ADDRESS}, and ask your teacher whether the class's engine is running."
    step = ask if choice._url else f"Close other programs and try again. {repair()}."
    steps = dict.fromkeys(("connection", "server", "stream", "model", "key", "denied", "address", "page"), step)
    if choice._url:
        steps["key"] = f"The class's token has changed. {_token.ASK_AGAIN} Then run the lesson again from the top."
    return steps


PROVIDER = Provider(
    forms=("local", "local:NAME", "local:FILE.gguf"),
    choose=_choose,
    prepare=_prepare,
    connect=_connect,
    get_ready=_get_ready,
    # No time limit, since a laptop may be as slow as it likes. At a temperature of 0, a lesson can be repeated.
    options={"timeout": None, "max_retries": 0, "temperature": 0, "use_responses_api": False},
    adopt=_adopt,
    says_hello=True,
    switch=TO_NO_MODEL,
    diagnose=_diagnose,
    probe={"max_tokens": 100},
    address=ADDRESS,
    next_steps=_next_steps,
)
