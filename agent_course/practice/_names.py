"""Find the names in a text, from capitals and position alone: the planner knows no person or place."""

from dataclasses import dataclass, replace

from agent_course.practice._words import COMMANDS, FILLER, ORDINARY, PREPOSITIONS, Token, stem, tokens

_STOPS = frozenset(".?!:\n")


@dataclass(frozen=True)
class Name:
    text: str
    sure: bool  # False for a lower-case word, or one whose capital may only open a sentence.
    link: str  # The preposition before it, or "'s" after it.
    label: str  # The word before it, which may say what it is.
    group: int  # Names joined by "and", "or" or commas share a group.

    @property
    def acronym(self) -> bool:
        return any(letter.isupper() for letter in self.text.split()[0][1:3]) and "'" not in self.text


def names_in(text: str, vocabulary: frozenset[str] = frozenset()) -> list[Name]:
    """The names in order. `vocabulary` holds the stems that the tools use, which are ordinary words too."""
    words = tokens(text)

    def known(token: Token) -> bool:
        return all(stem(part) in ORDINARY or stem(part) in vocabulary for part in token.english.split())

    def capital(index: int) -> bool:
        return index < len(words) and words[index].text != words[index].text.lower() and words[index].text != "I"

    def open_word(index: int) -> bool:
        return index < len(words) and words[index].text[0].isalpha() and words[index].english.split()[0] not in FILLER

    found: list[Name] = []
    at, last_end = 0, -9
    while at < len(words):
        opens = at == 0 or words[at - 1].english in _STOPS
        end = at + 1
        titled = capital(at) and (not opens or not known(words[at]) or _opens_title(words, at))
        if titled:
            while capital(end) or (capital(end + 1) and words[end].english == "of" and words[end + 1].text.istitle()):
                end += 1
        elif open_word(at) and words[at].english not in COMMANDS and not capital(at):
            while open_word(end) and not capital(end) and not known(words[end]):
                end += 1
        before = [token.english for token in words[:at][-4:] if token.english not in ("the", "a")]
        link = before[-1] if before and before[-1] in PREPOSITIONS else ""
        if end + 1 < len(words) and words[end].text in "'’" and words[end + 1].english == "s":
            link = "'s"
        if (
            not titled
            and known(words[at])
            and (not link or words[at].english != words[at].text or len(words[at].text) > 3)
        ):
            end = at + 1  # An ordinary word starts a name only as a short piece of it, after a preposition.
        if titled or (open_word(at) and not all(map(known, words[at:end]))):
            between = {token.english for token in words[last_end:at]} - {"the", "of", "for", "'", "’", "s"}
            joined = bool(found and between and between <= {"and", "or", ",", "&", "vs", "versus"})
            joined = joined and (between != {","} or any(t.english in ("and", "or", ",") for t in words[end : end + 1]))
            typed = text[words[at].start : words[end - 1].end]
            label = [word for word in before if word.isalpha() and word not in ("named", "called")]
            alone = end == len(words) or words[end].english in _STOPS | {"is", "has", "and", "needs", "wants"}
            sure = link == "'s" or (titled and (not opens or alone or end > at + 1 or typed[1:] != typed[1:].lower()))
            found.append(
                Name(
                    typed, sure, link, stem(label[-1]) if label else "", found[-1].group + (not joined) if found else 0
                )
            )
            last_end = end
        at = end
    sure_groups = {name.group for name in found if name.sure}
    return [replace(name, sure=name.group in sure_groups) for name in found if len(name.text) > 1]


def _opens_title(words: tuple[Token, ...], at: int) -> bool:
    """Whether an ordinary word that opens a sentence is the start of a name, as in "Bank of Somewhere"."""
    rest = [token.text for token in words[at + 1 : at + 3]]
    return words[at].english not in FILLER | COMMANDS and len(rest) == 2 and rest[0] == "of" and rest[1].istitle()
