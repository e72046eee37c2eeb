"""When a cell raises, put our advice beneath the error. A missing name and an interrupt also lose their traceback.

This is an IPython extension. The course's environment loads it into every kernel, since a name is most often missing
just after a restart, when setup() has not run either.
"""

from asyncio import CancelledError
from typing import Any

from agent_course.notebook import live
from agent_course.notebook.advice import advice_for
from agent_course.text.editions import translated
from tool_runtime.compute import limits
from tool_runtime.user_code import last_frame

_KEEP = "To keep the steps so far, run this next: import sys; run = sys.last_value.run"
_LOST = "The Python tool was stopped too, and has lost its variables."


def load_ipython_extension(shell: Any) -> None:
    shell.set_custom_exc((NameError, KeyboardInterrupt, CancelledError), _show_briefly)
    shell.events.register("post_run_cell", _advise)  # IPython registers a function only once.


def _advise(cell: Any) -> None:
    if (error := getattr(cell, "error_in_exec", None)) is not None and (advice := advice_for(error)):
        live.show(live.aside(advice := translated(advice)), advice)


def _show_briefly(shell: Any, kind: type, error: BaseException, frames: Any, tb_offset: int | None = None) -> None:
    lines = [] if hasattr(error, "_render_traceback_") else _short_form(error)
    if lines:
        vars(error)["_render_traceback_"] = lambda: lines  # IPython looks for this. It is taken off again below.
    shell.showtraceback((kind, error, frames), tb_offset=tb_offset)
    if lines:
        del vars(error)["_render_traceback_"]


def _short_form(error: BaseException) -> list[str]:
    if type(error) is NameError and (frame := last_frame(error)):
        return [f"NameError: {error}", f"    {frame.line}"]
    if not isinstance(error, KeyboardInterrupt) and not hasattr(error, "run"):
        return []
    line = f"Interrupted. {_LOST}" if limits.lost_at_an_interrupt.is_set() else "Interrupted."
    limits.lost_at_an_interrupt.clear()
    return [line, _KEEP] if hasattr(error, "run") else [line]
