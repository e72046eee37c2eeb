"""What the author of a check writes with."""

import re
from collections.abc import Callable, Sequence

from tool_runtime.folding import plain

Judge = Callable[..., str]


class NotDone(Exception):
    """The answer is still the starter."""


class Hint(Exception):
    """The answer is wrong; the message says what happened and what to try."""


def exercise(label: str, hints: Sequence[str] = ()) -> Callable[[Judge], Judge]:
    """Make a function the check of the exercise with this label, such as "04.1".

    The function tries the student's answer, and returns a sentence on what worked. It should never call the student's
    own model, so that a check is free and gives the same verdict every time. Until the answer passes, a student can
    open the `hints` one after another.
    """
    if not isinstance(label, str) or not label.strip():
        raise TypeError('exercise needs a label in brackets and quotes, as in @exercise("lab.1")')

    def mark(judge: Judge) -> Judge:
        vars(judge).update(exercise=label, hints=[hints] if isinstance(hints, str) else [*hints])
        return judge

    return mark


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


def claims(description: str) -> str:
    """What a description says that a tool does, in plain lower case: all but the clauses that deny something."""
    return re.sub(
        r"(?:\b(?:not|never|no|cannot|except|unlike|nao|nunca|rather than)\b|n't\b)[^.;:()\n]*", " ", plain(description)
    )
