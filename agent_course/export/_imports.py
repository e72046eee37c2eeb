"""What a file needs: its own neighbours, parts of the kit, and installed packages."""

import ast
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from agent_course.authoring.imports import files_of, imported
from agent_course.settings.shipped import installed, listed
from agent_course.workspace.own_agent import AgentFileError
from tool_runtime.files import decode_named

COPY = "toolkit"  # The package that holds what is copied from the kit.
_KIT = ("helpers", "tool_runtime")
_COURSE_PATH = "from tool_runtime.paths import course_path"
_ALSO = {"langchain_community": ("wikipedia", "ddgs", "numexpr", "mypy_extensions")}  # It imports these only on use.
_ADVICE = {
    "load_model": "make_agent is given its model, so use that llm",
    "setup": "A project needs no setup()",
    "trace": "Call agent.invoke(...) instead",
}


class Code:
    """`files` holds each module to copy, by its path in the project, with its imports of the kit renamed."""

    def __init__(self, beside: Path, read: Callable[[Path], bytes]) -> None:
        self._beside, self._read = beside, read
        self.files: dict[str, str] = {}
        self.trees: dict[Path, ast.AST] = {}  # Of each of those modules, by where it is here.
        self.own: list[Path] = []  # Those that are not the course's.
        self.modules: set[str] = set()  # Of installed packages.

    def add_own(self, path: Path, name: str) -> None:
        if name in self.files:
            return
        source = decode_named(self._read(path), path.name).replace("\r\n", "\n")
        source = re.sub(r"(?m)^(\s*)from agent_course import course_path *$", rf"\1{_COURSE_PATH}", source)
        tree = self._keep(path, name, source)
        self.own.append(path)
        for node in (node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)):
            tops = {dotted.partition(".")[0] for dotted in imported(node, name)}
            if "agent_course" in tops or (tops.intersection(_KIT) and isinstance(node, ast.Import)):
                raise AgentFileError(f"{path.name}, line {node.lineno}:\n    {ast.unparse(node)}\n{_advice(node)}")
        for dotted in imported(tree, name):
            top = dotted.partition(".")[0]
            is_ours = top in _KIT or (top in _owners() and not (self._beside / f"{top}.py").is_file())
            neighbours = [] if is_ours else list(files_of(dotted, self._beside))
            for each in neighbours:
                self.add_own(each, each.relative_to(self._beside).as_posix())
            if not neighbours:
                self._add(dotted)

    def _keep(self, path: Path, name: str, source: str) -> ast.AST:
        self.files[name] = _renamed(source)
        try:
            self.trees[path] = ast.parse(source)
        except SyntaxError as error:
            raise AgentFileError(f"{path}, line {error.lineno}: {error.msg}. Fix that line.") from None
        return self.trees[path]

    def _add(self, dotted: str) -> None:
        top, *rest = dotted.split(".")
        if top not in _KIT:
            self.modules |= {dotted, *_ALSO.get(top, ())} if top not in sys.stdlib_module_names else set()
            return
        self.files[f"{COPY}/__init__.py"] = (
            '"""Tools copied from agent-course (MIT licence). They are yours to change."""\n'
        )
        self.files[f"{COPY}/{top}/__init__.py"] = ""
        # The course's own files in that part of the kit all go, since some are run and not imported.
        kit, part = installed(f"{top}/").parent, "/".join([top, *rest[:1], ""])
        paths = [kit / name for name in listed() if rest and name.startswith(part) and name.endswith(".py")]
        for path in [*paths, *files_of(dotted, kit)]:
            name = path.relative_to(kit).as_posix()
            if f"{COPY}/{name}" not in self.files and path.is_file():
                tree = self._keep(path, f"{COPY}/{name}", self._read(path).decode("utf-8-sig", "replace"))
                self.own += [path] * (name not in listed())
                for inner in imported(tree, name):
                    self._add(inner)

    def pins(self) -> dict[str, str]:
        """The release that is installed here, of each package that holds one of the modules."""
        names: set[str] = set()
        for module in self.modules:
            owners = _owners().get(module.partition(".")[0], [])
            known = [canonicalize_name(name) for name in owners]
            parts = module.split(".")
            starts = (canonicalize_name(".".join(parts[:length])) for length in range(len(parts), 0, -1))
            likely = [name for name in starts if name in known]
            names.update(likely[:1] or known)
        return {name: metadata.version(name) for name in names}


@cache
def _owners() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


def _renamed(source: str) -> str:
    return re.sub(r"""(?m)(^\s*from |^SERVER = ")(helpers|tool_runtime)\b""", rf"\1{COPY}.\2", source)


def _advice(node: ast.Import | ast.ImportFrom) -> str:
    if not (getattr(node, "module", None) or node.names[0].name).startswith("agent_course"):
        return "Write this as `from MODULE import NAME`, so that it can be pointed at the project's own copy."
    fixes = [_ADVICE[alias.name] for alias in node.names if alias.name in _ADVICE]
    keep = "Only `from agent_course import course_path`, on a line of its own, can stay."
    return ". ".join(["A project cannot import the course. Remove this line", *fixes, keep])
