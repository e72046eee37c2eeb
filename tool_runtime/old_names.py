"""Released import paths whose code has moved. Each goes on working; new code uses the new home."""

import sys
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

from tool_runtime.hooks import after_import

_COMPUTE = ("arithmetic", "limits", "notation", "repl", "sandbox", "worker", "worker_main")
_TABLES = ("cells", "headers", "loading", "vocabulary", "workbooks")

# A module that has gone, and the one that it now is.
MODULES = {
    "agent_course.classroom": "agent_course.workspace",
    "helpers.compute": "tool_runtime.compute",
    **{f"helpers.compute.{name}": f"tool_runtime.compute.{name}" for name in _COMPUTE},
    "helpers.lookups": "tool_runtime.lookups",
    "helpers.providers.query": "tool_runtime.sql_query",
    **{f"helpers.school.{name}": f"tool_runtime.tables.{name}" for name in _TABLES},
    "helpers.school.errors": "tool_runtime.errors",
    "helpers.school.names": "tool_runtime.names",
    "helpers.school.tables": "tool_runtime.tables.reading",
}
# A module that has lost some of its names, and the one that took them.
NAMES = {
    "agent_course.settings": "agent_course.models.providers",
    "helpers.agents.graph": "tool_runtime.calls",
    "helpers.tools.outbox": "tool_runtime.mail",
    "tool_runtime.tables.reading": "tool_runtime.tables.rows",
}


class _Aliases:
    """A finder and a loader, as Python's import system takes them."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MODULES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MODULES[module.__name__])


_ALIASES = _Aliases()


def install() -> None:
    if _ALIASES not in sys.meta_path:
        sys.meta_path.insert(0, _ALIASES)
    for name in {*NAMES, "helpers.school"}:
        after_import(name, lambda module: vars(module).update(__getattr__=partial(_moved, module.__name__)))


def _moved(module: str, name: str) -> object:
    if f"{module}.{name}" in MODULES:
        return import_module(f"{module}.{name}")
    if name.startswith("_") or module not in NAMES or not hasattr(home := import_module(NAMES[module]), name):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return getattr(home, name)
