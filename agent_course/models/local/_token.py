"""The token that lets a class use `serve` over a network: where it is kept, and how an address carries it."""

import json
import re
import secrets
from urllib.parse import urlsplit

from agent_course.models.local.store import VERSION, LocalError, home
from tool_runtime.files import write_text

PREFIX = "sk-class-"  # It looks like an API key, so whatever hides keys hides it too.
ASK_AGAIN = "Ask your teacher for the command that `serve` printed, which has the token in it, and run all of it."
_TOKEN = re.compile(rf"{PREFIX}[0-9a-f]{{24}}")


def kept(*, renew: bool) -> str:
    """This computer's token. It is made once, so that the students' settings still work after a restart."""
    path = home() / "token.json"
    try:
        if renew or not path.exists():
            note = {"version": VERSION, "token": PREFIX + secrets.token_hex(12)}
            path.parent.mkdir(parents=True, exist_ok=True)
            write_text(path, json.dumps(note), mode=0o600)
        note = json.loads(path.read_bytes())
        if note["version"] == VERSION and _TOKEN.fullmatch(note["token"]):
            return note["token"]
    except OSError as error:
        raise LocalError(
            f"Cannot keep the class's token in {path}: {error.strerror}. Check that you may change that folder."
        ) from None
    except (ValueError, LookupError, TypeError):
        pass
    raise LocalError(f"The class's token in {path} is damaged. Add --new-token, and give the class the new command.")


def split(address: str) -> tuple[str, str]:
    """http://TOKEN@HOST:PORT as the address without the token, and the token, which may be empty.

    They are one setting so that a change of address cannot send the token to another engine.
    """
    parts = urlsplit(address)
    token, _, host = parts.netloc.rpartition("@")
    url = parts._replace(netloc=host).geturl()
    if PREFIX in url.lower() or (token and not _TOKEN.fullmatch(token)):
        raise LocalError(
            f"The token in the engine's address (COURSE_ENGINE_URL) is cut short, mistyped or misplaced. {ASK_AGAIN}"
        )
    return url, token
