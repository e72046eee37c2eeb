"""load_trace(): read back a run that was saved as JSON."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt, ValidationError
from pydantic_core import from_json

from agent_course.text.commands import command
from agent_course.tracing._record import FORMAT_VERSION
from agent_course.tracing._run import MAX_FILE_BYTES, Run
from agent_course.tracing._steps import ModelCall, Seconds, Step, ToolCall
from agent_course.tracing.views import html
from tool_runtime.files import expanded, read_text

NO_DEBUG_TEXT = 'This file has no debug text. run.save("run.json") keeps it.'


@dataclass(kw_only=True)
class _Entry(Step):
    """A step as the file has it. A call's other fields are in the list of its kind."""

    call: NonNegativeInt | None
    steps: list[_Entry]  # type: ignore[assignment]


class _File(BaseModel, defer_build=True):
    model: str
    question: str
    answer: str
    stopped: Literal["answered", "step_limit", "paused", "error"]
    reason: str
    seconds: Seconds
    tool_calls: list[ToolCall]
    model_calls: list[ModelCall]
    steps: list[_Entry]
    edits: list[str] = []
    debug_text: str = NO_DEBUG_TEXT


def _fix() -> str:
    return f'Make the file again with run.save("run.json") or {command("ask --json")}.'


def load_trace(path: str | Path) -> Run:
    """Load a file from `run.save("run.json")` or `agent-course ask --json`. No model is called.

    The run shows as it did when it was live, but `run.output` and `run.error` are None, and `ask --json` keeps no debug
    text. A file that is missing, damaged, of another kind, of a newer version or over 200 MB raises ValueError.
    """
    if not isinstance(path, str | Path):
        raise TypeError(f'load_trace() needs a file name, such as "run.json", but got {type(path).__name__}.')
    path = expanded(path)
    try:
        data = from_json(read_text(path, MAX_FILE_BYTES))
    except OSError as problem:
        raise ValueError(f"Cannot open {path.absolute()}: {problem.strerror}. Check the name and folder.") from None
    except ValueError as problem:
        raise ValueError(f"{path.name} is not JSON, or is damaged ({problem}). {_fix()}") from None
    version: Any = data.get("version") if isinstance(data, dict) else None
    if type(version) not in (int, float) or version < 1 or (version <= FORMAT_VERSION and "stopped" not in data):
        raise ValueError(f"{path.name} is not a saved trace. {_fix()}")
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{path.name} has format version {version}, and this copy of the course reads up to {FORMAT_VERSION}. "
            "Update the course."
        )
    try:
        run = _build(_File.model_validate(data))
        html.fragment(run), run.unsupported  # A damaged message fails now, and not when it is shown.
    except ValidationError as problem:
        first = problem.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise ValueError(f"{path.name} is damaged at {where}: {first['msg']}. {_fix()}") from None
    except (LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError(f"{path.name} is damaged: its steps and messages do not fit together. {_fix()}") from None
    return run


def _build(saved: _File) -> Run:
    tools, models = saved.tool_calls, saved.model_calls
    unplaced: dict[tuple[str, int | None], Step] = {
        (step.kind, n): step for calls in (models, tools) for n, step in enumerate(calls)
    }

    def step_for(entry: _Entry) -> Step:
        number = vars(entry).pop("call")
        step = unplaced.pop((entry.kind, number)) if entry.kind in ("model", "tool") else Step(kind=entry.kind)
        vars(step).update(vars(entry), steps=[step_for(inner) for inner in entry.steps])
        return step

    run = Run(**saved.model_dump(exclude={"tool_calls", "model_calls", "steps", "debug_text"}))
    run.tool_calls, run.model_calls, run.debug_text = tools, models, saved.debug_text
    run.steps = [step_for(entry) for entry in saved.steps]
    if unplaced or any(call.asked_by is not None and call.asked_by >= len(models) for call in tools):
        raise LookupError
    return run
