"""A PythonREPL that sends its code to another process, and always replies with text that a model can act on."""

import ast
import re
import textwrap
import threading
import warnings
import weakref
from collections.abc import Callable
from contextlib import ExitStack, suppress
from io import StringIO

from pydantic import DirectoryPath, Field, PrivateAttr

from tool_runtime.compute import limits
from tool_runtime.compute.limits import CodeFailed, LostWhileIdle, ProcessLost
from tool_runtime.compute.sandbox import EAGER, Sandbox, may_need_laziness
from tool_runtime.compute.worker import Worker
from tool_runtime.shortening import shorten

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "`langchain-(experimental|community)` is being sunset", DeprecationWarning)
    from langchain_experimental.tools import PythonREPLTool
    from langchain_experimental.utilities import PythonREPL

__all__ = ["PythonREPLTool", "SeparateREPL"]

# Parsing a model's "\d" is no cause for a warning in the student's notebook.
warnings.filterwarnings("ignore", module="<model code>")


class SeparateREPL(PythonREPL):
    """Calls take turns. The process starts at the first, and ends when this object or the program does."""

    full: bool = False
    folder: DirectoryPath | None = None
    seconds: float | None = Field(default=None, gt=0, le=3600)
    _runner: Sandbox | Worker | None = None
    _cleanup: ExitStack = PrivateAttr(default_factory=ExitStack)
    _lock: threading.Lock = PrivateAttr(default_factory=threading.Lock)

    def run(self, command: str, timeout: int | None = None) -> str:
        """Run the code and return its output. `timeout` is LangChain's argument; `seconds` applies."""
        printed = StringIO()

        def write(text: str) -> None:
            if printed.tell() <= 2 * limits.MAX_OUTPUT:
                printed.write(text)

        code = ""
        try:
            code = prepare(command)
            try:
                self._execute(code, write)
            except LostWhileIdle:
                write("[Python had been stopped and was restarted, so earlier variables are lost.]\n")
                self._execute(code, write)
        except (CodeFailed, ProcessLost) as error:
            lost = " Python was restarted, so earlier variables are lost." if isinstance(error, ProcessLost) else ""
            before = f"\nOutput before the error:\n{printed.getvalue()}" if printed.getvalue().strip() else ""
            return _fitted(f"Error: {error}{lost}{before}") + self._caution(code, failed=True)
        result = _fitted(printed.getvalue()) or "The code ran and printed nothing. Use print(...) to see a value."
        return result + self._caution(code, failed=False)

    def _caution(self, code: str, failed: bool) -> str:
        return f"\n{EAGER}" if not self.full and may_need_laziness(code, failed) else ""

    def _execute(self, code: str, write: Callable[[str], None]) -> None:
        with self._lock:
            try:
                if self._runner is None:
                    weakref.finalize(self, self._cleanup.close)
                    start = (self._cleanup, self.seconds or limits.MAX_SECONDS)
                    self._runner = Worker(*start, self.folder) if self.full else Sandbox(*start)
                self._runner.run(code, write)
            except CodeFailed:
                raise
            except BaseException as error:  # an interrupt too: the code must not be left running
                self._runner = None
                self._cleanup.close()
                if isinstance(error, KeyboardInterrupt) or "interrupt" in str(error):
                    limits.lost_at_an_interrupt.set()
                if isinstance(error, OSError | RuntimeError):
                    raise ProcessLost(f"the Python process failed ({error}).") from None
                raise


def prepare(text: str) -> str:
    """Unwrap the code, check its syntax, and make it print the value of its last line, as a notebook does."""
    if len(text) > limits.MAX_CODE:
        raise CodeFailed(f"the code is longer than {limits.MAX_CODE} characters. Send it in parts.")
    text = re.sub(r"\r\n?", "\n", text)
    blocks = re.findall(r"^[ \t]*```[\w \t]*\n(.*?)(?:```|\Z)", text, re.DOTALL | re.MULTILINE)
    inline = re.sub(r"^`+((python3?|py)\s)?", "", text.strip()).rstrip("`")
    code = textwrap.dedent("\n".join(blocks) or (inline if "`" in text else text)).strip()
    # Text agents strip double quotes from both ends of the code, so try putting them back.
    for attempt in (textwrap.dedent(text), code, f'{code}"', f'"{code}', f'"{code}"' if '"' in code else code):
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            return _print_last_value(attempt)
    try:
        return _print_last_value(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise CodeFailed(f"{type(error).__name__}: {error}. Send valid Python and nothing else.") from None


def _print_last_value(code: str) -> str:
    statements = ast.parse(code, "<model code>").body
    if not statements:
        raise CodeFailed("there is no code to run. Send Python, such as print(1 + 1).")
    if not isinstance(last := statements[-1], ast.Expr):
        return code
    lines = code.encode().split(b"\n")  # ast counts columns in bytes
    before = b"\n".join([*lines[: last.lineno - 1], lines[last.lineno - 1][: last.col_offset]]).decode()
    return f"{before}__value = ({ast.get_source_segment(code, last)})\nif __value is not None: print(repr(__value))"


def _fitted(text: str) -> str:
    most = limits.MAX_OUTPUT
    return shorten(text.rstrip(), most, f"\n[Output cut at {most} characters. Print less.]", keep=most)
