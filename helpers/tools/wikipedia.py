"""LangChain's own Wikipedia tool. COURSE_LOOKUPS decides whether Wikipedia or an offline sample answers. Lesson 01."""

import warnings

from tool_runtime import lookups

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "`langchain-community` is being sunset", DeprecationWarning)
    from langchain_community.tools.wikipedia.tool import WikipediaQueryRun
    from langchain_community.utilities.wikipedia import WikipediaAPIWrapper

lookups.install()

wikipedia = WikipediaQueryRun(
    name="wikipedia",
    description=(
        "Look up a subject in the Wikipedia encyclopedia. Use it for general knowledge questions and facts about "
        "people, birthdays, places, countries, companies, books, authors, history and science. "
        "The query is the subject's name or a few key words."
    ),
    api_wrapper=WikipediaAPIWrapper(wiki_client=None),  # the wrapper fills in its own client
    handle_validation_error="Error: wikipedia takes one argument, `query`, which is text.",
)
