"""A student's own agent: a file that defines `make_agent(llm)`."""

import sys
from pathlib import Path
from typing import Any

from agent_course.notebook.advice import advice_for
from agent_course.text import one_line
from tool_runtime.errors import BadText, Explained
from tool_runtime.files import expanded, read_users_text
from tool_runtime.user_code import faulty_line, run_file

MAX_FILE_BYTES = 1_000_000


class AgentFileError(Explained, ValueError):
    """The message shows the student's own line."""


class AgentFile:
    def __init__(self, path: Path) -> None:
        self.path = expanded(path).resolve()
        if self.path.suffix.lower() != ".py":
            raise AgentFileError(f"{path} is not a Python file. In a notebook, save a cell with %%writefile agent.py.")
        try:
            self.source = read_users_text(self.path, MAX_FILE_BYTES)
        except OSError as problem:
            raise AgentFileError(f"Cannot read {path}: {problem.strerror}. Check the name and the folder.") from None
        except BadText as problem:
            raise AgentFileError(str(problem)) from None
        sys.path.append(str(self.path.parent))  # For its other files. Last, so that none of them hides a package.
        try:
            module = run_file(self.path, self.source, "_own_agent")
        except (Exception, SystemExit) as error:
            raise AgentFileError(self.explained(error)) from None
        self.makes_context = "make_context" in vars(module)
        self._make: Any = vars(module).get("make_agent")
        if not callable(self._make):
            raise AgentFileError(
                f"{self.path.name} has no make_agent. Add `def make_agent(llm):`, which returns the agent."
            )

    def make(self, llm: Any) -> Any:
        try:
            agent = self._make(llm)
        except (Exception, SystemExit) as error:
            hint = "" if self.place_of(error) else " It should begin: def make_agent(llm):"
            raise AgentFileError(self.explained(error) + hint) from None
        if isinstance(agent, type) or not callable(getattr(agent, "invoke", None)):
            raise AgentFileError(
                f"make_agent in {self.path.name} returned {type(agent).__name__}, not an agent. End it with "
                "`return create_agent(...)`. A StateGraph needs .compile()."
            )
        return agent

    def explained(self, error: BaseException) -> str:
        what = f"{type(error).__name__}: {one_line(error.msg if isinstance(error, SyntaxError) else str(error), 500)}"
        advice = "" if isinstance(error, NameError) else advice_for(error)  # That advice is about cells.
        return f"{self.place_of(error) or self.path.name + ':'}\n{what}\n{advice}".rstrip()

    def place_of(self, error: BaseException) -> str:
        """The last of the student's lines that an error passed through, if any."""
        is_syntax = isinstance(error, SyntaxError)  # In whichever file it is, somebody has mistyped that line.
        frame = faulty_line(error, lambda file: is_syntax or Path(file).parent == self.path.parent)
        return f"{Path(frame.filename).name}, line {frame.lineno}:\n    {frame.line}" if frame else ""
