"""One recording, played back whatever else has changed."""

from pathlib import Path

from agent_course.models._provider import TO_A_REAL_MODEL, FarEnd, Provider
from agent_course.settings import ModelChoice, Settings, find_file


def _choose(name: str, settings: Settings) -> ModelChoice:
    from agent_course.models._recording import read_label

    path = find_file(name)
    return ModelChoice("replay", str(path), read_label(path), False)


def _connect(choice: ModelChoice) -> FarEnd:
    from agent_course.models._replay import Replay
    from agent_course.models._transports import InProcess

    replay = Replay(Path(choice.name))
    return FarEnd(InProcess(replay.answer), replay.name)


def _diagnose(choice: ModelChoice) -> str:
    _connect(choice)
    return "can be read"


PROVIDER = Provider(
    forms=("replay:FILE",),
    choose=_choose,
    connect=_connect,
    adopt=lambda choice: f"replay:{choice.name}",  # The whole path, since lessons run in another folder.
    switch=TO_A_REAL_MODEL,
    diagnose=_diagnose,
)
