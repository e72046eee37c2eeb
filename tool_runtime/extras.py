"""Install the packages that few students need, when one is first used."""

import importlib
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec

from tool_runtime.errors import Explained, short
from tool_runtime.paths import SHIPPED


class NotInstalled(Explained, RuntimeError):
    """A package is missing, and pip could not add it."""


def install(packages: Sequence[str], otherwise: str) -> None:
    """At the releases that were resolved with the course's pins. Each package has its module's name."""
    if not (missing := [name for name in packages if not find_spec(name)]):
        return
    names, pins = ", ".join(missing).replace("_", "-"), SHIPPED / "requirements.txt"
    print(f"Installing {names}. This happens once.", file=sys.stderr)
    command = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        *["--constraint", str(pins)] * pins.is_file(),
        *missing,
    ]
    if (done := subprocess.run(command, capture_output=True, text=True, errors="replace")).returncode:
        cause = short(done.stderr.strip().rpartition("\n")[2])
        raise NotInstalled(
            f"Cannot install {names}: {cause}. Check the network and the disk, and try again. {otherwise}"
        )
    importlib.invalidate_caches()
