"""A run's shape, drawn."""

from markupsafe import Markup

from agent_course.templates import macros
from agent_course.tracing._record import Record
from agent_course.tracing.views import html
from agent_course.tracing.views.shape import PARTS, bars

_COLUMNS = 24


class Timeline(html.Page):
    """Make it a cell's last line to see it, or print it."""

    def __init__(self, run: Record) -> None:
        self._run, self._title = run, f"Timeline: {run.question}"

    def __repr__(self) -> str:
        lines = []
        for bar in bars(self._run):
            drawn = " " * int(bar.start * _COLUMNS / 100) + "#" * max(round(bar.width * _COLUMNS / 100), bar.width > 0)
            parts = ", ".join(f"{name} {size:,}" for name, size in zip(PARTS, bar.sizes, strict=False))
            label = "  " * bar.depth + bar.label
            lines.append(f"{label:<24} |{drawn[:_COLUMNS]:<{_COLUMNS}}| {bar.note}" + (f"; {parts}" if parts else ""))
        return "\n".join([*lines, f"Prompts are measured in characters. Model: {self._run.model}"])

    def _draw(self, budget: int) -> Markup:
        return macros("timeline").timeline(bars(self._run), self._run.model)
