"""Rank tools for a question, from their names, descriptions and schemas alone."""

import re
from dataclasses import dataclass
from functools import lru_cache

from agent_course.practice._fill import PAIR, Question, fill, role
from agent_course.practice._records import Call, Json, Tool
from agent_course.practice._words import QUESTION_WORDS, closeness, english, spaced, stem, stems

ENOUGH = 0.7  # A tool that scores less is not worth calling. Each word that it leaves unexplained adds a little.

# Words that fit almost any tool.
_WEAK = frozenset(
    stems("number value calculate compute find search create make list name two first last time help work all")
)
_RECENT = frozenset(
    stems("current now latest recent news price cost worth stock share trading weather yesterday tonight")
)
_CLOCK = frozenset(stems("current now date day weekday week month year time todays tomorrow random number"))
_LIVE = frozenset(stems("current recent news internet web online"))
_SETTLED = frozenset(stems("encyclopedia encyclopaedia facts general history historical people topic country"))
_ACRONYM = frozenset(stems("acronym abbreviation"))
_LOOK_UP = r"\b((me|info\w*|more) about|look up|search|find|explain|know|born|birth\w*|died|author|capital)\b"
_NOW = r"\b(current|the|what|s) (date|day|time|year)\b"
_NO_FACT = r"%|\b(percent|i have|poem|joke|story)\b|\" \?$"
_PAST = r"\b(born|birth\w*|died|founded|published|when (was|is|did)|(date|day|year) (was|did))\b"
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
    schema = " ".join(
        f"{spaced(p.name)} {p.description} {spaced(' '.join(map(str, p.options)))}" for p in tool.parameters
    )
    name, description, parameters = (frozenset(stems(text)) for text in (spaced(tool.name), purpose, schema))
    return name, description, parameters


def vocabulary(tools: list[Tool]) -> frozenset[str]:
    return frozenset(word for tool in tools for field in _fields(tool) for word in field)


def rank(tools: list[Tool], question: Question) -> list[Choice]:
    """The tools that fit, best first."""
    words = set(question.words)
    if question.expression:  # Its operators say what it needs better than its wording does.
        words |= {stem(_OPERATORS[sign]) for sign in question.expression.split() if sign in _OPERATORS}
    if re.search(r"\b(about|who is|look up|know)\b", english(question.text)) and question.names:
        words.add("detail")
    if (
        re.search(
            r"\b(pick|choose|think of|give me|any) .*\bnumber\b|\bnumber (from|between)\b", english(question.text)
        )
        and not question.code
    ):
        words.add("random")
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
        score = _by_shape(tool, question, score, arguments[0]) * (0.85 if missing else 1)
        if score >= ENOUGH + 0.08 * min(10, sum(not row[index] for row in matches.values())):
            choices.append(Choice(tool, score, [Call(tool.name, each) for each in arguments], missing))
    return sorted(choices, key=lambda choice: -choice.score)


def _match(word: str, tool: Tool) -> float:
    name, description, parameters = _fields(tool)
    described = max(closeness(word, description), closeness(word, parameters) / 2)
    return described + closeness(word, name) * (0.6 + 0.6 / max(1, len(name)))


def _by_shape(tool: Tool, question: Question, score: float, arguments: Json) -> float:
    """Adjust a score for what the question holds: a calculation, a list, names, or a request for facts."""
    roles = {role(tool, parameter) for parameter in tool.parameters if parameter.required}
    name, description, parameters = _fields(tool)
    said, expression = english(question.text), question.expression
    if "code" in roles:
        return score + (4 if question.code else 1.8 if expression else 0)
    if "expression" in roles:
        return score + 2.8 * (not question.code) if expression else score / 2
    offered = {sign for sign, word in _OPERATORS.items() if closeness(stem(word), name | description)}
    if expression and offered and roles == {"number"} and len(tool.parameters) == 2:
        pair = re.fullmatch(PAIR, expression)
        return score + 3 if pair and pair[2] in offered else 0
    strangers = any(each.sure and not set(stems(each.text)) <= name | description for each in question.names)
    if roles <= {"nothing"} and (re.search(_PAST, said) or (strangers and question.words & _RECENT - _CLOCK)):
        return 0  # A tool that takes nothing cannot be told whose past or whose news is meant.
    if roles == {"question"} and (name | description) & (_LIVE | _SETTLED):
        return _for_facts(name | description, question, score)
    sure = [each for each in question.names if each.sure]
    if sure and score and roles & {"person", "name"}:
        score += 0.4 * sum(each.text in str(arguments) for each in sure) / len(sure) + 0.1 * ("person" in roles)
        if all(each.acronym for each in sure):
            score += 0.5 * (bool(parameters & _ACRONYM) - ("person" in roles))
    verb = next(iter(stems(question.text)), "")
    return score + 0.7 * bool(verb not in _WEAK and closeness(verb, name) and said.startswith(verb))


def _for_facts(described: frozenset[str], question: Question, score: float) -> float:
    """A reference tool takes any question with a subject, though its description shares no word with it."""
    said, named = english(question.text), any(each.sure for each in question.names)
    subject = question.words - _CLOCK - _WEAK
    about_now = re.search(_NOW, said) and not re.search(_PAST, said) and not named
    if question.expression or question.code or not subject or about_now or re.search(_NO_FACT, said):
        return 0
    if not (named or subject & _RECENT or QUESTION_WORDS.intersection(said.split()) or re.search(_LOOK_UP, said)):
        return score
    live = len(described & _LIVE) >= len(described & _SETTLED)
    return score / 2 + (1.3 if live == bool(question.words & _RECENT) else 0.8) + 0.05 * len(subject)
