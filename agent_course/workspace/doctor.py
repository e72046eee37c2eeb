"""Check the set-up by using each part of it. Each check does its own importing, since any package may be broken."""

import os
import platform
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from agent_course.settings import ModelChoice, SettingsError, env_problems, load_env
from agent_course.text import count, visible
from agent_course.text.commands import reinstall
from agent_course.text.redaction import Redactor
from agent_course.workspace.course import CHECKOUT, CourseError, course_root, first_lesson, lessons, read_notebook
from tool_runtime.errors import Explained

PROBE_SECONDS = 90
RESTORE = "Copy it from a fresh download of the course."


@dataclass(frozen=True)
class Finding:
    text: str
    fix: str = ""  # Empty when all is well.


def check_python() -> Iterator[Finding]:
    yield Finding(f"{platform.python_version()} at {sys.executable}")


def check_packages(pins_file: Path = CHECKOUT / "requirements.txt") -> Iterator[Finding]:
    from packaging.requirements import Requirement

    needed = [Requirement(line) for line in metadata.requires("agent-course") or []]
    lines = pins_file.read_text(encoding="utf-8").splitlines() if pins_file.is_file() else []
    pinned = [Requirement(line) for line in lines if line[:1].isalnum()]
    faults, count = {}, 0
    for wanted in [*needed, *pinned]:
        if wanted.marker and not wanted.marker.evaluate({"extra": ""}):
            continue
        try:
            version = metadata.version(wanted.name)
        except metadata.PackageNotFoundError:
            if wanted in needed:  # The pins also list packages that only the tests use.
                faults[wanted.name] = "is missing"
            continue
        count += 1 if wanted in (pinned or needed) else 0
        if not wanted.specifier.contains(version, prereleases=True):
            faults[wanted.name] = f"is {version}, not {str(wanted.specifier).removeprefix('==')}"
    if faults:
        yield Finding("; ".join(f"{name} {fault}" for name, fault in faults.items()), reinstall())
    else:
        yield Finding(f"{count} match the pins" if pinned else f"{count} required packages are installed")


def check_kernel() -> Iterator[Finding]:
    import nbformat

    from agent_course.workspace.notebooks import run_notebook

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "probe.ipynb")
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("import agent_course")]), path)
        result = run_notebook(path, timeout=PROBE_SECONDS)
    fix = f"Let Python through your firewall for connections within this computer. Failing that: {reinstall()}"
    yield Finding(result.error, fix) if result.error else Finding("starts, and can import the course")


def check_notebooks() -> Iterator[Finding]:

    from agent_course.exercises import mistakes

    try:
        root, paths = course_root(), lessons()
    except CourseError as problem:
        yield Finding("no course folder", str(problem))
        return
    faults = [] if (root / first_lesson(root)).is_file() else [Finding(f"{first_lesson(root)} is missing", RESTORE)]
    for path in paths:
        try:
            read_notebook(path)
        except CourseError:
            faults.append(Finding(f"{path.name} cannot be read as a notebook", RESTORE))
    faults += [Finding("a file of checks cannot be loaded", mistake) for mistake in mistakes()]
    if not os.access(root / "notebooks", os.W_OK):
        faults.append(Finding("your work cannot be saved here", "Copy the course into your home folder."))
    yield from faults or [Finding(f"{len(paths)} in {root / 'notebooks'}")]


def check_settings() -> Iterator[Finding]:
    if problems := env_problems():
        yield from (Finding("a setting needs attention", problem) for problem in problems)
    else:
        path = load_env()
        yield Finding(f"read from {path}" if path else "no .env file; you need one only for a real model")


def check_model() -> Iterator[Finding]:
    from agent_course.models.providers import PROVIDERS, choose_model

    try:
        choice = choose_model()
    except SettingsError as problem:
        yield Finding("none can be chosen", str(problem))
        return
    provider = PROVIDERS[choice.kind]
    try:
        if state := provider.diagnose(choice):
            yield Finding(f"{choice.label} {state}")
    except SettingsError as problem:
        yield Finding(f"{choice.label} cannot be used", str(problem))
        return
    if provider.probe is not None:
        yield _probe(choice, provider.probe)


