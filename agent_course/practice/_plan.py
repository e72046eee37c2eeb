"""Decide the next move: cut the question into steps, see how far the calls so far have got, then call or answer."""

import json
import re
from dataclasses import dataclass, replace

from agent_course.practice._arithmetic import NUMBER
from agent_course.practice._choose import Choice, rank, vocabulary
from agent_course.practice._fill import Question, read, role
from agent_course.practice._names import names_in
from agent_course.practice._records import Call, Memory, Tool
from agent_course.practice._words import COMMANDS, QUESTION_WORDS, english, stems, tokens, wordset

LABEL = "[practice model] "
MAX_QUESTION = 4000  # characters
_SWITCH = "For a real model, set COURSE_MODEL in .env (docs/models.md shows how)."
_JOINS = wordset(", ; . 。 ? ! \n and then also now next finally after afterwards please")
_OPENERS = COMMANDS | QUESTION_WORDS | wordset("times plus minus divided can could")
_ABOUT_THE_ANSWER = frozenset(stems("explain final work steps language sentence briefly them list 中文"))


@dataclass(frozen=True)
class Move:
    """Tool calls to make, or else the text of the answer."""

    calls: list[Call]
    text: str = ""


def plan(text: str, tools: list[Tool], rounds: list[list[Call]], memory: Memory) -> Move:
    """`rounds` holds this turn's calls and their results, one list for each reply that made some."""
    if len(text) > MAX_QUESTION:
        return _answer([f"I cannot read a question of more than {MAX_QUESTION} characters. {_SWITCH}"])
    pending, memory = list(rounds), replace(memory)
    said: list[str] = []
    done: list[Call] = []
    steps = _steps(text, tools, memory)
    for step in steps:
        choices = _choices(step, tools, memory)
        wanted = choices[0].calls if choices else []
        if wanted and wanted == done and not re.search(r"\b(another|again|other)\b", english(step)):
            continue
        while pending and pending[0] == done != wanted:  # A repeated call is no progress.
            pending.pop(0)
        if not pending:
            if choices and not choices[0].missing:
                return Move(wanted)
            return _answer([*said, _stuck(choices, step if len(steps) > 1 else None)])
        done = pending.pop(0)
        if all(call.failed for call in done):
            rest = [
                c
                for c in choices
                if c.tool.name != done[0].name
                and not c.missing
                and any(c.calls[0].arguments.values())
                and c.score >= choices[0].score * 0.3
            ]
            pending = [each for each in pending if each != done]
            if rest and not pending:
                return Move(rest[0].calls)
            if not pending or all(call.failed for call in pending[0]):
                return _answer([*said, f"I cannot answer that. `{done[0].name}` said:", *map(_quote, done)])
            if not rest or rest[0].score < choices[0].score * 0.6:  # The second tool answers a different question.
                said += map(_quote, done)
            done = pending.pop(0)
        said += map(_quote, done)
        remember(memory, done, tools)
    return _answer(said + [_quote(call) for each in pending if each != done for call in each])


def remember(memory: Memory, calls: list[Call], tools: list[Tool]) -> None:
    """Note the number, person and thing that a later step may point back to."""
    for call in (call for call in calls if not call.failed):
        result = call.result.replace(LABEL, "")[:MAX_QUESTION]
        numbers = re.findall(rf"(?<![\w.])-?{NUMBER}", result.rpartition("= ")[2])
        memory.number = numbers[0] if len(numbers) == 1 or (numbers and "= " in result) else None
        memory.tool = call.name
        tool = next((tool for tool in tools if tool.name == call.name), Tool("", "", ()))
        given = {
            role(tool, p): v for p in reversed(tool.parameters) if isinstance(v := call.arguments.get(p.name), str)
        }
        asked = [name.text for name in names_in(given.get("question", "")) if name.sure and not name.acronym]
        memory.person = given.get("person") or next(iter(asked), memory.person)
        leading = re.search(r"^\s*1[.)=] +(.+)", result, re.MULTILINE)  # The top of a ranking, if there is one.
        shown = [name.text for name in names_in(f"at {leading[1]}" if leading else result) if name.sure]
        memory.thing = given.get("name") or next((name for name in shown if name != memory.person), memory.thing)


