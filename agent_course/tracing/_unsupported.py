"""Find the numbers and names in an answer that nothing given to the model accounts for."""

# ruff: noqa: SIM905
from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from agent_course.text.numbers import readings
from agent_course.tracing._steps import ModelCall, Step, ToolCall
from tool_runtime.folding import plain

MAX_CHECKED = 20_000  # Characters of an answer.

_MONTHS = "january february march april may june july august september october november december".split()
_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve".split(),
    "zero um dois tres quatro cinco seis sete oito nove dez onze doze".split(),
    ["", *_MONTHS],
    "- janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro".split(),
)
_ORDINARY = set(
    """the an in on at of for from to by with and but or if so as is was are it this that these those he she they we you
    his her their your my our yes no not hello hi dear sorry please both when while since according mr mrs ms dr ok
    ai id am pm utc json true false none error monday tuesday wednesday thursday friday saturday sunday os em na de
    do da para um uma ola sim nao segundo""".split()
)
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "milh": 6, "bilh": 9, "mil ": 3, "万": 4, "亿": 8}
_SCALES |= dict.fromkeys(("%", "\\%", "％", "percent", "per cent", "por cento"), -2)

_LETTER = r"[^\W\d_\u2e80-\uffff]"  # Chinese has no capitals, and no spaces round a name in Latin letters.
_NUMBER = r"\d+(?:(?:[.,]|\{,\})\d+|[ \xa0\u202f]\d{3}(?![.,]?\d))*+(?:[eE][-+]?\d{1,3}(?!\d))?"
_SCALE = "|".join(map(re.escape, _SCALES))
_WORDS = re.compile(rf"{_LETTER}+")
_DATE = re.compile(r"(?<!\d)(?:\d{4}[-/年](\d\d?)[-/月]\d|(\d\d?)/(\d\d?)/\d{4})")  # Captures what may be a month.
# Code, the target of a link, a plain refusal, a replay's note and list numbering state no facts.
_NO_FACTS = re.compile(
    r"```(?!json)\w+\n.*?```|(?<!`)`[^`\n]+`|\]\([^)\s]*\)|\n\[Replay: .*"
    r"|\b[A-Z]+_[A-Z_]+\b|\bI cannot [^.,;:\n]*\.(?!\d)"
    r"|^[ \t#*>]*(?:(?:Step|Passo) \d+|\(?\d{1,2}(?:[.)](?=[\s*])|[、）]))",
    re.M | re.S,
)
# Headings, labels and a table's first row have capitals that do not make names.
_TITLES = re.compile(
    r"^[ \t]*#.*|^[ \t]*\*\*[^*\n]+\*\*:?[ \t]*$|\*\*[^*\n]+(?:[:：]\*\*|\*\*[:：])|^.*\n(?=[ |:]*---)"
    r"|^[ \t*•-]*+(?:[^\s:：.]++ ){0,3}[^\s:：.]++(?<!\bis)(?<!\bare)[:：]|\"[^\"\n]+\":",
    re.M,
)


def find(answer: str, sources: Sources) -> list[str]:
    text = _NO_FACTS.sub(_blank, answer[:MAX_CHECKED] + "\n")
    if len(answer) > MAX_CHECKED:  # Leave out whatever the limit cut in half.
        text = text.rsplit(None, 1)[0] if text.strip() else ""
    found = list(_names(text, sources))
    for match in re.finditer(rf"(?<![A-Za-z_\d])({_NUMBER})(?=\s?({_SCALE})|)", text):
        rough = re.search(r"(about|around|roughly|nearly|approximately|cerca de|约|~)\W*$", text[: match.start()][-20:])
        if not sources.has_number(match[1], _SCALES.get(match[2], 0), bool(rough)):
            found.append(match.span())
    return list(dict.fromkeys(answer[start:end] for start, end in sorted(found)))


def _blank(match: re.Match[str]) -> str:
    return "\n" * len(match[0])


def _names(text: str, sources: Sources) -> Iterator[tuple[int, int]]:
    """Where capitalised words have no source. Neighbours make one name."""
    text = _TITLES.sub(lambda match: ":" * len(match[0]), text)
    translated = bool(re.search(r"\b(é|foi|em|são|que|uma|dos|nasceu|tem)\b", text))
    spans: list[tuple[int, int]] = []
    for word in re.finditer(rf"{_LETTER}(?:{_LETTER}|[\u0300-\u036f])+", text):
        if word[0][0].isupper() and not sources.has_name(plain(word[0]), translated):
            joined = spans and text[spans[-1][1] : word.start()] in (" ", "-")
            spans.append((spans.pop()[0] if joined else word.start(), word.end()))
    for start, end in spans:
        before = re.sub(r"[^\w.!?:\n。！？|\]\\]", "", text[:start][-80:])[-1:]
        opens = before in ".!?\n。！？|]\\" or (before == ":" and re.match(r"[,!'’]| [a-z]", text[end:]))
        if not opens or " " in text[start:end] or text[start:end].isupper():
            yield start, end


