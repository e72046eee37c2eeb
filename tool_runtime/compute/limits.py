"""The limits on model-written code, and the ways in which a run can fail."""

import threading

MAX_SECONDS = 10.0  # for one call
MAX_CODE = 50_000  # characters sent
MAX_OUTPUT = 10_000  # characters returned
SANDBOX_MEGABYTES = 256
FULL_MEGABYTES = 1_024
DISK_MEGABYTES = 500  # that full Python may write

lost_at_an_interrupt = threading.Event()  # Set when one ends a Python tool's process, until the user has been told.


class CodeFailed(Exception):
    """The code raised an exception. Its variables are still there."""


class ProcessLost(Exception):
    """The code passed a limit or ended its process. Its variables are gone."""


class LostWhileIdle(ProcessLost):
    """The process had ended before the code was sent, so none of the code has run."""
