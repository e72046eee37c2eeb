"""The models on offer, and where the engine and their files are kept."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from agent_course.settings import SettingsError
from agent_course.text.commands import command
from tool_runtime.files import write_text
from tool_runtime.paths import cache_folder

NAMESPACE = "agent-course/"  # Starts the engine's name for each of our models.
VERSION = 1  # Of the notes kept in the cache


class LocalError(SettingsError):
    """The local model cannot be installed or started. The message gives the cause and the fix."""


@dataclass(frozen=True)
class Published:
    title: str
    repository: str  # at Hugging Face
    file: str
    size: int  # Roughly. The exact size and the checksum come from the hub.
    remark: str


PUBLISHED = {
    "smollm3": Published("SmolLM3-3B", "ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf", 1_920_000_000, "Apache-2.0"),
    "qwen3-4b": Published(
        "Qwen3-4B", "Qwen/Qwen3-4B-GGUF", "Qwen3-4B-Q4_K_M.gguf", 2_500_000_000, "Apache-2.0, unmeasured"
    ),
}
DEFAULT = "smollm3"


@dataclass(frozen=True)
class Installed:
    """A model file that has been checked and put in the cache."""

    sha256: str
    size: int
    modified: int = 0  # When the file that it was copied from last changed.

    @property
    def path(self) -> Path:
        return blobs() / f"sha256-{self.sha256}"


def home() -> Path:
    """Everything that the local model needs is in this one folder."""
    return cache_folder() / "local"


def blobs() -> Path:
    """Ollama's own store. A file put straight into it is on the disk only once."""
    return home() / "models" / "blobs"


def key_of(file: str) -> str:
    """A model is known by its file's name, spelt as Ollama allows."""
    return re.sub(r"[^a-z0-9_.-]", "_", Path(file).stem.lower()).lstrip(".-")[:80] or "model"


def published(file: str) -> Published | None:
    return next((each for each in PUBLISHED.values() if key_of(each.file) == key_of(file)), None)


def title_of(file: str) -> str:
    return model.title if (model := published(file)) else Path(file).stem


def repair() -> str:
    return f"To check and repair the installation, choose the model again, as with: {command('use local')}"


def installed(file: str) -> Installed | None:
    return _read(_note(file))


def _read(path: Path) -> Installed | None:
    try:
        note = json.loads(path.read_bytes())
        found = Installed(note["sha256"], note["size"], note["modified"])
        return found if found.path.stat().st_size == found.size else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def remember(file: str, model: Installed) -> None:
    """Note the model under this file's name. One that had the name is kept until `settle` has the engine's word."""
    if installed(file) and not _earlier(file).exists():
        _note(file).replace(_earlier(file))
    write_text(_note(file), json.dumps({"version": VERSION, **asdict(model)}))


def settle(file: str, readable: bool) -> None:
    """Keep a new copy that the engine can read, or else go back to what was there. Delete the one that loses."""
    loser = _earlier(file) if readable else _note(file)
    model = _read(loser)
    loser.unlink(missing_ok=True)
    if _earlier(file).exists():
        _earlier(file).replace(_note(file))
    if model and model.path not in [each.path for each in _everything().values()]:
        model.path.unlink()


def summary() -> str:
    names = [title_of(file) for file in _everything()]
    if not names:
        return f"none is installed. For a free one ({gigabytes(PUBLISHED[DEFAULT].size)}), run: {command('use local')}"
    size = sum(path.stat().st_size for path in blobs().iterdir())
    return f"{', '.join(names)}: {gigabytes(size)} in {home()}"


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _everything() -> dict[str, Installed]:
    return {note.name: model for note in sorted(home().glob("models/*.json")) if (model := installed(note.name))}


def _earlier(file: str) -> Path:
    return _note(file).with_suffix(".earlier")


def _note(file: str) -> Path:
    return home() / "models" / f"{key_of(file)}.json"
