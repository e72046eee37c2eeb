"""What to do about the errors that students meet most. docs/migrating.md shows the same tables."""

import re
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

MISSING = (
    "If a cell above makes that name, it has not run since the kernel started. Choose Run > Run All Above Selected "
    "Cell, and then run this cell again. If no cell makes it, check the spelling."
)
# The kind of error, a pattern for its message, and the advice.
ADVICE = [
    ("NameError", r"^name '\w+' is not defined", MISSING),
    (
        "Exception",
        "does not support multi-input tool|Too many arguments to single-input tool",
        "A classic agent sends each tool exactly one string. Give the tool one argument, as in "
        "def today(text: str = ''), or use today's form, which takes any tool: create_agent(llm, tools).",
    ),
    (
        "ValueError",
        "Got unknown tool python_repl",
        "load_tools no longer offers python_repl. Write: from helpers.tools import python_repl, and add python_repl() "
        "to your list of tools.",
    ),
    (
        "ValueError",
        r"LLMMathChain\._evaluate|unknown format from LLM",
        "llm-math can only do plain arithmetic, such as 6*5*4, and any other sum ends the run. Reword the question, or "
        "use a tool that tells the model what was wrong: from helpers.tools import calculator.",
    ),
    (
        "ValueError",
        "An output parsing error occurred",
        "The model's reply is not in the form that a classic agent reads. Pass handle_parsing_errors=True, so that the "
        "model can try again, or use today's form, which parses no text: create_agent(llm, tools).",
    ),
    (
        "OutputParserException",
        "",
        "The model's reply is not in the form that the parser reads. Put the parser's format instructions in the "
        "prompt, or use llm.with_structured_output(...).",
    ),
    (
        "InvalidUpdateError",
        "^Expected dict, got",
        'It takes a dictionary: agent.invoke({"messages": question}).',
    ),
    ("ModelRefusalError", "", "The model refused to answer. Reword the question."),
]
# For each module that tutorials import from: today's module, and the names that have moved there.
MOVED = [
    ("langchain.agents", "langchain_classic.agents", ["initialize_agent", "AgentType", "AgentExecutor"]),
    ("langchain.agents", "langchain_classic.agents", ["create_react_agent", "create_openai_tools_agent"]),
    ("langchain.agents", "langchain_core.tools", ["Tool"]),
    ("langchain.agents", "langchain.tools", ["tool"]),
    ("langchain.agents", "langchain_community.agent_toolkits.load_tools", ["load_tools"]),
    ("langchain.agents.agent_toolkits", "langchain_experimental.agents.agent_toolkits", ["create_python_agent"]),
    ("langchain.tools.python.tool", "langchain_experimental.tools", ["PythonREPLTool"]),
    ("langchain.python", "langchain_experimental.utilities", ["PythonREPL"]),
    ("langchain.tools", "langchain_community.tools", ["DuckDuckGoSearchRun"]),
    ("langchain.utilities", "langchain_community.utilities", ["WikipediaAPIWrapper"]),
    ("langchain.chat_models", "langchain_openai", ["ChatOpenAI"]),
    ("langchain.prompts", "langchain_core.prompts", ["PromptTemplate"]),
    ("langchain.schema", "langchain.messages", ["HumanMessage"]),
    ("langchain.chains", "langchain_classic.chains", ["LLMChain"]),
    ("langchain.memory", "langchain_classic.memory", ["ConversationBufferMemory"]),
    ("langchain", "langchain_classic", ["hub"]),
    ("langchain_core.pydantic_v1", "pydantic", ["BaseModel", "Field"]),
]


def advice_for(error: BaseException) -> str:
    """What to do about this error, or nothing if we do not know."""
    if isinstance(error, ImportError | AttributeError):
        return "\n".join(_todays_imports(error))
    kinds = {kind.__name__ for kind in type(error).__mro__}
    return next((advice for kind, words, advice in ADVICE if kind in kinds and re.search(words, str(error))), "")


def _todays_imports(error: ImportError | AttributeError) -> list[str]:
    if not isinstance(error, ModuleNotFoundError):
        quoted = set(re.findall(r"'([\w.]+)'", str(error)))  # The module, and the name that it lacks.
        found = [(new, name) for old, new, names in MOVED for name in names if {old, name} <= quoted]
        return [f"Today, write: from {new} import {name}" for new, name in found]
    gone = error.name or ""
    if not gone.startswith(("langchain.", "langchain_core.")):
        return []
    moved = [(new, ", ".join(names)) for old, new, names in MOVED if f"{old}.".startswith(f"{gone}.")]
    lines = [f"Today, write: from {new} import {names}" for new, names in moved]
    if _is_classic(gone):
        lines.append(f"Most names of {gone} are now in {gone.replace('langchain', 'langchain_classic', 1)}.")
    return lines


def _is_classic(module: str) -> bool:
    """Whether langchain_classic has this module of langchain's. It is too slow to import only to find out."""
    top, *packages, last = module.split(".")
    classic = find_spec("langchain_classic")
    if top != "langchain" or not classic or not classic.origin:
        return False
    return bool(PathFinder.find_spec(last, [str(Path(classic.origin).parent.joinpath(*packages))]))
