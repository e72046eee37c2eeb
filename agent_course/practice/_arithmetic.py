"""Turn arithmetic in words into an expression. Nothing is ever worked out here: that is a tool's job."""

import ast
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

from agent_course.practice._words import english

NUMBER = r"(?a:(?<!\d)\d++(?:\.\d++)?(?:e[+-]?\d+)?|\.\d+)"
_THOUSANDS = r"(?<!\S)[1-9]\d{0,2}(?:(\.000|(?:\.\d{3}){2,})|(?:,\d{3})+(?:\.\d+)?)(?!\S)"
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_VALUES = {word: n for n, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_VALUES |= {word: 20 + 10 * n for n, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split())}  # noqa: SIM905
_VALUES |= {digit: n for n, digit in enumerate("零一二三四五六七八九")}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_SCALES |= {"十": 10, "百": 100, "千": 1000, "万": 10**4}
_SPELT = "|".join(sorted([*_VALUES, *_SCALES], key=len, reverse=True))
_SPELT_NUMBER = rf"\b(?:{NUMBER} (?={'|'.join(_SCALES)}))?(?:{_SPELT})(?:(?:(?<=red) and |[ -])?(?:{_SPELT}))*\b"
_PARTS = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_FUNCTION = "sqrt|cbrt|factorial|abs|round|floor|ceil|log|log10|log2|exp|sin|cos|tan|gcd|lcm|min|max|pow"

# In a rule, N stands for a number or a bracketed expression. The rules apply in order.
_N = rf"((?:(?<![\d)] )- ?)?{NUMBER}|(?:\b(?:{_FUNCTION}) ?)?\((?:[^()]|\([^()]*\))*\))"
_RULES: list[tuple[str, Any]] = [
    (r"\bmath\.|\b(?:the|number|numbers|value of|together)\b ?|[$€£] ?|\br \$ ", ""),
    (r"\blog (2|10) \(", r"log\1 ("),
    (r"(?<=[\d)]) [x×·] (?=[\d(.-])", " * "),
    (r"per ?cent\b|by cent\b|porcento|pct", "%"),
    (r"N of (?:percentage N|N %)", r"\2\3 % of \1"),
    (r"N of N power", r"\1 ** \2"),
    (r"N of square root|(?:square root|root square|sqrt|√) (?:of )?N", r"sqrt(\1\2)"),
    (r"cube root of N", r"(\1 ** (1 / 3))"),
    (r"factorial (?:of )?N|N factorial|N !(?= [-+*/?])", r"factorial(\1\2\3)"),
    (r"^(\D*)N !$", r"\1 factorial(\2)"),
    (r"(?:\b1 |a )?half (?:of )?N|halve N", r"(\1\2 / 2)"),
    (r"\b(?:(\d+)|a)[ -](third|quarter|fifth|tenth)s? of N", lambda m: f"({m[3]} * {m[1] or 1} / {_PARTS[m[2]]})"),
    (r"(?:double|twice) (?:of )?N|N doubled", r"(\1\2 * 2)"),
    (r"triple N", r"(\1 * 3)"),
    (r"square (?:of )?N|N (?:of )?squared|N to square", r"(\1\2\3 ** 2)"),
    (r"cube (?:of )?N|N cubed", r"(\1\2 ** 3)"),
    (r"(?:raised )?to (?:power (?:of )?)N|(?:raised )?to N (?:st|nd|rd|th)(?: power)?|raised (?:to )?N", r"** \1\2\3"),
    (r"N % off (?:of )?N", r"\2 - \1 %"),
    (r"(in|de)crease N by N", lambda m: f"{m[2]} {'+' if m[1] == 'in' else '-'} {m[3]}"),
    (r"(?:what % of N is N)", r"\2 / \1 * 100"),
    (r"N ([^\d%]+) N % (?:tip|tax)\W*$", r"\3 % of \1 \2"),
    (r"% (?:tip |tax )?(?:of|on) (?:a )?", "% * "),
    (r"remainder (?:of|when) N (?:is )?(?:divided by|/) N", r"\1 mod \2"),
    (r"(?:subtract|take(?: away)?) N (?:away )?(?:from|of) N", r"(\2 - \1)"),
    (r"difference (?:between|of) N and N", r"abs(\1 - \2)"),
    (r"multiply N (?:by|and|with|times) N", r"\1 * \2"),
    (r"(?:divide|split|share) N (?:\w+ly )?(?:by|between|among) N", r"\1 / \2"),
    (r"(add(?: up)?|sum|total|product|average|mean) (?:of )?(N(?:(?: ,| and| to| with)+ N)+)", lambda m: _series(m)),
    (r"\b(?:times by|times|multiplied (?:by|with)|multiply(?: by)?)\b", "*"),
    (r"\b(?:divided? by|over)\b|÷", "/"),
    (r"\b(?:plus|added to)\b", "+"),
    (r"\b(?:minus|negative|take away)\b|−", "-"),
    (r"\^", "**"),
    (r"N ([+-]) N %(?! [*/\d(])", r"\1 * (1 \2 \3 %)"),
    (r"(?<![\w.+-])(\d+(?:\.\d+)?|\.\d+) %(?! [\d(])", lambda m: format(Decimal(m[1]).scaleb(-2).normalize(), "f")),
    (r"\bmod(?:ulo)?\b", "%"),
    (r"(?<=[\d)]) \(", " * ("),
]
_RUN = re.compile(rf"(?:{NUMBER}|\b(?:{_FUNCTION}) ?\(|\bpi\b|[-+*/%() ]|(?<=[\d )]),(?=[^()]*\)))+")
_CARRY_ON = [  # @ is the last result, which "that" and "add 5" both act on.
    (r"\b(?:(?:the|that|this) )?(?:result|answer|total|number)(?: of)?(?: that)?\b(?! (?:of )?[\d(])", "@"),
    (r"\b(?:what(?:ever)? (?:you|i) get|that|it|this)\b", "@"),
    (r"^(?:add|sum) N(?: more)?(?: (?:to|with|in) @)?(?= ?[.?!]*$)", r"@ + \1"),
    (r"^(?:subtract|take away) N(?: from @)?(?= ?[.?!]*$)", r"@ - \1"),
    (r"(?:take|use) @ and (\w+) (?:@ )?", r"\1 @ "),
    (r"^(multiply|divide) (?=by)", r"\1 @ "),
]


