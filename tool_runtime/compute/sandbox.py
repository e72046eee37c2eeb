"""Run code in Monty, a small Python interpreter that has no way to reach files, the network or the environment."""

import ast
import builtins
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime

from tool_runtime.compute import limits
from tool_runtime.compute.limits import CodeFailed, LostWhileIdle, ProcessLost

MAX_HOST_CALLS = 20_000  # sleeps, unknown names and refused file calls, over the life of one process
USE_FULL = "python_repl(full=True) gives ordinary Python, with its packages."
# Monty reports a missing module, built-in or method just as it reports a mistake in the code.
MAYBE_MISSING = (ImportError, NameError, SyntaxError, AttributeError, TypeError, OSError, RuntimeError)
EAGER = (
    "Note: in this sandbox, a generator expression, zip, enumerate or reversed makes its whole list at once, and is "
    "never used up. Real Python may give another result. Use a for loop to be sure."
)


def may_need_laziness(code: str, failed: bool) -> bool:
    """Could it matter that Monty is eager? It cannot where the items are all used at once, and nothing goes wrong."""
    for parent in ast.walk(ast.parse(code)):
        keeps = isinstance(parent, ast.Assign | ast.AnnAssign | ast.NamedExpr | ast.Return | ast.Lambda)
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.GeneratorExp):
                if keeps or failed or (_called(parent) in ("any", "all") and _called(node.elt)):
                    return True
            elif keeps and _called(node) in ("zip", "enumerate", "reversed"):
                return True
    return False


def _called(node: ast.AST) -> str:
    return getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""


class Sandbox:
    """One Monty process. Closing `cleanup` ends it."""

    def __init__(self, cleanup: ExitStack, seconds: float) -> None:
        self.seconds = seconds
        try:
            from pydantic_monty import Monty

            pool = Monty(min_processes=0, max_processes=1, checkout_timeout=30, request_timeout=self.seconds + 2)
            cleanup.enter_context(pool)
        except (ImportError, FileNotFoundError):
            problem = "the sandbox (pydantic-monty) is not installed; there is none for Windows on ARM."
            raise CodeFailed(f"{problem} {USE_FULL}") from None
        offset = datetime.now().astimezone().utcoffset()
        session = pool.checkout(
            limits={
                "max_feed_duration_secs": self.seconds,
                "max_total_sleep_secs": self.seconds,
                "max_memory": limits.SANDBOX_MEGABYTES * 2**20,
                "max_suspensions": MAX_HOST_CALLS,
            },
            os_policy={
                "timezone": {"offset_seconds": int(offset.total_seconds()) if offset else 0},
                "sleep_system_max": float("inf"),  # refuse a long sleep; the default would shorten it silently
            },
        )
        self.session = cleanup.enter_context(session)

    def run(self, code: str, write: Callable[[str], None]) -> None:
        from pydantic_monty import MontyError, MontyRuntimeError, MontySyntaxError

        try:
            self.session.feed_run(code, print_callback=lambda _stream, text: write(text))
        except (MontyRuntimeError, MontySyntaxError) as error:
            cause = error.exception()
            if isinstance(cause, TimeoutError):
                raise ProcessLost(f"the code passed the time limit of {self.seconds:g} seconds.") from None
            if isinstance(cause, MemoryError):
                raise ProcessLost(f"the code passed the memory limit of {limits.SANDBOX_MEGABYTES} MB.") from None
            if str(cause).startswith("suspension limit"):
                raise ProcessLost(f"the code passed the limit of {MAX_HOST_CALLS} system calls.") from None
            message = error.display("type-msg") + "".join(f" (line {frame.line})" for frame in error.traceback()[-1:])
            typo = isinstance(cause, NameError) and not any(f"'{name}'" in message for name in dir(builtins))
            if isinstance(cause, MAYBE_MISSING) and not isinstance(cause, RecursionError) and not typo:
                message += (
                    "\nIf the code is right, the sandbox cannot run it: it has only part of Python, and no files, "
                    f"network, input() or installed packages. Try plainer code. {USE_FULL}"
                )
            raise CodeFailed(message) from None
        except MontyError as error:
            if "while sending a request" in str(error):  # Ctrl-C, or Jupyter's stop button, reaches an idle Monty too.
                raise LostWhileIdle(f"the sandbox had stopped ({error}).") from None
            why = "at an interrupt" if "SIGINT" in str(error) else "probably at its time or memory limit"
            raise ProcessLost(f"the sandbox stopped, {why} ({error}).") from None
