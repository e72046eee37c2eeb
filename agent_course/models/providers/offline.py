"""Those who answer with no model: the practice model, the lessons' recordings, and one recording by itself."""

from pathlib import Path

from agent_course.models._provider import PRACTICE_LABEL, TO_A_REAL_MODEL, FarEnd, Provider
from agent_course.settings import ModelChoice, Settings, find_file
from tool_runtime.paths import COURSE, SHIPPED


def folder() -> Path:
    return COURSE / "data" / "recordings" / "lessons"


def _recordings() -> list[tuple[Path, dict]]:
    """Each file with its header, the newest first. An older course folder has none, and uses the package's."""
    from agent_course.models._recording import read_recording

    place = folder() if folder().is_dir() else SHIPPED / "data" / "recordings" / "lessons"
    paths = sorted(path for path in place.glob("[!.]*.jsonl") if ".partial-" not in path.name)
    return sorted(((path, read_recording(path)[0]) for path in paths), key=lambda each: each[1]["date"], reverse=True)


def _choose_recorded(name: str, settings: Settings) -> ModelChoice:
    labels = " and a ".join(f"recording of {head['model']}, begun on {head['date']}" for _, head in _recordings())
    stand_in = "the practice model, a rule-based stand-in that is not a language model"
    label = f"a {labels}, for the lesson's own cells. Anything else goes to {stand_in}" if labels else stand_in
    return ModelChoice("recorded", "recorded", label, False)


def _choose_replay(name: str, settings: Settings) -> ModelChoice:
    from agent_course.models._recording import label_of, read_recording

    return ModelChoice("replay", str(path := find_file(name)), label_of(read_recording(path)[0]), False)


def _connect(choice: ModelChoice) -> FarEnd:
    from agent_course.models._playing import Recorded, Replay
    from agent_course.models._transports import InProcess
    from agent_course.practice import complete

    if choice.kind == "replay":
        return FarEnd(InProcess((replay := Replay(Path(choice.name))).answer), replay.model)
    answer = Recorded([path for path, _ in _recordings()]).answer if choice.kind == "recorded" else complete
    return FarEnd(InProcess(answer), choice.name)


def _diagnose(choice: ModelChoice) -> str:
    _connect(choice)
    return "can be read"


PRACTICE = Provider(
    forms=("practice",),
    choose=lambda name, settings: ModelChoice("practice", "practice", PRACTICE_LABEL, False),
    connect=_connect,
    switch=TO_A_REAL_MODEL,
    probe={},
)
RECORDED = Provider(forms=("recorded",), choose=_choose_recorded, connect=_connect, switch=TO_A_REAL_MODEL, probe={})
REPLAY = Provider(
    forms=("replay:FILE",),
    choose=_choose_replay,
    connect=_connect,
    adopt=lambda choice: f"replay:{choice.name}",  # The whole path, since lessons run in another folder.
    switch=TO_A_REAL_MODEL,
    diagnose=_diagnose,
)
