"""Rank tools for a question, from their names, descriptions and schemas alone."""

import re
from dataclasses import dataclass
from functools import lru_cache

from agent_course.practice._fill import Question, fill, role
from agent_course.practice._records import Call, Tool
from agent_course.practice._words import QUESTION_WORDS, closeness, english, spaced, stems

ENOUGH = 0.7  # A tool that scores less is not worth calling.

# Words that fit almost any tool.
_WEAK = frozenset(stems("number value calculate compute find search create make list name two first last time help work all"))
_RECENT = frozenset(stems("current now latest recent news price cost worth stock share trading weather yesterday tonight"))
_CLOCK = frozenset(stems("current now date day weekday week month year time todays tomorrow random number"))
_OPERATORS = {"+": "add", "-": "subtract", "*": "product", "/": "divide", "**": "power", "%": "remainder"}


@dataclass(frozen=True)
class Choice:
    tool: Tool
    score: float
    calls: list[Call]
    missing: list[str]


@lru_cache(maxsize=512)
def _fields(tool: Tool) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """The stems of a tool's name, its description (less what it is not for) and its parameters."""
    purpose = re.sub(r"(?i)\b(not|never|don['’]t|cannot|não)\b[^.;\n]*", "", tool.description)
    schema = " ".join(f"{spaced(p.name)} {p.description} {spaced(' '.join(map(str, p.options)))}" for p in tool.parameters)
    name, description, parameters = (frozenset(stems(text)) for text in (spaced(tool.name), purpose, schema))
    return name, description, parameters


def vocabulary(tools: list[Tool]) -> frozenset[str]:
    return frozenset(word for tool in tools for field in _fields(tool) for word in field)


def rank(tools: list[Tool], question: Question) -> list[Choice]:
    """The tools that fit, best first."""
    words = set(question.words)
    if question.expression:  # Its operators say what it needs better than its wording does.
        words |= {stems(_OPERATORS[sign])[0] for sign in question.expression.split() if sign in _OPERATORS}
    if re.search(r"\b(about|who is|look up|know)\b", english(question.text)) and question.names:
        words.add("detail")
    matches = {word: [_match(word, tool) for tool in tools] for word in words}
    choices = []
    for index, tool in enumerate(tools):
        # A word counts for more the fewer tools it fits.
        score = sum(
            row[index] * (0.25 if word in _WEAK else 1) * (0.6 + 0.4 * row[index] / sum(row))
            for word, row in sorted(matches.items())
            if row[index]
        )
        arguments, missing = fill(tool, question)
        score = _by_shape(tool, question, score, arguments[0]) * (0.7 if missing else 1)
        if score >= ENOUGH:
            choices.append(Choice(tool, score, [Call(tool.name, each) for each in arguments], missing))
    return sorted(choices, key=lambda choice: -choice.score)


def _match(word: str, tool: Tool) -> float:
    name, description, parameters = _fields(tool)
    described = max(closeness(word, description), closeness(word, parameters) / 2)
    return described + closeness(word, name) * (0.6 + 0.6 / max(1, len(name)))


def _by_shape(tool: Tool, question: Question, score: float, arguments: dict[str, object]) -> float:
    """Adjust a score for what the question holds: a calculation, a list, names, or a request for facts."""
    roles = {role(tool, parameter) for parameter in tool.parameters if parameter.required}
    name, description, parameters = _fields(tool)
    said = english(question.text)
    if "code" in roles:
        return score + (4 if question.code else 1.5 if question.expression else 0)
    if "expression" in roles:
        return score + 2.5 if question.expression and not question.code else score if question.expression else score / 2
    if question.expression and roles == {"number"} and len(tool.parameters) == 2:
        signs = [sign for sign in question.expression.split() if sign in _OPERATORS]
        if any(closeness(stems(word)[0], name) or closeness(stems(word)[0], description) for word in _OPERATORS.values()):
            fits = len(signs) == 1 and _match(stems(_OPERATORS[signs[0]])[0], tool) >= 0.75 and "(" not in re.sub(r"\(-", "", question.expression)
            return score + 3 if fits else 0
    subject = question.words - _CLOCK - _WEAK - frozenset(stems("to" + "day"))
    if roles == {"question"} and (scope := _scope(name | description)):
        if question.expression or question.code or not subject:
            return 0
        asks = QUESTION_WORDS.intersection(said.split()) or re.search(r"\b(about|look up|search|find|explain|know)\b", said)
        if asks or any(each.sure for each in question.names) or len(question.words) <= 4 and question.names and score:
            return score + (1.3 if (scope == "recent") == bool(question.words & _RECENT) else 0.8)
    sure = [each for each in question.names if each.sure]
    if sure and score and roles & {"person", "name"}:
        given = str(list(arguments.values()))
        score += 0.4 * sum(each.text in given for each in sure) / len(sure)
        acronyms = not parameters.isdisjoint(stems("acronym abbreviation"))
        score += 0.5 * (all(each.acronym for each in sure) * (acronyms - ("person" in roles)))
        score += 0.1 * ("person" in roles)
    first = stems(question.text)[:1]
    return score + 0.7 * bool(first and first[0] not in _WEAK and closeness(first[0], name) and said.startswith(first[0]))


def _scope(described: frozenset[str]) -> str | None:
    """Whether a tool that takes any question offers recent or settled facts."""
    recent = len(described.intersection(stems("current recent news internet web online")))
    settled = len(described.intersection(stems("encyclopedia encyclopaedia facts general history historical people topic country")))
    return None if not recent + settled else "recent" if recent >= settled else "settled"
