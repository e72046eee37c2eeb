"""Find the names in a text, from capitals and position alone: the planner knows no person or place."""

import re
from collections.abc import Container
from typing import NamedTuple

from agent_course.practice._words import COMMANDS, FILLER, ORDINARY, PREPOSITIONS, Token, stem, tokens

# Each word gets a letter from _tag. A name is a run of capitalised words (U), perhaps with "of" (o) inside. In lower
# case (l) it is one word, or several after a preposition (p) and its article (a), or before an apostrophe.
_NAME = r"U+(oU+)*|((?<=p)|(?<=pa))3?l+|l+(?=')|l"
_TAGS = dict.fromkeys(PREPOSITIONS, "p") | dict.fromkeys('"“”', "q") | {"the": "a", "'": "'", "’": "'"}
_OPENS = (*".?!:\n", "please")  # What comes before a sentence's first word.
_JOINED = r"(['’] s )?(, )?(and|or|&|vs|versus)( (of|for|on|about))?"
_AFTER_A_NAME = r"[.?!&\n]|and|or|vs|versus|is|has|was|\w{3,}[^s]s"
_ENDING = r"([a-z]{3}(ing|ed|ly|tion|ment|ad[ao]s?)|^.)$"  # No name ends like this.
_ACRONYM = r"\w\w?[A-Z]|(?!\w*(\w)\w*\1)[aeiou]?[b-df-hj-np-tv-xz]{2,}\b"  # Inner capitals, or unsayable letters.


class Name(NamedTuple):
    text: str
    sure: bool  # It has a capital in mid-sentence, or "'s". Or it is listed with a name that has.
    link: str = ""  # The preposition before it, or "'s" after it.
    label: str = ""  # The word before it, which may say what it is.
    group: int = -1  # Names joined by "and", "or" or commas share a group.
    after: str = ""  # The word after it.
    impersonal: bool = False  # An acronym, a name after "at" or "in", and a bare lower-case word are no person.


def names_in(text: str, vocabulary: Container[str] = ()) -> list[Name]:
    """The names in order, once each. `vocabulary` holds the stems that the tools use, which are ordinary words too."""
    words = [*tokens("."), *tokens(text), *tokens(". .")]
    tags = "-" + "".join(_tag(*three, vocabulary) for three in zip(words, words[1:], words[2:], strict=False))
    tags = re.sub(r"(?<=q)U[^q]{1,9}(?=q)", lambda m: "U" * len(m[0]), tags)  # A title in quotation marks is one name.
    found: list[Name] = []
    end = 0
    for match in re.finditer(_NAME, tags):
        before = " ".join(word.english for word in words[end : match.start()] if word.english not in ("the", "a"))
        first, previous, end = words[match.start()], words[match.start() - 1].english, match.end()
        after, link = words[end].english, next((word for word in before.split()[-1:] if word in PREPOSITIONS), "")
        link = "'s" if after in "'’" and words[end + 1].text == "s" else link
        # The capital of a sentence's first word proves little, unless a verb or the end comes next.
        opens = match[0] == "U" and previous in _OPENS and first.text.istitle()
        sure = link == "'s" or ("U" in match[0] and (not opens or bool(re.fullmatch(_AFTER_A_NAME, after))))
        joined = re.fullmatch(_JOINED, before) or (before == "," and after in (",", "and", "or"))
        label = next((w for w in reversed(before.split()[-3:]) if w.isalpha() and w not in ("named", "called")), "")
        impersonal = link in ("at", "in", "into") or bool(re.match(_ACRONYM, first.text)) or not (sure or link)
        group = found[-1].group + (not joined) if found else 0
        found += [Name(text[first.start : words[end - 1].end], sure, link, stem(label), group, after, impersonal)]
    groups = {name.group for name in found if name.sure}
    return list({n.text: n._replace(sure=n.group in groups) for n in found if len(n.text) > 1}.values())


def _tag(before: Token, word: Token, after: Token, vocabulary: Container[str]) -> str:
    """U or l for a capitalised or lower-case part of a name, o for its "of", 3 for a short word, or one of _TAGS."""
    known = all(stem(part) in ORDINARY or stem(part) in vocabulary for part in word.english.split())
    if word.text != word.text.lower():
        ordinary = after.text == ":" or (known and (after.text != "of" or word.english in FILLER | COMMANDS))
        opens = before.english in _OPENS or (before.text in '"“' and word.english in COMMANDS and after.text.islower())
        return _TAGS.get(word.english, "-") if word.text == "I" or (opens and ordinary) else "U"
    if word.text[0].isalpha() and not known and not re.search(_ENDING, word.text):
        return "-" if before.text in ("the", "an", "my", "our") or before.english == "a" else "l"
    if word.english == "of" and after.text.istitle():
        return "o"
    return _TAGS.get(word.english, "3" if len(word.text) == 3 and word.english not in FILLER else "-")
