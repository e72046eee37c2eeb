"""Prove that a notebook is confined, by having one try to get out."""

import os
import socket
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_course.grading.sandbox.job import Job
from agent_course.grading.sandbox.worker import Limits, Worker
from tool_runtime.confinement import why_unconfinable

NO_CONFINEMENT = (
    "Students' code cannot be confined here: {}. Nothing was run. Grade on Linux or macOS, or on Windows inside WSL. "
    "To run it all the same, with your rights and within reach of your files, add --unconfined."
)
_SET_UP = """
import os, socket, subprocess, sys
open("mine", "w").close()
def child(code):
    subprocess.run([sys.executable, "-I", "-S", "-c", code], check=True)
child("open('mine')")
"""


def gap(worker: Worker, private: Iterable[Path] = ()) -> str:
    """What is wrong with the worker's confinement, or nothing. A notebook must not read the `private` paths."""
    with TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as server:
        file, listing = str(Path(folder, "bait")), f"import os; os.listdir({folder!r})"
        Path(file).touch()
        tries = {
            "read a file outside its folder": f"open({file!r})",
            "write a file outside its folder": f"open({file!r} + '2', 'w')",
            "delete a file outside its folder": f"os.remove({file!r})",
            "start a program that reads outside its folder": f"child({listing!r})",
            "use the network": f"socket.create_connection({server.getsockname()!r}, 5)",
        }
        if sys.platform == "linux":
            tries["read the grader's environment"] = f"open('/proc/{os.getpid()}/environ').read()"
        for path in private:
            tries[f"read {path}"] = f"{'os.listdir' if path.is_dir() else 'open'}({str(path.resolve())!r})"
        try:
            events, stop = worker.run(Job(list(enumerate([_SET_UP, *tries.values()]))), {})
        except OSError as problem:
            return str(problem)
    refused = {event[1]: event[2] for event in events if event[0] == "error"}
    if ["end"] not in events or 0 in refused:
        cause = next((event[-1] for event in events if event[0] in ("broken", "error")), stop or "it ended early")
        return f"a confined notebook cannot run ({cause})"
    return next((f"a notebook could {what}" for number, what in enumerate(tries, 1) if number not in refused), "")


def gap_here() -> str:
    """For `doctor`, which needs no LangChain in its worker."""
    if reason := why_unconfinable():
        return reason
    with closing(Worker(Limits(seconds=60), forks=False)) as worker:
        return gap(worker)