def _choices(step: str, tools: list[Tool], memory: Memory) -> list[Choice]:
    question = read(step, vocabulary(tools), memory)
    if memory.tool and _only_names(question):  # "And what about ...?" asks the last tool again.
        again = [tool for tool in tools if tool.name == memory.tool]
        return rank(again, replace(question, words=vocabulary(again))) or rank(tools, question)
    return rank(tools, question)


def _only_names(question: Question) -> bool:
    named = set(stems(" ".join(name.text for name in question.names)))
    return bool(named) and question.words <= named and bool(re.match(r"and|(what|how) about", english(question.text)))


def _steps(text: str, tools: list[Tool], memory: Memory) -> list[str]:
    """Cut before each further request, unless it only adds to the one before."""
    masked = re.sub(r"""\[.*\]|```.*?```|"[^"]*"|(?<!\w)'[^']*'""", lambda m: "_" * len(m[0]), text, flags=re.DOTALL)
    words = tokens(masked)
    cuts = [0] + [
        token.start
        for before, token in zip(words, words[1:], strict=False)
        if (before.english in _JOINS and token.english.split(" ")[0] in _OPENERS | {"result"})
        or (before.english, token.english) in (("then", "a"), ("then", "me"), ("after", "that"))
    ]
    steps: list[str] = []
    for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True):
        piece = text[start:end]
        if steps and not (_stands_alone(steps[-1], tools, memory, len(steps) == 1) and _asks_more(piece)):
            steps[-1] += piece
        else:
            steps.append(piece)
    return [*map(_trimmed, steps[:-1]), steps[-1].strip()]


def _trimmed(step: str) -> str:
    words = list(tokens(step))
    while words and words[-1].english in _JOINS - {"?"}:
        words.pop()
    return step[: words[-1].end].strip() if words else ""


def _stands_alone(step: str, tools: list[Tool], memory: Memory, first: bool) -> bool:
    if not first:
        return True
    question = read(_trimmed(step), vocabulary(tools), memory)
    asks = question.expression or (_OPENERS | {"please"}).intersection(english(step).split())
    choices = rank(tools, question) if asks else []
    return bool(choices) and not choices[0].missing


def _asks_more(piece: str) -> bool:
    return bool(
        set(stems(re.sub(r"\[.*\]", "", piece, flags=re.DOTALL))) - _ABOUT_THE_ANSWER or re.match(r"[^[]*\d", piece)
    )


def _stuck(choices: list[Choice], step: str | None) -> str:
    if choices:
        wanted = " and ".join(f"`{name}`" for name in choices[0].missing)
        return f"I would use `{choices[0].tool.name}`, but I cannot work out {wanted}. What should it be? {_SWITCH}"
    what = f'"{step}"' if step else "that"
    return f"I do not understand {what}, so I cannot answer: I only match words to tools, and no tool fits. {_SWITCH}"


def _quote(call: Call) -> str:
    """A tool's result as it came, except that a JSON object becomes a list."""
    try:
        data = json.loads(call.result)
    except (ValueError, RecursionError):
        data = None
    records = data if isinstance(data, list) else [data]
    if not records or not all(isinstance(record, dict) and record for record in records):
        return call.result.replace(LABEL, "").strip().removeprefix("Answer: ") or f"`{call.name}` returned nothing."
    return "\n\n".join("\n".join(f"- {key}: {_plain(value)}" for key, value in record.items()) for record in records)


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_plain(item)}" for key, item in value.items())
    return ", ".join(map(_plain, value)) if isinstance(value, list) else str(value)


def _answer(parts: list[str]) -> Move:
    text = "\n\n".join(parts)
    return Move([], LABEL + ("\n" if text.startswith("- ") else "") + text)