def with_digits(text: str, spelt: bool = True) -> str:
    """The text in English, with its numbers in plain digits, and with `spelt` those in words too."""
    words = english(text.replace("²", " ^ 2").replace("³", " ^ 3"))
    words = re.sub(_THOUSANDS, lambda m: m[0].replace("." if m[1] else ",", ""), words)
    if not re.search(r"\w\(|\[", text):  # Outside a call or a list, a lone comma is a decimal comma.
        words = re.sub(r"(?<!\S)(\d+(?:\.\d{3})*),(\d+)(?!\S)", lambda m: f"{m[1].replace('.', '')}.{m[2]}", words)
    words = re.sub(r"(?<=\d),", " , ", words)
    return re.sub(_SPELT_NUMBER, _spelt_value, words) if spelt else words


def numbers_in(text: str) -> list[int | float]:
    return [int(n) if n.lstrip("-").isdigit() else float(n) for n in re.findall(f"-?{NUMBER}", text)]


def calculation_in(text: str, last: str | None = None) -> tuple[str, str] | None:
    """The text's one calculation in Python's notation, and the words that are no part of it. `last` is "that"."""
    if re.search(r"\d([-/])\d\d?\1\d|(?i:random|between) \D*\d+-\d", text):  # A date, or a range.
        return None
    words = with_digits(re.sub(r"(?<!\S)\d+/\d+(?![^\s?])", r"(\g<0>)", re.sub(r"^(?:\w+ ){0,2}one: ", "", text)))
    words = re.sub(r"^(?:(?:and|then|now|please|ok|the|,) )+", "", words)
    words = re.sub(r"^(?=(?:times|plus|minus|divided|multiplied|squared|[*/+x])(?: |$))", "@ ", words)
    found = _expression(words)
    if found or last is None or "@" not in (words := _rewritten(words, _CARRY_ON)):
        return found
    return _expression(words.replace("@", f"({last})" if last.startswith("-") else last))


def _rewritten(words: str, rules: list[tuple[str, Any]]) -> str:
    for pattern, change in rules:
        words = re.sub(pattern.replace("N", _N), change, words)
    return words


def _expression(words: str) -> tuple[str, str] | None:
    words = _rewritten(words, _RULES)
    runs = [run for run in _RUN.finditer(words) if re.search(r"\d", run[0])]
    if len(runs) == 1 and "@" not in words:
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            tree = ast.parse(re.sub(r"(?<![\d.])0+(?=\d)", "", runs[0][0].strip(" ,")), mode="eval").body
            if isinstance(tree, ast.BinOp | ast.Call):
                return ast.unparse(tree), words.replace(runs[0][0], " ")
    return None


def _series(match: re.Match[str]) -> str:
    terms = re.findall(_N, match[2])
    joined = (" * " if match[1] == "product" else " + ").join(terms)
    return f"(({joined}) / {len(terms)})" if match[1] in ("average", "mean") else f"({joined})"


def _spelt_value(match: re.Match[str]) -> str:
    parts: list[Decimal] = []
    for word in re.findall(f"{NUMBER}|{_SPELT}", match[0]):
        smaller = [part for part in parts if part < _SCALES.get(word, 0)]  # A scale multiplies these.
        value = (sum(smaller) or 1) * _SCALES[word] if word in _SCALES else _VALUES.get(word, word)
        parts = [*parts[: len(parts) - len(smaller)], Decimal(value)]
    return format(Decimal(sum(parts)).normalize(), "f")
