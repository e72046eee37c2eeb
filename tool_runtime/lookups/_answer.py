"""A look-up's result, or an error that says what would work."""

from collections.abc import Callable

from tool_runtime.lookups._mode import LookupFailed, live_failure, mode
from tool_runtime.lookups._samples import articles, named_in

MAX_QUERY_CHARS = 300  # Wikipedia's own limit


def answer(service: str, look_up: Callable[[str], str], query: str) -> str:
    """The result of `look_up(query)`, or a message starting "Error:". It never raises and is never empty."""
    query = str(query).strip()
    if not query:
        return f"Error: the query is empty. Give {service} a name or a few key words."
    if len(query) > MAX_QUERY_CHARS:
        return f"Error: the query is longer than {MAX_QUERY_CHARS} characters. Give a name or a few key words."
    try:
        result = look_up(query)
    except LookupFailed as error:
        return f"Error: {error}"
    except Exception as error:  # a reply of the wrong shape can break the libraries in many ways
        cause = f"The reply from {service} could not be read ({type(error).__name__})."
        return f"Error: {live_failure(cause) if mode() == 'live' else cause}"
    if result.strip() and not result.startswith(f"No good {service} Search Result"):  # LangChain's words for nothing
        return result
    if mode() == "live":
        return f'Error: {service} found nothing for "{query}". Check the spelling, or try fewer words.'
    hint = "Try the subject's name alone"
    if named := named_in(query, articles()):
        hint = f'If that is about {named[0].title}, look up "{named[0].title}" alone'
    live = f"set COURSE_LOOKUPS=live in .env to ask {service} itself"
    return f'Error: the offline samples do not cover "{query}". {hint}, or {live}.'
