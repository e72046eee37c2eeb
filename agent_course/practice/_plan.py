"""Decide the next move: cut the question into steps, see how far the calls so far have got, then call or answer."""

import re
from itertools import pairwise

from agent_course.practice._arithmetic import NUMBER
from agent_course.practice._choose import Choice, rank
from agent_course.practice._fill import Memory, Question
from agent_course.practice._names import names_in
from agent_course.practice._refusal import SWITCH, refusal
from agent_course.practice._tools import Call, Tool
from agent_course.practice._words import COMMANDS, QUESTION_WORDS, english, stems, tokens, wordset

LABEL = "[practice model] "
MAX_QUESTION, MAX_STEPS = 4000, 50  # characters, and requests in one question
_JOINS = wordset(", ; . 。 ? ! \n and then also now next finally after afterwards please")
_OPENERS = COMMANDS | QUESTION_WORDS | wordset("times plus minus divided can could result")
_LITERAL = r"""(?s)\[(?:[^][]|\[[^][]*\])*\]|```.*?```|"[^"]*"|(?<!\w)'[^']*'"""  # A list, code or a quotation.
_AGAIN = r"\b(another|again|other)\b"
_ABOUT_THE_ANSWER = set(stems("explain final work steps language sentence briefly them list 中文"))


def plan(text: str, tools: list[Tool], made: list[Call], memory: Memory) -> list[Call] | str:
    """The calls to make next, or else the answer. `made` holds this turn's calls so far, with their results."""
    # A lone search gets the whole question: there is nothing to choose, and nothing to fill in.
    whole = [Call(tool.name, {tool.query: text}) for tool in tools if tool.query and len(tools) == 1 and text.strip()]
    if len(text) > MAX_QUESTION or len(steps := [text] if whole else _steps(text, tools, memory)) > MAX_STEPS:
        return _answer([f"I cannot read more than {MAX_QUESTION} characters or {MAX_STEPS} steps. {SWITCH}"])
    said: list[str] = []
    seen: list[Call] = []
    for step in steps:
        choices = [Choice(1, whole, [], [])] if whole else _choices(Question(step, tools, memory), tools)
        if not choices or choices[0].missing or choices[0].unread:
            unplanned = [_quote(call) for call in made if call not in seen]
            return _answer(said + (unplanned or [refusal(choices, f'"{step}"' if len(steps) > 1 else "that", tools)]))
        if choices[0].calls == seen[-len(choices[0].calls) :] and not re.search(_AGAIN, english(step)):
            continue
        errors: list[str] = []
        for wanted in (choice.calls for choice in choices):
            # A person may have edited the arguments, so any call to the tool counts, except a mere repeat.
            done = [c for c in made if c.name == wanted[0].name and (c in wanted or c not in seen)][: len(wanted)]
            if len(done) < len(wanted):
                return [call for call in wanted if call not in done][: len(wanted) - len(done)]
            seen, made = seen + done, [call for call in made if all(call is not each for each in done)]
            if not all(call.failed for call in done):
                said += map(_quote, done)
                break
            errors = errors or [f"I cannot answer that. `{done[0].name}` said:", *map(_quote, done)]
        else:
            return _answer(said + errors)
        remember(memory, done, tools)
    return _answer(said + [_quote(call) for call in made if call not in seen])


def remember(memory: Memory, calls: list[Call], tools: list[Tool]) -> None:
    """Note the number, person and thing that a later step may point back to."""
    for call in (call for call in calls if not call.failed):
        result = call.result.replace(LABEL, "")[:MAX_QUESTION]
        numbers = re.findall(rf"(?<![\w.])-?{NUMBER}", result.rpartition("= ")[2])
        memory.number = numbers[0] if len(numbers) == 1 or (numbers and "= " in result) else None
        parameters = [p for tool in tools if tool.name == call.name for p in reversed(tool.parameters)]
        given = {p.wants: value for p in parameters if isinstance(value := call.arguments.get(p.name), str)}
        asked = [name.text for name in names_in(given.get("question", "")) if name.sure and not name.impersonal]
        memory.person = given.get("person") or next(iter(asked), memory.person)
        leading = re.search(r"(?m)(?:^\s*1[.)=]|^The best [^.]*? (?:is|are)) +(.+)", result)  # The top of a ranking.
        shown = [name.text for name in names_in(f"at {leading[1]}") if name.sure] if leading else []
        memory.thing = given.get("name") or next((name for name in shown if name != memory.person), memory.thing)


def _choices(question: Question, tools: list[Tool]) -> list[Choice]:
    """The best tool, and the one to try if that gives an error."""
    ranked = rank(tools, question)
    return ranked[:1] + [c for c in ranked[1:] if c.score >= ranked[0].score * 0.6 and not c.missing + c.unread][:1]


def _steps(text: str, tools: list[Tool], memory: Memory) -> list[str]:
    """Cut before each further request, unless it only adds to the one before."""
    masked = re.sub(r"(?i)after that", "then      ", re.sub(_LITERAL, lambda m: "_" * len(m[0]), text))
    cuts = [
        token.start
        for before, token in pairwise(tokens(masked))
        if (before.english in _JOINS and token.english.split(" ")[0] in _OPENERS)
        or (before.english, token.english) in (("then", "a"), ("then", "me"))
    ]
    spans = [(0, len(text))]
    for cut, end in pairwise([*cuts[:MAX_STEPS], len(text)]):
        last = max((t.end for t in tokens(masked) if t.end <= cut and t.english not in _JOINS - {"?"}), default=0)
        asks_more = set(stems(masked[cut:end])) - _ABOUT_THE_ANSWER or re.search(r"\d", masked[cut:end])
        if asks_more and (len(spans) > 1 or _stands_alone(Question(text[:last], tools, memory), tools)):
            spans[-1:] = [(spans[-1][0], last), (cut, len(text))]
    return [text[start:end].strip() for start, end in spans]


def _stands_alone(question: Question, tools: list[Tool]) -> bool:
    asks = question.expression or (_OPENERS | {"please", "do"}) & set(question.said.split())
    return bool(asks) and any(not best.missing for best in rank(tools, question)[:1])


def _quote(call: Call) -> str:
    return call.result.replace(LABEL, "").strip().removeprefix("Answer: ") or f"`{call.name}` returned nothing."


def _answer(parts: list[str]) -> str:
    return LABEL + "\n\n".join(parts)
