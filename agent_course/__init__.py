"""The course's front door. Each name is imported on first use, so importing this package is instant."""

from __future__ import annotations

from importlib import import_module

TYPE_CHECKING = False  # Type checkers read this as true; importing `typing` would cost more than the rest of the file.
if TYPE_CHECKING:
    from agent_course.exercises import check
    from agent_course.models import load_model, scripted_model
    from agent_course.startup import setup
    from agent_course.tracing import atrace, last_run, load_trace, trace
    from agent_course.workspace.switching import use_model
    from tool_runtime.paths import course_path

__all__ = [
    "atrace",
    "check",
    "course_path",
    "last_run",
    "load_model",
    "load_trace",
    "scripted_model",
    "setup",
    "trace",
    "use_model",
]

_HOMES = {
    "atrace": "agent_course.tracing",
    "check": "agent_course.exercises",
    "course_path": "tool_runtime.paths",
    "last_run": "agent_course.tracing",
    "load_model": "agent_course.models",
    "load_trace": "agent_course.tracing",
    "scripted_model": "agent_course.models",
    "setup": "agent_course.startup",
    "trace": "agent_course.tracing",
    "use_model": "agent_course.workspace.switching",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
