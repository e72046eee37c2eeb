"""`agent-course run`."""

from pathlib import Path
from typing import Annotated

import typer

from agent_course.workspace.course import find_notebooks


def run(
    lessons: Annotated[
        list[str] | None,
        typer.Argument(help="Lesson numbers, the word solutions, or paths. Leave out to run every lesson."),
    ] = None,
    save: Annotated[bool, typer.Option("--save", help="Write the outputs into each notebook that passes.")] = False,
) -> None:
    """Run lessons from top to bottom, each in a fresh kernel."""
    paths = find_notebooks(lessons or [])
    live = _prepare_model()
    passed = sum(_run_one(path, f"[{number}/{len(paths)}]", save, live) for number, path in enumerate(paths, 1))
    print(f"{passed} of {len(paths)} passed.")
    raise typer.Exit(0 if passed == len(paths) else 1)


def _run_one(path: Path, counter: str, save: bool, live: bool) -> bool:
    from agent_course.workspace.notebooks import REAL_MODEL_SECONDS, TIMEOUT_SECONDS, run_notebook, save_run

    def tick(number: int, total: int) -> None:
        print("." * (number * 20 // total - (number - 1) * 20 // total), end="", flush=True)

    name = f"solutions/{path.stem}" if path.parent.name == "solutions" else path.stem
    print(f"{counter} {name:<34} ", end="", flush=True)
    result = run_notebook(path, timeout=REAL_MODEL_SECONDS if live else TIMEOUT_SECONDS, on_cell=tick)
    if error := result.error or (path.parent.name == "solutions" and "\n    ".join(result.unpassed)):
        print(f" FAILED{', not saved' if save else ''}\n    {error}")
        return False
    if save:
        try:
            save_run(result, path)
        except OSError as problem:
            print(f" FAILED\n    It ran, but cannot be saved: {problem.strerror}. Check that you can write to {path}.")
            return False
    print(f" ok, {result.seconds:.1f} s{', saved' if save else ''}")
    return True


def _prepare_model() -> bool:
    """Install here, where the size and the progress can be seen. Returns whether a real model will answer."""
    from agent_course.models.providers import choose_model, prepared
    from agent_course.settings import SettingsError

    try:
        choice = choose_model()
    except SettingsError:  # A notebook may need no model. A cell that does will say what is wrong.
        return False
    return prepared(choice).live
