"""Where the course's own data lives."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries data/ inside this package; a checkout keeps it beside the package.
DATA = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent / "data"
