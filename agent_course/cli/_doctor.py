"""`agent-course doctor`."""

import typer


def doctor() -> None:
    """Check the set-up, and say how to fix what is wrong.

    With a real model, this sends it one short request.
    """
    from agent_course.workspace.doctor import examine

    failures = 0
    for name, finding in examine():
        print(f"{'FAIL' if finding.fix else 'ok':<5} {name:<15} {finding.text}".replace("\n", "\n" + " " * 22))
        if finding.fix:
            failures += 1
            print(f"{'':<21} Fix: {finding.fix}")
    print(f"\n{failures} to fix. Then run the doctor again." if failures else "\nEverything is ready.")
    raise typer.Exit(1 if failures else 0)
