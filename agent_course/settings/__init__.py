"""The course's switches: load and change `.env`, and say what is doubtful. Imports no LangChain."""

import json
import os
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from agent_course.settings import _langsmith
from agent_course.settings.env_file import KEY, parse, unquoted, with_values
from tool_runtime.errors import BadText, Explained
from tool_runtime.files import decode, expanded, read_bytes, write_text
from tool_runtime.paths import course_path

__all__ = ["DEFAULT_MODEL", "ModelChoice", "SettingsError", "env_problems", "load_env"]

DEFAULT_MODEL = "gpt-6-luna"

_MAX_ENV_BYTES = 100_000
_FILE_NAMES = (".env", ".env.txt")  # Notepad adds ".txt", and Windows hides it.
# Which variables came from the file. It is kept in the environment so that a kernel started by the command line
# can tell them from the shell's own, and still follows edits to the file.
_LOADED = "_COURSE_ENV_LOADED_V1"
_APPENDED = re.compile(rb"(?<=[^\0]\n)(?:[^\0]\0)+")  # The lines that PowerShell's >> adds to a plain file.
_PLACEHOLDER = re.compile(r"\.\.\.|[…<>*]|x{8}|^sk-(proj-)?x*$|(^|[-_ ])(your|paste|insert|changeme|api.?key)([-_ ]|$)")


class SettingsError(Explained, ValueError):
    """A setting is wrong. The message says which, and how to put it right."""


@dataclass(frozen=True)
class Settings:
    """The environment as it was at one moment. `settings["NAME"]` is "" for a name that is not set."""

    _values: dict[str, str] = field(repr=False)

    def __getitem__(self, name: str) -> str:
        return unquoted(self._values.get(name, ""))

    def __or__(self, changes: dict[str, str]) -> "Settings":
        return Settings(self._values | changes)

    @property
    def server_url(self) -> str:
        return self["OPENAI_BASE_URL"] or self["OPENAI_API_BASE"]  # Older tutorials use the second name.


@dataclass(frozen=True)
class ModelChoice:
    """Who answers. `kind` is COURSE_MODEL up to its colon, and `live` is true when a real model is called."""

    kind: str
    name: str
    label: str
    live: bool
    _url: str = field(default="", repr=False)
    _key: str = field(default="", repr=False)
    _file: str = field(default="", repr=False)

    @property
    def spec(self) -> str:
        """The COURSE_MODEL value that gives this choice again."""
        return f"{self.kind}:{self._file or self.name}"


def read_settings() -> Settings:
    load_env()
    return Settings(dict(os.environ))


def load_env() -> Path | None:
    """Bring the environment up to date with `.env`, and return the file. The shell's own variables win."""
    if os.environ.get("COURSE_ENV_FILE") == "":
        return None
    path = _find()
    values = _read(path)[0] if path else {}
    for name, checksum in _loaded().get("values", {}).items():
        if name not in os.environ or _checksum(os.environ[name]) != checksum:
            continue
        del os.environ[name]
    fresh = {name: value for name, value in values.items() if name not in os.environ}
    os.environ.update(fresh)
    os.environ[_LOADED] = json.dumps({"file": str(path or ""), "values": {n: _checksum(v) for n, v in fresh.items()}})
    return path