def _readings(token: str) -> Iterator[tuple[float, float]]:
    """Each value that a number can have, with the size of its last digit. Chinese may group digits in fours."""
    digits = re.sub(r"[\s{}]", "", token.lower())
    for spelling in {digits, re.sub(r",(?=\d{4}(?!\d))", "", digits)}:
        if len(numbers := readings(spelling)) == 1:  # Otherwise it is a list.
            yield from ((float(value), float(f"1e{value.as_tuple().exponent}")) for value in numbers[0])


def _given(steps: list[Step], replies: list[str]) -> Iterator[object]:
    """What reached the model from outside. Its own replies in this run, which later prompts repeat, are left out."""
    for step in steps:
        if isinstance(step, ToolCall):
            yield step.result
        elif isinstance(step, ModelCall):
            for message in step.messages:
                if message.role != "assistant" or not replies:
                    text = message.content
                    for reply in replies if message.role == "user" and isinstance(text, str) else []:
                        text = text.replace(reply, " ") if reply else text
                    yield text
            replies.append(str(step.reply.content).strip() if step.reply else "")
        else:
            yield from _given(step.steps, replies) if step.steps else [step.detail]


class Sources:
    def __init__(
        self, question: str, model: str, steps: list[Step], model_calls: list[ModelCall], tool_calls: list[ToolCall]
    ) -> None:
        given = [question, *_given(steps, []), *(call.result for call in tool_calls)]
        text = "\n".join({item if isinstance(item, str) else json.dumps(item) for item in given})
        self.text = re.sub(r"\\u([0-9a-fA-F]{4})|\\[nt]", lambda m: chr(int(m[1] or "20", 16)), text)
        self.tokens = set(re.findall(_NUMBER, self.text))
        self.words = set(_WORDS.findall(plain(" ".join(set(self.text.split())))))
        # A model may name itself and its tools, but a description's example numbers support nothing.
        about = json.dumps([model, [call.tools for call in model_calls]], ensure_ascii=False)
        self.names = self.words | _ORDINARY | set(_WORDS.findall(plain(about.replace("\\n", " "))))
        for date in set(_DATE.findall(self.text)):
            self.names.update(_MONTHS[int(n) - 1] for n in date if n and 1 <= int(n) <= 12)
        for counting in _COUNTING[2:]:
            self.names.update(word for n, word in enumerate(counting) if n and _MONTHS[n - 1] in self.names)
        self.names.update(month[:3] for month in _MONTHS if month in self.names)

    @cached_property
    def values(self) -> list[float]:
        values = {float(n) for counting in _COUNTING for n, word in enumerate(counting) if word in self.words}
        for token in self.tokens:
            if token.replace(".", "", 1).isdecimal():  # The usual case, done quickly.
                values.add(float(token))
                if token[-4:-3] == "." and token[0] != "0":
                    values.add(float(token.replace(".", "")))
            else:  # Or a list, such as 1,2,3.
                values.update(
                    value for part in {token, *re.findall(r"[^,\s{}]+", token)} for value, _ in _readings(part)
                )
        for token, scale in set(re.findall(rf"(\d(?<![\d.,]\d)\d*+(?:[.,]\d+)*+)\s?({_SCALE})", self.text)):
            values.update(value * 10 ** _SCALES[scale] for value, _ in _readings(token))
        return sorted(values)

    def has_number(self, token: str, scale: int = 0, rough: bool = False) -> bool:
        if token in self.tokens:
            return True
        for value, unit in _readings(token):
            while rough and 0 < unit < value and value % (unit * 10) == 0:  # "About 1,200" is to the nearest hundred.
                unit *= 10
            above = 0.999 if unit < 0.1 else 0.501  # Long decimals are often cut off instead of rounded.
            for factor in {1, 10.0**scale}:
                nearest = bisect_left(self.values, (value - unit * 0.501) * factor)
                if nearest < len(self.values) and self.values[nearest] <= (value + unit * above) * factor:
                    return True
        parts = re.split(r"[,\s]", token)
        is_list = " " in token or (len(parts) > 1 and not any(_readings(token)))
        return is_list and all(map(self.has_number, parts))

    def has_name(self, word: str, translated: bool) -> bool:
        stem = re.sub("(s|n|ian|ese)$", "", word)  # Brazilian, from Brazil.
        if word in self.names or (len(stem) > 3 and any(stem + end in self.names for end in ("", "a", "e", "y"))):
            return True
        if not translated or len(word) <= 5:
            return False
        from rapidfuzz import fuzz, process  # Few answers need it.

        return bool(process.extractOne(word, self.words, scorer=fuzz.ratio, score_cutoff=70))
