"""Install the course into a Colab runtime. After `agent-course address`, each lesson's first cell runs this."""

import os
import re
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parent
# Colab runs on its own releases of these, and breaks if they change.
COLABS_OWN = re.compile(r"jupyter|ipy|pyzmq|tornado|traitlets|nbclient|nbconvert|widgets|psutil|matplotlib|numpy")


def loaded() -> dict[str, str]:
    """The release on disk of each package that this runtime has imported."""
    owners = metadata.packages_distributions()
    return {name: metadata.version(name) for module in [*sys.modules] for name in owners.get(module, ())}


def install() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    constraints = ROOT / ".colab-pins.txt"
    constraints.write_text("\n".join(pin for pin in pins if not COLABS_OWN.match(pin)), encoding="utf-8")
    wanted = [each for each in project["dependencies"] if not COLABS_OWN.match(each)]
    print("Installing the course. This takes a minute or two.")
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--constraint", str(constraints), *wanted]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise SystemExit(f"The packages could not be installed. Run this cell again.\n{done.stderr[-1500:]}")


if str(ROOT) not in sys.path:
    before = loaded()
    install()
    if any(metadata.version(name) != release for name, release in before.items()):
        raise SystemExit("The course is installed. Choose Runtime > Restart session, then run this cell again.")
    sys.path.append(str(ROOT))
os.chdir(ROOT / "notebooks")
