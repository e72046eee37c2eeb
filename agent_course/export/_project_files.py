"""The files of an exported project."""

import ast
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from agent_course.authoring.imports import imported
from agent_course.authoring.needs import Need, Reader
from agent_course.authoring.packing import Parcel
from agent_course.export._imports import COPY, Code
from agent_course.models import scripted_model
from agent_course.settings.shipped import installed, listed
from agent_course.workspace.own_agent import AgentFile, AgentFileError
from helpers.tools.advisor import MAKERS
from tool_runtime.files import read_text
from tool_runtime.paths import COURSE

QUESTIONS = "questions.jsonl"
_TEMPLATES = "agent_course/export/_project/"
_DOTTED = ("env.example", "gitignore")
_REPLACEABLE = (QUESTIONS, "README.md")  # The project's own, which a file that --with names may replace.
# Which of the kit's names read which of its data.
_DATA = {
    "data/school": {"school", "providers", "tables", "advisor", "advisor_tools", "class_tools", *MAKERS},
    "data/samples": {"lookups", "general_tools", "wikipedia", "web_search"},
}


class Project:
    """`files` is the project, by path. `notes` is what its owner should know. `named` is what `--with` was given."""

    def __init__(self, file: AgentFile, named: Sequence[Path] = ()) -> None:
        if not hasattr(agent := file.make(scripted_model("")), "channels") or "messages" not in agent.channels:
            raise AgentFileError(
                f"make_agent in {file.path.name} returns a {type(agent).__name__}. A project needs an agent from "
                "create_agent, or a graph whose state has messages."
            )
        if not file.makes_context:
            _require_only_a_name(agent, file.path)
        self._beside = file.path.parent
        self._parcel = parcel = Parcel(COURSE, named, self._beside)
        self._code = code = Code(self._beside, self._read)
        code.add_own(file.path, "agent.py")
        for path in parcel.named:
            is_beside = path.is_relative_to(self._beside) and not path.is_relative_to(COURSE / "data")
            if path.suffix == ".py" and is_beside and path not in code.trees:
                code.add_own(path, path.relative_to(self._beside).as_posix())
        self._add_data(list(map(parcel.spelt_out, self._needs())))
        own, templates = parcel.files | {name: text.encode() for name, text in code.files.items()}, dict(_templates())
        if clash := sorted((own.keys() & templates.keys()).difference(_REPLACEABLE)):
            raise AgentFileError(f"The project has a {clash[0]} of its own. Rename yours, in your code too.")
        templates["requirements.txt"] = _requirements(templates["requirements.txt"].decode(), code.pins()).encode()
        for name, content in templates.items():
            parcel.refuse_keys(name, content, is_ours=True)
        self.files, self.notes = templates | own, parcel.notes
        if QUESTIONS not in own and (self._beside / QUESTIONS).is_file():
            self.notes.append(f"The project has a sample {QUESTIONS}. Yours is copied only if --with names it.")

    def _read(self, path: Path) -> bytes:
        content = self._parcel.code(path)
        is_kit = any(path.as_posix().endswith(f"/{name}") for name in listed())
        self._parcel.refuse_keys(path.name, content, is_kit)
        return content

    def _needs(self) -> Iterator[Need]:
        for path, tree in self._code.trees.items():
            if path not in self._code.own:  # Of the kit's code, only a line that somebody added can name a file.
                yield from Reader(COURSE, None).needs(tree, path.name)
                continue
            _require_whole_paths(path, tree)
            for folder in dict.fromkeys([self._beside, path.parent]):
                yield from Reader(COURSE, folder).needs(tree, path.name)
            kit = (dotted.split(".") for dotted in imported(tree) if dotted.startswith(("helpers.", "tool_runtime.")))
            words = {word for parts in kit for word in parts}
            for data, readers in _DATA.items():
                if words & {*readers, "*"}:
                    yield Need(path.name, COURSE / data, (), by_course_path=True)

    def _add_data(self, needs: list[Need]) -> None:
        """Each file goes where the code will look for it: beside the agent, or where course_path leads."""
        parcel = self._parcel
        places = {(path, need.by_course_path) for need in needs for path in need.files}
        for path in set(parcel.named) - {path for path, _ in places}:
            is_beside = path.is_relative_to(self._beside)
            places |= {(path, False)} if is_beside else set()
            if not is_beside or (path.is_relative_to(COURSE / "data") and f"{COPY}/__init__.py" in self._code.files):
                places.add((path, True))
        going = set(self._code.trees)
        for path, by_course_path in sorted(places):
            if by_course_path:
                name = f"{COPY}/{parcel.name(path)}"
            elif path.is_relative_to(self._beside):
                name = path.relative_to(self._beside).as_posix()
            else:
                fix = "Copy it beside the agent, or open it with course_path."
                raise AgentFileError(f"A project could not find {parcel.name(path)}, which is above its folder. {fix}")
            if path not in self._code.trees:
                parcel.add_data(name, path)
                going |= {path} if name in parcel.files else set()
        parcel.require(needs, going)


def _require_only_a_name(agent: Any, path: Path) -> None:
    """A project can put the visitor's name in the context. It cannot know a role, or which field is the name."""
    schema = agent.get_context_jsonschema() or {}
    required = schema.get("required", [])
    if [schema["properties"][name].get("type") for name in required] not in ([], ["string"]):
        raise AgentFileError(
            f"The agent's context needs {' and '.join(required)}, and a project knows only the visitor's name. "
            f"Add `def make_context(visitor):` to {path.name}, and have it return the context."
        )


def _require_whole_paths(path: Path, tree: ast.AST) -> None:
    for node in ast.walk(tree):
        is_call = isinstance(node, ast.Call) and ast.unparse(node.func) == "course_path"
        if is_call and not re.match(r"""course_path\(f?["'](?!.*\.\.)\w""", call := ast.unparse(node)):
            raise AgentFileError(
                f"{path.name}, line {getattr(node, 'lineno', 1)}:\n    {call}\nWrite the path out, as in "
                'course_path("data/handbooks"), so that its files can be found.'
            )


def _templates() -> Iterator[tuple[str, bytes]]:
    for path in (installed(name) for name in listed() if name.startswith(_TEMPLATES)):
        name = path.name if path.stem == "requirements" else f".{path.stem}" if path.stem in _DOTTED else path.stem
        yield f"tests/{name}" if name.startswith("test_") else name, read_text(path).encode()


def _requirements(base: str, pins: dict[str, str]) -> str:
    """The project's own packages with all that they need, and then the agent's."""
    held = set(re.findall(r"(?m)^([\w.-]+)==", base))
    lines = [line for line in base.splitlines() if not line.startswith("#")]
    more = [f"{name}=={version}" for name, version in sorted(pins.items()) if name not in held]
    return "\n".join([*lines, *["", "# What the agent's own code and tools import."] * bool(more), *more]) + "\n"
