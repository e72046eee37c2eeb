"""`check`: try a student's answer to an exercise, and say how it went."""

import inspect
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from html import escape
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, Literal

from agent_course.classroom import _exercises
from agent_course.classroom._exercises import Hint, NotDone, attempted

RESULT_TYPE = "application/vnd.agent-course.check+json"
RESULT_VERSION = 1

Status = Literal["passed", "failed", "not_done"]
_LOOK = {
    "passed": ("\N{CHECK MARK}", "passed", "#2e8b57"),
    "failed": ("\N{BALLOT X}", "not right yet", "#d9730d"),
    "not_done": ("\N{WHITE CIRCLE}", "not done yet", "#888888"),
}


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
        return f"Exercise {self.exercise}: {_LOOK[self.status][1]}. {self.message}"

    def _ipython_display_(self) -> None:
        """Nothing: `check` has shown the verdict already, wherever in the cell it was called."""


def check(exercise: str, *answers: Any) -> CheckResult:
    """Try an answer, show feedback and return the verdict. A wrong answer never raises, so Run All carries on."""
    judge = _find(exercise)
    try:
        inspect.signature(judge).bind(*answers)
    except TypeError:
        wanted = ", ".join(inspect.signature(judge).parameters)
        result = CheckResult(exercise, "failed", f'Call it like this: check("{exercise}", {wanted}).')
    else:
        result = CheckResult(exercise, *_verdict(judge, answers))
    _show(result)
    return result


def exercises() -> dict[str, Callable[..., str]]:
    """Every exercise in the course, by its label."""
    found = {}
    for module in iter_modules(_exercises.__path__):
        if module.name.startswith("lesson_"):
            found.update(_lesson_exercises(module.name.removeprefix("lesson_")))
    return found


def _lesson_exercises(lesson: str) -> dict[str, Callable[..., str]]:
    names = vars(import_module(f"{_exercises.__name__}.lesson_{lesson}"))
    return {f"{lesson}.{name[9:]}": judge for name, judge in names.items() if re.fullmatch(r"exercise_\d+", name)}


def _find(exercise: str) -> Callable[..., str]:
    lesson = str(exercise).partition(".")[0]
    known = any(module.name == f"lesson_{lesson}" for module in iter_modules(_exercises.__path__))
    judges = _lesson_exercises(lesson) if known else exercises()
    if exercise not in judges:
        raise ValueError(f"There is no exercise {exercise!r}. Use one of these, in quotes: {', '.join(judges)}.")
    return judges[exercise]


def _verdict(judge: Callable[..., str], answers: tuple[Any, ...]) -> tuple[Status, str]:
    try:
        attempted(*answers)
        return "passed", judge(*answers)
    except (NotDone, NotImplementedError) as unfinished:
        return "not_done", str(unfinished) or "Replace the ... with your answer, then run the cell again."
    except Hint as hint:
        return "failed", str(hint)
    except Exception as error:  # The student's code may raise anything.
        detail = " ".join(str(error).split())[:300]
        return (
            "failed",
            f"Trying your answer raised {type(error).__name__}: {detail}. Run it in a new cell to see where.",
        )


def _show(result: CheckResult) -> None:
    from IPython import get_ipython
    from IPython.display import display

    if get_ipython() is None:
        print(result)
        return
    sign, words, colour = _LOOK[result.status]
    html = (
        f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {colour};padding:4px 10px">'
        f"<b>{sign} Exercise {escape(result.exercise)}: {words}.</b> {escape(result.message)}</div>"
    )
    record = {"version": RESULT_VERSION, **asdict(result), "passed": result.passed}
    display({"text/plain": str(result), "text/html": html, RESULT_TYPE: record}, raw=True)
