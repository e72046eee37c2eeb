"""A kernel for somebody else's code: no keys, limits on time and memory, and nothing left running. Not a sandbox."""

import logging
import os
import queue
import site
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from jupyter_client.manager import KernelManager

from agent_course.workspace.kernel import CourseKernels

MAX_MEMORY_BYTES = 2_000_000_000

# A key can have any name, so only what Python needs is passed on.
_KEPT = {"PATH", "PYTHONPATH", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT"}
_PRIVATE_FOLDERS = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP")


class Stopped(Exception):
    """A notebook cannot go on. The message completes a sentence about it."""


@contextmanager
def scratch_kernel(root: Path, seconds: float, cancel: threading.Event) -> Iterator[Callable[[str], str | None]]:
    """Start a kernel in root/notebooks. The function given runs one cell, and returns what it raised, if anything."""
    (root / ".env").touch()  # A student's own load_dotenv() looks no higher than this.
    env = {name: value for name, value in os.environ.items() if name.upper() in _KEPT}
    env |= dict.fromkeys(_PRIVATE_FOLDERS, str(root)) | {"PYTHONUSERBASE": site.getuserbase()}
    env |= {"COURSE_MODEL": "practice", "COURSE_LOOKUPS": "offline", "COURSE_ENV_FILE": ""}
    quiet = logging.Logger(__name__, logging.CRITICAL)
    manager = KernelManager(kernel_name="python3", kernel_spec_manager=CourseKernels(), log=quiet)
    family: set[psutil.Process] = set()

    def execute(source: str) -> str | None:
        client.execute(source, allow_stdin=False, stop_on_error=False)
        while not cancel.is_set():
            if time.monotonic() > deadline:
                raise Stopped(f"reached the time limit of {seconds:g} seconds")
            if _memory(kernel, family) > MAX_MEMORY_BYTES:
                raise Stopped(f"used over {MAX_MEMORY_BYTES / 1e9:g} GB of memory")
            with suppress(queue.Empty):
                reply = client.get_shell_msg(timeout=0.2)["content"]
                if reply["status"] == "ok":
                    return None
                return " ".join(f"{reply.get('ename')}: {reply.get('evalue')}"[:150].split())
            if not manager.is_alive():
                raise Stopped("ended the kernel")
        raise Stopped("was interrupted")

    with ExitStack() as stack:
        manager.start_kernel(cwd=root / "notebooks", env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        deadline = time.monotonic() + seconds
        stack.callback(_end, family, root)
        stack.callback(manager.shutdown_kernel, now=True)
        kernel = psutil.Process(manager.provisioner.pid)  # type: ignore[union-attr]
        stack.callback(_memory, kernel, family)
        client = manager.client()
        client.start_channels(iopub=False, stdin=False, hb=False)  # With nobody listening, any flood of output is lost.
        stack.callback(client.stop_channels)
        yield execute


def _memory(kernel: psutil.Process, family: set[psutil.Process]) -> int:
    """What the kernel and its descendants use. They are remembered in `family`, since an orphan cannot be traced."""
    with suppress(psutil.Error):
        family.update([kernel, *kernel.children(recursive=True)])
    total = 0
    for process in family:
        with suppress(psutil.Error):
            total += process.memory_info().rss if process.is_running() else 0
    return total


def _end(family: set[psutil.Process], root: Path) -> None:
    """End the kernel's descendants, including any that were orphaned unseen but still work in its private folder."""
    strays = {each for each in psutil.process_iter() if _works_in(each, root)}
    for process in family | strays:
        with suppress(psutil.Error):
            process.kill()


def _works_in(process: psutil.Process, root: Path) -> bool:
    with suppress(psutil.Error, OSError):
        return Path(process.cwd()).is_relative_to(root)
    return False
