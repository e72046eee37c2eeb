"""The programs that worker.py starts.

The first only waits, and ends everything if the notebook's kernel is killed. The second confines itself, and then
reads a line of JSON holding code, runs it, reports, and repeats.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
import types
from collections.abc import Callable
from pathlib import Path

from tool_runtime.compute import limits
from tool_runtime.confinement import confine, limit_file_size
from tool_runtime.user_code import last_frame


def keep(parent: str, mark: str, scratch: str, *arguments: str) -> None:
    import psutil

    from tool_runtime import family

    over = threading.Event()
    adopts, kernel = family.adopt_orphans(), psutil.Process(int(parent))
    command = [*sys.orig_argv[: -len(sys.argv[1:])], "run", scratch, *arguments]
    runner = subprocess.Popen(command, env=os.environ | {mark: "1"})

    def watch(wait: Callable[[], object]) -> None:
        wait()
        over.set()

    for wait in (kernel.wait, runner.wait):
        threading.Thread(target=watch, args=(wait,), daemon=True).start()
    over.wait()
    runner.kill()
    family.end(lambda: family.descendants(mark="" if adopts else mark))
    shutil.rmtree(scratch, ignore_errors=True)


def run(scratch: str, marker: str, mode: str) -> None:
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # input() now fails at once, where it would have waited
    limit_file_size(limits.DISK_MEGABYTES * 2**20)
    if mode == "confined":
        confine(Path(scratch), Path.cwd())
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    for request in requests:
        problem = ""
        try:
            exec(compile(json.loads(request), "<code>", "exec"), vars(module))
        except BaseException as error:
            frame = last_frame(error, lambda file: file == "<code>")
            problem = f"{type(error).__name__}: {error}" + (f" (line {frame.lineno})" if frame else "")
            if isinstance(error, EOFError):
                problem += "\nNobody can answer input() here. Put the values in the code."
            if isinstance(error, PermissionError) and mode == "confined":
                problem += "\nThis Python has no network, and can use only the files in its working folder."
        print(f"\n{marker}\n{json.dumps(problem)}", file=replies, flush=True)


if __name__ == "__main__":
    (keep if sys.argv[1] == "keep" else run)(*sys.argv[2:])
