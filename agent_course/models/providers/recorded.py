"""A real model's replies to the lessons' own cells, and the practice model for everything else."""

from pathlib import Path

from agent_course.models._provider import TO_A_REAL_MODEL, FarEnd, Provider
from agent_course.settings import ModelChoice, Settings
from tool_runtime.paths import COURSE, SHIPPED


def folder() -> Path:
    return COURSE / "data" / "recordings" / "lessons"


def _recordings() -> list[tuple[Path, dict]]:
    """Each file with its header, the newest first. An older course folder has none, and uses the package's."""
    from agent_course.models._recording import read_recording

    place = folder() if folder().is_dir() else SHIPPED / "data" / "recordings" / "lessons"
    paths = sorted(path for path in place.glob("[!.]*.jsonl") if ".partial-" not in path.name)
    return sorted(((path, read_recording(path)[0]) for path in paths), key=lambda each: each[1]["date"], reverse=True)


def _choose(name: str, settings: Settings) -> ModelChoice:
    labels = " and a ".join(f"recording of {head['model']}, begun on {head['date']}" for _, head in _recordings())
    stand_in = "the practice model, a rule-based stand-in that is not a language model"
    label = f"a {labels}, for the lesson's own cells. Anything else goes to {stand_in}" if labels else stand_in
    return ModelChoice("recorded", "recorded", label, False)


def _connect(choice: ModelChoice) -> FarEnd:
    from agent_course.models._recorded import Recorded
    from agent_course.models._transports import InProcess

    return FarEnd(InProcess(Recorded([path for path, _ in _recordings()]).answer), choice.name)


def _diagnose(choice: ModelChoice) -> str:
    _connect(choice)
    return ""


PROVIDER = Provider(
    forms=("recorded",), choose=_choose, connect=_connect, switch=TO_A_REAL_MODEL, diagnose=_diagnose, probe={}
)
