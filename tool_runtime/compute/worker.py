"""Run code in a second, ordinary Python process. This protects the notebook from a hang, and is no sandbox."""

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

import psutil

from tool_runtime.compute import limits
from tool_runtime.compute.limits import CodeFailed, ProcessLost

# Only these variables are passed on, so no key is, whatever its name.
KEPT_VARIABLES = ("PATH", "HOME", "LANG", "TZ", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "WINDIR", "USERPROFILE")


class Worker:
    """One Python process, running worker_main.py. Closing `cleanup` ends it."""

    def __init__(self, cleanup: ExitStack, seconds: float) -> None:
        self.seconds = seconds
        self.marker = uuid.uuid4().hex  # printed after each run, to show where its output ends
        script = str(Path(__file__).with_name("worker_main.py"))
        self.process = psutil.Popen(
            [sys.executable, "-P", "-u", "-X", "utf8", script, self.marker, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ} | {"MPLBACKEND": "Agg"},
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
            with suppress(psutil.Error):
                if sum(process.memory_info().rss for process in self._family()) > limits.FULL_MEGABYTES * 2**20:
                    raise ProcessLost(f"the code passed the memory limit of {limits.FULL_MEGABYTES} MB.")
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

    def _family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def _end(self) -> None:
        with suppress(psutil.Error):
            for process in self._family():
                with suppress(psutil.Error):
                    process.kill()
            self.process.wait(5)
        with suppress(OSError):
            self.process.stdin.close()
        with suppress(RuntimeError):  # no reader has started
            self.reader.join(1)
        if not self.reader.is_alive():
            self.process.stdout.close()
