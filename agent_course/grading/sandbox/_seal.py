"""Two ways to see that a notebook has changed how answers are judged."""

import inspect
import sys
from typing import Any

from agent_course.exercises import Exercise

_SEALED = ("builtins", "_checks_", "agent_course.exercises", "agent_course.grading")
# Students replace these for reasons of their own, as IPython and some libraries do.
_OPEN = {"input", "print", "open", "display", "get_ipython", "help", "exit", "quit", "__import__", "__orig_import__"}


class Wrong:
    """An answer that is right for no exercise, whether it is called or compared."""

    def __call__(self, *_: Any, **__: Any) -> "Wrong":
        return self

    @classmethod
    def answers_for(cls, exercise: Exercise) -> tuple["Wrong", ...]:
        return tuple(cls() for _ in inspect.signature(exercise.judge).parameters)


class Seal:
    """Remembers the functions and classes that a verdict depends on."""

    def __init__(self) -> None:
        self._modules = {name: module for name, module in sys.modules.items() if name.startswith(_SEALED)}
        self._parts = self._now()

    def broken(self) -> str:
        """The name of one that is no longer the same."""
        now = self._now()
        changed = [name for name, part in self._parts.items() if now.get(name) is not part]
        # A new name in a file of checks would hide one of Python's own, such as sorted.
        changed += [name for name in now if name.startswith("_checks_") and name not in self._parts]
        return changed[0] if changed else ""

    def _now(self) -> dict[str, object]:
        parts: dict[str, object] = {"agent_course.check": vars(sys.modules["agent_course"]).get("check")}
        for home, module in self._modules.items():
            for name, value in list(vars(module).items()):
                if callable(value) and name not in _OPEN and name != "_":
                    parts[f"{home}.{name}"] = value
                    if inspect.isfunction(value):
                        parts[f"{home}.{name}.__code__"] = value.__code__
                    elif inspect.isclass(value) and value.__module__ == home != "builtins":
                        members = vars(value).items()
                        parts |= {f"{home}.{name}.{key}": each for key, each in members if not key.startswith("__")}
        return parts
