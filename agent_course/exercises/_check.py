"""`check`: try a student's answer to an exercise, and say how it went."""

import inspect
import linecache
import sysconfig
from dataclasses import dataclass, field
from typing import Any, Literal

from agent_course.exercises._authoring import Exercise, Hint, NotDone, NotJudged, attempted
from agent_course.exercises._finding import locate, mistake_in
from agent_course.notebook import traces
from agent_course.notebook.advice import MISSING, advice_for
from agent_course.templates import macros
from agent_course.text import one_line
from agent_course.text.commands import CHECKOUT
from agent_course.text.editions import translated
from tool_runtime.paths import COURSE
from tool_runtime.user_code import last_frame

RESULT_TYPE = "application/vnd.agent-course.check+json"
RESULT_VERSION = 1
_RECORDED = ("exercise", "status", "message", "passed")
_KIT = [str(CHECKOUT / name) for name in ("agent_course", "helpers", "tool_runtime")] + [str(COURSE / "helpers")]

Status = Literal["passed", "failed", "not_done", "not_judged"]
_WORDS = {
    "passed": "passed",
    "failed": "not right yet",
    "not_done": "not done yet",
    "not_judged": "answered, not judged",
}


@dataclass(frozen=True)
class CheckResult:
    """The verdict on one exercise. It is true when the exercise passed."""

    exercise: str
    status: Status
    message: str
    answer: str = field(default="", repr=False)  # The text that was not judged.
    error: Exception | None = field(default=None, repr=False, compare=False)  # What trying the answer raised.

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
    path, found = locate(exercise)
    _show(result := judge(found, answers), found.hints, path.stem)
    return result


def judge(exercise: Exercise, answers: tuple[Any, ...]) -> CheckResult:
    label, signature = exercise.label, inspect.signature(exercise.judge)
    try:
        signature.bind(*answers)
    except TypeError:
        return CheckResult(label, "failed", f'Call it like this: check("{label}", {", ".join(signature.parameters)}).')
    try:
        if any(answer is ... or answer is None for answer in answers):
            raise NotDone
        attempted(*answers)
        with traces.paused():
            return CheckResult(label, "passed", str(exercise.judge(*answers) or "Well done."))
    except (NotDone, NotImplementedError) as unfinished:
        message = str(unfinished) or "Replace the ... with your answer, then run the cell again."
        return CheckResult(label, "not_done", message)
    except NotJudged as prose:
        return CheckResult(label, "not_judged", str(prose), prose.answer)
    except Hint as hint:
        return CheckResult(label, "failed", str(hint))
    except Exception as error:  # The student's code may raise anything.
        status, message = _explained(error, inspect.unwrap(exercise.judge).__code__.co_filename)
        return CheckResult(label, status, message, error=error)


def _explained(error: Exception, checks: str) -> tuple[Status, str]:
    """Say whose line raised: the student's own, or the check's, on an answer of a kind that it did not expect."""
    if (last := last_frame(error)) and last.filename == checks and isinstance(error, NameError | ImportError):
        return "not_done", mistake_in(checks, error)
    if type(error) is NameError:
        return "not_done", f"Your answer could not be tried: {error}. {MISSING}"
    what = f"{type(error).__name__}: {one_line(str(error), 200)}"
    advice = f" {advice_for(error)}".rstrip()
    not_theirs = (checks, sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), *_KIT, "<frozen")
    if theirs := last_frame(error, lambda file: not file.startswith(not_theirs) and linecache.getlines(file)):
        line = f"the line `{theirs.line:.100}`"
        return "failed", f"Your code should give a result, but {line} stopped with {what}.{advice}"
    return "failed", (
        "Your answer does not have the form that the exercise asks for. Compare its name, its arguments and what it "
        f"returns with the exercise's text. Python said {what}.{advice}"
    )


def _show(result: CheckResult, hints: tuple[str, ...], lesson: str) -> None:
    """In the notebook's language. The record stays in English, for programs."""
    from IPython import get_ipython
    from IPython.display import display

    title = translated(f"Exercise {result.exercise}: {_WORDS[result.status]}.")
    message = translated(result.message, lesson)
    if get_ipython() is None:
        print(title, message)
        return
    steps = [(translated(f"Hint {n} of {len(hints)}"), translated(hint, lesson)) for n, hint in enumerate(hints, 1)]
    html = str(macros("notes").verdict(result.status, title, message, [] if result.passed else steps))
    record = {"version": RESULT_VERSION} | {name: getattr(result, name) for name in _RECORDED}
    display({"text/plain": f"{title} {message}", "text/html": html, RESULT_TYPE: record}, raw=True)
