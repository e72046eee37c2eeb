"""LangChain's Python tool, with the code run outside your notebook. Lesson 02."""

from pathlib import Path

from langchain_core.tools import BaseTool
from pydantic import BaseModel, Field

from tool_runtime.arguments import explain_arguments
from tool_runtime.confinement import why_unconfinable
from tool_runtime.files import expanded

DESCRIPTION = (
    "A Python shell. Use it to run Python code: to sort, count, filter or transform lists and text, or to execute "
    "a program. It returns what the code prints and the value of its last line. Variables last between calls. "
)
SANDBOX = "It is a sandbox: core Python only, with no files, network or installed packages."
FULL = "It is full Python, with pandas. It has no network, and only the files in its working folder."
UNCONFINED = "It is full Python, with pandas, and is no sandbox: the code can change the user's files."


class PythonCode(BaseModel):
    query: str = Field(description="The Python code to run")


def python_repl(full: bool = False, *, seconds: float | None = None, folder: str | Path | None = None) -> BaseTool:
    """A fresh `PythonREPLTool` with variables of its own. Its process starts at the first call.

    The code runs in the Monty sandbox. With `full=True` it runs in ordinary Python. On Linux and macOS, that has no
    network, and can use only the files in `folder` (an empty one unless you name it). On Windows it is no sandbox.
    `seconds` changes the time limit for one call.
    """
    from tool_runtime.compute.repl import PythonREPLTool, SeparateREPL  # slow to import, so left until needed

    place = None if folder is None else expanded(folder).resolve()
    if place and not (full and place.is_dir()):
        raise ValueError(f"Cannot work in {folder}. Name a folder that exists, and add full=True.")
    return PythonREPLTool(
        python_repl=SeparateREPL(full=full, seconds=seconds, folder=place),
        description=DESCRIPTION + (SANDBOX if not full else UNCONFINED if why_unconfinable() else FULL),
        args_schema=PythonCode,
        sanitize_input=False,  # LangChain's clean-up would turn `python_score` into `_score`
        handle_validation_error=explain_arguments,
    )
