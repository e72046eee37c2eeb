"""Find the names in a text, from capitals and position alone: the planner knows no person or place."""

import re
from dataclasses import dataclass, replace

from agent_course.practice._words import COMMANDS, FILLER, ORDINARY, PREPOSITIONS, Token, stem, tokens, wordset

_STOPS = frozenset(".?!:\n")
_AND = wordset("and or , & vs versus")
_NOT_A_NAME = re.compile(r"(?:[a-z]{3}(?:ing|ed|ly|tion|ment|ad[ao]s?)|^.)$")
_END = Token(".", ".", 0, 0)
SURE = 3


@dataclass(frozen=True)
class Name:
    text: str
    odds: int  # SURE for a capital in mid-sentence; less for a lower-case word, by where it stands.
    link: str = ""  # The preposition before it, or "'s" after it.
    label: str = ""  # The word before it, which may say what it is.
    group: int = -1  # Names joined by "and", "or" or commas share a group.

    @property
    def sure(self) -> bool:
        return self.odds == SURE

    @property
    def acronym(self) -> bool:
        """Capitals inside its first word, or letters that nobody could say."""
        first = self.text.split()[0]
        unsayable = first.islower() and re.fullmatch(r"[aeiou]?[^aeiouy]{2,}", first) and len(set(first)) == len(first)
        return bool(unsayable or (first[1:3] != first[1:3].lower() and "'" not in first))


def names_in(text: str, vocabulary: frozenset[str] = frozenset()) -> list[Name]:
    """The names in order. `vocabulary` holds the stems that the tools use, which are ordinary words too."""
    words = [_END, *tokens(text), _END, _END]
    known = [all(stem(part) in ORDINARY or stem(part) in vocabulary for part in w.english.split()) for w in words]
    found: list[Name] = []
    at, last_end = 1, 0
    while at < len(words) - 2:
        before = [word.english for word in words[max(0, at - 4) : at] if word.english not in ("the", "a")] or [""]
        link = before[-1] if before[-1] in PREPOSITIONS else ""
        end, odds = _titled(words, known, at) if _capital(words[at]) else _lower_case(words, known, at, link)
        if words[end].text in "'’" and words[end + 1].english == "s" and odds:
            link, odds = "'s", SURE
        if odds:
            between = {word.english for word in words[last_end:at]} - {"the", "of", "for", "on", "about", "'", "’", "s"}
            joined = bool(between) and between <= _AND and (between != {","} or words[end].english in _AND)
            label = next((word for word in reversed(before) if word.isalpha() and word not in ("named", "called")), "")
            group = found[-1].group + (not joined) if found else 0
            found.append(Name(text[words[at].start : words[end - 1].end], odds, link, stem(label), group))
            last_end = end
        at = end
    return [replace(name, odds=max(other.odds for other in found if other.group == name.group)) for name in found]


def _capital(word: Token) -> bool:
    return word.text != word.text.lower() and word.text != "I"


def _titled(words: list[Token], known: list[bool], at: int) -> tuple[int, int]:
    """Where a run of capitalised words ends, and its odds. The capital of a sentence's first word proves little."""
    opens = words[at - 1].english in _STOPS
    if opens and known[at] and (words[at].english in FILLER | COMMANDS or words[at + 1].text != "of"):
        return at + 1, 0
    end = at + 1
    while _capital(words[end]) or (words[end].english == "of" and words[end + 1].text.istitle()):
        end += 1
    if end == at + 1 and (len(words[at].text) == 1 or (opens and (known[at] or words[end].text == ":"))):
        return end, 0
    subject = words[end].english in _STOPS | _AND - {","} | {"is", "has", "needs", "wants"}
    return end, SURE if not opens or subject or end > at + 1 or not words[at].text.istitle() else 1


def _lower_case(words: list[Token], known: list[bool], at: int, link: str) -> tuple[int, int]:
    def unknown(index: int) -> bool:
        word = words[index].text
        return word[0].isalpha() and not (known[index] or _capital(words[index]) or _NOT_A_NAME.search(word))

    piece = len(words[at].text) == 3 and words[at].text == words[at].english and words[at].text not in FILLER
    if not (unknown(at) or (link and piece and unknown(at + 1))):  # A name may be typed in pieces.
        return at + 1, 0
    end = at + 1
    while link and unknown(end):
        end += 1
    previous = words[at - 1]
    if previous.text in ("the", "an", "my", "our") or previous.english == "a":
        return end, 0
    return end, 2 if link not in ("", "to") or previous.english in ("the", "does", "can", "is", "should") else 1
