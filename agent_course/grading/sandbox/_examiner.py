"""What `check` is during grading: it reports each verdict, and finds the answers whose check never ran."""

import hashlib
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import agent_course
from agent_course import exercises
from agent_course.exercises import MISTAKE, CheckResult, Exercise, draw, judge, load
from agent_course.grading.sandbox._seal import Seal, Wrong
from agent_course.grading.sandbox.job import MAX_ANSWER_CHARS, MAX_ERROR_CHARS, MAX_MESSAGE_CHARS, Channel, Job

# What a student's own computer may have had, and grading lacks: a keyboard, a package, a file or the network.
LACKS = (EOFError, ModuleNotFoundError, OSError)
_A_LACK = re.compile(r"\b(EOF|ModuleNotFound|FileNotFound|Permission|OS|Connection|URL)Error\b.*")

Run = Callable[[str], list[BaseException]]


class Examiner:
    def __init__(self, job: Job, channel: Channel, course: Path) -> None:
        self._calls, self._channel = job.calls, channel
        # The same work gets the same values, and no student can know theirs beforehand.
        self._seed = hashlib.sha256(json.dumps(job.cells).encode()).hexdigest()
        draw.seed(self._seed)
        self._checks: dict[str, list[Exercise]] = {}
        for name, source in job.checks.items():
            for each in load(course / name, source):
                self._checks.setdefault(each.label, []).append(each)
        self._judged: dict[str, str] = {}  # The status of each exercise so far.
        self._lines: dict[str, str] = {}  # The student's own check(...), even in a comment.
        self._is_finishing = False
        self._lack = ""  # The first error that grading itself may have caused.
        self._trap = {label: not self._passes_a_wrong_answer(label) for label in self._calls}
        for module in (agent_course, exercises, sys.modules[judge.__module__]):
            vars(module).update(check=self.check)
        self._seal = Seal()

    def check(self, exercise: str, *answers: Any) -> CheckResult:
        if not isinstance(exercise, str) or exercise not in self._calls:
            return CheckResult(exercise, "not_done", "This exercise is not being marked.")
        self._report_tampering()
        result = self._judge(exercise, answers)
        if self._is_finishing and exercise in self._judged and not result.passed:
            return result  # Its names may belong to a later exercise by now.
        self._judged[exercise] = result.status
        if result.message.startswith(MISTAKE):
            doubt = result.message
        elif lack := _A_LACK.search(result.message):  # A check may have caught it.
            doubt = f"its answer raised {lack[0][:MAX_ERROR_CHARS]}"
        else:
            doubt = self._lack if isinstance(result.error, NameError) else ""
        message, answer = result.message[:MAX_MESSAGE_CHARS], result.answer[:MAX_ANSWER_CHARS]
        self._channel.send("verdict", exercise, result.status, message, answer, doubt)
        if result.passed:
            self._report_tampering(exercise)
        return result

    def after_cell(self, number: int, source: str, errors: list[BaseException], run: Run) -> None:
        for error in errors[:1]:
            self._channel.send("error", number, _described(error))
        lack = next((f"cell {number} raised {_described(each)}" for each in errors if isinstance(each, LACKS)), "")
        self._lack = self._lack or lack
        for label in self._calls:
            if line := re.search(rf"""\bcheck\(\s*["']{re.escape(label)}["'].*""", source):
                self._lines[label] = line[0]
                self._call(label, (None,), run)
                if lack:
                    self._channel.send("doubt", label, lack)

    def finish(self, run: Run) -> None:
        """An answer, or a name that it needs, may stand below its check."""
        self._is_finishing = True
        for label in self._calls:
            if self._calls[label]:
                self._call(label, (None, "not_done", "failed"), run)
            if label not in self._judged and self._lack:
                self._channel.send("doubt", label, self._lack)
        self._report_tampering(*self._calls)

    def _call(self, label: str, statuses: tuple[str | None, ...], run: Run) -> None:
        """With one of these statuses, run the check: as the student had it, or else as the lesson has it."""
        for call in filter(None, [self._lines.get(label), self._calls[label]]):
            if (before := self._judged.get(label)) in statuses:
                sys.modules["__main__"].__dict__.update(_check=self.check)
                run(f"_{call}")
                if self._judged.get(label) != before:
                    self._channel.send("called", label)

    def _judge(self, label: str, answers: tuple[Any, ...]) -> CheckResult:
        """The verdict of the first of its checks that does not pass."""
        draw.seed(f"{self._seed} {label}")
        for each in self._checks[label]:
            if not (result := judge(each, answers)).passed:
                break
        return result

    def _passes_a_wrong_answer(self, label: str) -> bool:
        return self._judge(label, Wrong.answers_for(self._checks[label][0])).passed

    def _report_tampering(self, *labels: str) -> None:
        """A check that passed the wrong answer even before the first cell is merely weak, and proves nothing."""
        if changed := self._seal.broken():
            self._channel.send("tampered", f"it replaced {changed}")
        for label in labels:
            if self._trap[label] and self._passes_a_wrong_answer(label):
                self._channel.send("tampered", f"after its cells, the check of {label} passes a wrong answer")


def _described(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:MAX_ERROR_CHARS]
