"""Public test data that is kept beside the repository, not in it."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
OUTSIDE = ROOT.parent / "shared" / "outside"


def outside(name):
    """The path of one outside file or folder. Skips the test where it is absent."""
    path = OUTSIDE / name
    if not path.exists():
        pytest.skip(f"the public test data {name} is not beside this checkout")
    return path
