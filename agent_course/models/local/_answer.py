"""Have the model answer in a prompt that holds the question and the results, and no tools.

Beside its tools and its own calls, a small model describes a call where it should answer, and misreads the results.
"""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from agent_course.models._conversation import text_of
from agent_course.models._transports import Body, _json_object
from agent_course.models.local._template import Template
from agent_course.models.local._writer import Writer
from agent_course.text.language import language_of, languages_named

_HOW = (
    "Give the final answer in {}whole sentences, with no introduction and no working. "
    "Use the sentences of the result that answer the question, unchanged. If there are none, say so."
)
_FAILED = "Tell me in {}one sentence that you could not find the answer, and why. Do not guess."
_VERDICT = "The answer is"
_NUMBER = re.compile(r"(?:^|= )-?\d[\d.]*$")
_TRANSLATE = "Translate the user's text into {}, faithfully. Write only the translation."
_WHICH = 'Message: "{}"\n\nDoes this message ask for the reply to be written in {}? Say Yes or No.'


@dataclass
class Result:
    call: Body
    text: str
    step: int  # Calls that were made together share it.

    @property
    def failed(self) -> bool:
        return self.text.startswith("Error:")

    def corrects(self, other: "Result") -> bool:
        """Is it a later call to the tool that failed, or to one that the error recommends?"""
        tools = (other.call["name"], *re.findall(r"[\w-]+", other.text))
        return other.failed and self.step > other.step and self.call["name"] in tools

    def told(self) -> str:
        """A sentence or a record speaks for itself. A bare value means nothing without its call."""
        if (text := self.text.strip()).endswith((".", "!", "?", "。", "}", "]")) or self.failed:
            return text
        given = ", ".join(map(str, _json_object(self.call["arguments"]).values()))
        return f"{self.call['name'].replace('_', ' ')}{f' for {given}' if given else ''}:\n{text}"


@dataclass
class Turn:
    """What the user said, the results of the calls, and the model's words."""

    question: str = ""
    results: list[Result] = field(default_factory=list)
    said: str = ""

    @property
    def errors(self) -> list[Result]:
        return [result for result in self.results if result.failed]

    def text(self) -> str:
        worked = [result for result in self.results if not result.failed]
        kept = [each for each in self.results if not any(other.corrects(each) for other in worked)]
        if not kept:
            return self.question
        results = "\n\n".join(dict.fromkeys(each.told() for each in kept))
        return f"Question: {self.question}\n\n{'Correct result' if worked else 'Result'}:\n{results}"


def turns_of(messages: list[Body]) -> list[Turn]:
    turns, calls, step = [Turn()], {}, 0
    for message in messages:
        if message.get("tool_calls"):
            calls, step = {call["id"]: call["function"] for call in message["tool_calls"]}, step + 1
        elif message["role"] == "user":
            turns.append(Turn(text_of(message)))
        elif message["role"] == "tool":
            turns[-1].results.append(
                Result(calls.get(message.get("tool_call_id"), {"name": "", "arguments": ""}), text_of(message), step)
            )
        elif message["role"] == "assistant":
            turns[-1].said += text_of(message)
    return turns


async def answer(messages: list[Body], writer: Writer) -> AsyncIterator[str]:
    """The model reads results best in English, and translates well. So it does one, and then the other."""
    template, turns = Template(writer.family), turns_of(messages)
    system = [message for message in messages if message["role"] in ("system", "developer")]
    spoken = [(role, text) for turn in turns for role, text in [("user", turn.text()), ("assistant", turn.said)]]
    plain = [*system, *({"role": role, "content": text} for role, text in spoken if text)]
    prompt, turn, begun = template.prompt(plain), turns[-1], ""
    if turn.results:
        language = await _language(turn.question, system, writer)
        how = _FAILED if turn.errors == turn.results else _HOW
        # Given a bare number, the model would first do the calculation again, in its head and wrongly.
        begun = _VERDICT if how == _HOW and _NUMBER.search(turn.results[-1].text.strip()) else ""
        in_english = "English, in " if language or language_of(turn.question) else ""
        prompt = template.prompt(plain, note=how.format(in_english)) + begun
        if language:
            draft, begun = begun + await writer.text(prompt, stop=["<tool_call>"]), ""
            task = {"role": "system", "content": _TRANSLATE.format(language)}
            prompt = template.prompt([task, {"role": "user", "content": draft.strip()}])
    async for piece in writer.stream(prompt, stop=["<tool_call>"]):
        yield begun + piece
        begun = ""


async def _language(question: str, system: list[Body], writer: Writer) -> str | None:
    """The question's, unless another is asked for. Only the model can tell a request from a school subject."""
    for text in (question, *map(text_of, system)):
        for name in languages_named(text):
            asked = Template(writer.family).prompt([*system, {"role": "user", "content": _WHICH.format(text, name)}])
            if await writer.choose(asked, ["Yes", "No"]) == "Yes":
                return None if name == "English" else name
    return language_of(question)
