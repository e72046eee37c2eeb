import re
import subprocess
import sys

import pytest
import wikipedia as wikipedia_package

from helpers.tools import web_search, wikipedia
from tool_runtime import lookups
from tool_runtime.lookups import _samples

ARTICLES = {
    "Joe Biden": [
        "When was Joe Biden born?",
        "Biden birth date",
        '"Joe Biden"\n',
        "What's President Biden's birthday?",
        "Quando Joe Biden nasceu?",
        "拜登是哪一年出生的",
    ],
    "Journey to the West": [
        "西游记的作者是谁？请用中文回答我",
        "《西游记》 作者",
        "Who wrote Journey to the West?",
        "I'm doing an essay on Journey to the West and forgot the author's name, can you look it up",
    ],
    "Wu Cheng'en": ["Wu Cheng’en", "吴承恩是谁"],
    "France": ["What is the capital of France?", "Qual é a capital da Franca?"],
    "Paris": ["Paris, France", "population of paris"],
    "Recife": ["Recife"],
    "Mount Everest": ["How tall is Everest?", "What is the highest mountain in the world?"],
    "William Shakespeare": [
        "Who wrote Hamlet?",
        "how many sonnets did shakespeare write? my teacher said over 100 but i need the exact number",
    ],
    "Albert Einstein": ["A pupil insists Einstein got his Nobel for relativity. What was it actually awarded for?"],
    "Photosynthesis": ["gente, qual é o nome do pigmento que absorve a luz na fotossíntese? deu branco"],
    "Water Margin": ["水浒传里一共有多少位好汉？作者又是谁来着"],
    "Apple Inc.": ["Steve Jobs and Wozniak started Apple with a third guy, right? what was his name"],
    "Mercury (planet)": ["Is Mercury a planet?"],
    "Mercury (element)": ["chemical symbol for mercury"],
    "Tom M. Mitchell": [
        "Tom M. Mitchell is an American computer scientist and the Founders University Professor at "
        "Carnegie Mellon University (CMU) what book did he write?"
    ],
}
UNCOVERED = [
    "Hunter Biden",
    "When was Joe Biden's wife born?",
    "Paris Hilton",
    "paris texas",
    "Pierre Curie",
    "Freddie Mercury",
    "Monty Python",
    "python snake",
    "Bank of China",
    "巴黎圣日耳曼",
    "亨特·拜登",
    "price of MSFT",
    "apple pie",
    "What is the price of an apple?",
    "my gran keeps asking me how long her apple pie should stay in the oven, any idea?",
    "sorry to bother you, but my brother says that Hunter Biden paints. Is that true?",
    "we had a quiz last night and nobody knew when the Bank of China first opened",
    "fifth largest planet",
    "weather in Recife",
    "highest mountain in Brazil",
    "Who is the current president of the United States?",
    "Who wrote Frankenstein?",
    "Einstein and Bohr",
    "what is the",
    "???",
]


def pages(text):
    return [line.removeprefix("Page: ") for line in text.splitlines() if line.startswith("Page: ")]


@pytest.mark.parametrize(("query", "title"), [(q, title) for title, queries in ARTICLES.items() for q in queries])
def test_a_question_finds_its_one_article(query, title):
    assert pages(wikipedia.invoke(query)) == [title]


@pytest.mark.parametrize("query", UNCOVERED)
def test_an_uncovered_subject_never_gets_another_article(query):
    for tool in (wikipedia, web_search):
        result = tool.invoke(query)
        assert result.startswith("Error: the offline samples do not cover") and "COURSE_LOOKUPS=live" in result


@pytest.mark.parametrize(
    ("query", "title"),
    [("first people to reach the top of Everest", "Mount Everest"), ("水浒传好汉数", "Water Margin")],
)
def test_a_miss_names_the_look_up_that_would_work(query, title):
    for tool in (wikipedia, web_search):
        assert f'look up "{title}" alone' in tool.invoke(query) and not tool.invoke(title).startswith("Error:")


def test_two_subjects_give_two_articles():
    assert pages(wikipedia.invoke("Compare Einstein and Curie")) == ["Albert Einstein", "Marie Curie"]


