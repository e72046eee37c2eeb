"""Run one notebook at a time, in a folder that is laid out afresh for each."""

import json
import os
import secrets
import shutil
import site
import subprocess
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.util import cache_from_source
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from agent_course.grading.sandbox.job import COURSE, EVENTS, JOB, KIT, Job, read_events
from agent_course.settings.shipped import PACKAGES, installed, listed
from tool_runtime import family
from tool_runtime.paths import HANDOUT, HELPERS_VARIABLE

# A key can have any name, so only what Python needs is passed on.
_KEPT = {"PATH", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT"}
_OWN_FOLDERS = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP")
_SETTINGS = {
    "COURSE_MODEL": "practice",
    "COURSE_LOOKUPS": "offline",
    "COURSE_ENV_FILE": "",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",  # So that a set has the same order in a regrade.
    "MPLBACKEND": "Agg",
    "OPENBLAS_NUM_THREADS": "1",
    "PIP_NO_INDEX": "1",  # These three make a download fail at once, where it would be tried again and again.
    "UV_OFFLINE": "1",
    "HF_HUB_OFFLINE": "1",
}


@dataclass(frozen=True)
class Limits:
    seconds: float = 300
    memory_bytes: int = 2_000_000_000
    disk_bytes: int = 200_000_000  # On top of the files that it is given.


class Worker:
    """Close it when done. `kit` names the files of the kit that sessions may read. By default, those that we ship.

    With `forks`, LangChain is imported once, and not for each notebook. Only Linux can do so.
    """

    def __init__(
        self, limits: Limits, kit: Collection[str] = (), is_confined: bool = True, forks: bool = sys.platform == "linux"
    ) -> None:
        self._limits, self._is_confined, self._forks, self._mark = limits, is_confined, forks, family.new_mark()
        self._folder = TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True)
        self._home = Path(self._folder.name).resolve()
        self._is_closed = False
        self._kit = kit or [name for name in listed() if name.startswith(PACKAGES)]
        self._process = self._start()

    def _start(self) -> psutil.Popen:
        course = self._home / COURSE
        env = {name: value for name, value in os.environ.items() if name.upper() in _KEPT} | _SETTINGS
        env |= dict.fromkeys(_OWN_FOLDERS, str(course)) | {"PYTHONUSERBASE": site.getuserbase(), self._mark: "1"}
        env |= {
            "PYTHONPATH": f"{self._home / KIT}{os.pathsep}{course}",
            HELPERS_VARIABLE: str(self._home / KIT / "helpers"),
        }
        settings = json.dumps({"home": str(self._home), "forks": self._forks, **asdict(self._limits)})
        self._home.mkdir(mode=0o700, exist_ok=True)
        self._copy_kit()
        return psutil.Popen(
            [sys.executable, "-P", "-m", "agent_course.grading.sandbox._supervisor", settings],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=env,
            cwd=self._home.parent,
            start_new_session=True,  # It has to outlast the command, in order to end what the notebook started.
        )

    def _copy_kit(self) -> None:
        """Sessions read a copy, since the kit's own folders may also hold files of the instructor's."""
        for name in self._kit:
            source, copy = installed(name), self._home / KIT / name
            compiled = [(Path(cache_from_source(source)), Path(cache_from_source(copy)))] * name.endswith(".py")
            for old, new in (pair for pair in [(source, copy), *compiled] if pair[0].is_file()):
                new.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(old, new)  # With its date, so that Python need not compile it again.

    def run(self, job: Job, files: Mapping[str, bytes]) -> tuple[list[list[Any]], str]:
        """The session's events, and what stopped it if a limit did."""
        if self._process.poll() is not None and not self._is_closed:
            self._process = self._start()
        if not self._process.stdout.readline():  # It says when the folder is clear.
            raise ChildProcessError("the grader's own process did not start")
        self._lay_out(files)
        key = secrets.token_hex(16)
        given = {"key": key, "is_confined": self._is_confined, "job": asdict(job)}
        (self._home / JOB).write_text(json.dumps(given), encoding="utf-8")
        (self._home / EVENTS).write_bytes(b"")
        self._process.stdin.write(b"\n")
        self._process.stdin.flush()
        if not (reply := self._process.stdout.readline()):
            self._end()
            raise ChildProcessError("the grader's own process was ended")
        return read_events(self._home / EVENTS, key), json.loads(reply)

    def _lay_out(self, files: Mapping[str, bytes]) -> None:
        course = self._home / COURSE
        for name in ("notebooks", "data"):
            (course / name).mkdir(parents=True, exist_ok=True)
        # With these two, it is known for a course, and a student's own load_dotenv() looks no higher.
        for name, content in {HANDOUT: b"", ".env": b"", **files}.items():
            (course / name).parent.mkdir(parents=True, exist_ok=True)
            (course / name).write_bytes(content)
        # A program that the notebook starts may not list the folder that holds the kit, so it finds the kit here.
        for package in PACKAGES if self._is_confined else ():
            (course / package).symlink_to(self._home / KIT / package)

    def interrupt(self) -> None:
        """The supervisor takes the end of its input as the sign to stop."""
        self._is_closed = True
        with suppress(OSError):
            self._process.stdin.close()

    def close(self) -> None:
        self.interrupt()
        with suppress(psutil.Error):
            self._process.wait(family.END_SECONDS * 2)
        self._end()
        self._process.stdout.close()
        self._folder.cleanup()

    def _end(self) -> None:
        """For a supervisor that was itself killed."""
        family.end(lambda: family.descendants(self._process, self._mark))
        self._process.wait()
