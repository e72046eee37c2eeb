"""Keep a notebook cell up to date while it waits."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any
from uuid import uuid4

from agent_course.templates import macros

DELAY_SECONDS = 0.5  # A quicker run never shows.
REFRESH_SECONDS = 0.25


def notebook() -> Any:
    """The notebook's shell, or None in a script or a terminal."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def show(html: str, text: str) -> None:
    """Add an output to the cell that is running, if this is a notebook."""
    if shell := notebook():
        shell.display_pub.publish({"text/html": html, "text/plain": text})


@contextmanager
def showing(shell: Any, render: Callable[[], str]) -> Iterator[None]:
    """Keep one output up to date with `render`'s HTML, and empty it at the end.

    A thread of its own does the drawing, so it does not matter which threads the agent uses, and none of them waits.
    """
    done, name, shown = threading.Event(), uuid4().hex, ""

    def publish(data: dict[str, str]) -> None:
        shell.display_pub.publish(data, metadata={}, transient={"display_id": name}, update=bool(shown))

    def watch() -> None:
        nonlocal shown
        wait = DELAY_SECONDS
        while not done.wait(wait):
            began = time.perf_counter()
            if (html := render()) != shown:
                publish({"text/html": html})
                shown = html
            wait = max(REFRESH_SECONDS, 10 * (time.perf_counter() - began))  # A long run is redrawn less often.

    thread = threading.Thread(target=copy_context().run, args=(watch,), daemon=True)  # The context names the cell.
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        if shown:
            publish({})  # Jupyter cannot delete one output, but it draws nothing for an empty one.


def aside(text: str) -> str:
    """A line from the course itself, set apart from what a cell prints."""
    return str(macros("notes").aside(text))
