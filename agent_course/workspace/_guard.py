"""The kernel's parent. It ends the kernel and all that the kernel started, then ends too.

It does so when the kernel stops, or when its own standard input closes. The command holds the other end of that pipe,
and the system closes it however the command ends. ipykernel's own watch is not enough: it leaves the kernel's children
running, and cannot act while a cell is inside one long calculation.

This file is run as a script, with the kernel's command as its arguments.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

import psutil

from tool_runtime import family

# The local model's engine may have other users. Its keeper stops it after the last of them.
KEEPER = ("models", "local", "_keeper.py")


def guard(command: list[str], adopts: bool) -> None:
    """Unless this process `adopts` orphans, it knows them by a variable that they inherit."""
    mark = "" if adopts else family.new_mark()
    env = os.environ | ({mark: "1"} if mark else {})
    over: SimpleQueue[object] = SimpleQueue()
    signal.signal(signal.SIGINT, lambda *_: None)  # Jupyter interrupts the whole process group, and means the kernel.
    if sys.platform != "win32":
        env["JPY_PARENT_PID"] = str(os.getpid())
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: over.put(None))
    # On Windows, the kernel inherits the handle by which it is interrupted.
    kernel = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, close_fds=False)

    def watch(wait: Callable[[], object]) -> None:
        try:
            wait()
        finally:
            over.put(None)

    for wait in (lambda: os.read(0, 1), lambda: _wait_for(kernel)):
        Thread(target=watch, args=(wait,), daemon=True).start()
    over.get()
    family.end(lambda: _members(mark))


def _wait_for(kernel: subprocess.Popen) -> None:
    if sys.platform == "win32":
        kernel.wait()
    else:
        while os.wait()[0] != kernel.pid:  # An orphan that has ended is collected too.
            continue


def _members(mark: str) -> set[psutil.Process]:
    members = family.descendants(mark=mark)
    for process in psutil.process_iter() if mark else ():
        with suppress(OSError):
            members |= {process, *family.descendants(process)} if _is_in_our_group(process) else set()
    for keeper in [each for each in members if _is_keeper(each)]:
        members -= {keeper, *family.descendants(keeper)}
    return members - {psutil.Process()}


def _is_in_our_group(process: psutil.Process) -> bool:
    return sys.platform != "win32" and os.getpgid(process.pid) == os.getpid()


def _is_keeper(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return any(Path(word).parts[-len(KEEPER) :] == KEEPER for word in process.cmdline()[:3])
    return False


if __name__ == "__main__":
    guard(sys.argv[1:], family.adopt_orphans())
