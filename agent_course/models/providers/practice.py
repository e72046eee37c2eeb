"""The rule-based stand-in."""

from agent_course.models._provider import PRACTICE_LABEL, TO_A_REAL_MODEL, FarEnd, Provider
from agent_course.settings import ModelChoice


def _connect(choice: ModelChoice) -> FarEnd:
    from agent_course.models._transports import InProcess
    from agent_course.practice import complete

    return FarEnd(InProcess(complete), choice.name)


PROVIDER = Provider(
    forms=("practice",),
    choose=lambda name, settings: ModelChoice("practice", "practice", PRACTICE_LABEL, False),
    connect=_connect,
    switch=TO_A_REAL_MODEL,
    probe={},
)
