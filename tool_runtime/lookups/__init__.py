"""What lies under the Wikipedia and search tools: the live services, or samples written for the course."""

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
    after_import("langchain_community.utilities.wikipedia", _wikipedia.patch_wrapper)
    after_import("ddgs.ddgs", _search.patch_package)
    after_import("langchain_community.utilities.duckduckgo_search", _search.patch_wrapper)
