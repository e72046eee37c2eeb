"""Patch a module when it is first imported, so that a program with no use for it never pays for loading it."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

_patches: dict[str, Callable[[Any], None]] = {}


def after_import(name: str, patch: Callable[[Any], None]) -> None:
    """Call `patch(module)` once: now if the module is loaded, otherwise as soon as it is."""
    if name in _patches:
        return
    if not _patches:
        sys.meta_path.insert(0, _Finder())
    _patches[name] = patch
    if name in sys.modules:
        patch(sys.modules[name])


class _Finder:
    """Python asks this about every import. It leaves alone all but the modules in `_patches`."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _patches else None
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_patch(module: Any) -> None:
                load(module)
                _patches[name](module)

            spec.loader.exec_module = load_and_patch  # type: ignore[method-assign]
        return spec
