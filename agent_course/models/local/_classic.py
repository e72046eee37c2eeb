"""LangChain's classic prompts were written to be continued, so their open end becomes the start of the model's turn."""

import re
from collections.abc import Awaitable, Callable
from functools import partial

from agent_course.models._conversation import SCRATCHPAD, text_of
from agent_course.models._transports import Body
from agent_course.models.local._template import Template, inert
from agent_course.models.local._writer import Writer
from agent_course.text.language import language_of

FINAL = "Final Answer:"
ANSWER_ODDS = 0.1  # A small model goes on acting after it has the answer, so a slight leaning to stop is enough.
NEXT_LINE_ODDS = 0.03
_NO_ACTION = "None"  # What a model writes after "Action:" when it is greeted.
_WHOLE_INPUT = {
    "role": "system",
    "content": "You are a helpful assistant. A tool cannot see the question. It sees only the Action Input, "
    "so write there the whole calculation, query or program, with all of its data. A program may have many lines.",
}
_STOPS = ["\nObservation", "\nQuestion:"]
_ENDS = [*_STOPS, "\nThought:", "\nAction:", FINAL]
# LangChain lists some tools with a signature of (*args, ...), which makes a model write "15, 80" for 15% of 80.
_ANY_ARGUMENTS = re.compile(r"(?m)^([^\n(]+)\(\*args.*?\) -> \w+ -")
_LINE_TOOLS = re.compile(r"one of \[(.*?)\]")
_BLOB_TOOLS = re.compile(r'"action" field are: (.*)')


async def classic_reply(messages: list[Body], template: Template, writer: Writer) -> str | None:
    """The reply to a ReAct prompt or to llm-math's, or None for any other."""
    if messages[-1]["role"] != "user":
        return None
    last, whole = text_of(messages[-1]), "\n".join(map(text_of, messages))

    def prompt(question: str, begun: str, *advice: Body) -> str:
        return template.prompt([*advice, *messages[:-1], {"role": "user", "content": question.rstrip()}]) + inert(begun)

    if FINAL in whole and (listed := _BLOB_TOOLS.search(whole)):
        question, work, *_ = [*SCRATCHPAD.split(last, maxsplit=1), ""]
        opening = "" if work else "Thought:"
        begun = prompt(question, work + opening)
        return opening + await _step(begun, question, partial(_blob, _names(listed)), writer)
    if FINAL in last and (listed := _LINE_TOOLS.search(whole)):
        # The first Question line after the instructions is the real one: a tool's result may hold others.
        start = last.find("\nThought:", max(last.find("\nQuestion:", last.find(FINAL)), last.find(FINAL)))
        asked, work = (last[:start], last[start + 1 :].rstrip(" ")) if start >= 0 else (last, "Thought:")
        question = asked.rpartition("Question:")[2]
        return await _step(
            prompt(_ANY_ARGUMENTS.sub(r"\1:", asked), work, _WHOLE_INPUT),
            question,
            partial(_lines, _names(listed)),
            writer,
        )
    if "numexpr" in last and "```text" in last and "\nQuestion:" in last:
        examples, mark, question = last.rpartition("Question:")
        expression = await writer.text(prompt(examples, f"{mark}{question.rstrip()}\n```text\n"), stop=["```"])
        return f"```text\n{expression.strip()}\n```"
    return None


def _names(listed: re.Match[str]) -> list[str]:
    return [name.strip() for name in listed[1].split(",")]


async def _step(prompt: str, question: str, act: Callable[[str, Writer], Awaitable[str]], writer: Writer) -> str:
    """A thought, and then either an action or the answer, in the form that the agent's parser reads."""
    thought = (await writer.text(prompt, stop=[*_STOPS, "Action:", "Action Input:", FINAL, "```"])).rstrip() + "\n"
    odds = await writer.odds(prompt + thought)
    if odds.get("Final", 0) < ANSWER_ODDS * odds.get("Action", 0) and (
        action := await act(f"{prompt}{thought}Action:", writer)
    ):
        return f"{thought}Action:{action}"
    language = language_of(question)
    aside = f"I will answer in {language}.\n" if language else ""
    return thought + FINAL + await writer.text(prompt + thought + aside + FINAL, stop=_ENDS)


async def _lines(names: list[str], prompt: str, writer: Writer) -> str:
    if (name := await writer.choose(prompt, [*names, _NO_ACTION])) == _NO_ACTION:
        return ""
    written = f" {name}\nAction Input:"
    written += (await writer.text(prompt + written, stop=_ENDS)).rstrip()
    if f"\nAction:{written}\nObservation" in prompt:
        written += await _more_lines(f"{prompt}{written}\n", writer)
    return written


async def _more_lines(prompt: str, writer: Writer) -> str:
    """The format shows an input as one line, so a model may send the first line of its program again and again.

    A call that it means to repeat, such as a second roll of a die, has nothing to follow it, and stays as it is.
    """
    for word, odds in (await writer.odds(prompt)).items():
        if word.isalpha() and word.islower() and odds >= NEXT_LINE_ODDS:  # The format's labels have capitals.
            return f"\n{word}{await writer.text(prompt + word, stop=_ENDS)}".rstrip()
    return ""


async def _blob(names: list[str], prompt: str, writer: Writer) -> str:
    properties = {"action": {"enum": [*names, _NO_ACTION]}, "action_input": {"type": "string"}}
    schema = {"type": "object", "properties": properties, "required": [*properties]}
    blob = (await writer.text(f"{prompt}\n```\n", schema=schema)).strip()
    return "" if re.match(rf'{{\s*"action":\s*"{_NO_ACTION}"', blob) else f"\n```\n{blob}\n```"
