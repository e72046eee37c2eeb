"""Turn arithmetic in words into an expression. Nothing is ever worked out here: that is a tool's job."""

import ast
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

from agent_course.practice._words import english

NUMBER = r"(?a:(?<!\d)\d++(?:\.\d++)?(?:e[+-]?\d+)?|\.\d+)"
_THOUSANDS = r"(?<!\S)[1-9]\d{0,2}(?:((?:\.\d{3}){2,})|(?:,\d{3})+(?:\.\d+)?)(?!\S)"
_SPELT = ("zero one two three four five six seven eight nine ten eleven twelve".split(), "零一二三四五六七八九十")  # noqa: SIM905
_DIGITS = {word: str(n) for words in _SPELT for n, word in enumerate(words)}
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
    (r"factorial (?:of )?N|N factorial|N !(?= [-+*/?])", r"factorial(\1\2\3)"),
    (r"square (?:of )?N|N (?:of )?squared|N to square", r"(\1\2\3 ** 2)"),
    (r"cube (?:of )?N|N cubed", r"(\1\2 ** 3)"),
    (r"(?:\b1 |a )?half (?:of )?N|halve N", r"(\1\2 / 2)"),
    (r"(?:double|twice) (?:of )?N|N doubled", r"(\1\2 * 2)"),
    (r"(?:raised )?to (?:power (?:of )?)N|(?:raised )?to N (?:st|nd|rd|th)(?: power)?|raised (?:to )?N", r"** \1\2\3"),
    (r"% of (?:a )?", "% * "),
    (r"(?:subtract N of|(?:subtract|take(?: away)?) N (?:away )?from) N", r"(\3 - \1\2)"),
    (r"multiply N (?:by|and|with|times) N", r"\1 * \2"),
    (r"(?:divide|split|share) N (?:\w+ly )?(?:by|between|among) N", r"\1 / \2"),
    (r"(add(?: up)?|sum|total|product|average|mean) (?:of )?(N(?:(?: ,| and| with)+ N)+)", lambda m: _series(m)),
    (r"\b(?:times by|times|multiplied (?:by|with)|multiply(?: by)?)\b", "*"),
    (r"\b(?:divided? by|over)\b|÷", "/"),
    (r"\b(?:plus|added to)\b", "+"),
    (r"\b(?:minus|negative|take away)\b|−", "-"),
    (r"\^", "**"),
    (r"(?<=[\d)] [+-] )N %(?! [*/\d(])", r"\1 percent"),  # Left unread: nothing says what it is a percentage of.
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
    """The text in English, with its numbers in plain digits, and with `spelt` the small ones in words too."""
    words = english(text.replace("²", " ^ 2").replace("³", " ^ 3"))
    words = re.sub(_THOUSANDS, lambda m: m[0].replace("." if m[1] else ",", ""), words)
    if not re.search(r"\w\(|\[", text):  # Outside a call or a list, a lone comma is a decimal comma.
        words = re.sub(r"(?<!\S)(\d+(?:\.\d{3})*),(\d+)(?!\S)", lambda m: f"{m[1].replace('.', '')}.{m[2]}", words)
    words = re.sub(r"(?<=\d),", " , ", words)
    return re.sub(r"\S+", lambda m: _DIGITS.get(m[0], m[0]), words) if spelt else words


def numbers_in(text: str) -> list[int | float]:
    return [int(n) if n.lstrip("-").isdigit() else float(n) for n in re.findall(f"-?{NUMBER}", text)]


def calculation_in(text: str, last: str | None = None) -> tuple[str, str] | None:
    """The text's one calculation in Python's notation, and the words that are no part of it. `last` is "that"."""
    if re.search(r"(?i)\d([-/])\d\d?\1\d|(random|between|^when|^who) \D*\d+[-/]\d", text):  # A date, or a range.
        return None
    words = with_digits(re.sub(r"(?<!\S)(?<!\d )\d+/\d+(?![^\s?])", r"(\g<0>)", text))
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
