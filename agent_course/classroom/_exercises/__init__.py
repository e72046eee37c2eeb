"""One module per lesson. `lesson_04.exercise_1(answer)` checks exercise "04.1".

An exercise function tries the student's answer and returns a sentence on what worked. It raises `Hint` to name a
mistake, and `NotDone` when the answer is still the starter. It never calls the student's own model, so a check is free
and gives the same verdict every time.
"""


class NotDone(Exception):
    """The answer is still the starter."""


class Hint(Exception):
    """The answer is wrong; the message says what happened and what to try."""


def expect(condition: object, hint: str) -> None:
    """Stop the check with this hint unless the condition holds."""
    if not condition:
        raise Hint(hint)


def attempted(*values: object) -> None:
    """Stop the check as "not done yet" if a value is what a starter leaves behind: `...` or nothing."""
    if any(value is ... or value is None for value in values):
        raise NotDone