def _probe(choice: ModelChoice, limits: dict) -> Finding:
    from agent_course.models.loading import connect
    from helpers.tools import multiply

    label = choice.label
    try:
        reply = connect(choice, max_retries=0, **limits).bind_tools([multiply]).invoke("Multiply 1234 by 5678.")
    except Explained as problem:
        return Finding(f"{label} did not answer", str(problem))
    except Exception as problem:
        cause, explained, rest = str(problem).partition("\nNext: ")
        if explained:
            step, _, details = rest.partition("\nDetails: ")
            return Finding(f"did not answer: {cause} ({details})", step)
        fix = "Check the key, model and address in .env (see docs/models.md), or go on with COURSE_MODEL=practice."
        return Finding(f"{label} did not answer: {problem}", fix if choice.live else reinstall())
    if any(call["name"] == multiply.name for call in reply.tool_calls):
        return Finding(f"{label} made a tool call")
    fix = "Set COURSE_MODEL in .env to a model that supports tool calling, or to practice."
    return Finding(f"{label} replied, but did not call the tool it was given", fix)


def check_local_model() -> Iterator[Finding]:
    from agent_course.models.local.back_end import loaded
    from agent_course.models.local.store import summary

    yield Finding(summary())
    if back_end := loaded():  # If the local model is the chosen one, check_model has just started it.
        yield Finding(back_end.description, back_end.fix)


def check_school() -> Iterator[Finding]:
    from helpers.school import DataError, School

    try:
        load_env()
        school = School.load()
    except (DataError, SettingsError) as problem:
        yield Finding("its tables cannot be read", str(problem))
        return
    size = f"{count(len(school.students), 'student')} and {count(len(school.subjects), 'subject')}"
    table = school.preview(3, 4).to_string().splitlines() if school.subjects and not school.is_sample else []
    lines = [f"{size} in {'the sample school' if school.is_sample else school.folder}", *table, *school.notes]
    yield Finding("\n".join(map(visible, lines)))


def check_sandbox() -> Iterator[Finding]:
    from helpers.tools import python_repl

    printed = python_repl().invoke("sum(range(5))")
    fix = f"{reinstall()} On Windows for ARM, use the x64 build of Python."
    yield Finding("runs code") if printed == "10" else Finding(printed, fix)


def check_lookups() -> Iterator[Finding]:
    from agent_course.startup import setup
    from tool_runtime import lookups

    try:
        setup(quiet=True)
        live = lookups.mode() == "live"
    except ValueError as problem:
        yield Finding("the mode cannot be worked out", str(problem))
        return
    yield Finding("live: Wikipedia and the web (not contacted now)" if live else "offline: the course's samples")


CHECKS: dict[str, Callable[[], Iterator[Finding]]] = {
    "Python": check_python,
    "Packages": check_packages,
    "Kernel": check_kernel,
    "Lessons": check_notebooks,
    "Settings": check_settings,
    "Model": check_model,
    "Local model": check_local_model,
    "School": check_school,
    "Python sandbox": check_sandbox,
    "Look-ups": check_lookups,
}


def examine(**more: Callable[[], Iterator[Finding]]) -> Iterator[tuple[str, Finding]]:
    """Each check's findings, as they come. A check that crashes is a failure, and the rest still run."""
    for name, check in (CHECKS | more).items():
        try:
            findings = list(check())
        except Exception as problem:
            findings = [Finding(f"{type(problem).__name__}: {problem}", reinstall())]
        hide = Redactor().hide  # People paste this report when they ask for help. A check may have just read .env.
        yield from ((name, Finding(hide(each.text), hide(each.fix))) for each in findings)
