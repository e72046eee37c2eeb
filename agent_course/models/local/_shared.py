"""Ask a class's engine which model it has."""

import httpx2

from agent_course._commands import command
from agent_course.models._remote import is_loopback
from agent_course.models.local.store import NAMESPACE, LocalError, key_of

ANSWER_SECONDS = 30


def model_at(url: str, wanted: str) -> str:
    """The file name of the model to use: the one that is wanted, or else the engine's own."""
    try:
        listing = httpx2.get(f"{url}/api/tags", timeout=ANSWER_SECONDS, trust_env=not is_loopback(httpx2.URL(url).host))
        names = [each["name"] for each in listing.raise_for_status().json()["models"]]
        files = [name.removeprefix(NAMESPACE).rpartition(":")[0] + ".gguf" for name in names if NAMESPACE in name]
    except (httpx2.HTTPError, ValueError, LookupError, TypeError) as error:
        raise LocalError(
            f"The class's engine did not answer ({type(error).__name__}). Check COURSE_ENGINE_URL, and ask your "
            'teacher whether the engine is running. On a computer of your own, use_model("local", engine="") runs '
            "the model there instead."
        ) from None
    if not files:
        raise LocalError(
            "The server at COURSE_ENGINE_URL has none of the course's models. Give the address that "
            f"`{command('serve')}` prints. For an ordinary Ollama, use ollama:NAME and OLLAMA_HOST."
        )
    if wanted and key_of(wanted) not in map(key_of, files):
        raise LocalError(f"The class's engine has {files[0]}, not the model that you named. Set COURSE_MODEL=local.")
    return wanted or files[0]
