"""The process that runs students' cells. It is started by its path, with no keys.

It reads one scratch folder a line. Importing LangChain is most of a lesson's time, so on Linux it does that once and
forks for each notebook. Elsewhere forking is not safe, and it runs one notebook and ends.
"""

import gc
import json
import os
import sys
import tempfile
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

SLOW_IMPORTS = ("langchain.agents", "langchain_openai", "langchain_classic.agents", "pandas", "matplotlib.pyplot")
PRIVATE_FOLDERS = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP")


class Shell(InteractiveShell):
    def enable_gui(self, gui: Any = None) -> None:
        """For `%matplotlib inline`."""

    def ask_exit(self) -> None:
        os._exit(0)


def run(root: Path) -> None:
    """Each event goes to a file as it happens, so it outlasts the process and no output needs to be read."""

    def log(*event: object) -> None:
        with (root / "events.jsonl").open("a", encoding="utf-8") as file:
            print(json.dumps(event), file=file)

    cells = json.loads((root / "cells.json").read_text(encoding="utf-8"))
    os.environ.update(dict.fromkeys(PRIVATE_FOLDERS, str(root)))
    tempfile.tempdir = None
    os.chdir(root / "notebooks")
    sys.path.insert(0, "")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    sys.stdin = Path(os.devnull).open()  # noqa: SIM115
    try:
        import_module("agent_course.exercises").listeners.append(
            lambda r: log("verdict", r.exercise, r.status, r.message)
        )
    except Exception as error:
        return log("broken", f"{type(error).__name__}: {error}")
    shell = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}), xmode="Minimal")
    for number, source in cells.items():
        log("cell", number)
        result = shell.run_cell(source)
        if raised := result.error_before_exec or result.error_in_exec:
            log("error", number, f"{type(raised).__name__}: {raised}"[:150])
    log("end")


def main() -> None:
    forks = sys.platform == "linux" and sys.argv[1:] != ["--once"]
    with warnings.catch_warnings(), suppress(Exception):
        for name in SLOW_IMPORTS if forks else ():
            import_module(name)
    gc.freeze()
    for line in sys.stdin:
        if forks and (child := os.fork()):
            os.waitpid(child, 0)
            continue
        try:
            if forks:
                os.setsid()
            print(os.getpid(), flush=True)
            run(Path(json.loads(line)))
        finally:
            os._exit(0)


if __name__ == "__main__":
    main()
