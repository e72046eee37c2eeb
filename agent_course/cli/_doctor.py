"""`agent-course doctor`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from agent_course.workspace.doctor import Finding


def doctor() -> None:
    """Check the set-up, and say how to fix what is wrong.

    With a real model, this sends it one short request.
    """
    from agent_course.workspace.doctor import examine

    failures = 0
    for name, finding in examine(Grading=_check_grading):
        print(f"{'FAIL' if finding.fix else 'ok':<5} {name:<15} {finding.text}".replace("\n", "\n" + " " * 22))
        if finding.fix:
            failures += 1
            print(f"{'':<21} Fix: {finding.fix}")
    print(f"\n{failures} to fix. Then run the doctor again." if failures else "\nEverything is ready.")
    raise typer.Exit(1 if failures else 0)


def _check_grading() -> "Iterator[Finding]":
    """It is never a failure, since a student needs none of it."""
    from agent_course.grading.sandbox.probe import gap_here
    from agent_course.workspace.doctor import Finding

    if reason := gap_here():
        yield Finding(f"not confined here: {reason}. Only grade needs it. On Windows, grade inside WSL")
    else:
        yield Finding("confined: a test notebook could reach no other folder, and no network")
