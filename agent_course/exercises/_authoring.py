"""What the author of a check writes with."""

import math
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tool_runtime.folding import plain

Judge = Callable[..., str]

draw = random.Random()  # For a check's values. They differ at each try; `grade` seeds it, so that a regrade agrees.


@dataclass(frozen=True)
class Exercise:
    label: str
    judge: Judge
    points: float
    hints: tuple[str, ...] = ()
    is_written: bool = False


declared: list[Exercise] = []  # By the file of checks that is being loaded.


class NotDone(Exception):
    """The answer is still the starter."""


class Hint(Exception):
    """The answer is wrong; the message says what happened and what to try."""


class NotJudged(Exception):
    """Only a person can tell whether this text is right. `grade` puts it on the instructor's sheet."""

    def __init__(self, message: str, answer: str) -> None:
        super().__init__(message)
        self.answer = answer


def exercise(label: str, hints: Sequence[str] = (), *, points: float = 1) -> Callable[[Judge], Judge]:
    """Make a function the check of the exercise with this label, such as "04.1".

    The function tries the student's answer, and returns a sentence on what worked. It should never call the student's
    own model, so that a check is free and needs no key. Until the answer passes, a student can open the `hints` one
    after another.
    """
    _require(label, points)

    def declare(judge: Judge) -> Judge:
        declared.append(Exercise(label, judge, points, (hints,) if isinstance(hints, str) else (*hints,)))
        return judge

    return declare


def written(label: str, *, points: float = 1, compare_with: str = "") -> None:
    """Set a question that is answered in words, and that a person marks.

    A student who has answered is shown `compare_with`, a model answer. So give it only where `points` is 0.
    """
    _require(label, points)

    def judge(answer: object) -> str:
        expect(isinstance(answer, str), f"Write your answer as text, in quotes. You gave {answer!r:.60}.")
        if not str(answer).strip(" \t\r\n.…"):
            raise NotDone
        then = "Your instructor will mark it." if points else "No program can judge an answer in words."
        raise NotJudged(
            f"{then} Compare yours with this one: {compare_with}" if compare_with else then, str(answer).strip()
        )

    declared.append(Exercise(label, judge, points, is_written=True))


def _require(label: object, points: object) -> None:
    if not isinstance(label, str) or not label.strip():
        raise TypeError('exercise needs a label in brackets and quotes, as in @exercise("lab.1")')
    if not isinstance(points, int | float) or not 0 <= points < math.inf:
        raise TypeError(f"points must be a number, 0 or more, and is {points!r}")


def expect(condition: object, hint: str) -> None:
    """Stop the check with this hint unless the condition holds."""
    if not condition:
        raise Hint(hint)


def attempted(*results: object) -> None:
    """Stop the check if the student's function gave back the starter's `...`, or nothing."""
    if any(result is ... for result in results):
        raise NotDone
    if any(result is None for result in results):
        raise Hint("Your function returned nothing. End it with return. (print and a list's .sort() both give None.)")
    if any((result == object()) is True for result in results):
        raise Hint("Your answer says that it is equal to anything. Give the value itself.")


def claims(description: str) -> str:
    """What a description says that a tool does, in plain lower case: all but the clauses that deny something."""
    return re.sub(
        r"(?:\b(?:not|never|no|cannot|except|unlike|nao|nunca|rather than)\b|n't\b)[^.;:()\n]*", " ", plain(description)
    )
