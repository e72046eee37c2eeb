"""What lies under the Wikipedia and search tools: the live services, or samples written for the course."""

import warnings
from functools import cache

from tool_runtime.hooks import after_import
from tool_runtime.lookups import _mode, _search, _wikipedia
from tool_runtime.lookups._mode import Mode, mode

__all__ = ["install", "mode"]


def install(default: Mode | None = None) -> None:
    """Replace the requests under the `wikipedia` and `ddgs` packages. Safe to call again.

    `default` is the mode to use while COURSE_LOOKUPS is unset; None leaves it as it was.
    """
    if default is not None:
        _mode.default = _mode.checked(default, "The default look-up mode")
    after_import("wikipedia.wikipedia", _wikipedia.patch_package)
    after_import("ddgs.ddgs", _search.patch_package)
    _patch_wrappers()


@cache
def _patch_wrappers() -> None:
    """LangChain's two modules load in a few milliseconds, so they need no import hook."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`langchain-community` is being sunset", DeprecationWarning)
        from langchain_community.utilities import duckduckgo_search, wikipedia

    _wikipedia.patch_wrapper(wikipedia)
    _search.patch_wrapper(duckduckgo_search)
