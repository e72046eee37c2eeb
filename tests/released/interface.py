"""Describe a release's interface. To pin one, run this file in its checkout and keep what it prints."""

import ast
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


def _names_in(path, module):
    """What the file itself defines or exports, and the methods of its classes."""
    names = list(getattr(module, "__all__", []))
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = getattr(node, "targets", None) or [node.target]
            names += [target.id for target in targets if isinstance(target, ast.Name)]
    for name in [name for name in dict.fromkeys(names) if not name.startswith("_") and name != "TYPE_CHECKING"]:
        yield name, (thing := getattr(module, name))
        if inspect.isclass(thing) and thing.__module__.startswith(("agent_course", "helpers")):
            members = [each for each in vars(thing) if not each.startswith(("_", "model_config"))]
            yield from ((f"{name}.{each}", getattr(thing, each)) for each in members)


def _modules():
    for path in sorted([*Path("agent_course").rglob("*.py"), *Path("helpers").rglob("*.py")]):
        name = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
        if "._" not in name:
            yield name, {each: parameters(thing) for each, thing in _names_in(path, import_module(name))}


if __name__ == "__main__":
    table = Path("docs/models.md").read_text(encoding="utf-8").partition("## Settings")[2].partition("\n## ")[0]
    settings = sorted(set(re.findall(r"`((?:COURSE|OPENAI|OLLAMA)_[A-Z_]+)`", table)))
    text = json.dumps({"modules": dict(_modules()), "commands": options(), "settings": settings}, indent=1)
    print(re.sub(r"\n {4,}|\n {3}(?=\])", "", text))
