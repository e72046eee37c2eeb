"""Reach a class's engine, and ask which model it has."""

from typing import Any

import httpx2

from agent_course.models._remote import is_loopback
from agent_course.models.local._token import ASK_AGAIN
from agent_course.models.local.store import NAMESPACE, LocalError, key_of
from agent_course.settings import ModelChoice
from agent_course.text.commands import command

ANSWER_SECONDS = 30
_ANOTHER_KIND = 'For a server such as LM Studio or vLLM, write use_model("openai:NAME", url="ITS ADDRESS").'


def route(choice: ModelChoice) -> dict[str, Any]:
    """Options for a client that talks to this engine alone. A proxy could read the token, so only HTTPS uses one."""
    url = httpx2.URL(choice._url)
    return {
        "headers": {"authorization": f"Bearer {choice._key}"} if choice._key else {},
        "trust_env": url.scheme == "https" and not is_loopback(url.host),
        "follow_redirects": False,
    }


def model_at(choice: ModelChoice) -> str:
    """The file name of the model to use: the one that is wanted, or else the engine's own."""
    wanted = choice._file
    try:
        listing = httpx2.get(f"{choice._url}/api/tags", timeout=ANSWER_SECONDS, **route(choice))
        if listing.status_code == 401:
            fault = "has a wrong or old one" if choice._key else "has none"
            raise LocalError(f"The class's engine needs a token, and your address for it {fault}. {ASK_AGAIN}")
        names = [each["name"] for each in listing.raise_for_status().json()["models"]]
        files = [name.removeprefix(NAMESPACE).rpartition(":")[0] + ".gguf" for name in names if NAMESPACE in name]
    except LocalError:
        raise
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError, TypeError) as error:
        raise LocalError(
            f"The class's engine did not answer ({type(error).__name__}). Check COURSE_ENGINE_URL, and ask your "
            'teacher whether the engine is running. On a computer of your own, use_model("local", engine="") runs '
            f"the model there instead. {_ANOTHER_KIND}"
        ) from None
    if not files:
        raise LocalError(
            "The server at COURSE_ENGINE_URL has none of the course's models. Give the address that "
            f"`{command('serve')}` prints. For an ordinary Ollama, use ollama:NAME. {_ANOTHER_KIND}"
        )
    if wanted and key_of(wanted) not in map(key_of, files):
        raise LocalError(f"The class's engine has {files[0]}, not the model that you named. Set COURSE_MODEL=local.")
    return wanted or files[0]
