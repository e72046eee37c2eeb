"""setup(): the first cell of every lesson."""

import logging
import sys
import warnings
from html import escape

from agent_course.models import _providers
from agent_course.settings import ModelChoice, SettingsError, env_problems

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


def setup(*, quiet: bool = False, default: str = "practice") -> None:
    """Read `.env`, prepare look-ups and the debug switch, and say who answers. Run it again after editing `.env`.

    `default` answers when there is neither a COURSE_MODEL nor a key.
    """
    from agent_course.tracing import _debug
    from helpers import lookups

    _providers.set_default(default)
    choice = _providers.choose()
    _silence_classic_warnings()
    lookups.install("live" if _providers.PROVIDERS[choice.kind].live_lookups else "offline")
    _debug.install()
    try:
        mode = lookups.mode()
    except ValueError as error:
        raise SettingsError(str(error)) from None
    if not quiet:
        _show(_banner(choice, mode))


def _silence_classic_warnings() -> None:
    # Its first import turns LangChain's warnings back on, so that has to happen before our filters go in.
    import langchain_classic  # noqa: F401

    for message in _CLASSIC_WARNINGS:
        warnings.filterwarnings("ignore", message, DeprecationWarning)
    for logger in ("langchain_experimental.utilities.python", "matplotlib.font_manager"):
        logging.getLogger(logger).addFilter(_is_not_routine)


def _is_not_routine(record: logging.LogRecord) -> bool:
    return not record.getMessage().startswith(("Python REPL can execute arbitrary code", "Matplotlib is building"))


def _banner(choice: ModelChoice, lookups: str) -> list[tuple[str, str]]:
    """Rows of a heading and its text."""
    switch = _providers.PROVIDERS[choice.kind].switch
    sources = "Wikipedia and the web" if lookups == "live" else "sample articles written for the course"
    return [
        ("Model", choice.label),
        ("Look-ups", f"{lookups} ({sources})"),
        ("To switch", f"{switch} Then run the lesson again from the top. See docs/models.md."),
        *(("Check", problem) for problem in env_problems()),
    ]


def _show(rows: list[tuple[str, str]]) -> None:
    text = "\n".join(["Ready.", *(f"{heading}: {line}" for heading, line in rows)])
    ipython = sys.modules.get("IPython")
    if not (ipython and hasattr(ipython.get_ipython(), "kernel")):
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding))
        return
    from IPython.display import display

    # A see-through tint and the theme's own text colour read well on both light and dark pages.
    colour = "217,119,6" if any(heading == "Check" for heading, _ in rows) else "46,139,87"
    style = f"border-left:4px solid rgb({colour});background-color:rgba({colour},0.1);padding:8px 12px;line-height:1.6"
    lines = "".join(f"<div><b>{heading}:</b> {escape(line)}</div>" for heading, line in rows)
    html = f'<div class="tex2jax_ignore" style="{style}"><div><b>Ready.</b></div>{lines}</div>'
    display({"text/html": html, "text/plain": text}, raw=True)