def test_every_article_is_found_by_its_names_and_labelled():
    for article in _samples.articles():
        for name in [article.title, *([] if article.needs else article.aliases)]:
            result = wikipedia.invoke(name)
            assert pages(result) == [article.title], name
            assert "Offline sample" in result


def test_every_search_result_is_found_and_says_it_is_not_real():
    for sample in _samples.results():
        assert web_search.invoke(sample.title).endswith(f"not a live search.) {sample.text}")
        assert re.search("not a real|No real|not the latest", sample.text)


@pytest.mark.parametrize(
    "query", ["what is the current price of AAPL", "Apple stock price", "AAPL in USD", "苹果股价是多少"]
)
def test_a_share_price_says_it_is_no_real_quote(query):
    assert "No real quote" in web_search.invoke(query)


def test_search_falls_back_on_the_articles():
    assert "20 November 1942" in web_search.invoke("When was Joe Biden born?")
    assert "Steve Jobs" in web_search.invoke("Who founded Apple?")


@pytest.mark.filterwarnings("error")
def test_an_ambiguous_name_lists_its_meanings():
    assert "Mercury (planet); Mercury (element)" in wikipedia.invoke("Mercury")


@pytest.mark.parametrize(
    ("arguments", "cause"), [({"query": " "}, "empty"), ({"query": "a" * 301}, "300"), ({"q": 1}, "`query`")]
)
def test_bad_input_is_an_error_message(arguments, cause):
    for tool in (wikipedia, web_search):
        result = tool.invoke(arguments)
        assert result.startswith("Error:") and cause in result


def test_the_packages_work_directly():
    from ddgs import DDGS

    assert "Pernambuco" in wikipedia_package.summary("Recife")
    assert "Offline sample" in wikipedia.api_wrapper.load("Recife")[0].page_content
    assert DDGS().text("AAPL")[0]["title"] == "AAPL share price"
    with pytest.raises(ValueError, match="COURSE_LOOKUPS=live"):
        DDGS().news("AAPL")


def test_the_setting_wins_over_the_default(monkeypatch):
    assert lookups.mode() == "offline"
    lookups.install("live")
    lookups.install()
    assert lookups.mode() == "live"
    monkeypatch.setenv("COURSE_LOOKUPS", " Offline ")
    assert lookups.mode() == "offline"


def test_a_mistyped_mode_lists_the_valid_values(monkeypatch):
    monkeypatch.setenv("COURSE_LOOKUPS", "ofline")
    with pytest.raises(ValueError, match="live and offline"):
        lookups.mode()
    for tool in (wikipedia, web_search):
        assert tool.invoke("Paris") == "Error: COURSE_LOOKUPS is 'ofline'. The valid values are live and offline."


def test_a_sample_file_of_another_version_is_refused(monkeypatch, tmp_path):
    (tmp_path / "samples").mkdir()
    (tmp_path / "samples" / "articles.json").write_text('{"version": 2, "articles": []}', encoding="utf-8")
    monkeypatch.setattr(_samples, "DATA", tmp_path)
    _samples._read.cache_clear()
    assert wikipedia.invoke("Paris").startswith("Error: data/samples/articles.json cannot be read (its version")


FRESH_START = """
import sys, warnings
from tool_runtime import lookups
lookups.install()
assert not {"wikipedia", "ddgs", "requests", "langchain_community.tools"} & set(sys.modules)
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    import helpers.tools
assert not [w for w in caught if "sunset" in str(w.message)]

from langchain_community.agent_toolkits.load_tools import load_tools
from langchain_community.tools import DuckDuckGoSearchRun
from langchain_core.language_models import FakeListLLM
import ddgs.ddgs, wikipedia
assert sys.modules["wikipedia.wikipedia"]._wiki_request.__module__.startswith("tool_runtime")
assert sys.modules["ddgs.ddgs"].DDGS._search_sync.__module__.startswith("tool_runtime")
tools = load_tools(["llm-math", "wikipedia"], llm=FakeListLLM(responses=[""]))
assert "Wu Cheng'en" in tools[1].run("Journey to the West")
assert "No real quote" in DuckDuckGoSearchRun().run("AAPL")
"""


def test_install_loads_nothing_heavy_and_covers_the_plain_tools_imported_later():
    done = subprocess.run([sys.executable, "-c", FRESH_START], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
