"""Fill a tool's arguments from the question."""

import ast
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from agent_course.practice._arithmetic import NUMBER, expression_in, with_digits
from agent_course.practice._code import code_for, list_in
from agent_course.practice._names import SURE, Name, names_in
from agent_course.practice._records import Json, Memory, Parameter, Tool
from agent_course.practice._words import closeness, english, spaced, stem, stems, wordset

PAIR = rf"\(?(-?{NUMBER})\)? (\S+) \(?(-?{NUMBER})\)?"  # An expression of two numbers.
_VAGUE = wordset("__arg1 text input tool_input query question q request task s _")
_ROLES = {  # What a string parameter wants, by the words that describe it. The first match wins.
    "nothing": r"empty string|no input|ignored|unused",
    "code": r"\b(python|repl|source code)\b",
    "expression": r"\b(expression|arithmetic|math|maths|calculat\w+)\b",
    "statement": r"\b(sql|body|letter|draft)\b",
    "question": r"\b(query|question|request|task|keywords?|topic|search terms?)\b",
    "address": r"\b(e-?mail|url)\b",
    "date": r"^(\w+ )?(date|day)\b|yyyy",
    "text": r"^(\w+ )?(text|sentence|phrase|word|message|string|note)\b",
}
_PERSON = r"\b(person|people|student|pupil|user|customer|employee|friend|partner|author|player|first name)s?\b"
PRONOUN = r"\b(her|him|she|he|his|ela|ele|dela|dele)\b"
_QUOTED = r"""(?<!\w)['‘]([^'’]+)['’](?!\w)|["“]([^"”]+)["”]"""


@dataclass(frozen=True)
class Question:
    """One step of a request, read once for all the tools."""

    text: str
    words: frozenset[str]
    names: tuple[Name, ...]
    expression: str | None
    code: str | None
    memory: Memory


def read(text: str, vocabulary: frozenset[str], memory: Memory) -> Question:
    prose = re.sub(r"\[.*\]", " ", text, flags=re.DOTALL)
    unquoted = re.sub(_QUOTED, " ", prose)  # What is quoted is an argument, and says nothing of the tool.
    words = frozenset(stems(unquoted, keep=wordset("all")) or stems(prose))
    names = tuple(names_in(prose, vocabulary))
    return Question(text, words, names, expression_in(text, memory.number), code_for(text), memory)


@lru_cache(maxsize=512)
def role(tool: Tool, parameter: Parameter) -> str:
    """What a parameter wants: one of _ROLES, or "person", "name", "option" or a JSON type."""
    kind = parameter.item_kind if parameter.kind == "array" else parameter.kind
    if parameter.options or kind != "string":
        return "option" if parameter.options else "number" if kind == "integer" else kind
    own = english(f"{spaced(parameter.name)} {parameter.description}")
    if parameter.name in _VAGUE:  # The name says nothing, so the tool's description has to.
        whole = english(f"{parameter.description} {tool.description} {spaced(tool.name)}")
        if re.search(r"(input|pass)\b[^.]*\bname", whole) and not re.search(
            r"(input|pass)\b[^.]*\b(question|query)", whole
        ):
            return "person" if re.search(_PERSON, whole) else "name"
        kinds: tuple[str, ...] = (
            ("nothing", "code", "expression") if parameter.name not in ("question", "request", "task") else ()
        )
        return next(
            (k for k in kinds if re.search(_ROLES[k], whole)), "text" if parameter.name == "text" else "question"
        )
    if found := next((name for name, pattern in _ROLES.items() if re.search(pattern, own)), None):
        return found
    purpose = english(tool.description)
    kinds = ("code", "date") if len(tool.parameters) == 1 else ("date",)
    if not re.search(f"{_PERSON}|name|city|place", own) and (
        told := [k for k in kinds if re.search(_ROLES[k], purpose)]
    ):
        return told[0]
    context = english(f"{spaced(tool.name)} {tool.description}") if own.strip() in ("name", "names") else own
    return "person" if re.search(_PERSON, context) else "name"


