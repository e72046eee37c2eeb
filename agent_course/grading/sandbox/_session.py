"""The process in which a student's cells run. It confines itself before the first of them.

It has IPython but no Jupyter kernel, so `await` and magics work, and widgets and `multiprocessing` do not.
"""

import builtins
import getpass
import json
import os
import random
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import agent_course
from agent_course.grading.sandbox._examiner import Examiner
from agent_course.grading.sandbox.job import COURSE, EVENTS, JOB, Channel, Job
from tool_runtime.confinement import confine, limit_file_size

INSTALLERS = ("pip", "uv", "conda", "mamba", "micromamba")


class Shell(InteractiveShell):
    """It goes on after an error, even within a cell. `errors` has them all."""

    errors: list[BaseException] = []
    system = InteractiveShell.system_raw  # For `!command`, with no terminal.

    def enable_gui(self, gui: Any = None) -> None:
        """For `%matplotlib inline`."""

    def ask_exit(self) -> None:
        """For `exit()`."""

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Nobody would see it."""

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        if await super().run_code(code_obj, result, async_=async_) and result:
            self.errors.append(result.error_in_exec)
        return False

    def errors_of(self, source: str) -> list[BaseException]:
        self.errors = []
        unreadable = self.run_cell(source).error_before_exec
        return [error for error in [unreadable, *self.errors] if error]


def main(home: Path, disk_bytes: int) -> None:
    given = json.loads((home / JOB).read_bytes())
    (home / JOB).unlink()
    job, channel = Job(**given["job"]), Channel(home / EVENTS, given.pop("key"))
    try:
        _settle_in(home / COURSE, disk_bytes, given["is_confined"])
        shell = _shell()
        examiner = Examiner(job, channel, home / COURSE)
    except Exception as error:
        channel.send("broken", f"{type(error).__name__}: {error}")
        return
    random.seed(0)
    for number, source in job.cells:
        channel.send("cell", number)
        examiner.after_cell(number, source, shell.errors_of(source), shell.errors_of)
    examiner.finish(shell.errors_of)
    channel.send("end")


def _settle_in(course: Path, disk_bytes: int, is_confined: bool) -> None:
    os.chdir(course / "notebooks")
    tempfile.tempdir = None
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    import_module("helpers")  # Once confined, Python may not list the folder that holds the kit.
    sys.path.insert(0, "")
    limit_file_size(disk_bytes)
    if is_confined:
        confine(course)


def _shell() -> Shell:
    """One in which the lines that students leave behind do nothing."""
    shell = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    for name in INSTALLERS:
        shell.register_magic_function(_nothing, "line", name)
    vars(agent_course).update(use_model=_nothing)
    vars(builtins).update(input=_nobody)
    vars(getpass).update(getpass=_nobody)
    return shell


def _nothing(*_: Any, **__: Any) -> None:
    pass


def _nobody(*_: Any, **__: Any) -> NoReturn:
    raise EOFError("nobody can answer input() during grading")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), int(sys.argv[2]))
    finally:
        os._exit(0)  # A cell may have left a thread running.
