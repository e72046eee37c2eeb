"""Who answers: a provider's own model class, or a real ChatOpenAI whose far end is ours."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agent_course.models._scripted import scripted_model
    from agent_course.models.loading import load_model

__all__ = ["load_model", "scripted_model"]

_HOMES = {"load_model": ".loading", "scripted_model": "._scripted"}


def __getattr__(name: str) -> object:
    """LangChain takes seconds to import, and choosing a model does not need it."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
