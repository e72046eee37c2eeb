"""The classic prompts, where tools and replies are plain text: two ReAct forms, and llm-math's."""

import json
import re

from agent_course.practice._fill import Memory, Question
from agent_course.practice._plan import LABEL, MAX_QUESTION, plan
from agent_course.practice._reading import unread
from agent_course.practice._tools import Call, Tool

_SUMS = Tool("", "", {"properties": {"expression": {}}, "required": ["expression"]})
_LINE_ACTION = r"Action: (.*?)\nAction Input: ?(.*?)"
_BLOB_ACTION = r'"action": "(.*?)",\s*"action_input": "?(.*?)"?\s*}\s*```'


def reply_to(prompt: str, last_message: str) -> str | None:
    """The reply to one of these prompts, or None for any other."""
    if "numexpr" in prompt and "```text" in prompt and "Action:" not in prompt:
        asked = Question(prompt.rpartition("Question:")[2].strip()[:MAX_QUESTION], [], Memory())
        if asked.expression and not unread(_SUMS, asked, []):
            return f"```text\n{asked.expression}\n```"
        return f"Answer: Error: {LABEL}I see no calculation in that, or none that I can wholly read."
    if "Final Answer" in prompt and (listed := re.search(r'"action" field are: (.*)', prompt)):
        question, _, work = last_message.partition("\nThis was your previous work ")
        return _react(question, _tools(prompt, listed[1]), work, blob=True)
    if "Final Answer" in prompt and "Action Input" in prompt and (listed := re.search(r"one of \[(.*?)\]", prompt)):
        # The first Question line after the instructions is the real one; a tool's result may hold others.
        after = prompt[listed.end() :].partition("Final Answer")[2]
        question, _, work = after.partition("\nQuestion:")[2].partition("\nThought:")
        return _react(question or last_message, _tools(prompt, listed[1]), work, blob=False)
    return None


def _tools(prompt: str, listed: str) -> list[Tool]:
    """Read `name: description` or `name(signature) - description` for each listed name."""
    name = "|".join(re.escape(each.strip()) for each in listed.split(","))
    head = r"(?:(\(\)|\(\w*)[^\n]*?(?<=\))(?: -> [^\n]*?)? - |: | - )"
    entry = rf"(?ms)^({name}){head}(.*?)(?=^(?:{name})(?:\(|: | - )|\n\n[^\n]*\b(?:format|json blob)\b|\Z)"
    tools = {each.strip(): Tool(each.strip(), "", {}) for each in listed.split(",")}
    for called, first, description in reversed(re.findall(entry, prompt)):
        # A text agent always passes one string, so the description has to say what goes in it.
        takes = first.strip("()") or "input"
        schema = {"properties": {takes: {"description": "ignored" * (first == "()")}}, "required": [takes]}
        tools[called] = Tool(called, description, schema)
    return list(tools.values())


def _react(question: str, tools: list[Tool], work: str, blob: bool) -> str:
    takes = {tool.name: p.name for tool in tools for p in tool.parameters}
    done = re.findall(rf"(?s){_BLOB_ACTION if blob else _LINE_ACTION}\s*\nObservation: (.*?)\nThought:", work)
    if blob:
        done = [(name, re.sub(r"\\(.)", lambda m: m[1].replace("n", "\n"), given), got) for name, given, got in done]
    made = [Call(name, {takes.get(name, ""): given.strip()}, result) for name, given, result in done]
    move = plan(question.strip(), tools, made, Memory())
    lead = "Thought: " if blob and not work else " " if not work or blob else ""
    if isinstance(move, str):
        answer = re.sub(r"(Action|Action Input|Final Answer):", r"\1 -", move)  # A quotation is no instruction.
        return f"{lead}{'I can quote the result.' if made else 'I have no tool call to make.'}\nFinal Answer: {answer}"
    name, given = move[0].name, str(next(iter(move[0].arguments.values()), ""))  # One action fits in a reply.
    written = json.dumps({"action": name, "action_input": given}, indent=2, ensure_ascii=False)
    action = f"\n```\n{written}\n```" if blob else f" {name}\nAction Input: {given}"
    return f"{lead}Of the tools listed, {name} fits these words best.\nAction:{action}"