def fill(tool: Tool, question: Question) -> tuple[list[Json], list[str]]:
    """The arguments of each call to make (several when the question lists several names), and any that are missing."""
    roles = {parameter: role(tool, parameter) for parameter in tool.parameters}
    values = _numbers([p for p in roles if roles[p] == "number"], question)
    dates = re.findall(r"\d{4}-\d\d-\d\d", question.text)
    values |= zip([p.name for p in roles if roles[p] == "date"], dates, strict=False)
    for parameter, wanted in roles.items():
        if parameter.name not in values and (value := _value(parameter, wanted, question)) is not None:
            values[parameter.name] = value
    named = {p: roles[p] for p in roles if roles[p] in ("person", "name") and p.name not in values}
    calls = [{**values, **extra} for extra in _names(named, question, {str(v).lower() for v in values.values()})]
    return calls, [p.name for p in tool.parameters if p.required and p.name not in calls[0]]


def _value(parameter: Parameter, wanted: str, question: Question) -> Any:
    text, memory = question.text, question.memory
    quoted = next((single or double for single, double in re.findall(_QUOTED, text)), None)
    if parameter.kind == "array" and "[" in text and (listed := list_in(text)):
        return listed[0]
    if wanted in ("option", "name"):
        spelt = [(stems(spaced(str(o)), keep=wordset("all")), o) for o in parameter.options or _examples(parameter)]
        sized = [(len(words), o) for words, o in spelt if words and all(closeness(w, question.words) for w in words)]
        if sized:
            return [o for _, o in sized] if parameter.kind == "array" else max(sized, key=lambda pair: pair[0])[1]
    elif wanted == "expression":
        return question.expression
    elif wanted == "code" and question.expression and not question.code:
        code = re.sub(r"\b(?!abs|round|min|max|pow)([a-z]\w+)", r"math.\1", question.expression)
        return f"import math\nprint({code})" if "math." in code else f"print({code})"
    elif wanted == "code":
        return question.code
    elif wanted == "boolean":
        return (set(stems(spaced(parameter.name))) <= question.words) or (False if parameter.required else None)
    elif wanted == "address":
        match = re.search(r"[\w.+-]+@[\w.-]*\w|https?://\S*\w", text)
        return match[0] if match else None
    elif not parameter.required:
        return None
    elif wanted == "nothing":
        return ""
    elif wanted == "text":
        pointed = re.search(
            r":\s*(.+)|\b(?:word|sentence|phrase|text) (?!in\b|of\b)(.+?)[?.]*$|\b(?:in|of) (\w+)\W*$", text, re.DOTALL
        )
        return quoted or (pointed[pointed.lastindex or 0] if pointed else text)
    elif wanted == "question":  # Whoever gets the question has not seen the earlier steps.
        if memory.person and not any(name.sure for name in question.names):
            text = re.sub(PRONOUN, lambda _: str(memory.person), text, count=1)
        return re.sub(
            r"(?<!is )(?<!are )\b(there|lá)\b", lambda m: f"at {memory.thing}" if memory.thing else m[0], text
        )
    return None


def _numbers(parameters: list[Parameter], question: Question) -> Json:
    """Give each parameter the number that stands nearest its words; the rest go in order."""
    if question.expression:
        operands = re.fullmatch(PAIR, question.expression)
        if operands and len(parameters) == 2:
            return _typed(dict(zip(parameters, operands.group(1, 3), strict=True)))
    text = re.sub(r"(?<=[a-z])\^\d|\d{4}-\d\d-\d\d", "", question.text)  # Neither a unit's power nor a date.
    spelt = len(re.findall(NUMBER, text)) < max(1, sum(p.required for p in parameters))
    words = re.sub(r"(?<![\d)] )- (?=\d)", "-", with_digits(text, spelt)).split()
    if question.memory.number and not any(re.fullmatch(NUMBER, w) for w in words[:1]):
        words = [question.memory.number if word in ("that", "it", "result") else word for word in words]
    free = [at for at, word in enumerate(words) if re.fullmatch(f"-?{NUMBER}", word)]
    if len(parameters) == 1 and parameters[0].kind == "array":
        return {parameters[0].name: [_number(words[at]) for at in free]} if free else {}

    def pull(parameter: Parameter, at: int) -> float:
        label, described = set(stems(spaced(parameter.name))), set(stems(parameter.description))
        near = [(abs(n - at), s) for n in range(max(0, at - 3), min(len(words), at + 3)) for s in stems(words[n])]
        return sum(
            (2 * closeness(s, label) + closeness(s, described) / 2) / distance for distance, s in near if distance
        )

    scalars = [p for p in parameters if p.kind != "array"]
    chosen: dict[Parameter, str] = {}
    for strength, parameter, at in sorted(
        ((pull(p, at), p, at) for p in scalars for at in free), key=lambda row: -row[0]
    ):
        rivals = [p for p in scalars if p != parameter and p not in chosen and pull(p, at) == strength]
        if strength >= (0.6 if parameter.required else 0.35) and not rivals and parameter not in chosen and at in free:
            chosen[parameter] = words[at]
            free.remove(at)
    rest = [p for p in scalars if p not in chosen]
    rest = rest if len(rest) == len(free) > 1 else [p for p in rest if p.required]
    return _typed(chosen | {p: words[at] for p, at in zip(rest, free, strict=False)})


