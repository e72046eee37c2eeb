"""Reach a server that speaks OpenAI's chat API."""

from agent_course.models._provider import FarEnd
from agent_course.settings import ModelChoice


def remote(choice: ModelChoice) -> FarEnd:
    from agent_course.models._dialects import Dialects
    from agent_course.models._remote import Remote  # It imports the OpenAI client, which is slow.

    server = Remote(choice._url, choice._key)
    return FarEnd(Dialects(server), choice.name, server.public_url)
