"""Read in the engine's log which back end does its arithmetic. The engine falls back to a slow one without a word."""

import re
from dataclasses import dataclass

from agent_course.models.local._engine import current, log_file
from agent_course.models.local._install import prefix
from agent_course.text.commands import command

_FAST = ("Metal", "AVX512", "AVX2", "AVX", "NEON")  # The best first.


@dataclass(frozen=True)
class BackEnd:
    description: str
    fix: str = ""  # Empty when the computer can do no better.


def loaded() -> BackEnd | None:
    """None unless the engine is running and has loaded a model."""
    return read(log_file().read_text(encoding="utf-8", errors="replace")) if current() else None


def read(log: str) -> BackEnd | None:
    """Each time that a model is loaded, the log names the library, if one was found, and then lists its features."""
    *earlier, latest = log.split(" msg=system ")
    if not earlier:
        return None
    before, features = earlier[-1], latest.partition("\n")[0]
    library = re.search(r"loaded CPU backend from .*ggml-cpu-(\w+)", before)
    name = library[1] if library else "built-in"
    if fast := next((each for each in _FAST if each in re.split(r"[ .=]", features)), None):
        return BackEnd(f"the engine loaded its {name} back end, which uses {fast}")
    if library:
        return BackEnd(f"the engine loaded its {name} back end, which is slow: this processor has no AVX instructions")
    return BackEnd(
        "the engine found no fast back end, and is using its built-in one, which is about six times slower",
        f"Close JupyterLab, delete {prefix()} and choose the model again, as with: {command('use local')}. "
        "If it is still slow, install Ollama yourself and use ollama:NAME.",
    )
