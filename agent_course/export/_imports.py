"""What a file needs: its own neighbours, parts of the kit, and installed packages."""

import ast
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from agent_course._commands import CHECKOUT
from agent_course.workspace.own_agent import AgentFileError
from tool_runtime.files import read_text
from tool_runtime.old_names import MODULES

COPY = "toolkit"  # The package that holds what is copied from the kit.
_KIT = ("helpers", "tool_runtime")
_COURSE_PATH = "from tool_runtime.paths import course_path"
_ALSO = {"langchain_community": ("wikipedia", "ddgs", "numexpr", "mypy_extensions")}  # It imports these only on use.
_ADVICE = {
    "load_model": "make_agent is given its model, so use that llm",
    "setup": "A project needs no setup()",
    "trace": "Call agent.invoke(...) instead",
}


class Needs:
    """`files` holds each module to copy, by its path in the project, with its imports of the kit renamed."""

    def __init__(self, agent: Path) -> None:
        self._beside = agent.parent
        self.files: dict[str, str] = {}
        self.own: dict[Path, ast.AST] = {}
        self.modules: set[str] = set()  # Of installed packages.
        self._add_own(agent, "agent.py")

    def _add_own(self, path: Path, name: str) -> None:
        if name in self.files:
            return
        source = re.sub(
            r"(?m)^(\s*)from agent_course import course_path *$",
            rf"\1{_COURSE_PATH}",
            read_text(path).replace("\r\n", "\n"),
        )
        source = re.sub(r"(?<=from )helpers[\w.]+(?= import)", lambda old: MODULES.get(old[0], old[0]), source)
        self.own[path] = tree = ast.parse(source)
        self.files[name] = _renamed(source)
        for module, node in _imports(tree):
            top = module.partition(".")[0]
            if top == "agent_course" or module in MODULES or (top in _KIT and isinstance(node, ast.Import)):
                raise AgentFileError(f"{path.name}, line {node.lineno}:\n    {ast.unparse(node)}\n{_advice(node)}")
            if (neighbour := self._beside / f"{top}.py").is_file():
                self._add_own(neighbour, neighbour.name)
            elif top not in _KIT and (self._beside / top).is_dir() and top not in _owners():
                for each in sorted((self._beside / top).rglob("*.py")):
                    self._add_own(each, each.relative_to(self._beside).as_posix())
            else:
                self._add(module)

    def _add(self, module: str) -> None:
        top, *rest = module.split(".")
        if top not in _KIT:
            self.modules |= {module, *_ALSO.get(top, ())} if top not in sys.stdlib_module_names else set()
            return
        self.files[f"{COPY}/__init__.py"] = (
            '"""Tools copied from agent-course (MIT licence). They are yours to change."""\n'
        )
        self.files[f"{COPY}/{top}/__init__.py"] = ""
        part = CHECKOUT.joinpath(top, *rest[:1])
        for path in (
            (sorted(part.rglob("*.py")) if part.is_dir() else part.parent.glob(f"{part.name}.py")) if rest else ()
        ):
            if (name := f"{COPY}/{path.relative_to(CHECKOUT).as_posix()}") not in self.files:
                self.files[name] = _renamed(source := read_text(path))
                for inner, _ in _imports(ast.parse(source)):
                    self._add(inner)

    def pins(self) -> dict[str, str]:
        """The release that is installed here, of each package that holds one of the modules."""
        names: set[str] = set()
        for module in self.modules:
            owners = _owners().get(module.partition(".")[0], [])
            known = [canonicalize_name(name) for name in owners]
            likely = [name for name in map(canonicalize_name, (module, module.partition(".")[0])) if name in known]
            names.update(likely[:1] or known)
        return {name: metadata.version(name) for name in names}


@cache
def _owners() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


def _imports(tree: ast.AST) -> Iterator[tuple[str, ast.Import | ast.ImportFrom]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module, node
            yield from ((f"{node.module}.{alias.name}", node) for alias in node.names if node.module in _KIT)


def _renamed(source: str) -> str:
    return re.sub(r"""(?m)(^\s*from |^SERVER = ")(helpers|tool_runtime)\b""", rf"\1{COPY}.\2", source)


def _advice(node: ast.Import | ast.ImportFrom) -> str:
    if not (getattr(node, "module", None) or node.names[0].name).startswith("agent_course"):
        return "Write this as `from MODULE import NAME`, so that it can be pointed at the project's own copy."
    fixes = [_ADVICE[alias.name] for alias in node.names if alias.name in _ADVICE]
    keep = "Only `from agent_course import course_path`, on a line of its own, can stay."
    return ". ".join(["A project cannot import the course. Remove this line", *fixes, keep])
