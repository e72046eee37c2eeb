"""Find facts in an answer, word by word, however its numbers and dates are written."""

import re
from datetime import date
from decimal import Context, Decimal

from agent_course.text.numbers import NUMBER, readings
from tool_runtime.folding import plain, unaccented

Choices = tuple[str, ...]  # Any one of them will do.
Word = frozenset[str | Decimal]  # Its readings: "1.102" is a decimal in English and a thousand in Portuguese.

ECHO_WORDS = 3  # This many words in a row from the question are an echo of it.
_SIGNED = r"\b[a-z](?:\+\+?|-|#)(?![\w+-])"  # B+, B- and C++ are not B or C.
_WORD = re.compile(rf"({NUMBER})(?:(?:st|nd|rd|th)\b)?|({_SIGNED}|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+)", re.I)
_CAPITALS = r"\b[A-Z]{1,2}\b(?![+#-])"  # The mark A is not the word "a", nor is US "us".
_FIRST_WORD = re.compile(r"(?m)(?:^|[.!?] )[\s*_>-]*(?=[AEIO] (?!(?:in|is|for|em)\b)\w)")  # Its capital says nothing.
_LINK = r"(?:an?|be|the|e|o|um|uma|ser|seria)\b"
_DENIAL = re.compile(rf"(?:\b(?:not|never|nao|nunca)\b|n't\b|不是?|没有?)(?:[ *_\"“]+{_LINK})*[ *_$€£\"“]*", re.I)
_DENIED = frozenset(["(denied)"])  # Among the readings of a word that follows "not".
_LIST_NUMBER = re.compile(r"^[ \t]*\d\d?[.)] +(?=\S)", re.M)
_ENGLISH = "january february march april may june july august september october november december"
_PORTUGUESE = "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro"


def words(text: str) -> list[Word]:
    text = re.sub(r"(?<=\d)(?:[\u00a0\u2009\u202f]|\\,|\{,\})(?=\d{3})", ",", text)  # Typeset thousands.
    text = re.sub("[，、]", " ", text.replace("\u2212", "-"))
    text = re.sub(r"(?<=\d) ?(?:[×x*]|\\times) ?10(?:(?:\^|\*\*)[({]?([+-]?\d+)[)}]?|(⁻?[⁰¹²³⁴-⁹]+))", r"e\1\2", text)
    text = re.sub(r"-(R?[$€£])(?=\d)", r"\1 -", text.replace("⁻", "-"))
    text = unaccented(text)
    capitals = {each.start() for each in re.finditer(_CAPITALS, text)}
    capitals -= {each.end() for each in _FIRST_WORD.finditer(text)}
    denied = {at + 1 for denial in _DENIAL.finditer(text) for at in range(*denial.span())}
    found: list[Word] = []
    for match in _WORD.finditer(text):
        (number, word), at = match.groups(), match.start()
        if word:
            spelt: list[Word] = [frozenset([plain(word), word] if at in capitals else [plain(word)])]
        else:
            spelt = [frozenset(map(_settled, each)) for each in readings(number.lower())]
        found += [each | _DENIED if at in denied else each for each in spelt]
    return found


def missing(facts: list[Choices], answer: str, question: str = "", ordered: bool = False) -> list[Choices]:
    """The facts that the answer does not state. One that it denies, or only echoes from the question, is not stated."""
    if len(_LIST_NUMBER.findall(answer)) > 1:
        answer = _LIST_NUMBER.sub("", answer)
    said, asked = words(answer), words(question)
    own = _without(said, asked, min(ECHO_WORDS, len(asked)))
    if not ordered:
        return [fact for fact in facts if _unfound([fact], said if _unfound([fact], asked) else own)]
    if not _unfound(facts, asked):
        return _unfound(facts, own)
    # A sorted list may share stretches with the question's list, so only a whole copy of that is an echo.
    wanted = {word for fact in facts for choice in fact for word in words(choice)}
    places = [at for at, word in enumerate(asked) if word in wanted]
    if places and not any(_unfound([fact], asked) for fact in facts):
        listed = asked[places[0] : places[-1] + 1]
        said = _without(said, listed, len(listed))
    return _unfound(facts, said)


def _settled(value: Decimal) -> Decimal:
    """0.30000000000000004 is 0.3. A whole number keeps all its digits."""
    return value if value.as_tuple().exponent == 0 else Context(prec=14).plus(value)


def _spellings(fact: str) -> list[list[Word]]:
    fact = fact.replace("{today}", date.today().isoformat())
    if re.fullmatch(r"-?\d+\.\d{3}", fact):
        fact += "0"  # In a fact, the point is a decimal point.
    if not (match := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)", fact)):
        return [[frozenset([fact])] if re.fullmatch(_CAPITALS, fact) else [word - _DENIED for word in words(fact)]]
    y, m, d = match.groups()
    month, mes = _ENGLISH.split()[int(m) - 1], _PORTUGUESE.split()[int(m) - 1]
    forms = [f"{y} {m} {d}", f"{y}年{m}月{d}", f"{d} of {month} {y}", f"{d} de {mes} de {y}"]
    forms += [form for name in (m, month, month[:3]) for form in (f"{d} {name} {y}", f"{name} {d} {y}")]
    return [words(form) for form in forms]


def _unfound(facts: list[Choices], said: list[Word]) -> list[Choices]:
    """Look for each fact after the one before it."""
    start, unfound = 0, []
    for fact in facts:
        ends = [
            at + len(form)
            for choice in fact
            for form in _spellings(choice)
            for at in range(start, len(said) - len(form) + 1)
            if not said[at] & _DENIED and all(word & said[at + step] for step, word in enumerate(form))
        ]
        start = min(ends, default=start)
        if not ends:
            unfound.append(fact)
    return unfound


def _without(said: list[Word], asked: list[Word], size: int) -> list[Word]:
    """Blank out every `size` words in a row that were also asked."""
    echoes = {tuple(asked[at : at + size]) for at in range(len(asked) - size + 1)}
    copied = {at + step for at in range(len(said)) if tuple(said[at : at + size]) in echoes for step in range(size)}
    return [frozenset() if at in copied else word for at, word in enumerate(said)]
