"""Run code in a second, ordinary Python process, which is confined where the system allows."""

import json
import os
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tool_runtime import family
from tool_runtime.compute import limits
from tool_runtime.compute.limits import CodeFailed, ProcessLost
from tool_runtime.confinement import why_unconfinable

# Only these variables are passed on, so no key is, whatever its name.
KEPT_VARIABLES = ("PATH", "LANG", "TZ", "SYSTEMROOT", "WINDIR")
OWN_FOLDERS = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")
# The package is found by its path, since a confined notebook may not list the folder that holds it.
_TOP = __name__.partition(".")[0]
_START = (
    f"import runpy, sys, types; sys.modules[{_TOP!a}] = kit = types.ModuleType({_TOP!a}); "
    f"kit.__path__ = [{str(Path(__file__).resolve().parents[__name__.count('.') - 1])!a}]; "
    f"runpy.run_module('{__name__}_main', run_name='__main__')"
)


class Worker:
    """One Python process, which works in `folder` or in an empty one. Closing `cleanup` ends it."""

    def __init__(self, cleanup: ExitStack, seconds: float, folder: Path | None) -> None:
        self.seconds = seconds
        self.marker = uuid.uuid4().hex  # printed after each run, to show where its output ends
        self.mark = family.new_mark()
        scratch = Path(cleanup.enter_context(TemporaryDirectory(prefix="python-", ignore_cleanup_errors=True)))
        self.folders = {scratch, folder or scratch}
        self.disk_at_start = self._disk(set())
        env = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        arguments = [
            str(os.getpid()),
            self.mark,
            str(scratch),
            self.marker,
            "free" if why_unconfinable() else "confined",
        ]
        self.process = psutil.Popen(
            [sys.executable, "-P", "-u", "-X", "utf8", "-c", _START, "keep", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=folder or scratch,
            env=env | dict.fromkeys(OWN_FOLDERS, str(scratch)) | {"MPLBACKEND": "Agg"},
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # interrupting the notebook must not reach an idle worker
        )
        self.reader = threading.Thread()
        cleanup.callback(self._end)

    def run(self, code: str, write: Callable[[str], None]) -> None:
        replies: list[str] = []
        self.reader = threading.Thread(target=self._exchange, args=(code, write, replies), daemon=True)
        self.reader.start()
        deadline = time.monotonic() + self.seconds
        while self.reader.is_alive():
            if time.monotonic() > deadline:
                raise ProcessLost(f"the code passed the time limit of {self.seconds:g} seconds.")
            if family.memory_used(members := family.descendants(self.process)) > limits.FULL_MEGABYTES * 2**20:
                raise ProcessLost(f"the code passed the memory limit of {limits.FULL_MEGABYTES} MB.")
            if self._disk(members) - self.disk_at_start > limits.DISK_MEGABYTES * 2**20:
                raise ProcessLost(f"the code passed the disk limit of {limits.DISK_MEGABYTES} MB.")
            self.reader.join(0.05)
        if not replies:
            raise ProcessLost("the Python process ended before the code finished.")
        if replies[0]:
            raise CodeFailed(replies[0])

    def _exchange(self, code: str, write: Callable[[str], None], replies: list[str]) -> None:
        """Send the code, and pass on what it prints until the marker comes, followed by the error if any."""
        with suppress(OSError):
            print(json.dumps(code), file=self.process.stdin, flush=True)
            while line := self.process.stdout.readline(limits.MAX_OUTPUT):
                if line == self.marker + "\n":
                    replies.append(json.loads(self.process.stdout.readline()))
                    return
                write(line)

    def _disk(self, members: set[psutil.Process]) -> int:
        return family.disk_used(self.folders, members)

    def _end(self) -> None:
        mark = "" if sys.platform == "linux" else self.mark
        family.end(lambda: family.descendants(self.process, mark))
        with suppress(psutil.Error):
            self.process.kill()
            self.process.wait(5)
        with suppress(OSError):
            self.process.stdin.close()
        with suppress(RuntimeError):  # no reader has started
            self.reader.join(1)
        if not self.reader.is_alive():
            self.process.stdout.close()
