"""Find the engine that this user's kernels and checkouts share, or start it."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil
from filelock import FileLock

from agent_course.models.local import _keeper
from agent_course.models.local._install import place_back_ends, program
from agent_course.models.local.store import NAMESPACE, LocalError, home, installed, key_of, repair, settle

CONTEXT_TOKENS = 8192
SLOTS = 4  # The prompts that it keeps: enough for a supervisor, two specialists and one more.
ANSWER_SECONDS = 30  # For a question about the engine itself, which it answers even while the model works.
# For each request to write. Without the last two, Ollama would drop the start of a long conversation unread.
AS_WRITTEN = {"raw": True, "truncate": False, "shift": False}
_SETTINGS = {
    "OLLAMA_NO_CLOUD": "1",
    "OLLAMA_NOPRUNE": "1",  # It would delete a half-finished download.
    "OLLAMA_NUM_PARALLEL": str(SLOTS),
    "OLLAMA_KV_CACHE_TYPE": "q8_0",  # It halves each slot's memory, and is no slower.
    "OLLAMA_FLASH_ATTENTION": "1",  # That needs this.
    "OLLAMA_MAX_LOADED_MODELS": "1",
    "OLLAMA_KEEP_ALIVE": "30m",  # An open notebook keeps the engine, but an idle model gives its memory back.
    "OLLAMA_LOAD_TIMEOUT": "-1",
}
_leases: dict[Path, FileLock] = {}  # Held until this process ends.


def log_file() -> Path:
    return home() / "run" / "engine.log"


def address(file: str) -> str:
    """The address of a running engine that offers this model. It goes on running for as long as this process does."""
    engine, model, folder = program(), installed(file), log_file().parent
    if not engine or not model:
        raise LocalError(f"The local model's files have gone from {home()}. {repair()}")
    with FileLock(folder / "start.lock"), httpx2.Client(trust_env=False, timeout=ANSWER_SECONDS) as web:
        lease = folder / "users" / f"{os.getpid()}.lock"
        if lease not in _leases or not lease.exists():
            _leases[lease] = FileLock(lease, thread_local=False)
            _leases[lease].acquire()
        url = _answering(web) or _start(engine, folder)
        recipe = {"files": {"model.gguf": f"sha256:{model.sha256}"}, "parameters": tuning(), "stream": False}
        made = web.post(f"{url}/api/create", json={"model": NAMESPACE + key_of(file), **recipe}, timeout=None)
        readable = made.is_success and "error" not in made.json()
        if readable or model.modified:  # A download has passed its checksum, so it is not what is at fault.
            settle(file, readable)
    if not readable:
        raise LocalError(
            f"The engine cannot read {Path(file).name}. It may be cut short: copy or download it again.\n"
            f"Details: {made.text[:300]}"
        )
    return url


def tuning() -> dict[str, int]:
    """Ollama starts a thread for each core of the computer, and crawls if this process may use fewer.

    On two cores, a request takes 1.73 times as long with one thread, and 7.66 times as long with four.
    """
    cores = psutil.cpu_count(logical=False) or 1
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else cores
    return {"num_ctx": CONTEXT_TOKENS} | ({"num_thread": allowed} if allowed < cores else {})


def current() -> str | None:
    """Where the engine was last started, unless it has stopped. Another program may since have taken its port."""
    folder = log_file().parent
    with suppress(OSError, ValueError):
        url = json.loads((folder / "engine.json").read_bytes())["url"]
        return url if _keeper.is_held(folder / "keeper.lock") else None
    return None


def _answering(web: httpx2.Client) -> str | None:
    with suppress(httpx2.HTTPError):
        if (url := current()) and web.get(f"{url}/api/version").is_success:
            return url
    return None


def _start(engine: Path, folder: Path) -> str:
    _keeper.stop(engine)  # Whatever a crash left. Its keeper, if there is one, then ends too.
    with FileLock(folder / "keeper.lock"):
        (folder / "engine.json").unlink(missing_ok=True)
    with suppress(OSError):  # A slow engine is better than none, and `doctor` tells of it.
        place_back_ends(engine)
    real_home = home().resolve()  # Microsoft Store's Python keeps the folder elsewhere than its name says.
    # Its own home and none of the user's settings, so that it leaves their Ollama and its models alone.
    env = {name: value for name, value in os.environ.items() if not name.startswith("OLLAMA_")}
    env |= {"HOME": str(real_home), "USERPROFILE": str(real_home), "OLLAMA_MODELS": str(real_home / "models")}
    with log_file().open("wb") as log:
        launch = [sys.executable, "-P", _keeper.__file__, str(engine), str(folder)]
        options = {"env": env | _SETTINGS, "cwd": home().anchor, "stdin": subprocess.DEVNULL, "stderr": log}
        started = subprocess.run(launch, stdout=subprocess.PIPE, **options)  # type: ignore[call-overload]
    with suppress(psutil.Error, ValueError):
        keeper = psutil.Process(int(started.stdout))
        while keeper.status() != psutil.STATUS_ZOMBIE:
            if url := current():
                return url
            time.sleep(0.05)
    last_line = log_file().read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
    raise LocalError(f"The local model's engine did not start. {repair()}\nDetails: {last_line[:300]}")
