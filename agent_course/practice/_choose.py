"""Rank tools for a question, from their names, descriptions and schemas alone."""

import re
from dataclasses import dataclass
from functools import lru_cache

from agent_course.practice._fill import PAIR, PRONOUN, Question, fill, role
from agent_course.practice._records import Call, Json, Tool
from agent_course.practice._words import QUESTION_WORDS, closeness, english, spaced, stem, stems

ENOUGH = 0.7  # A tool that scores less is not worth calling. Each word that it leaves unexplained adds a little.

# Words that fit almost any tool.
_WEAK = frozenset(stems("number value calculate compute find search create make name two first last time work all"))
_RECENT = frozenset(stems("current now latest recent news price cost worth stock share trading weather yesterday"))
_CLOCK = frozenset(stems("current now date day weekday week month year time todays tomorrow random number"))
_LIVE = frozenset(stems("current recent news internet web online"))
_SETTLED = frozenset(stems("encyclopedia encyclopaedia facts general history historical people topic country"))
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


@dataclass(frozen=True)
class Choice:
    tool: Tool
    score: float
    calls: list[Call]
    missing: list[str]


@lru_cache(maxsize=512)
def _fields(tool: Tool) -> tuple[frozenset[str], ...]:
    """The stems of a tool's name, its description (less what it is not for) and its parameters."""
    purpose = re.sub(r"(?i)\b(not|never|don['’]t|cannot|não)\b[^.;\n]*", "", tool.description)
    schema = " ".join(spaced(" ".join(map(str, (p.name, p.description, *p.options)))) for p in tool.parameters)
    return tuple(frozenset(stems(text)) for text in (spaced(tool.name), purpose, schema))


def vocabulary(tools: list[Tool]) -> frozenset[str]:
    return frozenset(word for tool in tools for field in _fields(tool) for word in field)


def rank(tools: list[Tool], question: Question) -> list[Choice]:
    """The tools that fit, best first."""
    said = english(question.text)
    words = question.words | {stem(word) for phrase, word in _IMPLIED.items() if re.search(phrase, said)}
    words |= {stem(_OPERATORS[sign]) for sign in (question.expression or "").split() if sign in _OPERATORS}
    nobody = all(name.odds < 2 or name.link == "in" for name in question.names) and not re.search(PRONOUN, said)
    if nobody and re.search(r"\b(which|what|all|all the) \w+s\b", said):
        words |= {"list"}
    matches = {word: [_match(word, tool) for tool in tools] for word in sorted(words)}
    choices = []
    for index, tool in enumerate(tools):
        score = sum(  # A word counts for more the fewer tools it fits.
            row[index] * (0.25 if word in _WEAK else 1) * (0.6 + 0.4 * row[index] / sum(row))
            for word, row in matches.items()
            if row[index]
        )
        arguments, missing = fill(tool, question)
        if _is_reference(tool):
            score, enough = _for_facts(tool, question, score), ENOUGH
        else:
            score = _by_shape(tool, question, score, arguments[0]) * (0.85 if missing else 1)
            enough = ENOUGH + 0.08 * min(10, sum(not row[index] for row in matches.values()))
        if score >= enough:
            choices.append(Choice(tool, score, [Call(tool.name, each) for each in arguments], missing))
    return sorted(choices, key=lambda choice: -choice.score)


def _match(word: str, tool: Tool) -> float:
    name, description, parameters = _fields(tool)
    described = max(closeness(word, description), closeness(word, parameters) / 2)
    return described + closeness(word, name) * (0.6 + 0.6 / max(1, len(name)))


def _roles(tool: Tool) -> set[str]:
    return {role(tool, parameter) for parameter in tool.parameters if parameter.required}


def _by_shape(tool: Tool, question: Question, score: float, arguments: Json) -> float:
    """Adjust a score for what the question holds: a calculation, a list or names."""
    roles, (name, description, _) = _roles(tool), _fields(tool)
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
    if roles & {"person", "name"}:
        # A tool that holds records suits any question about a name, even with no word in common.
        about = re.search(r"\b(about|who is|look up)\b", said) or any(each.acronym for each in question.names)
        records = about and closeness("data", name | description) and not question.words & _RECENT
        score = _for_names(tool, question, max(score, 0.45 * bool(records)), arguments)
    verb = next(iter(stems(question.text)), "")
    return score + 0.7 * bool(verb not in _WEAK and closeness(verb, name) and said.startswith(verb))


def _for_names(tool: Tool, question: Question, score: float, arguments: Json) -> float:
    """A tool that takes names gains by using all that there are, each where its shape belongs."""
    given = {p: value if isinstance(value := arguments.get(p.name), list) else [value] for p in tool.parameters}
    used = [(p, name) for p in given for name in {n.text: n for n in question.names}.values() if name.text in given[p]]
    if len(used) > 2 and len({role(tool, p) for p, _ in used}) > 1:
        score += 0.5  # One name set against a list of others: few tools have that shape.
    if not (score and used):
        return score
    score += 0.4 * len(used) / max(len(used), len({name.text for name in question.names if name.sure}))
    for parameter, name in used:
        if role(tool, parameter) == "person":
            score += (-1.5 if name.acronym or name.link in ("in", "at") else 0.1) / len(used)
        elif name.acronym and re.search("acronym|abbreviation", parameter.description):
            score += 0.5 / len(used)
    return score + 0.2 * (len(used) > 1)


def _is_reference(tool: Tool) -> bool:
    return _roles(tool) == {"question"} and bool((_fields(tool)[0] | _fields(tool)[1]) & (_LIVE | _SETTLED))


def _for_facts(tool: Tool, question: Question, score: float) -> float:
    """A reference tool takes any question with a subject, but yields to a tool that was made for the question."""
    said, named = english(question.text), any(each.sure for each in question.names)
    subject, described = question.words - _CLOCK - _WEAK, _fields(tool)[0] | _fields(tool)[1]
    about_now = re.search(_NOW, said) and not re.search(_PAST, said) and not named
    if question.expression or question.code or not subject or about_now or re.search(_NO_FACT, said):
        return 0
    asked_for = any(closeness(word, _fields(tool)[0]) for word in subject)
    if not (named or subject & _RECENT or QUESTION_WORDS.intersection(said.split()) or re.search(_LOOK_UP, said)):
        return score * asked_for
    live = len(described & _LIVE) >= len(described & _SETTLED)
    return min(score / 4, 0.15) + asked_for + (1.05 if live == bool(question.words & _RECENT) else ENOUGH)
