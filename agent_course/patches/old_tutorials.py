"""Where code from an older tutorial stops, make the error say what to write today."""

import re
import sys
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from tool_runtime.files import read_text
from tool_runtime.hooks import after_import
from tool_runtime.paths import course_path

_ONE_INPUT = (
    "A classic agent sends each tool exactly one string. Give the tool one argument, as in def today(text: str = ''), "
    "or use today's form, which takes any tool: create_agent(llm, tools)."
)
_NO_REPL = (
    "load_tools no longer offers python_repl. Write: from helpers.tools import python_repl, "
    "and add python_repl() to your list of tools."
)


def install() -> None:
    if _GoneModules not in sys.meta_path:
        sys.meta_path.append(_GoneModules)
    for module in _moved():
        after_import(module, _explain_missing_names)
    for agent in ("mrkl", "chat", "conversational", "conversational_chat"):
        after_import(f"langchain_classic.agents.{agent}.base", _explain_several_inputs)
    after_import("langchain_classic.chains.llm_math.base", _report_bad_sums)
    after_import("langchain_community.agent_toolkits.load_tools", _explain_python_repl)


@cache
def _moved() -> dict[str, dict[str, str]]:
    """Today's line for each module and name, from the table in the manual."""
    page = course_path("docs/migrating.md")
    rows = re.findall(r"(?m)^\| `from (\S+) import (.+?)` \|.*\| `(.+)` \|$", read_text(page) if page.exists() else "")
    moved: dict[str, dict[str, str]] = {}
    for module, names, line in rows:
        moved.setdefault(module, {}).update(dict.fromkeys(names.split(", "), line))
    return moved


class _GoneModules:
    """Python asks this last, about a module that nothing else has found."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if not name.startswith(("langchain.", "langchain_core.")):
            return
        lines = [
            line for module, names in _moved().items() if f"{module}.".startswith(f"{name}.") for line in names.values()
        ]
        advice = [f"Today, write: {line}" for line in dict.fromkeys(lines)]
        if name.startswith("langchain.") and _is_classic(name):
            advice.append(f"For any other name, write {name.replace('langchain', 'langchain_classic', 1)}.")
        if advice:
            raise ModuleNotFoundError("\n".join([f"No module named {name!r}", *advice]), name=name)


def _is_classic(name: str) -> bool:
    root = Path(find_spec("langchain_classic").origin).parent  # type: ignore[union-attr, arg-type]
    *packages, last = name.split(".")[1:]
    return bool(PathFinder.find_spec(last, [str(root.joinpath(*packages))]))


def _explain_missing_names(module: ModuleType) -> None:
    earlier = vars(module).get("__getattr__")

    def missing(name: str) -> Any:
        if line := _moved()[module.__name__].get(name):
            raise ImportError(f"cannot import name {name!r} from {module.__name__!r}\nToday, write: {line}")
        if earlier:
            return earlier(name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = missing


def _explain_several_inputs(module: Any) -> None:
    validate = module.validate_tools_single_input

    def explaining(class_name: str, tools: Any) -> None:
        try:
            validate(class_name, tools)
        except ValueError as error:
            raise ValueError(f"{error} {_ONE_INPUT}") from None

    module.validate_tools_single_input = explaining


def _explain_python_repl(module: Any) -> None:
    def refuse() -> None:
        raise ValueError(_NO_REPL)

    module._BASE_TOOLS["python_repl"] = refuse


def _report_bad_sums(module: Any) -> None:
    """llm-math raises on any reply that it cannot work out, which ends the agent's run. Other tools say "Error:"."""
    chain = module.LLMMathChain
    read, read_async = chain._process_llm_result, chain._aprocess_llm_result

    def failure(self: Any, error: ValueError) -> dict[str, str]:
        cause = " ".join(str(error).split())[:300]
        return {self.output_key: f"Error: {cause}. Give plain arithmetic, such as 6*5*4."}

    def process(self: Any, *arguments: Any) -> dict[str, str]:
        try:
            return read(self, *arguments)
        except ValueError as error:
            return failure(self, error)

    async def process_async(self: Any, *arguments: Any) -> dict[str, str]:
        try:
            return await read_async(self, *arguments)
        except ValueError as error:
            return failure(self, error)

    chain._process_llm_result, chain._aprocess_llm_result = process, process_async
