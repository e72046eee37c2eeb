"""The program that worker.py starts: read a line of JSON holding code, run it, report, and repeat."""

import json
import os
import sys
import threading
import traceback
import types

import psutil


def end_with(parent: psutil.Process) -> None:
    """Stop even in the middle of an endless loop, if the notebook's kernel is killed."""
    parent.wait()
    os._exit(1)


def main(marker: str, parent: str) -> None:
    threading.Thread(target=end_with, args=(psutil.Process(int(parent)),), daemon=True).start()
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # input() now fails at once, where it would have waited
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    for request in requests:
        problem = ""
        try:
            exec(compile(json.loads(request), "<code>", "exec"), vars(module))
        except BaseException as error:
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<code>"]
            problem = f"{type(error).__name__}: {error}" + (f" (line {lines[-1]})" if lines else "")
            if isinstance(error, EOFError):
                problem += "\nNobody can answer input() here. Put the values in the code."
        print(f"\n{marker}\n{json.dumps(problem)}", file=replies, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
