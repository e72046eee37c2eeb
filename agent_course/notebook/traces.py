"""Whether runs are watched, as setup(traces=True) asks. It is apart from the watcher, which is slow to import."""

from collections.abc import Iterator
from contextlib import contextmanager

wanted = False
replies_shown = 0  # How many model calls are in the traces under the newest cell.
_pauses: list[None] = []


def are_on() -> bool:
    return wanted and not _pauses


@contextmanager
def paused() -> Iterator[None]:
    """For runs that the course makes itself, in whichever thread. They are not shown, and are not last_run()."""
    _pauses.append(None)
    try:
        yield
    finally:
        _pauses.pop()
