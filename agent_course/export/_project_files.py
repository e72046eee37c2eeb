"""The files of an exported project."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from agent_course._redaction import Redactor
from agent_course.export._imports import COPY, Needs
from agent_course.models import scripted_model
from agent_course.workspace.course import SCHOOL_FILES
from agent_course.workspace.handout import SAMPLES, checksum
from agent_course.workspace.own_agent import AgentFile, AgentFileError
from agent_course.workspace.packing import write_new
from tool_runtime.files import read_text
from tool_runtime.paths import course_path
from tool_runtime.tables.gradebook import pupils_in
from tool_runtime.tables.loading import SUFFIXES

MAX_DATA_BYTES = 200_000_000
_TEMPLATES = Path(__file__).with_name("_project")
_DOTTED = ("env.example", "gitignore")
_PRIVATE = re.compile(r"(?i)(^|/)(\.|__pycache__/)|\.(env|pem|key|eml|sqlite\d?)$")


class Project:
    """`files` is the project, by path. `notes` is what its owner should know."""

    def __init__(self, file: AgentFile) -> None:
        if not hasattr(agent := file.make(scripted_model("")), "channels") or "messages" not in agent.channels:
            raise AgentFileError(
                f"make_agent in {file.path.name} returns a {type(agent).__name__}. A project needs an agent from "
                "create_agent, or a graph whose state has messages."
            )
        self.notes: list[str] = []
        self._beside, needs = file.path.parent, Needs(file.path)
        self.files = dict(_templates())
        if clash := sorted(needs.files.keys() & self.files.keys()):
            raise AgentFileError(
                f"The project has a {clash[0]} of its own. Rename yours, and change the line that imports it."
            )
        self.files["requirements.txt"] = _requirements(self.files["requirements.txt"].decode(), needs.pins()).encode()
        own = {name: source.encode() for name, source in needs.files.items()} | dict(self._data(needs))
        hide = Redactor().hide
        for name, content in own.items():
            for number, line in enumerate(content.decode("utf-8", "replace").split("\n"), start=1):
                if hide(line) != line:
                    fix = 'Put it in .env, and read it with os.environ["NAME"].'
                    raise AgentFileError(
                        f"{name}, line {number}, holds what looks like a key, which is never copied. {fix}"
                    )
        self.files |= own

    def _data(self, needs: Needs) -> Iterator[tuple[str, bytes]]:
        """The questions beside the file, the kit's data that its tools read, and whatever the student's code names."""
        wanted = {"questions.jsonl": self._beside / "questions.jsonl"}
        if f"{COPY}/tool_runtime/paths.py" in needs.files:
            wanted[f"{COPY}/data/samples"] = course_path("data/samples")
            names = [f"data/school/{name}" for name in SCHOOL_FILES]
            wanted |= {f"{COPY}/{name}": course_path(name) for name in names if self._may_copy(name)}
        for path, tree in needs.own.items():
            wanted |= dict(self._named(path, tree))
        size = 0
        for name, place in wanted.items():
            for path in [place] if place.is_file() else sorted(filter(Path.is_file, place.rglob("*"))):
                inside = Path(name, path.relative_to(place)).as_posix()
                if _PRIVATE.search(inside):
                    continue
                if (size := size + path.stat().st_size) > MAX_DATA_BYTES:
                    raise AgentFileError(
                        f"With {inside}, the data is over the limit of {MAX_DATA_BYTES // 10**6} MB. Move it."
                    )
                if path.suffix.lower() in SUFFIXES and checksum(path) not in SAMPLES.values() and pupils_in(path):
                    self.notes.append(f"{inside} was copied, and looks like personal data. Think before you share it.")
                yield inside, path.read_bytes()

    def _may_copy(self, name: str) -> bool:
        if name in SAMPLES and course_path(name).is_file() and checksum(course_path(name)) != SAMPLES[name]:
            self.notes.append(
                f"{name} is no longer the fictional sample, so it was not copied unless your code names it."
            )
            return False
        return True

    def _named(self, path: Path, tree: ast.AST) -> Iterator[tuple[str, Path]]:
        calls = (
            node for node in ast.walk(tree) if isinstance(node, ast.Call) and ast.unparse(node.func) == "course_path"
        )
        in_course = set()
        for call in calls:
            text = call.args[0].value if call.args and isinstance(call.args[0], ast.Constant) else None
            if not isinstance(text, str) or not text.startswith("data/") or ".." in text:
                raise AgentFileError(
                    f"{path.name}, line {call.lineno}:\n    {ast.unparse(call)}\nWrite the whole path out, as in "
                    'course_path("data/handbooks"), so that it can be copied.'
                )
            in_course.add(call.args[0])
            yield f"{COPY}/{text}", course_path(text)
        for node in (each for each in ast.walk(tree) if isinstance(each, ast.Constant) and each not in in_course):
            text = node.value
            if not isinstance(text, str) or not re.fullmatch(r"(?=.*\w)[\w ./\\:~-]{1,200}", text):
                continue
            if Path(text).is_absolute() or ".." in Path(text).parts:
                if (self._beside / text).exists():
                    fix = "Copy it into the project, and change that line."
                    self.notes.append(f"{path.name}, line {node.lineno}, names {text}, which was not copied. {fix}")
            elif not text.endswith(".py") and (self._beside / text).exists():
                yield Path(text).as_posix(), self._beside / text

    def write(self, folder: Path) -> None:
        write_new(folder, self.files)


def _templates() -> Iterator[tuple[str, bytes]]:
    for path in sorted(_TEMPLATES.glob("*.txt")):
        name = path.name if path.stem == "requirements" else f".{path.stem}" if path.stem in _DOTTED else path.stem
        yield f"tests/{name}" if name.startswith("test_") else name, read_text(path).encode()


def _requirements(base: str, pins: dict[str, str]) -> str:
    """The project's own packages with all that they need, and then the agent's."""
    held = set(re.findall(r"(?m)^([\w.-]+)==", base))
    lines = [line for line in base.splitlines() if not line.startswith("#")]
    more = [f"{name}=={version}" for name, version in sorted(pins.items()) if name not in held]
    return "\n".join([*lines, *["", "# What the agent's own code and tools import."] * bool(more), *more]) + "\n"
