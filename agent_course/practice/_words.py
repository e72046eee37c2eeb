"""Cut text into words, put Portuguese and Chinese ones into English, and reduce them to comparable stems."""

import json
import re
import unicodedata
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple


def wordset(text: str) -> frozenset[str]:
    return frozenset(text.split())


QUESTION_WORDS = wordset("what whats which who whos whom when whens where wheres why how hows")
COMMANDS = wordset(
    "add ask bring build calculate check choose compare compute convert count create describe display divide double "
    "draft draw evaluate explain extract fetch find generate get give grab halve help judge list look make multiply "
    "name order pair pick print pull put rank read recommend roll run save say search see send show sort square "
    "subtract suggest sum summarise take tell work write"
)
PREPOSITIONS = wordset("about among at between by for from in into of on to with versus vs than")
# Words that change nothing in a request. Any other has to be in the tool's label, or go into its arguments.
FILLER = (QUESTION_WORDS | PREPOSITIONS - {"than"}) | wordset(
    "a all also am an and answer any anything are as based be been but can could d did do does each equal equals "
    "exist get give given go going got had has have he hello her here hers hey hi him his i if im input is it its "
    "just know let like ll look m may me might mind more most much must my need ok okay one or "
    "our out output please pls plz print provide quick quickly re really result return returns right s see shall she "
    "should show so some something specific string take tell thank thanks that the their them then there these they "
    "actually both either everything maybe overall someone too bit gimme sorry remind happen exactly okay well oh "
    "say whether this those tool u up us use used useful using ve very want was we were will would you your"
)
# A word matches any other in its group, though less well than it matches itself.
_SYNONYMS = """
    math maths mathematics arithmetic | add addition plus sum total | subtract subtraction minus
    multiply times product | divide division quotient | dice die | date day weekday calendar
    current now latest recent | price cost worth quote trading | stock share ticker
    data information info detail record file | mark grade | student pupil | university college uni
    professor teacher lecturer faculty | contact email reach talk write touch
    recommend suggest advise advice suit fit chance | best better
    compare comparison versus differ difference stronger against vs side stack
    partner pair buddy classmate tutor together team | favourite favorite preferred
    beyond besides other outside apart except else | all every | enter admit admission accept apply
    profile summary | sort order arrange alphabetise alphabetize
    weather forecast temperature rain | count length many | create make generate build
    search find lookup retrieve fetch | strong strength | weak weakness
"""


def fold(text: str) -> str:
    """Lower case, without accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    singular = re.sub(r"(?<=\w\w[^s])s$", "", re.sub(r"(?<=\w\w)ies$", "y", word))
    return re.sub(r"(?<=\w\wt)ting$|(?<=\w{4})(ing|ed|e|ly)$", "", singular)[:7]


_INFLECTION = r"(?<=\w{4})(ando|aria|[aei]r|[aeo]s?|s)$"  # Portuguese endings for gender, number and verbs.
_LISTED: dict[str, str] = json.loads(files(__package__).joinpath("glossary.json").read_text("utf-8"))["words"]
_GLOSSARY = {**{fold(word): english for word, english in _LISTED.items()}, **_LISTED}
_BY_ROOT = {re.sub(_INFLECTION, "", word): english for word, english in reversed(_GLOSSARY.items())}
_GROUPS = [frozenset(map(stem, group.split())) for group in re.split(r"[|\n]", _SYNONYMS)]
RELATED = {word: group for group in _GROUPS for word in group}
_NO_NAMES = "no not dont t than few only over after before already else lately ones many multiple".split()  # noqa: SIM905
ORDINARY = frozenset(map(stem, [*FILLER, *COMMANDS, *_NO_NAMES, *" ".join(_LISTED.values()).split()])) | RELATED.keys()
_HAN = "\u4e00-\u9fff"
_CHINESE = "|".join(sorted((word for word in _LISTED if re.match(f"[{_HAN}]", word)), key=len, reverse=True))
_WORD = rf"(?:[A-Z][a-z]?\d+){{2,}}\w*|[^\W\d_{_HAN}]+(?:[-._][^\W\d_{_HAN}]{{2,}}|(?<=\b[A-Z])['’][A-ZÀ-Þ]\w+)*"
_TOKEN = rf"{_CHINESE}|(?:(?!{_CHINESE})[{_HAN}])+|\d+(?:[.,]\d+)*(?:e[+-]?\d+)?|\.\d+|{_WORD}|\*\*|//|\n|\S"


class Token(NamedTuple):
    text: str
    english: str  # Folded; a gloss may be several words.
    start: int
    end: int


@lru_cache(maxsize=512)
def tokens(text: str) -> tuple[Token, ...]:
    matches = list(re.finditer(_TOKEN, text))
    plain = [fold(match[0]) for match in matches]
    clear = [word for word in plain if word not in wordset("a as do no me data some favor")]  # English words too.
    if sum(word in _GLOSSARY for word in clear) > sum(word in FILLER for word in clear):  # Not English.
        glosses = [_GLOSSARY.get(word) or _BY_ROOT.get(re.sub(_INFLECTION, "", word), word) for word in plain]
        plain = [_LISTED.get(match[0].lower(), gloss) for match, gloss in zip(matches, glosses, strict=True)]
    plain = [word if word.isascii() else _GLOSSARY.get(word, word) for word in plain]
    return tuple(Token(match[0], word, *match.span()) for match, word in zip(matches, plain, strict=True))


def english(text: str) -> str:
    """The text word for word in folded English, with a space between tokens."""
    return " ".join(token.english for token in tokens(text))


def stems(text: str, keep: str = "") -> list[str]:
    """The stems of the words that carry meaning, and of the filler word `keep`."""
    words = re.findall(r"[^\W\d_]+", english(text))
    return [stem(word) for word in words if word == keep or (word not in FILLER and len(word) > 1)]


def spaced(identifier: str) -> str:
    """`getWind_speed` as `get Wind speed`."""
    return re.sub(r"[_.-]+|(?<=[a-z])(?=[A-Z])", " ", identifier)


def closeness(word: str, others: set[str]) -> float:
    """1 when the stem is among the others, less when only a synonym is, else 0."""
    return 1.0 if word in others else 0.75 if not RELATED.get(word, frozenset()).isdisjoint(others) else 0.0
