"""Read what a request in OpenAI's form says."""

import json
import re
import unicodedata

from agent_course.models._transports import Body

SCRATCHPAD = re.compile(r"\n+This was your previous work .*\n")
_WORK = re.compile(rf"\nThought:|{SCRATCHPAD.pattern}")  # A classic agent adds its steps to the question's message.


def text_of(message: Body) -> str:
    content = message.get("content") or ""
    if not isinstance(content, str):
        parts = [{"text": part} if isinstance(part, str) else part for part in content]
        content = "\n".join(part.get("text") or json.dumps(part, sort_keys=True) for part in parts)
    return unicodedata.normalize("NFC", content)


def opening(request: Body) -> list[str]:
    """The prompts and the questions, without the steps. The last is the newest question."""
    said = [text_of(each) for each in request["messages"] if each["role"] not in ("assistant", "tool", "function")]
    instructions, _, question = (said or [""])[-1].rpartition("\nQuestion:")
    return [*said[:-1], instructions, " ".join(_WORK.split(question)[0].split())]
