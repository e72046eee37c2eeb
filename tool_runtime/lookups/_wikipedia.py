"""The request under the `wikipedia` package: to Wikipedia itself, or answered from the sample articles."""

import html
import json
import os
from functools import partial, wraps
from typing import Any
from urllib.parse import quote, urlsplit

from tool_runtime.lookups import _mode, _samples
from tool_runtime.lookups._answer import answer
from tool_runtime.lookups._cache import DAY_SECONDS, cached
from tool_runtime.lookups._mode import LookupFailed, live_failure, mode

LABEL = "(Offline sample written for this course, not live Wikipedia.)"
MAX_CHOICES = 20
HITS = 10  # More than are shown, to serve as the choices for a name that has several meanings.
_REFUSALS = {
    403: "It asks programs to name a contact: set COURSE_CONTACT to your email address.",
    404: "Check the address in COURSE_WIKIPEDIA_URL.",
    429: "That is a rate limit: wait a minute, and set COURSE_CONTACT to your email address.",
}


def patch_package(package: Any) -> None:
    def request(params: dict[str, Any]) -> dict[str, Any]:
        params = {"action": "query", **params, "format": "json"}
        return _live(params, package.API_URL) if mode() == "live" else _offline(params)

    package._wiki_request = request
    # The package's own cache has no limit, and would mix live results with samples.
    package.cache.__call__ = lambda self, *args, **kwargs: self.fn(*args, **kwargs)
    package.BeautifulSoup = partial(package.BeautifulSoup, features="html.parser")  # it warns if left to guess


def patch_wrapper(module: Any) -> None:
    """Make LangChain's wrapper report failures as text, and show the disambiguation page that it would hide."""
    original = module.WikipediaAPIWrapper.run

    @wraps(original)
    def run(self: Any, query: str) -> str:
        return answer("Wikipedia", partial(_look_up, self), query)

    module.WikipediaAPIWrapper.run = run


def _look_up(wrapper: Any, query: str) -> str:
    """In the wrapper's own form, but with one request where it would make seven."""
    if mode() == "offline":
        found = _samples.find(query, _samples.articles())
        pages = [(each.title, f"{LABEL} {each.text}", list(each.choices) or None) for each in found]
    else:
        params = {"action": "query", "format": "json", "generator": "search", "gsrsearch": query, "gsrlimit": HITS}
        params |= {"prop": "extracts|pageprops", "ppprop": "disambiguation", "exintro": "", "explaintext": ""}
        reply = _live(params | {"redirects": ""}, f"https://{wrapper.lang}.wikipedia.org/w/api.php")
        hits = reply["query"].get("pages", {}).values() if reply.keys() - {"batchcomplete", "warnings"} else []
        hits = sorted(hits, key=lambda hit: hit.get("index", 0))
        articles = [hit["title"] for hit in hits if "pageprops" not in hit]
        pages = [(hit["title"], hit.get("extract", ""), articles if "pageprops" in hit else None) for hit in hits]
    parts = []
    for place, (title, text, choices) in enumerate(pages[: wrapper.top_k_results]):
        if choices is None and text:
            parts.append(f"Page: {title}\nSummary: {text}")
        elif choices and place == 0:
            label, listed = f"{LABEL} " if mode() == "offline" else "", "; ".join(choices[:MAX_CHOICES])
            parts.append(f"Page: {title}\nSummary: {label}This name has several meanings. Look up one of: {listed}.")
    return "\n\n".join(parts)[: wrapper.doc_content_chars_max]


def _live(params: dict[str, Any], package_url: str) -> dict[str, Any]:
    url = os.environ.get("COURSE_WIKIPEDIA_URL", "").strip() or package_url.replace("http://", "https://", 1)
    if not url.startswith(("http://", "https://")):
        raise LookupFailed("COURSE_WIKIPEDIA_URL must be an address such as https://pt.wikipedia.org/w/api.php.")
    if not urlsplit(url).path.strip("/"):
        url = url.rstrip("/") + "/w/api.php"
    reply = cached([url, params], DAY_SECONDS, partial(_get, url, params))
    query = reply.get("query", {})
    # The package prefers a spelling suggestion to a real hit, which turns "Recife" into "recipe".
    if query.get("search") or "suggestion" not in query.get("searchinfo", {}):
        query.pop("searchinfo", None)
    return reply


def _get(url: str, params: dict[str, Any]) -> dict[str, Any]:
    import requests  # here, because it is slow to load

    contact = quote(" ".join(os.environ.get("COURSE_CONTACT", "").split()), safe=" @:/+?=&")
    agent = f"agent-course/0.1 (LangChain teaching kit{'; ' + contact if contact else ''})"
    try:
        response = requests.get(url, params, headers={"User-Agent": agent}, timeout=_mode.TIMEOUT_SECONDS)
    except requests.Timeout as error:
        raise live_failure(f"Wikipedia did not answer within {_mode.TIMEOUT_SECONDS} seconds.") from error
    except requests.RequestException as error:
        raise live_failure("The connection to Wikipedia failed. Check your network.") from error
    if (status := response.status_code) != 200:
        raise live_failure(f"Wikipedia answered HTTP {status}. {_REFUSALS.get(status, 'Try again later.')}")
    try:
        reply = json.loads(response.content)
    except ValueError as error:
        raise live_failure("Wikipedia's reply is not JSON. Check for a Wi-Fi sign-in page or a wrong URL.") from error
    if "error" in reply:
        raise live_failure(f"Wikipedia reported an error: {str(reply['error']['info'])[:200]}")
    return reply


def _offline(params: dict[str, Any]) -> dict[str, Any]:
    """Answer in the shape of Wikipedia's API."""
    if params.get("list") == "search":
        found = _samples.find(params["srsearch"], _samples.articles())[: params["srlimit"]]
        return {"query": {"search": [{"title": article.title} for article in found]}}
    if "titles" not in params:
        raise LookupFailed("The offline samples can only be searched or read by title. Set COURSE_LOOKUPS=live.")
    article = _samples.article(params["titles"])
    if article is None:
        return {"query": {"pages": {"-1": {"missing": ""}}}}
    text = f"{LABEL} {article.text}"
    links = "".join(f"<li><a>{html.escape(choice)}</a></li>" for choice in article.choices)
    page = {
        "title": article.title,
        "fullurl": f"offline-sample:{quote(article.title)}",
        "extract": text,
        "revisions": [{"revid": 1, "parentid": 0, "*": f"<p>{html.escape(text)}</p><ul>{links}</ul>"}],
        **{empty: [] for empty in ("links", "extlinks", "categories")},
        **({"pageprops": {"disambiguation": ""}} if article.choices else {}),
    }
    return {"query": {"pages": {str(_samples.articles().index(article) + 1): page}}}
