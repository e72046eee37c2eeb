"""Rank tools for a question, from their names, descriptions and schemas alone."""

import re
from typing import NamedTuple

from agent_course.practice._arithmetic import NUMBER
from agent_course.practice._fill import Question, fill
from agent_course.practice._reading import unread
from agent_course.practice._tools import Call, Json, Tool
from agent_course.practice._words import QUESTION_WORDS, closeness, stem, stems

ENOUGH = 0.7  # A tool that scores less is not worth calling.

_WEAK = set(stems("number value calculate compute find search create make name two first last time work all"))
_RECENT = set(stems("current now latest recent news price cost worth stock share trading exchange weather yesterday"))
_CLOCK = set(stems("current now date day weekday week month year time todays tomorrow yesterday random number"))
_LIVE = set(stems("current recent news internet web online"))
_SETTLED = set(stems("encyclopedia encyclopaedia facts general history historical people topic country"))
_LOOK_UP = r"\b((me|info\w*|more) about|look up|search|explain|born|birth\w*|died|author|wrote|capital)\b"
_OPERATORS = {"+": "add", "-": "subtract", "*": "product", "/": "divide", "**": "power", "%": "remainder"}


class Choice(NamedTuple):
    score: float
    calls: list[Call]
    missing: list[str]  # Arguments that the question does not give.
    unread: list[str]  # Words of the question that the calls would ignore.


def rank(tools: list[Tool], question: Question) -> list[Choice]:
    """The tools that fit, best first. One that leaves out most of the words comes after any that does not."""
    words, ranked = question.words | set(question.implied), []
    for tool in tools:
        score = sum(_match(word, tool) * (0.25 if word in _WEAK else 1) for word in sorted(words))
        arguments, missing = fill(tool, question)
        is_reference = tool.wants == {"question"} and tool.words & (_LIVE | _SETTLED)
        score = _for_facts(tool, question, score) if is_reference else _by_shape(tool, question, score, arguments[0])
        left = unread(tool, question, arguments)
        choice = Choice(score, [Call(tool.name, each) for each in arguments], missing, left)
        remote = len(left) > len(words) / 2 and not question.expression and not question.code
        ranked += [((remote, -score * (0.85 if missing else 1)), choice)] if score >= ENOUGH else []
    return [choice for _, choice in sorted(ranked, key=lambda pair: pair[0])]


def _match(word: str, tool: Tool) -> float:
    described = max(closeness(word, tool.purpose), closeness(word, tool.details) / 2)
    return described + closeness(word, tool.title) * (0.6 + 0.6 / max(1, len(tool.title)))


def _by_shape(tool: Tool, question: Question, score: float, arguments: Json) -> float:
    """Adjust a score for what the question holds: a calculation, a list or names."""
    if "code" in tool.wants:
        return score + (4 if question.code else 1.8 if question.expression else 0)
    if "expression" in tool.wants:
        return score + 2.8 * (not question.code) if question.expression else score / 2
    offered = {sign for sign, word in _OPERATORS.items() if closeness(stem(word), tool.words)}
    if question.expression and offered and tool.wants == {"number"} and len(tool.parameters) == 2:
        return score + 3 if question.pair and question.pair[2] in offered else 0
    if not tool.wants & {"person", "name"}:
        return score
    if re.search(r"\b(about|who is|look up)\b", question.said) and closeness("data", tool.words):
        score = max(score, 0.45)  # A tool that holds records suits any question about a name.
    used = [name for name in question.names if name.text in str(arguments)]
    return score and score + 0.4 * len(used) / max(1, len(used), len(question.sure))


def _for_facts(tool: Tool, question: Question, score: float) -> float:
    """A reference tool takes a question that names its subject, or that asks for a look-up."""
    said, subject = question.said, question.words - _CLOCK - _WEAK
    if question.expression or not subject or re.search(rf"[%[]|{NUMBER} .*{NUMBER}", said):
        return 0
    asked_for = any(closeness(word, tool.title) for word in subject)
    asks = QUESTION_WORDS & set(said.split()) or subject & _RECENT
    if not (asked_for or (asks and question.sure) or re.search(_LOOK_UP, said)):
        return 0
    live = len(tool.words & _LIVE) >= len(tool.words & _SETTLED)
    return min(score / 4, 0.15) + asked_for + (1.05 if live == bool(question.words & _RECENT) else 0.75)
