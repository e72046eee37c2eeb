"""Start a session for each line of input, hold it to its limits, and end all that it started.

The input closes however the command ends. This process then ends the session, removes the folder, and ends too.
It never reads a job, so a session finds nothing of an earlier one in its memory.
"""

import gc
import json
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from contextlib import chdir, suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory

import psutil

from agent_course.grading.sandbox.job import COURSE
from tool_runtime import family
from tool_runtime.confinement import why_unconfinable

SESSION = "agent_course.grading.sandbox._session"
SLOW_IMPORTS = (
    *("langchain.agents", "langchain_openai", "langchain_classic.agents", "pandas", "matplotlib.pyplot"),
    *("agent_course.startup", "agent_course.tracing", "agent_course.models", "helpers.tools", "chardet", SESSION),
)
POLL_SECONDS = 0.2


class Supervisor:
    def __init__(self, home: str, forks: bool, seconds: float, memory_bytes: int, disk_bytes: int) -> None:
        self._home, self._forks = Path(home), forks
        self._seconds, self._memory, self._disk = seconds, memory_bytes, disk_bytes
        self._requests: SimpleQueue[bool] = SimpleQueue()
        self._is_over = threading.Event()
        # Where orphans cannot be adopted, they are known by a variable that they inherit.
        self._mark = "" if family.adopt_orphans() else family.new_mark()

    def serve(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: self._stop())
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            if self._forks:
                self._import_once()
            while self._next():
                print(json.dumps(self._run()), flush=True)
        finally:
            self._discard(self._home)

    def _listen(self) -> None:
        while os.read(0, 1):
            self._requests.put(True)
        self._stop()

    def _stop(self) -> None:
        self._is_over.set()
        self._requests.put(False)

    def _import_once(self) -> None:
        """The kit works out the course's folder as it is imported. That is why every session has the same path."""
        (course := self._home / COURSE).joinpath("data").mkdir(parents=True, exist_ok=True)
        (course / "handout.json").touch()
        with chdir(course), warnings.catch_warnings():
            why_unconfinable()  # It loads the libraries.
            for name in SLOW_IMPORTS:
                import_module(name)
        gc.freeze()

    def _next(self) -> bool:
        self._discard(self._home / COURSE)
        print("ready", flush=True)
        return self._requests.get()

    def _discard(self, folder: Path) -> None:
        """It is moved first, so that what cannot be deleted is still out of the next session's reach."""
        if folder.exists():
            with suppress(RecursionError), TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as trash:
                folder.rename(Path(trash, "old"))

    def _run(self) -> str:
        """What stopped the session, if a limit did."""
        places = [self._home / COURSE]
        most_disk, deadline = self._disk + family.disk_used(places, ()), time.monotonic() + self._seconds
        session = self._start()
        try:
            while True:
                with suppress(psutil.TimeoutExpired):
                    session.wait(POLL_SECONDS)
                members = self._members()
                if family.disk_used(places, members) >= most_disk:
                    return f"wrote over {self._disk / 1e6:g} MB of files"
                if not session.is_running():
                    return ""
                if family.memory_used(members) > self._memory:
                    return f"used over {self._memory / 1e9:g} GB of memory"
                if time.monotonic() > deadline:
                    return f"reached the time limit of {self._seconds:g} seconds"
                if self._is_over.is_set():
                    return "was interrupted"
        finally:
            self._end(session)

    def _start(self) -> psutil.Process:
        if not self._forks:
            return psutil.Popen(
                [sys.executable, "-P", "-m", SESSION, str(self._home), str(self._disk)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=os.environ | {self._mark or "_": "1"},
                cwd=self._home / COURSE,
                start_new_session=True,
            )
        if child := os.fork():
            return psutil.Process(child)
        try:
            os.setsid()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            import_module(SESSION).main(self._home, self._disk)
        finally:
            os._exit(0)

    def _members(self) -> set[psutil.Process]:
        return family.descendants(mark=self._mark)

    def _end(self, session: psutil.Process) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(session.pid, signal.SIGKILL)  # All at once, so that none can start another.
        family.end(self._members)
        with suppress(ChildProcessError):  # Only this proves that none is left.
            while not self._mark:
                os.waitpid(-1, os.WNOHANG)
                family.end(self._members)


if __name__ == "__main__":
    Supervisor(**json.loads(sys.argv[1])).serve()
