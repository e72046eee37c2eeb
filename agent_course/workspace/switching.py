"""use_model(): change who answers, and keep the choice in `.env`."""

import getpass
import os
from contextlib import chdir
from pathlib import Path

from agent_course.models.providers import PROVIDERS, choose, split
from agent_course.models.providers.hosted import HOSTS, needs_key, own_names, server_of
from agent_course.notebook import traces
from agent_course.settings import ModelChoice, Settings, SettingsError, host_of, load_env, save_settings
from agent_course.settings.env_file import unquoted
from agent_course.text import one_line
from agent_course.workspace.course import CourseError, course_root
from tool_runtime.files import expanded

_FOR_A_SERVER = (
    'For a server that speaks OpenAI\'s API, write: use_model("openai:NAME", url="http://localhost:1234/v1")'
)


def use_model(model: str, *, new_key: bool = False, url: str | None = None, engine: str | None = None) -> None:
    """Make `model` answer from now on: "local", "groq:NAME", "recorded", or any other value of COURSE_MODEL.

    It installs what the model needs, asks for a key if one is missing, and writes `.env`. If that fails, nothing
    changes. `new_key=True` asks for a key even so. `url` is the address of the model's server, or "" for the
    provider's own. `engine` is the address of a class's shared engine, or "" for none.
    """
    named = os.environ.get("COURSE_ENV_FILE")
    folder = Path.cwd() if named else _course_folder()
    if not named or expanded(named).exists():
        with chdir(folder):
            load_env()
    settings = Settings(dict(os.environ))
    if new_key and settings["COURSE_MODEL"].lower().startswith(f"{str(model).strip().lower()}:"):
        model = settings["COURSE_MODEL"]  # Only the key is to change.
    kind, name = split(model)
    provider = PROVIDERS[kind]
    if kind == "openai" and not name and not new_key and url is None and settings[own_names(kind)[0]]:
        url = ""  # The bare name means OpenAI itself.
    values = {"COURSE_MODEL": f"{kind}:{name}" if name else kind} | _addresses(kind, name, url, engine, settings)
    if kind in HOSTS and (new_key or needs_key(kind, settings | values)):
        server = server_of(kind, settings | values)
        values[server.key_name] = _ask_for_key(kind, server.url, server.key_name)
    elif new_key:
        raise SettingsError(
            f'{kind} takes no key. To change one, name its provider, as in use_model("groq:NAME", ...).'
        )

    choice = choose(settings | values)
    values["COURSE_MODEL"] = provider.adopt(choice) or values["COURSE_MODEL"]
    if provider.says_hello:
        _hear(choice)

    with chdir(folder):
        path = save_settings(values)
        load_env()
    overruled = [each for each, value in values.items() if os.environ.get(each, "") != value]
    os.environ.update({each: values[each] for each in overruled})
    print(f"Model: {choice.label}.")
    if kind in HOSTS and choice._url and url is None:
        print(f'That server was set earlier. For {HOSTS[kind].title} itself, add url="".')
    print(f"Saved in {path}." if path else "Not saved, because COURSE_ENV_FILE is empty.")
    if path and overruled:
        print(f"{' and '.join(overruled)}: your shell or hub sets this too, and will win over .env at the next start.")
    print("In a lesson that is open, choose Kernel > Restart Kernel and Run All Cells.")


def _addresses(kind: str, name: str, url: str | None, engine: str | None, settings: Settings) -> dict[str, str]:
    """The settings that `url` and `engine` change."""
    if engine and kind != "local":
        raise SettingsError(f'engine= is for a class\'s shared engine, with use_model("local"). {_FOR_A_SERVER}')
    values = {} if engine is None else {"COURSE_ENGINE_URL": engine.strip()}
    if url is None:
        return values
    url = url.strip()
    if kind == "ollama":
        return values | {"OLLAMA_HOST": url}
    if kind not in HOSTS or (url and not name):
        raise SettingsError(f"url= needs a provider and the model's name. {_FOR_A_SERVER}. For a class's, use engine=.")
    url_name, key_name = own_names(kind)
    if not url:
        return values | {each: "" for each in (url_name, key_name, *HOSTS[kind].addresses.split()) if settings[each]}
    host_of(url, "url", "http://localhost:1234/v1")
    is_same_server = settings[url_name].split("/")[:3] == url.split("/")[:3]
    return values | {url_name: url} | ({key_name: ""} if settings[key_name] and not is_same_server else {})


def _hear(choice: ModelChoice) -> None:
    from agent_course.models.loading import connect

    print(f"Asking {choice.name} to say hello. Loading it can take a minute.")
    with traces.paused():
        reply = connect(choice, max_tokens=60).invoke("Say hello in one short sentence.")
    print(f"It says: {one_line(reply.text, 300)}")


def _ask_for_key(kind: str, url: str, name: str) -> str:
    whose = (
        host_of(url, "url", "http://localhost:1234/v1")
        if url
        else f"{HOSTS[kind].title} (https://{HOSTS[kind].key_page})"
    )
    try:
        key = unquoted(getpass.getpass(f"Paste your key for {whose} and press Enter. It will not be shown: "))
    except (EOFError, NotImplementedError):  # Nobody is there to type it.
        key = ""
    if not key or not key.isprintable():
        raise SettingsError(f"No key could be read, so nothing has changed. Run this again, or put {name}=... in .env.")
    return key


def _course_folder() -> Path:
    """Where the lessons look for `.env`, whichever folder this is run from."""
    try:
        root = course_root()
    except CourseError:
        return Path.cwd()
    in_use = load_env() if Path.cwd().is_relative_to(root) else None  # A `.env` in notebooks/ would hide one above it.
    return in_use.parent if in_use and in_use.is_relative_to(root) else root
