"""The course's switches: load `.env`, say what is doubtful, and work out who answers. Imports no LangChain."""

import json
import os
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from agent_course._env_file import KEY, parse, unquoted
from agent_course._text_files import TooLarge, read_text

__all__ = ["DEFAULT_MODEL", "ModelChoice", "SettingsError", "choose_model", "env_problems", "load_env"]

DEFAULT_MODEL = "gpt-6-luna"

_MAX_ENV_BYTES = 100_000
_OPENAI_URL = "https://api.openai.com/v1"
_OLLAMA_PORT = 11434
_FILE_NAMES = (".env", ".env.txt")  # Notepad adds ".txt", and Windows hides it.
# Which variables came from the file. It is kept in the environment so that a kernel started by the command line
# can tell them from the shell's own, and still follows edits to the file.
_LOADED = "_COURSE_ENV_LOADED_V1"
_PLACEHOLDER = re.compile(r"\.\.\.|[…<>*]|x{8}|^sk-(proj-)?x*$|(^|[-_ ])(your|paste|insert|changeme|api.?key)([-_ ]|$)")
_SECRET = re.compile(r"\bsk-|\w{32}|://")


class SettingsError(ValueError):
    """A setting is wrong. The message says which, and how to put it right."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback."""
        return [f"SettingsError: {self}"]


@dataclass(frozen=True)
class ModelChoice:
    """Who answers. `kind` is "practice", "openai", "ollama" or "replay"; `live` is true when a real model is called."""

    kind: str
    name: str
    label: str
    live: bool
    _url: str = field(default="", repr=False)
    _key: str = field(default="", repr=False)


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
        if key and not _is_placeholder(key):
            problems.append("There is a key in .env.example, which is shared and never read. Move it to .env.")
    if _is_placeholder(_get(KEY)) and not _server_url():
        problems.append(f"{KEY} holds a placeholder, so it is not used. Put your real key in .env, or remove it.")
    if _server_url() and not _get("COURSE_MODEL"):
        problems.append("OPENAI_BASE_URL is set, but no model is named. Add COURSE_MODEL=openai:NAME to .env.")
    return problems


def choose_model(spec: str | None = None) -> ModelChoice:
    """Who answers for `spec`, or for COURSE_MODEL when there is none. Raises SettingsError; never falls back."""
    load_env()
    if not isinstance(spec, str | None):
        raise SettingsError(f'Name the model with text, as in load_model("practice"), not a {type(spec).__name__}.')
    key, url = _get(KEY), _server_url()
    has_key = bool(key) and (bool(url) or not _is_placeholder(key))
    spec = (spec or "").strip() or _get("COURSE_MODEL") or ("openai" if has_key else "practice")
    if spec.lower() == "practice":
        return ModelChoice(
            "practice", "practice", "practice model (a rule-based stand-in, not a language model)", False
        )
    kind, colon, name = (part.strip() for part in spec.partition(":"))
    kind = kind.lower()
    named = kind in ("openai", "ollama", "replay") and name and not name.startswith("sk-")
    if not named and (kind != "openai" or colon):
        shown = "That value" if _SECRET.search(spec) else repr(spec[:80])
        raise SettingsError(
            f"{shown} is not a valid COURSE_MODEL. Use practice, openai, openai:NAME "
            f"(such as openai:{DEFAULT_MODEL}), ollama:NAME or replay:FILE. A key belongs in {KEY}."
        )
    if kind == "ollama":
        url = _ollama_url()
        return ModelChoice("ollama", name, f"{name} (Ollama)", True, url)
    if kind == "replay":
        from agent_course.models._recording import read_label

        path = _recording_path(unquoted(name))
        return ModelChoice("replay", str(path), read_label(path), False)
    name, url = name or DEFAULT_MODEL, url or _OPENAI_URL
    host = _host(url)
    at_openai = host == _host(_OPENAI_URL)
    if at_openai and (not key or _is_placeholder(key)):
        raise SettingsError(
            f"OpenAI needs a key, and {KEY} {'holds a placeholder' if key else 'is not set'}. Copy .env.example to "
            f".env, put your key after {KEY}= and run this again. To go on without one, set COURSE_MODEL=practice."
        )
    if not re.fullmatch(r"[!-~]*", key):  # An HTTP library would refuse it, and quote it in the error.
        raise SettingsError(f"{KEY} holds a space or a character that no key has. Copy the key into .env again.")
    return ModelChoice("openai", name, f"{name} (OpenAI)" if at_openai else f"{name} (at {host})", True, url, key)


