"""Run a notebook from top to bottom in a fresh kernel, and save it tidily."""

import asyncio
import errno
import logging
import math
import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from agent_course.exercises import RESULT_TYPE
from agent_course.models import failure_log
from agent_course.text.commands import command
from agent_course.text.redaction import Redactor
from agent_course.workspace.course import CourseError, read_notebook
from agent_course.workspace.kernel import CourseKernels, GuardedProvisioner
from tool_runtime.files import read_text, write_text

TIMEOUT_SECONDS = 900
REAL_MODEL_SECONDS = 48 * 60 * 60  # A slow laptop can take minutes over each reply.
MAX_ERROR_CHARS = 2_000
KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}

_QUIET = logging.Logger(__name__, logging.CRITICAL)  # Every failure is reported in the result instead.


@dataclass(frozen=True)
class NotebookRun:
    notebook: NotebookNode  # with its outputs, as far as it ran
    error: str | None
    seconds: float

    @property
    def ok(self) -> bool:
        return self.error is None

    @property
    def unpassed(self) -> list[str]:
        """What the last check of each exercise said, unless it passed or is for a person to judge."""
        shown = [output.get("data", {}) for cell in self.notebook.cells for output in cell.get("outputs", ())]
        last = {data[RESULT_TYPE]["exercise"]: data for data in shown if RESULT_TYPE in data}
        return [data["text/plain"] for data in last.values() if data[RESULT_TYPE]["status"] in ("failed", "not_done")]


class _ModelFailed(Exception):
    pass


class _Client(NotebookClient):
    def create_kernel_manager(self) -> AsyncKernelManager:
        self.km = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=CourseKernels(), log=_QUIET)
        self.km.provisioner = GuardedProvisioner(kernel_spec=self.km.kernel_spec, parent=self.km)
        return self.km

    async def async_start_new_kernel(self, **kwargs: Any) -> None:
        with suppress(RuntimeError):  # nbclient swallows these signals, except on Windows and in threads.
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().remove_signal_handler(number)
        await super().async_start_new_kernel(**kwargs)


def run_notebook(
    path: str | Path,
    *,
    env: Mapping[str, str] | None = None,
    timeout: float = TIMEOUT_SECONDS,
    on_cell: Callable[[int, int], object] | None = None,
) -> NotebookRun:
    """Run a notebook in its own folder, on this interpreter, leaving the file unchanged.

    `env` is the kernel's whole environment, as in `subprocess`. `timeout` is in seconds, for all the cells together.
    `on_cell(number, total)` is called before each cell. A broken notebook gives a failed result, not an exception.
    Whatever the cells started is ended with the kernel, even if this process is killed.
    """
    path, started = Path(path).resolve(), time.monotonic()
    try:
        notebook = _read(path)
    except CourseError as problem:
        return NotebookRun(nbformat.v4.new_notebook(), str(problem), 0.0)

    place, deadline = "The kernel", math.inf

    def kernel_ready(notebook: NotebookNode) -> None:
        nonlocal deadline
        deadline = time.monotonic() + timeout

    def before_cell(cell: NotebookNode, cell_index: int) -> None:
        nonlocal place
        first_line = Redactor().hide(cell.source.strip().partition("\n")[0])[:60]
        place = f"Cell {cell_index + 1} ({first_line})"
        if on_cell:
            on_cell(cell_index + 1, len(notebook.cells))

    def after_cell(execute_reply: dict, **_: object) -> None:
        if log.exists() and execute_reply["content"]["status"] == "ok":
            raise _ModelFailed(read_text(log))

    client = _Client(
        notebook,
        log=_QUIET,
        record_timing=False,
        coalesce_streams=True,
        store_widget_state=False,
        timeout_func=lambda cell: max(1, math.ceil(min(timeout, deadline - time.monotonic()))),
        on_notebook_start=kernel_ready,
        on_cell_start=before_cell,
        on_cell_executed=after_cell,
    )
    failure = None
    scratch = TemporaryDirectory(ignore_cleanup_errors=True)
    log = Path(scratch.name, "failures")
    try:
        # What cells print arrives as messages. The process's own streams hold only the kernel's chatter.
        env = {**(os.environ if env is None else env), failure_log.VARIABLE: str(log)}
        client.execute(cwd=str(path.parent), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=env)
    except _ModelFailed as problem:
        failure = f"{place} had a request to the model fail. {str(problem)[:MAX_ERROR_CHARS]}"
    except CellExecutionError as problem:
        message = Redactor().hide(re.sub(r"\x1b\[[0-9;]*m", "", problem.evalue))[:MAX_ERROR_CHARS]
        failure = f"{place} raised {problem.ename}: {message}"
    except CellTimeoutError:
        failure = f"{place} was still running at the limit of {timeout:g} seconds. Look for an endless loop."
    except DeadKernelError:
        failure = f"{place} ended the kernel. It may have run out of memory, or called exit()."
    except (RuntimeError, OSError) as problem:
        failure = f"{place} could not start: {problem}. Run: {command('doctor')}"
    finally:
        scratch.cleanup()
    for cell in notebook.cells:
        if cell.cell_type == "code":  # A trace's live view leaves an empty output behind, as does a wait for a model.
            cell.outputs = [out for out in cell.outputs if out.output_type != "display_data" or out.data]
            for output in cell.outputs:  # A widget lives only as long as its kernel.
                output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    return NotebookRun(notebook, failure, time.monotonic() - started)


def _read(path: Path) -> NotebookNode:
    """The notebook without the leavings of earlier runs."""
    notebook = read_notebook(path, strict=True)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook


def save_run(run: NotebookRun, path: Path) -> None:
    """Put a successful run's outputs into the file as it is now, so that an edit made meanwhile is kept."""
    if not run.ok:
        raise ValueError(f"{path.name} was not saved, because its run failed.")
    try:
        notebook = read_notebook(path) if path.exists() else run.notebook
    except CourseError:
        raise OSError(errno.EINVAL, "it has been changed meanwhile, and is no longer a notebook") from None
    ran = [cell for cell in run.notebook.cells if cell.cell_type == "code"]
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code" and (same := next((each for each in ran if each.source == cell.source), None)):
            cell.outputs, cell.execution_count = same.outputs, same.execution_count
            ran.remove(same)
    notebook.metadata.update(kernelspec=KERNELSPEC, language_info={"name": "python"})  # Nothing of this machine's.
    write_text(path, nbformat.writes(notebook) + "\n")
