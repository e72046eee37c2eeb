"""Whether a process that a test started is still there."""

import time

import psutil


def running(process):
    """For a psutil.Process, or its id. One that has ended but has not been collected does not count."""
    try:
        process = psutil.Process(process) if isinstance(process, int) else process
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(ready):
    """The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + 120
    while not ready():
        assert time.monotonic() < deadline
        time.sleep(0.1)
