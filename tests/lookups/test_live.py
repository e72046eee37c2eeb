"""Live mode against a loopback server. Wikipedia's replies are recorded ones; DuckDuckGo's page is written here."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
import wikipedia as wikipedia_package

from helpers.tools import web_search, wikipedia
from tests.support.outside import outside
from tool_runtime.lookups import _mode, _search

RESULT = '<div class="result__body"><h2>Tides</h2><a href="https://example.org/">High tide is at noon.</a></div>'


@pytest.fixture
def recorded():
    lines = outside("mediawiki/replies.jsonl").read_text(encoding="utf-8").splitlines()
    return {reply["name"]: reply for reply in map(json.loads, lines)}


def wiki(*hits, recorded=None):
    """A wiki whose search finds `hits`. A page is the recorded one where there is one, else a plain page."""

    def reply(params):
        if "gsrsearch" in params:
            pages = {str(-n): {"title": t, "index": n, "extract": f"About {t}."} for n, t in enumerate(hits, 1)}
            for page in [page for page in pages.values() if "disambiguation" in page["title"]]:
                page["pageprops"] = {"disambiguation": ""}
            return 200, {"batchcomplete": ""} | ({"query": {"pages": dict(reversed(pages.items()))}} if hits else {})
        if "srsearch" in params:
            return 200, {"query": {"search": [{"title": title} for title in hits]}}
        for known in (recorded or {}).values():
            if all(known["params"].get(key) == params[key] for key in ("titles", "prop")):
                return 200, known["body"]
        page = {"title": params["titles"], "fullurl": "", "extract": f"About {params['titles']}."}
        return 200, {"query": {"pages": {"1": page}}}

    return reply


def assert_failure(result, cause):
    assert result.startswith("Error:") and cause in result
    assert "COURSE_LOOKUPS=offline" in result and "Offline sample" not in result and len(result) < 400


def test_a_look_up_is_one_request_and_a_new_process_makes_none(server):
    server.reply = wiki("A", "B", "C", "D")
    first = wikipedia.invoke("letters")
    assert first == "\n\n".join(f"Page: {title}\nSummary: About {title}." for title in "ABC")
    again = "from helpers.tools import wikipedia; print(wikipedia.invoke('letters'))"
    assert subprocess.check_output([sys.executable, "-c", again], text=True).strip() == first
    assert [request["prop"] for request in server.requests] == ["extracts|pageprops"]


def test_the_package_itself_still_reads_a_recorded_page(server, recorded):
    server.reply = wiki("Celtuce", recorded=recorded)
    assert wikipedia_package.summary("celtuce").startswith("Celtuce (Lactuca sativa")


def test_an_empty_search_is_nothing_found(server):
    server.reply = wiki()
    assert wikipedia.invoke("qmxjsudek").startswith("Error: Wikipedia found nothing")


def test_the_agent_sees_the_choices_of_a_disambiguation_page(server):
    server.reply = wiki("Mercury (disambiguation)", "Mercury (planet)", "Mercury (element)", "Mercury (god)")
    result = wikipedia.invoke("Mercury")
    assert "several meanings" in result and "Mercury (god)" in result and "Page: Mercury (planet)" in result


def test_a_challenge_page_is_not_no_results(server):
    server.reply = lambda params: (200, '<form id="challenge-form">Select all squares with a duck.</form>')
    assert_failure(web_search.invoke("AAPL"), "challenge page")


def test_a_suggestion_never_beats_a_real_hit(server, recorded):
    found = recorded["search_suggestion_and_hit"]["body"]
    server.reply = lambda params: (200, found) if "srsearch" in params else wiki()(params)
    assert wikipedia_package.page("butteryfly").title == "Butterfly's Tongue"


def test_an_api_error_is_passed_on(server, recorded):
    server.reply = lambda params: (200, recorded["error_search_disabled"]["body"])
    assert_failure(wikipedia.invoke("Paris"), "search is disabled")


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (403, "Forbidden", "COURSE_CONTACT"),
        (429, "Slow down", "rate limit"),
        (503, "", "HTTP 503"),
        (200, "<html>Sign in</html>", "not JSON"),
        (200, {"other": 1}, "could not be read"),
    ],
)
def test_a_wikipedia_failure_names_its_cause(server, status, body, cause):
    server.reply = lambda params: (status, body)
    assert_failure(wikipedia.invoke("Paris"), cause)


@pytest.mark.parametrize(("status", "cause"), [(202, "rate limit"), (429, "rate limit"), (500, "HTTP 500")])
def test_a_refused_search_is_not_reported_as_no_results(server, status, cause):
    server.reply = lambda params: (status, "")
    assert_failure(web_search.invoke("AAPL"), cause)


@pytest.mark.parametrize("tool", [wikipedia, web_search], ids=lambda tool: tool.name)
class TestBothServices:
    def test_a_stall_times_out(self, server, monkeypatch, tool):
        monkeypatch.setattr(_mode, "TIMEOUT_SECONDS", 1)
        server.reply = lambda params: None
        assert_failure(tool.invoke("Paris"), "did not answer")

    def test_no_connection_says_so(self, server, tool):
        server.close()
        assert_failure(tool.invoke("Paris"), "connection")

    def test_a_failure_is_not_cached_and_modes_do_not_mix(self, server, monkeypatch, tool):
        server.reply = lambda params: (429, "")
        assert tool.invoke("Paris").startswith("Error:")
        server.reply = wiki("Paris") if tool is wikipedia else lambda params: (200, RESULT)
        assert tool.invoke("Paris") in ("Page: Paris\nSummary: About Paris.", "High tide is at noon.")
        monkeypatch.setenv("COURSE_LOOKUPS", "offline")
        assert "Offline sample" in tool.invoke("Paris")


def test_a_search_is_cached_until_it_is_old(server, monkeypatch):
    server.reply = lambda params: (200, RESULT)
    for seconds in (900, 900, 0):
        monkeypatch.setattr(_search, "CACHE_SECONDS", seconds)
        assert web_search.invoke("tides & times") == "High tide is at noon."
    assert [request["q"] for request in server.requests] == ["tides & times"] * 2
    assert "df" not in server.requests[0]  # No limit on a result's age.


def test_a_search_with_no_results_says_so(server):
    server.reply = lambda params: (200, "<html><p>No results.</p></html>")
    assert web_search.invoke("qmxjsudek").startswith("Error: DuckDuckGo found nothing")


def test_the_contact_goes_into_the_user_agent_as_text(server, monkeypatch):
    monkeypatch.setenv("COURSE_CONTACT", "joão@example.org\r\nX: 1")
    server.reply = wiki()
    wikipedia.invoke("Paris")
    assert server.agents == ["agent-course/0.1 (LangChain teaching kit; jo%C3%A3o@example.org X: 1)"]


def test_the_default_address_is_https(server, monkeypatch):
    asked = []
    empty = SimpleNamespace(status_code=200, content=b'{"query": {"search": []}}')
    monkeypatch.setattr("requests.get", lambda url, *args, **kwargs: asked.append(url) or empty)
    monkeypatch.delenv("COURSE_WIKIPEDIA_URL")
    wikipedia.invoke("Paris")
    assert asked == ["https://en.wikipedia.org/w/api.php"]


def test_a_classic_agent_with_the_plain_tools_survives_a_failure(server, recwarn):
    from langchain_classic.agents import initialize_agent
    from langchain_community.agent_toolkits.load_tools import load_tools
    from langchain_core.language_models import FakeListLLM

    server.reply = lambda params: (429, "")
    steps = [f"Action: {name}\nAction Input: Paris" for name in ("wikipedia", "duckduckgo_search")]
    llm = FakeListLLM(responses=[*steps, "Final Answer: I could not look it up."])
    agent = initialize_agent(load_tools(["wikipedia", "ddg-search"]), llm, return_intermediate_steps=True)
    first, second = agent.invoke("Tell me about Paris")["intermediate_steps"]
    assert_failure(first[1], "Wikipedia answered HTTP 429")
    assert_failure(second[1], "DuckDuckGo refused")
