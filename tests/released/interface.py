"""Describe what a release's manual shows. To pin a release, run this file in its checkout and keep what it prints."""

import inspect
import json
import re
from importlib import import_module
from pathlib import Path

import typer.main


def parameters(thing):
    """Each parameter's name, kind and default. None for what is not a function or a class of ours."""
    if not (inspect.isroutine(thing) or inspect.isclass(thing) or hasattr(thing, "__wrapped__")):
        return None
    try:
        found = inspect.signature(thing).parameters.values()
    except (ValueError, TypeError):
        return None
    return [[each.name, each.kind.name, _default(each.default)] for each in found]


def _default(value):
    if value is inspect.Parameter.empty:
        return "required"
    return repr(value) if isinstance(value, str | int | float | tuple | None) else "optional"


def options():
    from agent_course.cli import _app

    commands = typer.main.get_command(_app).commands
    return {
        name: {each.opts[0]: [each.param_type_name, each.required, each.nargs] for each in command.params}
        for name, command in commands.items()
    }


def _modules():
    """Each module that has a section in the reference, with the names in the first column of its table."""
    reference = Path("docs/reference.md").read_text(encoding="utf-8")
    for module, table in re.findall(r"(?ms)^## `([\w.]+)`$(.*?)(?=^## )", reference):
        names = re.findall(r"`(\w+)", " ".join(re.findall(r"(?m)^\| (`.*?) \| ", table)))
        yield module, {name: parameters(getattr(import_module(module), name)) for name in names}


if __name__ == "__main__":
    table = Path("docs/models.md").read_text(encoding="utf-8").partition("## Settings")[2].partition("\n## ")[0]
    settings = sorted(set(re.findall(r"`((?:COURSE|OPENAI|OLLAMA)_[A-Z_]+)`", table)))
    text = json.dumps({"modules": dict(_modules()), "commands": options(), "settings": settings}, indent=1)
    print(re.sub(r"\n {4,}|\n {3}(?=\])", "", text))
