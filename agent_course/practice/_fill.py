"""Fill a schema from the request: a tool's arguments, or the fields of a JSON reply."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import product
from math import inf
from typing import Any

from agent_course.practice._arithmetic import NUMBER, calculation_in, numbers_in, with_digits
from agent_course.practice._code import list_in, program_in
from agent_course.practice._names import Name, names_in
from agent_course.practice._tools import Json, Parameter, Tool
from agent_course.practice._words import closeness, english, spaced, stem, stems

PRONOUN = r"\b(her|him|she|he|his|ela|ele|dela|dele)\b"
_THERE = r"(?<!is )(?<!are )\b(there|lá)\b"
_QUOTED = r"""(?<!\w)['‘]([^'’]+)['’](?!\w)|["“]([^"”]+)["”]"""
_PAIR = rf"\(?(-?{NUMBER})\)? (\S+) \(?(-?{NUMBER})\)?"  # Two numbers as they were typed, and an operator.
_LABELLED = r"""(?=\b([^\W\d][\w ]{0,40})["']?: *(\[[^]\n]*\]|\{[^}\n]*\}|"[^"\n]*"|[^\n]+))"""
_LEADS_TO = {"in": "location|city|country", "from": "^(from|source|origin)", "to": "^(to_|target|destination)"}
_IMPLIED = {  # A word, and a turn of phrase that stands for it.
    "random": r"\b(pick|choose|think of|give me|any) (\w+ )?number\b|\bnumber (from|between)\b",
    "mark": r"\bdoing\b",
    "recommend": r"\b(get(ting)? in(to)?|(plus )?chances? (of |for )?(\w+ ){0,2}enter)\b",
    "list": r"\b(which|what|all|all the) \w+s (are|do|can|exist|you)\b",
}
_WRITTEN = {"date": r"\d{4}-\d\d-\d\d", "address": r"[\w.+-]+@[\w.-]*\w|https?://\S*\w"}


class Memory:
    """What "that", "her" and "there" point back to."""

    number: str | None = None
    person: str | None = None
    thing: str | None = None


class Question:
    """One step of a request, read once for all the tools."""

    def __init__(self, text: str, tools: list[Tool], memory: Memory) -> None:
        prose = re.sub(r"(?s)\[.*\]", " ", text)
        self.text, self.said, self.memory = text, english(text), memory
        # What is quoted is an argument, and says nothing of the tool.
        self.words = set(stems(re.sub(_QUOTED, " ", prose), keep="all") or stems(prose))
        self.names = names_in(prose, {word for tool in tools for word in tool.words | tool.details})
        self.implied = {stem(word): m[0] for word, phrase in _IMPLIED.items() if (m := re.search(phrase, self.said))}
        self.sure = [name for name in self.names if name.sure]
        self.expression, beside_sum = calculation_in(text, memory.number) or ("", "")
        self.code, beside_code = program_in(text) or ("", "")
        self.beside = beside_code if self.code else beside_sum  # What the program or the calculation leaves out.
        self.pair = None if re.search(r"% [^\d]|cent", f"{self.said} .") else re.fullmatch(_PAIR, self.expression)


def fill(tool: Tool, question: Question, known: Json | None = None) -> tuple[list[Json], list[str]]:
    """The arguments of each call to make (several when the question lists several names), and any that are missing."""
    values = dict(known or {})
    for p in tool.parameters:
        if p.name not in values and (value := _value(p, question, list(values.values()))) is not None:
            values[p.name] = value
    rest = [p for p in tool.parameters if p.name not in values and (p.required or not p.options)]
    values |= _numbers([p for p in rest if p.wants == "number"], question)
    calls = [values | each for each in _names([p for p in rest if p.wants in ("person", "name")], question, values)]
    return calls, [p.name for p in rest if p.required and p.name not in calls[0]]


def extract(shape: Tool, text: str, depth: int = 3) -> tuple[Json, list[str]]:
    """The fields of a JSON reply that the text holds, and the required ones that it lacks."""
    known: Json = {}
    labels = "|".join(re.escape(spaced(p.name)) for p in shape.parameters)
    text = re.sub(rf"(?i)[,;] (?=({labels}): )", "\n", text)
    for p in (p for p in shape.parameters if not (p.many and p.wants in ("object", "boolean"))):
        if "properties" in p.schema and depth:
            inner, lacking = extract(Tool(p.name, "", p.schema, shape.definitions), text, depth - 1)
            known |= {} if lacking else {p.name: inner}
        elif (value := _labelled(p, text)) is not None:
            known[p.name] = value
    filled, missing = fill(shape, Question(text, [shape], Memory()), known)
    return filled[0], missing


def _labelled(p: Parameter, text: str) -> Any:
    """The value that follows the field's own name, as in `year: 2020`. A sum's result follows its equals sign."""
    found = [value for label, value in re.findall(_LABELLED, text) if p.title and p.title == set(stems(spaced(label)))]
    found += re.findall(r" = (.+)", text)[-1:] if p.name in ("result", "answer", "value", "total") else []
    if not found or p.wants == "boolean":
        return found[0].lower().startswith(("true", "yes")) if found else None
    if p.wants == "object":
        return {key: float(n) for key, n in re.findall(rf"""([^\W\d][\w ]*?)["':]* ({NUMBER})""", found[0])} or None
    items: list[Any] = [item.strip(" \"'") for item in re.findall("[^,;]+", found[0].strip("[]."))]
    if p.schema["type"] in ("number", "integer"):
        items = numbers_in(found[0] if p.many else re.sub(r",(?=\d{3}\b)", "", found[0]))
    elif not p.many:
        items = [found[0].strip(' "')]
    items = [item for item in items if p.wants != "option" or item in p.options]
    return items if p.many else next(iter(items), None)


def _value(parameter: Parameter, question: Question, taken: list[Any]) -> Any:
    """The value for a parameter that wants neither a number nor a name."""
    text, memory = question.text, question.memory
    if parameter.many and ("[" in text or parameter.wants == "number") and (listed := list_in(text)):
        return listed[0]
    match parameter.wants:
        case "option" | "name":
            spent = [o for o in taken if question.said.count(english(str(o))) <= taken.count(o)]
            spelt = [(stems(spaced(str(o)), keep="all"), o) for o in parameter.options if o not in spent]
            said = [(words, o) for words, o in spelt if words and all(closeness(w, question.words) for w in words)]
            # The longest comes first. Of two units, the first is the one that follows a number or "from".
            said.sort(key=lambda pair: (-len(pair[0]), not re.search(rf"(\d|from) {pair[0][0]}", question.said)))
            return None if not said else [o for _, o in said] if parameter.many else said[0][1]
        case "date" | "address":
            return next(iter(Counter(re.findall(_WRITTEN[parameter.wants], text)) - Counter(map(str, taken))), None)
        case "expression":
            return question.expression or None
        case "code" if question.code or question.expression:
            code = re.sub(r"\b(?!abs|round|min|max|pow)([a-z]\w+)", r"math.\1", question.expression)
            return question.code or (f"import math\nprint({code})" if "math." in code else f"print({code})")
        case "boolean" if parameter.title and parameter.title <= question.words:
            return True
        case "nothing" if parameter.required:
            return ""
        case "text" if parameter.required:
            found = re.search(_QUOTED, text) or re.search(r"(?s):\s*(.+)", text)
            return found[found.lastindex or 0] if found else None
        case "question" if parameter.required:  # Whoever gets the question has not seen the earlier steps.
            text = re.sub(PRONOUN, lambda m: m[0] if question.sure else memory.person or m[0], text, count=1)
            return re.sub(_THERE, lambda m: f"at {memory.thing}" if memory.thing else m[0], text)
    return None


def _share(parameters: list[Parameter], items: list[Any], fit: Callable[[Parameter, Any], float]) -> Json:
    """Pair parameters with items, which leave the list: required ones first, then the best fit, then in order."""
    shared: Json = {}
    for p, item in sorted(product(parameters, items), key=lambda pair: (not pair[0].required, -fit(*pair))):
        if not p.many and p.name not in shared and item in items and fit(p, item) > (-inf if p.required else 0.3):
            shared[p.name] = items.pop(items.index(item))
    return shared


def _numbers(parameters: list[Parameter], question: Question) -> Json:
    """Give each parameter the number that stands nearest its words. Their order alone says nothing."""
    if not parameters:
        return {}
    if len(parameters) == 2 and question.pair:
        return {p.name: numbers_in(n)[0] for p, n in zip(parameters, question.pair.group(1, 3), strict=True)}
    text = re.sub(rf"(?<=[a-z])\^\d|{_WRITTEN['date']}", "", question.text)
    spelt = len(numbers_in(text)) < max(1, sum(p.required for p in parameters))
    words = re.sub(r"(?<![\d)] )- (?=\d)", "-", with_digits(text, spelt)).split()
    words = [question.memory.number or word if word in ("that", "it", "result") else word for word in words]
    numbers = {at: numbers_in(word)[0] for at, word in enumerate(words) if re.fullmatch(f"-?{NUMBER}", word)}

    def pull(p: Parameter, at: int) -> float:
        own = p.title.difference(*(other.title for other in parameters if other is not p))
        near = [(abs(n - at), s) for n in range(max(0, at - 3), min(len(words), at + 3)) for s in stems(words[n])]
        return sum((2 * closeness(s, own) + closeness(s, p.purpose) / 2) / far for far, s in near if far)

    shared = _share(parameters, list(numbers), pull)
    unlabelled = [p for p in parameters if p.title and p.name in shared and not pull(p, shared[p.name])]
    return {name: numbers[at] for name, at in shared.items() if len(unlabelled) < 2}


def _names(parameters: list[Parameter], question: Question, values: Json) -> list[Json]:
    """Share the likeliest names, with those that "her" and "there" point back to, among the parameters."""
    memory, taken = question.memory, {str(value).lower() for value in values.values()}
    typed = [name for name in question.names if name.text.lower() not in taken]
    names = [name for name in typed if name.sure]
    vacant = sum(p.wants == "person" for p in parameters) > sum(not name.impersonal for name in names)
    if memory.person and vacant and re.search(PRONOUN, question.said):
        names = [Name(memory.person, True, "for"), *(name for name in names if name.text != memory.person)]
    if memory.thing and not names and re.search(rf"{_THERE}|\b(its?|that one)\b", question.said):
        names = [Name(memory.thing, True, "at")]
    only_people = all(p.wants == "person" for p in parameters)
    names = [name for name in names or typed if not (only_people and name.impersonal)]
    listed, groups = next((p.name for p in parameters if p.many), None), [name.group for name in names]

    def fit(p: Parameter, name: Name) -> float:
        if p.wants == "person" and name.impersonal:
            return -inf
        labelled = name.label in p.title or bool(re.search(_LEADS_TO.get(name.link, "^$"), p.name))
        personal = p.wants == "person" and name.link in ("for", "'s")
        return (
            2 * labelled + personal - bool(listed and groups.count(name.group) > 1) + (name.sure or bool(name.link)) / 2
        )

    shared = _share(parameters, names, fit)
    first: Json = {key: name.text for key, name in shared.items()}
    if listed and names:
        return [first | {listed: [name.text for name in names]}]
    return [first] + [first | {key: name.text} for key in shared for name in names if name.group == shared[key].group]
