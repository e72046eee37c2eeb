"""Take a request apart into what was asked, what the model did, and what the tools returned."""

import json
import re
import unicodedata
from dataclasses import dataclass, field

from agent_course.models._transports import Body

NOTE = "\n\n[Replay: "  # Starts what a replay adds to a reply. The model never wrote it.

_TOOL_LIST = re.compile(r'one of \[(.*?)\]|"action" field are: (.*)|"action" values: "Final Answer" or (.*)')
_OBSERVATION = re.compile(r"\nObservation: (.*?)\nThought:", re.DOTALL)
SCRATCHPAD = re.compile(r"\n+This was your previous work .*\n")


@dataclass
class Conversation:
    questions: list[str] = field(default_factory=list)  # one for each turn
    tools: list[str] = field(default_factory=list)
    moves: list[str] = field(default_factory=list)  # the model's replies so far, in every turn
    call_ids: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)  # in the latest turn
    earlier_results: list[str] = field(default_factory=list)
    prompt: list[str] = field(default_factory=list)  # the instructions round the questions
    step: int = 1  # in the latest turn


def read_conversation(request: Body) -> Conversation:
    read = Conversation(tools=[tool.get("function", tool).get("name", "") for tool in request.get("tools") or []])
    for message in request.get("messages") or []:
        text = text_of(message)
        if message["role"] == "user":
            read.questions.append(text)
            read.earlier_results += read.results
            read.results, read.step = [], 1
        elif message["role"] == "assistant":
            read.moves.append(move_of(message))
            read.call_ids += [call.get("id") for call in message.get("tool_calls") or []]
            read.step += 1
        elif message["role"] in ("tool", "function"):
            read.results.append(text)
        else:
            read.prompt.append(text)
    read.questions = read.questions or ["\n".join(read.prompt)]
    if not read.tools:
        _read_classic_prompt(read)
    read.questions = [" ".join(question.split()) for question in read.questions]
    read.tools.sort()
    return read


def text_of(message: Body) -> str:
    content = message.get("content") or ""
    if not isinstance(content, str):
        parts = [{"text": part} if isinstance(part, str) else part for part in content]
        content = "\n".join(part.get("text") or json.dumps(part, sort_keys=True) for part in parts)
    return unicodedata.normalize("NFC", content)


def move_of(reply: Body) -> str:
    """A reply, in a form that is the same when LangChain sends it back."""
    calls = []
    for call in reply.get("tool_calls") or []:
        arguments = call["function"].get("arguments") or "{}"
        try:
            arguments = json.dumps(json.loads(arguments), sort_keys=True, ensure_ascii=False)
        except ValueError:
            arguments = arguments.strip()
        calls.append(f"{call['function']['name']}({arguments})")
    return " ".join(sorted(calls)) or text_of(reply).partition(NOTE)[0].strip()


def _read_classic_prompt(read: Conversation) -> None:
    """llm-math and text ReAct put the instructions, the question and the work so far into one message."""
    text = read.questions[-1]
    whole = "\n".join([*read.prompt, text])
    if "Final Answer" not in whole:
        if "numexpr" in text and "\nQuestion:" in text:
            instructions, _, read.questions[-1] = text.rpartition("\nQuestion:")
            read.prompt.append(instructions)
        return
    if listed := _TOOL_LIST.search(whole):
        read.tools = [name.strip() for name in "".join(listed.groups("")).split(",")]
    # The first Question line after the instructions is the real one: a reply or a result may hold others.
    start = text.find("\nQuestion:", text.find("Final Answer")) if "Final Answer" in text else -1
    if SCRATCHPAD.search(text):
        question, work = SCRATCHPAD.split(text, maxsplit=1)
    elif start >= 0:
        read.prompt.append(text[:start])
        question, _, work = text[start:].removeprefix("\nQuestion:").partition("\nThought:")
    else:  # A layout of the student's own, where the question and the model's replies cannot be told apart.
        question, work = _OBSERVATION.sub(" ", text), ""
        read.results += _OBSERVATION.findall(text)
    parts = _OBSERVATION.split(work)
    read.questions[-1] = question
    read.moves += [move.partition(NOTE)[0].strip() for move in parts[:-1:2]]
    read.results += parts[1::2]
    read.step = len(read.results) + 1
    if rest := parts[-1].strip():  # Where a prompt has worked examples, the real question is in here.
        read.questions[-1] += f"\n{rest}"
