"""In a notebook, two everyday errors get a line that says what to do, in place of pages of traceback.

This is an IPython extension. The course's environment loads it into every kernel, since a name is most often missing
just after a restart, when setup() has not run either.
"""

import traceback
from typing import Any

from tool_runtime.compute import limits

MISSING = (
    "If a cell above makes that name, it has not run since the kernel started.\n"
    "Choose Run > Run All Above Selected Cell, and then run this cell again.\n"
    "If no cell makes it, check the spelling."
)
_LOST = "The Python tool was stopped too, and has lost its variables."


def load_ipython_extension(shell: Any) -> None:
    shell.set_custom_exc((NameError, KeyboardInterrupt), _show)


def _show(shell: Any, kind: type, error: BaseException, frames: Any, tb_offset: int | None = None) -> None:
    if isinstance(error, KeyboardInterrupt):
        line = " ".join(getattr(error, "_render_traceback_", lambda: ["Interrupted."])())
        lines = [f"{line} {_LOST}" if limits.lost_at_an_interrupt.is_set() else line]
        limits.lost_at_an_interrupt.clear()
        vars(error)["_render_traceback_"] = lambda: lines
    elif kind is NameError:
        last = traceback.extract_tb(frames)[-1]
        lines = [f"NameError: {error}", f"    {last.line}", MISSING]
        vars(error)["_render_traceback_"] = lambda: lines
    shell.showtraceback((kind, error, frames), tb_offset=tb_offset)
