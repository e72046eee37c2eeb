"""What the author of a check writes with."""

from collections.abc import Callable

Judge = Callable[..., str]


class NotDone(Exception):
    """The answer is still the starter."""


class Hint(Exception):
    """The answer is wrong; the message says what happened and what to try."""


def exercise(label: str) -> Callable[[Judge], Judge]:
    """Make a function the check of the exercise with this label, such as "04.1".

    The function tries the student's answer, and returns a sentence on what worked. It should never call the student's
    own model, so that a check is free and gives the same verdict every time.
    """

    def mark(judge: Judge) -> Judge:
        vars(judge)["exercise"] = label
        return judge

    return mark


def expect(condition: object, hint: str) -> None:
    """Stop the check with this hint unless the condition holds."""
    if not condition:
        raise Hint(hint)


def attempted(*values: object) -> None:
    """Stop the check as "not done yet" if a value is what a starter leaves behind: `...` or nothing."""
    if any(value is ... or value is None for value in values):
        raise NotDone
