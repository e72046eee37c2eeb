"""A process for somebody else's code: no keys, limits on time and memory, and nothing left running. Not a sandbox."""

import json
import os
import site
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

MAX_MEMORY_BYTES = 2_000_000_000

# A key can have any name, so only what Python needs is passed on.
_KEPT = {"PATH", "PYTHONPATH", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT"}
_SETTINGS = {"COURSE_MODEL": "practice", "COURSE_LOOKUPS": "offline", "COURSE_ENV_FILE": "", "PYTHONUTF8": "1"}
_SETTINGS |= {"MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1"}
_COMMAND = [sys.executable, "-P", str(Path(__file__).with_name("_worker.py"))]


class Stopped(Exception):
    """A notebook cannot go on. The message completes a sentence about it."""


class Worker:
    """Runs one notebook at a time, through _worker.py. Close it when done."""

    def __init__(self) -> None:
        self._process: subprocess.Popen | None = None
        self._home = TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True)

    def run(self, root: Path, seconds: float, cancel: threading.Event) -> None:
        """Run root/cells.json in root/notebooks, until its process ends. Raises Stopped if it has to be stopped."""
        (root / ".env").touch()  # A student's own load_dotenv() looks no higher than this.
        family: set[psutil.Process] = set()
        try:
            with suppress(psutil.NoSuchProcess):
                own, deadline = psutil.Process(self._start(root)), time.monotonic() + seconds
                while own.is_running() and own.status() != psutil.STATUS_ZOMBIE:
                    if _memory(own, family) > MAX_MEMORY_BYTES:
                        raise Stopped(f"used over {MAX_MEMORY_BYTES / 1e9:g} GB of memory")
                    if time.monotonic() > deadline:
                        raise Stopped(f"reached the time limit of {seconds:g} seconds")
                    if cancel.wait(0.1):
                        raise Stopped("was interrupted")
        finally:
            _end(family, root)

    def _start(self, root: Path) -> int:
        """The id of the process that runs the notebook. A worker that has ended, or been ended, is replaced."""
        for _ in range(2):
            if not self._process:
                env = {name: value for name, value in os.environ.items() if name.upper() in _KEPT} | _SETTINGS
                env |= {"PYTHONUSERBASE": site.getuserbase(), "HOME": self._home.name, "USERPROFILE": self._home.name}
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(
                    _COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=env, cwd=self._home.name
                )
            assert self._process.stdin and self._process.stdout
            with suppress(OSError, ValueError):
                self._process.stdin.write(json.dumps(str(root)).encode() + b"\n")
                self._process.stdin.flush()
                return int(self._process.stdout.readline())
            self._stop()
        raise Stopped("could not be started")

    def _stop(self) -> None:
        if self._process:
            self._process.kill()
            with suppress(OSError):
                self._process.communicate()
        self._process = None

    def close(self) -> None:
        self._stop()
        self._home.cleanup()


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
