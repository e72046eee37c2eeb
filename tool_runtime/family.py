"""All the processes that somebody else's code has started: find them, measure them and end them."""

import ctypes
import os
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

import psutil

END_SECONDS = 5
BLOCK_BYTES = 4096  # What even an empty file costs.
_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> bool:
    """On Linux, a descendant whose parent has ended can become this process's child, and so is never lost."""
    if sys.platform != "linux":
        return False
    return ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0


def new_mark() -> str:
    """The name of a variable for a child to inherit. Where orphans cannot be adopted, they are known by it."""
    return f"_COURSE_FAMILY_{os.urandom(8).hex().upper()}"


def descendants(process: psutil.Process | None = None, mark: str = "") -> set[psutil.Process]:
    """Those of `process`, or of this one, and any process that has the mark, with its own."""
    found: set[psutil.Process] = set()
    with suppress(psutil.Error, OSError):  # A confined process can see no others.
        found.update((process or psutil.Process()).children(recursive=True))
        for each in psutil.process_iter() if mark else ():
            with suppress(psutil.Error, OSError):
                found |= {each, *descendants(each)} if mark in each.environ() else set()
    return {each for each in found if each.pid != os.getpid()}


def end(find: Callable[[], set[psutil.Process]]) -> None:
    killed: set[psutil.Process] = set()
    while found := find() - killed:  # One of them may have started another meanwhile.
        for process in found:
            with suppress(psutil.Error):
                process.kill()
        killed |= found
    psutil.wait_procs(killed, END_SECONDS)


def memory_used(family: Collection[psutil.Process]) -> int:
    total = 0
    for process in family:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def disk_used(places: Collection[Path], family: Collection[psutil.Process]) -> int:
    """The files in these folders and, on Linux, those that were deleted but are still open."""
    total = 0
    for parent, folders, files in (found for place in places for found in os.walk(place)):
        for name in folders + files:
            with suppress(OSError):
                total += max(Path(parent, name).lstat().st_size, BLOCK_BYTES)
    for process in family:
        with suppress(OSError):
            opened = [link.stat() for link in Path(f"/proc/{process.pid}/fd").glob("*") if link.exists()]
            total += sum(file.st_size for file in opened if not file.st_nlink)
    return total
