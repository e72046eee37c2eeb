"""Put the course's loose files into a wheel.

Listed in pyproject.toml, they would be required for start.py's editable install too, which would then fail for a
student who had renamed .env.example to .env.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LOOSE_FILES = (".env.example", ".gitignore", "LICENSE", "README.md")
LOOSE_FILES += ("start.py", "colab.py", "pyproject.toml", "requirements.txt", "hatch_build.py")  # For handouts.
LOOSE_FILES += (".devcontainer/devcontainer.json",)


class LooseFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            build_data["force_include"] |= {str(Path(self.root, n)): f"agent_course_files/{n}" for n in LOOSE_FILES}