def _get(name: str) -> str:
    return unquoted(os.environ.get(name, ""))


def _server_url() -> str:
    return _get("OPENAI_BASE_URL") or _get("OPENAI_API_BASE")  # Older tutorials use the second name.


def _is_placeholder(key: str) -> bool:
    return bool(_PLACEHOLDER.search(key.lower()))


def _ollama_url() -> str:
    """OLLAMA_HOST as Ollama reads it: a host, a port after a colon, both, or a whole address."""
    scheme, _, rest = _get("OLLAMA_HOST").rpartition("://")
    address, slash, path = rest.partition("/")
    login, at, address = address.rpartition("@")
    if address.count(":") > 1 and "[" not in address:
        address = f"[{address}]"
    host, port = re.fullmatch(r"(.*?)(:\d+)?", address, re.DOTALL).groups("")  # type: ignore[union-attr]
    # A server listens on 0.0.0.0, but Windows cannot connect to it.
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(host, host)
    port = port or ("" if scheme else f":{_OLLAMA_PORT}")
    url = f"{scheme or 'http'}://{login}{at}{host}{port}{slash}{path}".rstrip("/").removesuffix("/v1") + "/v1"
    _host(url, "OLLAMA_HOST", f"http://localhost:{_OLLAMA_PORT}")
    return url


def _recording_path(name: str) -> Path:
    """Notebooks run from notebooks/, so a relative name is also tried in the folders above."""
    name = os.path.expanduser(name)  # noqa: PTH111 (Path's version can raise)
    try:
        return _nearest(name) or Path(name).absolute()
    except OSError as error:
        raise SettingsError(f"Cannot open the recording: {error.strerror}. Check the name after replay:.") from None


def _host(url: str, setting: str = "OPENAI_BASE_URL", example: str = "http://localhost:8000/v1") -> str:
    """The host and port, without any user name or password."""
    try:
        parts = urlsplit(url)
        tidy = url.isprintable() and " " not in url and "@" not in parts.path + parts.query + parts.fragment
        if tidy and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.netloc.rpartition("@")[2].lower()
    except ValueError:
        pass
    raise SettingsError(f"{setting} is not a web address. Write it in full, as in {example}.")


def _loaded() -> dict:
    return json.loads(os.environ.get(_LOADED) or "{}")


def _checksum(value: str) -> int:
    return zlib.crc32(value.encode("utf-8", "replace"))


def _nearest(*names: str) -> Path | None:
    here = Path.cwd()
    candidates = (folder / name for folder in (here, *here.parents) for name in names)
    return next((path for path in candidates if path.is_file()), None)


def _find() -> Path | None:
    if named := os.environ.get("COURSE_ENV_FILE"):
        return Path(named).expanduser().absolute()
    earlier = Path(_loaded().get("file", ""))  # Still the right file after a change of working folder.
    return _nearest(*_FILE_NAMES) or (earlier if earlier.is_file() else None)


def _read(path: Path) -> tuple[dict[str, str], list[str]]:
    try:
        text = read_text(path, _MAX_ENV_BYTES, lenient=True)
    except OSError as error:
        raise SettingsError(
            f"Cannot read the settings in {path}: {error.strerror}. Check the file, and COURSE_ENV_FILE if you set it."
        ) from None
    except TooLarge:
        raise SettingsError(
            f"{path} is over {_MAX_ENV_BYTES:,} bytes. Replace it with a copy of .env.example."
        ) from None
    return parse(text, path)
