"""Have the model answer in a prompt that holds the question and the results, and no tools.

Beside its tools and its own calls, a small model describes a call where it should answer, and misreads the results.
"""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from agent_course.models._conversation import text_of
from agent_course.models._transports import Body
from agent_course.models.local._template import Template
from agent_course.models.local._writer import Writer
from agent_course.text.language import language_of, languages_named

_HOW = (
    "Answer in {}whole sentences and with no introduction. "
    "Use the sentences of the result that answer the question, unchanged. If there are none, say so."
)
_FAILED = "Tell me {}that you could not find the answer, and what the error says. Do not guess."
_TRANSLATE = "{}\n\nTranslate the text above into {}, faithfully."
_WHICH = 'Message: "{}"\n\nDoes this message ask for the reply to be written in {}? Say Yes or No.'


@dataclass
class Turn:
    """What the user said, each call with its result, and the model's words."""

    question: str = ""
    results: list[tuple[Body, str]] = field(default_factory=list)
    said: str = ""

    @property
    def failed(self) -> list[Body]:
        return [call for call, result in self.results if result.startswith("Error:")]

    def text(self) -> str:
        """An error is left out once the same tool has worked."""
        worked = {call.get("name") for call, _ in self.results if call not in self.failed}
        kept = [(call, text) for call, text in self.results if call not in self.failed or call["name"] not in worked]
        if not kept:
            return self.question
        results = "\n\n".join(dict.fromkeys(text.strip() for _, text in kept))
        return f"Question: {self.question}\n\n{'Correct result' if worked else 'Result'}:\n{results}"


def turns_of(messages: list[Body]) -> list[Turn]:
    turns, calls = [Turn()], {}
    for message in messages:
        calls |= {call["id"]: call["function"] for call in message.get("tool_calls") or []}
        if message["role"] == "user":
            turns.append(Turn(text_of(message)))
        elif message["role"] == "tool":
            turns[-1].results.append((calls.get(message.get("tool_call_id"), {"name": ""}), text_of(message)))
        elif message["role"] == "assistant" and not message.get("tool_calls"):
            turns[-1].said += text_of(message)
    return turns


async def answer(messages: list[Body], writer: Writer) -> AsyncIterator[str]:
    """The model reads results best in English, and translates well. So it does one, and then the other."""
    template, turns = Template(writer.family), turns_of(messages)
    system = [message for message in messages if message["role"] in ("system", "developer")]
    spoken = [(role, text) for turn in turns for role, text in [("user", turn.text()), ("assistant", turn.said)]]
    plain = [*system, *({"role": role, "content": text} for role, text in spoken if text)]
    prompt, turn = template.prompt(plain), turns[-1]
    if turn.results:
        language = await _language(turn.question, system, writer)
        how = _FAILED if len(turn.failed) == len(turn.results) else _HOW
        prompt = template.prompt(
            plain, note=how.format("English, in " if language_of(turn.question) or language else "")
        )
        if language:
            draft = (await writer.text(prompt, stop=["<tool_call>"])).strip()
            prompt = template.prompt([*system, {"role": "user", "content": _TRANSLATE.format(draft, language)}])
    async for piece in writer.stream(prompt, stop=["<tool_call>"]):
        yield piece


async def _language(question: str, system: list[Body], writer: Writer) -> str | None:
    """The question's, unless another is asked for. Only the model can tell a request from a school subject."""
    for text in (question, *map(text_of, system)):
        for name in languages_named(text):
            asked = Template(writer.family).prompt([*system, {"role": "user", "content": _WHICH.format(text, name)}])
            if await writer.choose(asked, ["Yes", "No"]) == "Yes":
                return None if name == "English" else name
    return language_of(question)
