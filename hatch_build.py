"""Pack the course's files by their list, so that nothing that was added beside them rides along."""

import json
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIST = "agent_course/settings/shipped.json"
PACKAGES = ("agent_course/", "helpers/", "tool_runtime/")  # pyproject.toml packs these.


class CourseFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        # A wheel keeps them in one folder beside the packages, laid out as in a checkout.
        folder = "agent_course_files/" if self.target_name == "wheel" else ""
        for name in json.loads(Path(self.root, LIST).read_bytes())["files"]:
            if not name.startswith(PACKAGES) and (path := Path(self.root, name)).is_file():
                build_data["force_include"][str(path)] = folder + name
