"""The process that runs the engine, and stops it once no other process has a use for it.

Each user holds a lock on a file in `users/`. The system frees a lock however its holder ends, so none is forgotten.
This file is run as a script, and imports nothing of the course.
"""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

LINGER_SECONDS = 5  # Long enough to restart a kernel.
POLL_SECONDS = 0.2
PORT_TRIES = 3
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def is_held(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


def stop(program: Path) -> None:
    """End every process of the course's own copy of Ollama. Any other Ollama is a different file."""
    ours = [each for each in psutil.process_iter(["exe"]) if each.info["exe"] and Path(each.info["exe"]) == program]
    for process in ours:
        with suppress(psutil.Error):
            process.kill()


def keep(program: Path, folder: Path) -> None:
    with FileLock(folder / "keeper.lock"):
        try:
            if engine := _start(program, folder):
                _wait_until_unused(engine, folder)
        finally:
            stop(program)
            (folder / "engine.json").unlink(missing_ok=True)


def _start(program: Path, folder: Path) -> subprocess.Popen | None:
    for _ in range(PORT_TRIES):  # Another program may take the free port first.
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        env = {**os.environ, "OLLAMA_HOST": f"127.0.0.1:{port}"}
        engine = subprocess.Popen([program, "serve"], env=env, stdout=sys.stderr, creationflags=NO_WINDOW)
        while engine.poll() is None:
            if _listens(engine.pid, port):
                note = {"version": 1, "url": f"http://127.0.0.1:{port}"}
                (folder / "engine.json").write_text(json.dumps(note), encoding="utf-8")
                return engine
            time.sleep(POLL_SECONDS / 4)
    return None


def _listens(pid: int, port: int) -> bool:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        connections = getattr(process, "net_connections" if psutil.version_info >= (6,) else "connections")  # Colab: 5
        return any(each.status == "LISTEN" and each.laddr.port == port for each in connections())
    return False


def _wait_until_unused(engine: subprocess.Popen, folder: Path) -> None:
    last_used = time.monotonic()
    while engine.poll() is None and folder.is_dir():
        with suppress(Timeout), FileLock(folder / "start.lock", timeout=0):  # Nobody joins while this is held.
            if _has_users(folder):
                last_used = time.monotonic()
            elif time.monotonic() - last_used > LINGER_SECONDS:
                (folder / "engine.json").unlink(missing_ok=True)
                return
        time.sleep(POLL_SECONDS)


def _has_users(folder: Path) -> bool:
    for user in folder.glob("users/*.lock"):
        if is_held(user):
            return True
        user.unlink(missing_ok=True)
    return False


if __name__ == "__main__":
    if sys.argv[3:] == ["--detached"]:
        keep(Path(sys.argv[1]), Path(sys.argv[2]))
    else:  # A kernel ends its children when it stops, so the keeper must be nobody's child.
        command = [sys.executable, "-P", *sys.argv, "--detached"]
        print(subprocess.Popen(command, stdout=sys.stderr, start_new_session=True, creationflags=NO_WINDOW).pid)
