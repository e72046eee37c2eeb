"""LangChain's own DuckDuckGo tool. COURSE_LOOKUPS decides whether the web or an offline sample answers. Lesson 05."""

import warnings

from tool_runtime import lookups

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "`langchain-community` is being sunset", DeprecationWarning)
    from langchain_community.tools.ddg_search.tool import DuckDuckGoSearchRun
    from langchain_community.utilities.duckduckgo_search import DuckDuckGoSearchAPIWrapper

lookups.install()

web_search = DuckDuckGoSearchRun(
    name="web_search",
    description=(
        "Search the web with DuckDuckGo. Use it for current events, the latest news, prices, stocks, exchange rates, "
        "the weather, sports results and anything else recent on the internet. The query is a few key words."
    ),
    api_wrapper=DuckDuckGoSearchAPIWrapper(time=None),  # by default, it searches only the past year
    handle_validation_error="Error: web_search takes one argument, `query`, which is text.",
)
