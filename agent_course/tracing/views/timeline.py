"""A run's shape, drawn."""

from pathlib import Path
from typing import Any

from markupsafe import Markup

from agent_course.templates import macros
from agent_course.tracing._record import Record
from agent_course.tracing.views import html
from agent_course.tracing.views.shape import PARTS, bars

_COLUMNS = 24


class Timeline:
    """Make it a cell's last line to see it, or print it."""

    def __init__(self, run: Record) -> None:
        self._run = run

    def save(self, path: str | Path) -> None:
        """Write a self-contained .html page."""
        html.save(path, f"Timeline: {self._run.question}", self._draw())

    def __repr__(self) -> str:
        lines = []
        for bar in bars(self._run):
            drawn = " " * int(bar.start * _COLUMNS / 100) + "#" * max(round(bar.width * _COLUMNS / 100), bar.width > 0)
            parts = ", ".join(f"{name} {size:,}" for name, size in zip(PARTS, bar.sizes, strict=False))
            label = "  " * bar.depth + bar.label
            lines.append(f"{label:<24} |{drawn[:_COLUMNS]:<{_COLUMNS}}| {bar.note}" + (f"; {parts}" if parts else ""))
        return "\n".join([*lines, f"Prompts are measured in characters. Model: {self._run.model}"])

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        return {"text/html": str(self._draw()), "text/plain": str(self)}

    def _draw(self) -> Markup:
        return macros("timeline").timeline(bars(self._run), self._run.model)
