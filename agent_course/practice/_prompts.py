"""The classic prompts, where tools and replies are plain text: two ReAct forms, and llm-math's."""

import json
import re

from agent_course.practice._arithmetic import expression_in
from agent_course.practice._plan import LABEL, MAX_QUESTION, plan
from agent_course.practice._records import Call, Memory, Parameter, Tool

_LINE_FORM = re.compile(r"one of \[(.*?)\]")
_BLOB_FORM = re.compile(r'"action" field are: (.*)')
_SCRATCHPAD = re.compile(r"\n+This was your previous work .*\n")


def reply_to(prompt: str, last_message: str) -> str | None:
    """The reply to one of these prompts, or None for any other."""
    if "numexpr" in prompt and "```text" in prompt and "Action:" not in prompt:
        expression = expression_in(prompt.rpartition("Question:")[2].strip()[:MAX_QUESTION])
        return f"```text\n{expression}\n```" if expression else f"Answer: Error: {LABEL}I see no calculation in that."
    if "Final Answer" not in prompt:
        return None
    if listed := _BLOB_FORM.search(prompt):
        question, work = [*_SCRATCHPAD.split(last_message, maxsplit=1), ""][:2]
        return _react(question, _tools(prompt, listed[1]), work, blob=True)
    if (listed := _LINE_FORM.search(prompt)) and "Action Input" in prompt:
        # The first Question line after the instructions is the real one; a tool's result may hold others.
        after = prompt[listed.end() :].partition("Final Answer")[2]
        question, _, work = after.partition("\nQuestion:")[2].partition("\nThought:")
        return _react(question or last_message, _tools(prompt, listed[1]), work, blob=False)
    return None


def _tools(prompt: str, listed: str) -> list[Tool]:
    """Read `name: description` or `name(signature) - description` for each listed name."""
    names = [name.strip() for name in listed.split(",") if name.strip()]
    heads = {
        n: re.search(rf"^{re.escape(n)}(?:\((\w*).*?\)(?: -> .*?)? - |: | - )", prompt, re.MULTILINE) for n in names
    }
    starts = [head.start() for head in heads.values() if head]
    tools = []
    for name, head in heads.items():
        description = ""
        if head:
            end = min((start for start in starts if start > head.start()), default=None)
            description = re.split(r"\n\n(?=.*\b(?:format|json blob)\b)", prompt[head.end() : end])[0]
        # A text agent always passes one string, so the description has to say what goes in it.
        takes = head[1] if head and head[1] and head[1] not in ("args", "self") else "input"
        idle = head is not None and "()" in head[0]
        tools.append(Tool(name, description, (Parameter("input" if idle else takes, description="ignored" * idle),)))
    return tools


def _react(question: str, tools: list[Tool], work: str, blob: bool) -> str:
    takes = {tool.name: tool.parameters[0].name for tool in tools}
    action = r'"action": "(.*?)",\s*"action_input": (.*?)\s*}\s*```' if blob else r"Action: (.*?)\nAction Input: ?(.*?)"
    made = [
        Call(name, {takes.get(name, "input"): _unquoted(given) if blob else given.strip()}, result)
        for name, given, result in re.findall(rf"{action}\s*\nObservation: (.*?)\nThought:", work, re.DOTALL)
    ]
    # One action fits in a reply, so calls that would be parallel are made one after another.
    rounds: list[list[Call]] = []
    while (move := plan(question.strip(), tools, rounds, Memory())).calls and len(made) >= len(move.calls):
        rounds.append(made[: len(move.calls)])
        made = made[len(move.calls) :]
    lead = "Thought: " if blob and not work else " " if not work or blob else ""
    if not move.calls:
        thought = "I can quote the result." if rounds else "I have no tool call to make."
        answer = re.sub(r"(Action|Action Input|Final Answer):", r"\1 -", move.text)  # A quotation is no instruction.
        return f"{lead}{thought}\nFinal Answer: {answer}"
    call = move.calls[len(made)]
    given = str(next(iter(call.arguments.values()), ""))
    thought = f"{lead}Of the tools listed, {call.name} fits these words best."
    if blob:
        written = json.dumps({"action": call.name, "action_input": given}, indent=2, ensure_ascii=False)
        return f"{thought}\nAction:\n```\n{written}\n```"
    return f"{thought}\nAction: {call.name}\nAction Input: {given}"


def _unquoted(given: str) -> str:
    try:
        return str(json.loads(given))
    except ValueError:
        return given