def _number(typed: str) -> int | float:
    return ast.literal_eval(re.sub(r"(?<![\d.])0+(?=\d)", "", typed))


def _typed(chosen: dict[Parameter, str]) -> Json:
    return {parameter.name: _number(typed) for parameter, typed in chosen.items()}


def _candidates(roles: dict[Parameter, str], question: Question, taken: set[str]) -> list[Name]:
    """The likeliest names in the question, once each, with those that "her" and "there" point back to."""
    said, memory = english(question.text), question.memory
    typed = [name for name in {n.text: n for n in question.names}.values() if name.text.lower() not in taken]
    names = [name for name in typed if name.sure]
    people = sum(wanted == "person" for wanted in roles.values())
    if memory.person and memory.person not in [name.text for name in names]:
        others = sum(not name.acronym and name.link not in ("at", "into", "in") for name in names)
        if others < people and (re.search(PRONOUN, said) or not (typed or others)):
            names.insert(0, Name(memory.person, SURE, "for"))
    if memory.thing and re.search(r"(?<!is )(?<!are )\b(there|it|its|that one)\b", said) and not names:
        names.append(Name(memory.thing, SURE, "at"))
    if not names and typed:  # In lower case, perhaps.
        least = max(name.odds for name in typed) if any(p.required for p in roles) else 2
        names = [name for name in typed if name.odds >= least]
    return names


def _names(roles: dict[Parameter, str], question: Question, taken: set[str]) -> list[Json]:
    """Share the question's names among the parameters that want one."""
    names = _candidates(roles, question, taken)
    several = any(parameter.kind == "array" for parameter in roles)

    def fit(parameter: Parameter, name: Name) -> float:
        company = sum(other.group == name.group for other in names) > 1
        personal = (name.link in ("for", "'s")) - 2 * name.acronym - (name.link in ("at", "in", "into", "among"))
        own = [*map(stem, english(spaced(parameter.name)).split()), *english(parameter.description).split()[-2:]]
        placed = name.link in ("in", "near") and re.search(r"location|city|country", parameter.name) is not None
        return 2 * (name.label in own or placed) + personal * (roles[parameter] == "person") - company * several

    values: Json = {}
    spread: tuple[str, list[Name]] | None = None
    clear = {p: max((fit(p, name) for name in names), default=0) > 1 for p in roles}
    for p in sorted(roles, key=lambda p: (not p.required, p.kind == "array", not clear[p], roles[p] != "person")):
        if not p.required and (_examples(p) or (values and not any(name.sure or name.link for name in names))):
            continue  # An optional argument is no place for a stray word.
        if p.kind == "array" and names:
            values[p.name], names = [name.text for name in names], []
        elif names:
            peers = roles[p] == "person" and sum(wanted == "person" for wanted in roles.values()) > 1
            best = max(names, key=lambda name: -name.acronym if peers else fit(p, name))
            values[p.name] = best.text
            names.remove(best)
            spread = spread or (p.name, [best, *(name for name in names if name.group == best.group)])
    if spread and len(spread[1]) > 1 and all(name in names for name in spread[1][1:]):
        return [{**values, spread[0]: name.text} for name in spread[1]]
    return [values]


def _examples(parameter: Parameter) -> list[str]:
    """The lower-case examples in a description ("such as a, b or c"), which serve as options."""
    listed = re.search(r"(?:such as|e\.g\.|for example|one of|like),? ([^.]+)", parameter.description)
    return [item.strip(" '\"()") for item in re.split(r",| or ", listed[1] if listed else "") if item.islower()]
