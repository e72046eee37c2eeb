"""Rank tools for a question, from their names, descriptions and schemas alone."""

import re
from typing import NamedTuple

from agent_course.practice._fill import PRONOUN, Question, fill
from agent_course.practice._tools import Call, Json, Tool
from agent_course.practice._words import QUESTION_WORDS, closeness, stem, stems

ENOUGH = 0.7  # A tool that scores less is not worth calling. Each word that it leaves unexplained adds a little.

_WEAK = set(stems("number value calculate compute find search create make name two first last time work all"))
_RECENT = set(stems("current now latest recent news price cost worth stock share trading exchange weather yesterday"))
_CLOCK = set(stems("current now date day weekday week month year time todays tomorrow random number"))
_LIVE = set(stems("current recent news internet web online"))
_SETTLED = set(stems("encyclopedia encyclopaedia facts general history historical people topic country"))
_LOOK_UP = r"\b((me|info\w*|more) about|look up|search|find|explain|know|born|birth\w*|died|author|capital)\b"
_NOW = r"\b(current|the|what|s) (date|day|time|year)\b"
_NO_FACT = r"%|\b(percent|i have|poem|joke|story)\b|\" \?$"
_PAST = r"\b(born|birth\w*|died|founded|published|when (was|is|did)|(date|day|year) (was|did))\b"
_OPERATORS = {"+": "add", "-": "subtract", "*": "product", "/": "divide", "**": "power", "%": "remainder"}
_IMPLIED = {  # A turn of phrase, and the word that it stands for.
    r"\b(pick|choose|think of|give me|any) .*\bnumber\b|\bnumber (from|between)\b": "random",
    r"\bwho\b.* \w+er\b.* or ": "compare",
    r"\bhow (is|are) .* doing\b": "marks",
    r"\bget(ting)? in(to)?\b": "recommend",
}


class Choice(NamedTuple):
    score: float
    calls: list[Call]
    missing: list[str]


def rank(tools: list[Tool], question: Question) -> list[Choice]:
    """The tools that fit, best first."""
    words = question.words | {stem(word) for phrase, word in _IMPLIED.items() if re.search(phrase, question.said)}
    somebody = any(name.odds > 1 and name.link != "in" for name in question.names) or re.search(PRONOUN, question.said)
    if not somebody and re.search(r"\b(which|what|all|all the) \w+s\b", question.said):
        words |= {"list"}
    matches = [{word: fit for word in sorted(words) if (fit := _match(word, tool))} for tool in tools]
    totals = {word: sum(fits.get(word, 0) for fits in matches) for word in words}
    choices = []
    for tool, fits in zip(tools, matches, strict=True):
        # A word counts for more the fewer tools it fits.
        score = sum(fit * (0.25 if w in _WEAK else 1) * (0.6 + 0.4 * fit / totals[w]) for w, fit in fits.items())
        arguments, missing = fill(tool, question)
        if tool.wants == {"question"} and tool.words & (_LIVE | _SETTLED):
            score, enough = _for_facts(tool, question, score), ENOUGH
        else:
            score = _by_shape(tool, question, score, arguments[0]) * (0.85 if missing else 1)
            enough = ENOUGH + 0.08 * min(10, len(words) - len(fits))
        if score >= enough:
            choices.append(Choice(score, [Call(tool.name, each) for each in arguments], missing))
    return sorted(choices, key=lambda choice: -choice.score)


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
    news = question.words & (_RECENT - _CLOCK) and any(set(stems(name.text)) - tool.words for name in question.sure)
    if tool.wants <= {"nothing"} and (news or re.search(_PAST, question.said)):
        return 0  # A tool that takes nothing cannot be told whose past or whose news is meant.
    if tool.wants & {"person", "name"}:
        score = _for_names(tool, question, score, arguments)
    verb = next(iter(stems(question.text)), "")
    return score + 0.7 * bool(verb not in _WEAK and closeness(verb, tool.title) and question.said.startswith(verb))


def _for_names(tool: Tool, question: Question, score: float, arguments: Json) -> float:
    """A tool that takes names gains by using all that there are, each where its shape belongs."""
    about = re.search(r"\b(about|who is|look up)\b", question.said) or any(name.acronym for name in question.names)
    if about and closeness("data", tool.words) and not question.words & _RECENT:
        score = max(score, 0.45)  # A tool that holds records suits any question about a name.
    given = {p: arguments.get(p.name, []) if p.many else [arguments.get(p.name)] for p in tool.parameters}
    used = [(p, name) for p in given for name in question.names if name.text in given[p]]
    score += 0.5 * (len(used) > 2 and len({p.wants for p, _ in used}) > 1)  # One name against a list: a rare shape.
    for p, name in used if score else []:
        person = (-1.5 if name.place else 0.1) * (p.wants == "person")
        acronym = 0.5 * (name.acronym and bool(re.search("acronym|abbreviation", p.description)))
        score += (person + acronym + 0.2 * (len(used) > 1)) / len(used) + 0.4 / max(len(used), len(question.sure))
    return score


def _for_facts(tool: Tool, question: Question, score: float) -> float:
    """A reference tool takes any question with a subject, but yields to a tool that was made for the question."""
    said, subject = question.said, question.words - _CLOCK - _WEAK
    about_now = re.search(_NOW, said) and not re.search(_PAST, said) and not question.sure
    if question.expression or question.code or not subject or about_now or re.search(_NO_FACT, said):
        return 0
    asked_for = any(closeness(word, tool.title) for word in subject)
    if not (question.sure or subject & _RECENT or QUESTION_WORDS & set(said.split()) or re.search(_LOOK_UP, said)):
        return score * asked_for
    live = len(tool.words & _LIVE) >= len(tool.words & _SETTLED)
    return min(score / 4, 0.15) + asked_for + (1.05 if live == bool(question.words & _RECENT) else ENOUGH)
