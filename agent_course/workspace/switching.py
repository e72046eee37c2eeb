"""use_model(): change who answers, and keep the choice in `.env`."""

import getpass
import os
from contextlib import chdir
from pathlib import Path

from agent_course.models.providers import PROVIDERS, choose, split
from agent_course.settings import ModelChoice, Settings, SettingsError, load_env, save_settings
from agent_course.settings.env_file import KEY, unquoted
from agent_course.text import one_line
from agent_course.workspace.course import CourseError, course_root
from tool_runtime.files import expanded


def use_model(model: str, *, new_key: bool = False, engine: str | None = None) -> None:
    """Make `model` answer from now on: "local", "openai", "recorded", or any other value of COURSE_MODEL.

    It installs what the model needs, asks for a key if one is missing, and writes `.env`. If that fails, nothing
    changes. `new_key=True` asks for a key even so. `engine` is the address of a class's shared engine, or "" for none.
    """
    kind, name = split(model)
    provider = PROVIDERS[kind]
    named = os.environ.get("COURSE_ENV_FILE")
    folder = Path.cwd() if named else _course_folder()
    if not named or expanded(named).exists():
        with chdir(folder):
            load_env()
    settings = Settings(dict(os.environ))
    values = {"COURSE_MODEL": f"{kind}:{name}" if name else kind}
    if engine is not None:
        values["COURSE_ENGINE_URL"] = engine.strip()
    if new_key or provider.needs_key(settings):
        values[KEY] = _ask_for_key()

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
    print(f"Saved in {path}." if path else "Not saved, because COURSE_ENV_FILE is empty.")
    if path and overruled:
        print(f"{' and '.join(overruled)}: your shell or hub sets this too, and will win over .env at the next start.")
    print("In a lesson that is open, choose Kernel > Restart Kernel and Run All Cells.")


def _hear(choice: ModelChoice) -> None:
    from agent_course.models.loading import connect

    print(f"Asking {choice.name} to say hello. Loading it can take a minute.")
    reply = connect(choice, max_tokens=60).invoke("Say hello in one short sentence.")
    print(f"It says: {one_line(reply.text, 300)}")


def _ask_for_key() -> str:
    try:
        key = unquoted(getpass.getpass("Paste your key and press Enter. It will not be shown: "))
    except (EOFError, NotImplementedError):  # Nobody is there to type it.
        key = ""
    if not key or not key.isprintable():
        raise SettingsError(f"No key could be read, so nothing has changed. Run this again, or put {KEY}=... in .env.")
    return key


def _course_folder() -> Path:
    """Where the lessons look for `.env`, whichever folder this is run from."""
    try:
        root = course_root()
    except CourseError:
        return Path.cwd()
    in_use = load_env() if Path.cwd().is_relative_to(root) else None  # A `.env` in notebooks/ would hide one above it.
    return in_use.parent if in_use and in_use.is_relative_to(root) else root