def env_problems() -> list[str]:
    """Everything doubtful about `.env` and the key, each with its fix. No message quotes a value."""
    try:
        path = load_env()
    except SettingsError as error:
        return [str(error)]
    values, problems = _read(path) if path else ({}, [])
    for name, value in values.items():
        if os.environ.get(name) != value:
            problems.append(
                f"{name} is already set in your shell or notebook, and that wins over .env. To use the file's value, "
                f"run `unset {name}` (PowerShell: `Remove-Item Env:{name}`) and start the course again."
            )
    if path and path.name == ".env" and path.with_name(".env.txt").is_file():
        problems.append("There is both a .env and a .env.txt, and only .env is read. Move your settings into .env.")
    if "COURSE_ENV_FILE" not in os.environ and (example := _nearest(".env.example")):
        try:
            key = _read(example)[0].get(KEY)
        except SettingsError:
            key = None
        if key and not is_placeholder(key):
            problems.append("There is a key in .env.example, which is shared and never read. Move it to .env.")
    settings = Settings(dict(os.environ))
    if is_placeholder(settings[KEY]) and not settings.server_url:
        problems.append(f"{KEY} holds a placeholder, so it is not used. Put your real key in .env, or remove it.")
    if settings.server_url and not settings["COURSE_MODEL"]:
        problems.append("OPENAI_BASE_URL is set, but no model is named. Add COURSE_MODEL=openai:NAME to .env.")
    if switch := _langsmith.switch():
        problems.append(
            f"{switch} in .env sends every prompt and tool result to LangSmith, with any marks. Remove it to stop that."
            if switch in values
            else f"{switch} is set in your shell, and would send every prompt and tool result to LangSmith. The course "
            f"has switched that off. Run `unset {switch}`, or put the line in .env if you do want it."
        )
    return problems


def guard_uploads() -> None:
    """Let LangSmith have runs only if the course's own `.env` asks for that."""
    if switch := _langsmith.switch():
        path = load_env()
        _langsmith.allow_uploads(bool(path and switch in _read(path)[0]))


def save_settings(values: dict[str, str]) -> Path | None:
    """Put these values in the `.env` that is in use, or in a new one here. Its other lines stay."""
    if os.environ.get("COURSE_ENV_FILE") == "":
        return None
    path = (_find() or Path(".env")).resolve()
    text = with_values(_text(path) if path.exists() else "", values)
    try:
        write_text(
            path, text, mode=0o600 if any(name.endswith("KEY") for name in values) or not path.exists() else None
        )
    except OSError as error:
        raise SettingsError(f"Cannot write {path}: {error.strerror}. Check that you may change that folder.") from None
    return path


def is_placeholder(key: str) -> bool:
    return bool(_PLACEHOLDER.search(key.lower()))


def host_of(url: str, name: str, example: str) -> str:
    """The host and port, without any user name or password."""
    try:
        parts = urlsplit(url)
        tidy = url.isprintable() and " " not in url and "@" not in parts.path + parts.query + parts.fragment
        if tidy and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.netloc.rpartition("@")[2].lower()
    except ValueError:
        pass
    raise SettingsError(f"{name} is not a web address. Write it in full, as in {example}.")


def _loaded() -> dict:
    return json.loads(os.environ.get(_LOADED) or "{}")


def _checksum(value: str) -> int:
    return zlib.crc32(value.encode("utf-8", "replace"))


def _nearest(*names: str) -> Path | None:
    here = Path.cwd()
    candidates = (folder / name for folder in (here, *here.parents) for name in names)
    return next((path for path in candidates if path.is_file()), None)


def find_file(name: str) -> Path:
    """The file after COURSE_MODEL's colon. It is also sought above, and in the course."""
    name = str(expanded(unquoted(name)))
    try:
        in_course = course_path(name)
        return _nearest(name) or (in_course if in_course.is_file() else Path(name).absolute())
    except OSError as error:
        raise SettingsError(f"Cannot open the file: {error.strerror}. Check the name after the colon.") from None


def _find() -> Path | None:
    if named := os.environ.get("COURSE_ENV_FILE"):
        return expanded(named).absolute()
    earlier = Path(_loaded().get("file", ""))  # Still the right file after a change of working folder.
    return _nearest(*_FILE_NAMES) or (earlier if earlier.is_file() else None)


def _read(path: Path) -> tuple[dict[str, str], list[str]]:
    return parse(_text(path), path)


def _text(path: Path) -> str:
    try:
        return decode(_APPENDED.sub(lambda line: line[0][::2], read_bytes(path, _MAX_ENV_BYTES)))
    except OSError as error:
        raise SettingsError(
            f"Cannot read the settings in {path}: {error.strerror}. Check the file, and COURSE_ENV_FILE if you set it."
        ) from None
    except BadText as error:
        raise SettingsError(f"Cannot read the settings in {path}: {error}") from None
