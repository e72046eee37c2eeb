"""setup(): the first cell of every lesson."""

import logging
import os
import sys
import warnings

from agent_course.models import providers
from agent_course.notebook import errors, live
from agent_course.notebook import traces as watching
from agent_course.patches import lookups
from agent_course.settings import ModelChoice, SettingsError, env_problems, guard_uploads
from agent_course.templates import macros
from agent_course.text.editions import translated

# The classic API that the lessons teach on purpose. Any other deprecation still shows.
_CLASSIC_NAMES = (
    "initialize_agent|AgentType|AgentExecutor|create_python_agent|load_tools|ZeroShotAgent|ChatAgent|"
    r"OpenAIFunctionsAgent|LLMChain|LLMMathChain|Chain\.(run|arun|__call__|acall)"
)
_CLASSIC_WARNINGS = (
    r"`langchain-(community|experimental)` is being sunset",
    rf"The \w+ `({_CLASSIC_NAMES})` was deprecated",
    r"Use `langchain\.agents\.create_agent` for new applications",
)


def setup(*, quiet: bool = False, default: str = "practice", traces: bool = False) -> None:
    """Read `.env`, prepare look-ups and the debug switch, and say who answers. Run it again after editing `.env`.

    `default` answers when there is neither a COURSE_MODEL nor a key. With `traces`, every agent's run is recorded: a
    notebook shows it under its cell, and last_run() returns the newest.
    """
    if shell := live.notebook():
        errors.load_ipython_extension(shell)
    providers.set_default(default)
    choice = providers.choose_model()
    mode = prepare(choice)
    watching.wanted = traces
    if traces:
        from agent_course.tracing import watch

        watch()
    if not quiet:
        _show(_banner(choice, mode))


def prepare(choice: ModelChoice) -> str:
    """Get look-ups and LangChain ready for this model, and return the look-up mode."""
    from agent_course.patches import debug_switch

    guard_uploads()
    _silence_classic_warnings()
    lookups.install("live" if providers.PROVIDERS[choice.kind].live_lookups else "offline")
    debug_switch.install()
    try:
        return lookups.mode()
    except ValueError as error:
        raise SettingsError(str(error)) from None


def _silence_classic_warnings() -> None:
    # Its first import turns LangChain's warnings back on, so that has to happen before our filters go in.
    import langchain_classic  # noqa: F401

    for message in _CLASSIC_WARNINGS:
        warnings.filterwarnings("ignore", message, DeprecationWarning)
    for logger in ("langchain_experimental.utilities.python", "matplotlib.font_manager"):
        logging.getLogger(logger).addFilter(_is_not_routine)


def _is_not_routine(record: logging.LogRecord) -> bool:
    return not record.getMessage().startswith(("Python REPL can execute arbitrary code", "Matplotlib is building"))


def _banner(choice: ModelChoice, mode: str) -> list[tuple[str, str]]:
    """Rows of a heading and its text."""
    switch = providers.PROVIDERS[choice.kind].switch
    sources = "live (Wikipedia and the web)" if mode == "live" else "offline (sample articles written for the course)"
    if mode == "live" and not os.environ.get("COURSE_CONTACT"):
        sources = (
            "live (Wikipedia and the web; "
            "in a class, put your e-mail address in COURSE_CONTACT, or Wikipedia will soon refuse)"
        )
    return [
        ("Model", choice.label),
        ("Look-ups", sources),
        ("Other models", f"{switch} Then run the lesson again from the top. See docs/models.md."),
        *(("Check", problem) for problem in env_problems()),
    ]


def _show(rows: list[tuple[str, str]]) -> None:
    title, is_doubtful = translated("Ready."), "Check" in dict(rows)
    rows = [(translated(heading), translated(line)) for heading, line in rows]
    text = "\n".join([title, *(f"{heading}: {line}" for heading, line in rows)])
    if live.notebook():
        live.show(str(macros("notes").banner(title, rows, is_doubtful)), text)
    else:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding))
