"""Cut text into words, put Portuguese and Chinese ones into English, and reduce them to comparable stems."""

import json
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files


def wordset(text: str) -> frozenset[str]:
    return frozenset(text.split())


QUESTION_WORDS = wordset("what whats which who whos whom when whens where wheres why how hows")
COMMANDS = wordset(
    "add calculate check choose compare compute convert count create describe divide double draft draw evaluate "
    "explain extract fetch find generate get give halve list look make multiply order pick print put read recommend "
    "ask bring build display grab help judge name pair pull rank run "
    "roll save say search see send show sort square subtract sum suggest summarise take tell work write"
)
PREPOSITIONS = wordset("about among at between by for from in into of on to with versus vs than")
FILLER = (QUESTION_WORDS | PREPOSITIONS) | wordset(
    "a all also am an and answer any anything are as based be been but can could d did do does dont each equal equals "
    "exist few get give given go going got had has have he hello her here hers hey hi him his i if im input is it its "
    "just know let like ll look m many may me might mind more most much multiple must my need no not ok okay one or "
    "our out output please pls plz print provide quick quickly re really result return returns right s see shall she "
    "should show so some something specific string t take tell thank thanks that the their them then there these they "
    "actually after already before both either else everything lately maybe ones only over overall someone too "
    "say whether this those tool u up us use used useful using ve very want was we were will would you your"
)
# A word matches any other in its group, though less well than it matches itself.
_SYNONYMS = """
    math maths mathematics arithmetic | add addition plus sum total | subtract subtraction minus
    multiply times product | divide division quotient | random dice die roll randomly | date day weekday calendar
    current now latest recent | price cost worth quote trading | stock share ticker
    data information info detail record file | mark grade score | student pupil | university college uni
    professor teacher lecturer faculty | contact email reach talk write
    recommend suggest advise advice suit fit chance shot odds | best top good better
    compare comparison versus differ difference stronger against vs side
    partner pair buddy classmate tutor together team struggle | favourite favorite preferred
    beyond besides other outside apart except else | all every | enter admit admission accept apply
    profile summary summarise summarize overview | sort order arrange alphabetise alphabetize
    weather forecast temperature rain | count length many | create make generate build
    search find lookup retrieve fetch
"""
HAN = "\u4e00-\u9fff"


def fold(text: str) -> str:
    """Lower case, without accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def stem(word: str) -> str:
    word = re.sub(r"(?<=\w\w)ies$", "y", word)
    word = re.sub(r"(?<=\w\w[^s])s$", "", word)
    return re.sub(r"(?<=\w{4})(ing|ed|e|ly)$", "", word)[:7]


def _root(word: str) -> str:
    """A Portuguese word without its gender, number or verb ending."""
    return re.sub(r"(?<=\w{4})(ando|aria|[aei]r|[aeo]s?|s)$", "", word)


_LISTED: dict[str, str] = json.loads(files(__package__).joinpath("glossary.json").read_text("utf-8"))["words"]
_GLOSSARY = {**{fold(word): english for word, english in _LISTED.items()}, **_LISTED}
_BY_ROOT = {_root(word): english for word, english in reversed(_GLOSSARY.items())}
_GROUPS = [frozenset(map(stem, group.split())) for group in re.split(r"[|\n]", _SYNONYMS)]
RELATED = {word: group for group in _GROUPS for word in group}
ORDINARY = frozenset(map(stem, [*FILLER, *COMMANDS, *" ".join(_LISTED.values()).split()])) | RELATED.keys()
_ALSO_ENGLISH = wordset("a as do no me data some favor")
_CHINESE = "|".join(sorted((word for word in _LISTED if re.match(f"[{HAN}]", word)), key=len, reverse=True))
_TOKEN = re.compile(
    rf"{_CHINESE}|(?:(?!{_CHINESE})[{HAN}])+|\d+(?:[.,]\d+)*(?:e[+-]?\d+)?|\.\d+"
    rf"|(?:[A-Z][a-z]?\d+){{2,}}\w*|[^\W\d_{HAN}]+(?:[-._][^\W\d_{HAN}]{{2,}}|(?<=\b[A-Z])['’][A-Z]\w+)*|\*\*|//|\n|\S"
)


@dataclass(frozen=True)
class Token:
    text: str
    english: str  # Folded; a gloss may be several words.
    start: int
    end: int


@lru_cache(maxsize=512)
def tokens(text: str) -> tuple[Token, ...]:
    matches = list(_TOKEN.finditer(text))
    plain = [fold(match[0]) for match in matches]
    clear = [word for word in plain if word not in _ALSO_ENGLISH]
    portuguese = sum(word in _GLOSSARY for word in clear) > sum(word in FILLER for word in clear)

    def gloss(typed: str, word: str) -> str:
        if portuguese:
            inflected = _BY_ROOT.get(_root(word), word)
            return _GLOSSARY.get(typed.lower()) or _GLOSSARY.get(word) or inflected
        return word if word.isascii() else _GLOSSARY.get(word, word)

    return tuple(Token(m[0], gloss(m[0], word), *m.span()) for m, word in zip(matches, plain, strict=True))


def english(text: str) -> str:
    """The text word for word in folded English, with a space between tokens."""
    return " ".join(token.english for token in tokens(text))


def stems(text: str, keep: frozenset[str] = frozenset()) -> list[str]:
    """The stems of the words that carry meaning."""
    words = re.findall(r"[^\W\d_]+", english(text))
    return [stem(word) for word in words if word in keep or (word not in FILLER and len(word) > 1)]


def spaced(identifier: str) -> str:
    """`getWind_speed` as `get Wind speed`."""
    return re.sub(r"[_.-]+|(?<=[a-z])(?=[A-Z])", " ", identifier)


def closeness(word: str, others: frozenset[str] | set[str]) -> float:
    """1 when the stem is among the others, less when only a synonym is, else 0."""
    return 1.0 if word in others else 0.75 if not RELATED.get(word, frozenset()).isdisjoint(others) else 0.0
