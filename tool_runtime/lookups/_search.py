"""The request under the `ddgs` package: to DuckDuckGo itself, or answered from the samples."""

import re
from functools import partial, wraps
from typing import Any
from urllib.parse import quote

from tool_runtime.lookups import _mode, _samples
from tool_runtime.lookups._answer import answer
from tool_runtime.lookups._cache import cached
from tool_runtime.lookups._mode import LookupFailed, live_failure, mode

LABEL = "(Offline sample written for this course, not a live search.)"
CACHE_SECONDS = 15 * 60  # News and prices change.
_BLOCKED = "It does that when many searches come from one address, as in a class, and may go on for half an hour."
_RATE_LIMITED = (202, 403, 418, 429)
_OPTIONS = ("region", "safesearch", "timelimit", "page")


def patch_package(package: Any) -> None:
    original = package.DDGS._search_sync  # text, news, images and the rest all come through here

    def search(self: Any, category: str, query: str, **options: Any) -> list[dict[str, Any]]:
        if mode() == "offline":
            found = _offline(category, query)
        elif category == "text" and options.get("backend", "auto") in ("auto", "duckduckgo"):
            chosen = {name: options[name] for name in _OPTIONS if name in options}
            found = cached([query, chosen], CACHE_SECONDS, partial(_live, query, self._proxy, self._verify, **chosen))
        else:
            found = original(self, category, query, **options)
        return found[: options.get("max_results", 10)]

    package.DDGS._search_sync = search


def patch_wrapper(module: Any) -> None:
    """Make LangChain's wrapper report failures as text."""
    original = module.DuckDuckGoSearchAPIWrapper.run

    @wraps(original)
    def run(self: Any, query: str) -> str:
        return answer("DuckDuckGo", partial(original, self), query)

    module.DuckDuckGoSearchAPIWrapper.run = run


def _live(query: str, proxy: str | None, verify: bool | str, **options: Any) -> list[Any]:
    """Ask DuckDuckGo alone. Left to itself, ddgs asks other engines too, and calls a refusal "No results found"."""
    from ddgs.engines.duckduckgo import Duckduckgo
    from ddgs.exceptions import DDGSException, TimeoutException

    class Engine(Duckduckgo):
        def request(self, *args: Any, **kwargs: Any) -> str:
            response = self.http_client.request(*args, **kwargs)
            if (status := response.status_code) in _RATE_LIMITED:
                raise live_failure(f"DuckDuckGo refused the search with a rate limit (HTTP {status}). {_BLOCKED}")
            if status != 200:
                raise live_failure(f"DuckDuckGo answered HTTP {status}. Try again later.")
            if not re.search(r"(?i)result__|no[ -]results", response.text):  # Neither results, nor word of none.
                raise live_failure(f"DuckDuckGo sent a challenge page in place of results. {_BLOCKED}")
            return response.text

    try:
        found = Engine(proxy, _mode.TIMEOUT_SECONDS, verify=verify).search(query, **options)
    except TimeoutException as error:
        raise live_failure(f"DuckDuckGo did not answer within {_mode.TIMEOUT_SECONDS} seconds.") from error
    except DDGSException as error:
        raise live_failure("The connection to DuckDuckGo failed. Check your network.") from error
    return [dict(vars(result)) for result in found or [] if result.body]


def _offline(category: str, query: str) -> list[dict[str, Any]]:
    if category != "text":
        raise LookupFailed(f"The offline samples hold no {category}. Set COURSE_LOOKUPS=live in .env.")
    found = _samples.find(query, _samples.results()) or _samples.find(query, _samples.articles())
    return [{"title": s.title, "href": f"offline-sample:{quote(s.title)}", "body": f"{LABEL} {s.text}"} for s in found]
