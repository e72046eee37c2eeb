"""The older packages that Colab keeps, in a folder that goes before the course's own on the path.

`python -m tests.support.colab` installs them. The releases are those in pip-freeze.txt of googlecolab/backend-info.
"""

import os
import subprocess
import sys

import pytest
from platformdirs import user_cache_path

RELEASES = {"ipywidgets": "7.7.1", "psutil": "5.9.5", "tokenizers": "0.22.2"}
PACKAGES = user_cache_path("agent-course", appauthor=False) / "tests" / "colab"


def require() -> None:
    if not all((PACKAGES / f"{name}-{release}.dist-info").is_dir() for name, release in RELEASES.items()):
        stop = pytest.fail if os.environ.get("REQUIRE_COLAB") else pytest.skip
        stop("Colab's packages are not in the cache. To install them, run: python -m tests.support.colab")


def install() -> None:
    wanted = [f"{name}=={release}" for name, release in RELEASES.items()]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--upgrade", "--no-deps"]
    subprocess.run([*pip, "--target", PACKAGES, *wanted, "ipython-genutils"], check=True)  # ipywidgets 7 imports that.


if __name__ == "__main__":
    install()
