"""A trace or a tool may catch a model's failure and let a notebook go on. Whoever runs that notebook has to know."""

import os
from pathlib import Path

VARIABLE = "_COURSE_FAILURES_TO"


def note_failure(problem: object) -> None:
    if log := os.environ.get(VARIABLE):
        with Path(log).open("a", encoding="utf-8", errors="backslashreplace") as file:
            print(problem, file=file)
