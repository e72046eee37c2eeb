"""`check`: try a student's answer to an exercise, and say how it went."""

import inspect
import traceback
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from agent_course._short_errors import MISSING
from agent_course._templates import macros
from agent_course.exercises._authoring import Hint, NotDone
from agent_course.exercises._finding import find, mistake_in, place_in

RESULT_TYPE = "application/vnd.agent-course.check+json"
RESULT_VERSION = 1

Status = Literal["passed", "failed", "not_done"]
_WORDS = {"passed": "passed", "failed": "not right yet", "not_done": "not done yet"}


@dataclass(frozen=True)
class CheckResult:
    """The verdict on one exercise. It is true when the exercise passed."""

    exercise: str
    status: Status
    message: str

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return f"Exercise {self.exercise}: {_WORDS[self.status]}. {self.message}"

    def _ipython_display_(self) -> None:
        """Nothing: `check` has shown the verdict already, wherever in the cell it was called."""


def check(exercise: str, *answers: Any) -> CheckResult:
    """Try an answer, show feedback and return the verdict. A wrong answer never raises, so Run All carries on."""
    judge = find(exercise)
    try:
        inspect.signature(judge).bind(*answers)
    except TypeError:
        wanted = ", ".join(inspect.signature(judge).parameters)
        result = CheckResult(exercise, "failed", f'Call it like this: check("{exercise}", {wanted}).')
    else:
        result = CheckResult(exercise, *_verdict(judge, answers))
    for listener in listeners:
        listener(result)
    return result


def _verdict(judge: Callable[..., str], answers: tuple[Any, ...]) -> tuple[Status, str]:
    try:
        if any(answer is ... or answer is None for answer in answers):
            raise NotDone
        return "passed", str(judge(*answers) or "Well done.")
    except (NotDone, NotImplementedError) as unfinished:
        return "not_done", str(unfinished) or "Replace the ... with your answer, then run the cell again."
    except Hint as hint:
        return "failed", str(hint)
    except Exception as error:  # The student's code may raise anything.
        file = inspect.unwrap(judge).__code__.co_filename
        is_checks_own = traceback.extract_tb(error.__traceback__)[-1].filename == file
        if is_checks_own and isinstance(error, NameError | ImportError):
            return "not_done", mistake_in(file, error)
        if type(error) is NameError:
            return "not_done", f"Your answer could not be tried: {error}. {MISSING}"
        detail = " ".join(str(error).split())[:300]
        where = f"It was raised in {place_in(file, error)}." if is_checks_own else "Run it in a new cell to see where."
        return "failed", f"Trying your answer raised {type(error).__name__}: {detail}. {where}"


def _show(result: CheckResult) -> None:
    from IPython import get_ipython
    from IPython.display import display

    if get_ipython() is None:
        print(result)
        return
    hints = [] if result.passed else vars(find(result.exercise)).get("hints", [])
    html = str(macros("notes").verdict(result, _WORDS[result.status], hints))
    record = {"version": RESULT_VERSION, **asdict(result), "passed": result.passed}
    display({"text/plain": str(result), "text/html": html, RESULT_TYPE: record}, raw=True)


listeners: list[Callable[[CheckResult], None]] = [_show]  # Each is told every verdict.
