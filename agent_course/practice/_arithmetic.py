"""Turn arithmetic in words into an expression. Nothing is ever worked out here: that is a tool's job."""

import ast
import re
from decimal import Decimal

from agent_course.practice._words import english

NUMBER = r"(?a:\d+(?:\.\d+)?(?:e[+-]?\d+)?|\.\d+)"
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_VALUES = {word: n for n, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_VALUES |= {word: 20 + 10 * n for n, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split())}  # noqa: SIM905
_VALUES |= {digit: n for n, digit in enumerate("零一二三四五六七八九")}
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 1000,
    "million": 10**6,
    "十": 10,
    "百": 100,
    "千": 1000,
    "万": 10**4,
}
_SPELT = "|".join(sorted([*_VALUES, *_SCALES], key=len, reverse=True))
_SPELT_NUMBER = re.compile(
    rf"\b(?:{NUMBER} (?={'|'.join(_SCALES)}))?(?:{_SPELT})(?:(?:(?<=red) and |[ -])?(?:{_SPELT}))*\b"
)
_PARTS = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_FUNCTION = "sqrt|cbrt|factorial|abs|round|floor|ceil|log|log10|log2|exp|sin|cos|tan|gcd|lcm|min|max|pow"

# In a rule, N stands for a number or a bracketed expression. The rules apply in order.
_N = rf"((?:(?<![\d)] )- ?)?{NUMBER}|(?:\b(?:{_FUNCTION}) ?)?\((?:[^()]|\([^()]*\))*\))"
_RULES = [
    (r"\bmath\.|\b(?:the|number|numbers|value of|together)\b ?|[$€£] ?|\br \$ ", ""),
    (r"\blog (2|10) \(", r"log\1 ("),
    (r"(?<=[\d)]) [x×·] (?=[\d(.-])", " * "),
    (r"per ?cent\b|by cent\b|porcento|pct", "%"),
    (r"N of percentage N", r"\2 % of \1"),
    (r"N of N %", r"\2 % of \1"),
    (r"N of N power", r"\1 ** \2"),
    (r"N of square root", r"sqrt(\1)"),
    (r"(?:square root|root square|sqrt|√) (?:of )?N", r"sqrt(\1)"),
    (r"cube root of N", r"(\1 ** (1 / 3))"),
    (r"factorial (?:of )?N|N factorial|N !(?= [-+*/?])", r"factorial(\1\2\3)"),
    (r"^\D*N !$", r"factorial(\1)"),
    (r"(?:\b1 |a )?half (?:of )?N|halve N", r"(\1\2 / 2)"),
    (r"(?:(\d+)|\ba)[ -](third|quarter|fifth|tenth)s? of N", lambda m: f"({m[3]} * {m[1] or 1} / {_PARTS[m[2]]})"),
    (r"(?:double|twice) (?:of )?N|N doubled", r"(\1\2 * 2)"),
    (r"triple N", r"(\1 * 3)"),
    (r"square (?:of )?N|N (?:of )?squared|N to square", r"(\1\2\3 ** 2)"),
    (r"cube (?:of )?N|N cubed", r"(\1\2 ** 3)"),
    (r"(?:raised )?to (?:power (?:of )?)N|(?:raised )?to N (?:st|nd|rd|th)(?: power)?|raised (?:to )?N", r"** \1\2\3"),
    (r"N % off (?:of )?N", r"\2 - \1 %"),
    (r"(in|de)crease N by N", lambda m: f"{m[2]} {'+' if m[1] == 'in' else '-'} {m[3]}"),
    (r"(?:what % of N is N)", r"\2 / \1 * 100"),
    (r"^\D*N [^\d%]+ N % (?:tip|tax)\W*$", r"\2 % of \1"),
    (r"% (?:tip |tax )?(?:of|on) (?:a )?", "% * "),
    (r"remainder (?:of|when) N (?:is )?(?:divided by|/) N", r"\1 mod \2"),
    (r"(?:subtract|take(?: away)?) N (?:away )?(?:from|of) N", r"(\2 - \1)"),
    (r"difference (?:between|of) N and N", r"abs(\1 - \2)"),
    (r"multiply N (?:by|and|with|times) N", r"\1 * \2"),
    (r"(?:divide|split|share) N (?:\w+ly )?(?:by|between|among) N", r"\1 / \2"),
    (
        r"(add(?: up)?|sum|total|product|average|mean) (?:of )?(N(?:(?: ,| and| to| with)+ N)+)",
        lambda m: _series(m[1], m[2]),
    ),
    (r"\b(?:times by|times|multiplied (?:by|with)|multiply(?: by)?)\b", "*"),
    (r"\b(?:divided? by|over)\b|÷", "/"),
    (r"\b(?:plus|added to)\b", "+"),
    (r"\b(?:minus|negative|take away)\b|−", "-"),
    (r"\^", "**"),
    (r"N ([+-]) N %(?! [*/\d(])", r"\1 * (1 \2 \3 %)"),
    (
        rf"({NUMBER}) %(?! [\d(])",
        lambda m: format(Decimal(m[1]).scaleb(-2).normalize(), "f") if "e" not in m[1] else m[0],
    ),
    (r"\bmod(?:ulo)?\b", "%"),
    (r"(?<=[\d)]) \(", " * ("),
]
_COMPILED = [(re.compile(pattern.replace("N", _N)), change) for pattern, change in _RULES]
_RUN = re.compile(rf"(?:{NUMBER}|\b(?:{_FUNCTION}) ?\(|\bpi\b|[-+*/%() ]|(?<=[\d )]),(?=[^()]*\)))+")
_THAT = (
    r"\b(?:(?:the|that|this) )?(?:result|answer|total|number)(?: of)?(?: that)?\b(?! (?:of )?[\d(])"
    r"|\b(?:what(?:ever)? (?:you|i) get|that|it|this)\b"
)
_CARRY_ON = [  # "add 5", "divide by 2" and "times 3" all act on the last result.
    (r"^(?:add|sum) N(?: more)?(?: (?:to|with|in) @)?(?= ?[.?!]*$)", r"@ + \1"),
    (r"^(?:subtract|take away) N(?: from @)?(?= ?[.?!]*$)", r"@ - \1"),
    (r"(?:take|use) @ and (\w+) (?:@ )?", r"\1 @ "),
    (r"^(multiply|divide) (?=by)", r"\1 @ "),
    (r"^(?=(?:times|plus|minus|divided|multiplied|squared|[*/+x])(?: |$))", "@ "),
]


def with_digits(text: str, spelt: bool = True) -> str:
    """The text in English, with its numbers in plain digits, and with `spelt` those in words too."""

    def separators(match: re.Match[str]) -> str:
        if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", match[0]):
            return match[0].replace(",", "")
        if re.fullmatch(r"\d{1,3}(\.\d{3})+,\d+|\d+,\d+", match[0]) and not re.search(r"\w\(|\[", text):
            return match[0].replace(".", "").replace(",", ".")
        return match[0].replace(",", " , ")

    text = re.sub("[²³]", lambda m: " ^ 2" if m[0] == "²" else " ^ 3", text)
    text = re.sub(r"\b[1-9]\d{0,2}(\.000|(\.\d{3}){2,})\b(?![.,]\d)", lambda m: m[0].replace(".", ""), text)
    text = re.sub(r"\d[\d.]*,[\d,.]*\d", separators, english(text))
    return _SPELT_NUMBER.sub(_spelt_value, text) if spelt else text


def expression_in(text: str, last: str | None = None) -> str | None:
    """The one calculation that the text asks for, in Python's notation. `last` is what "that" stands for."""
    if re.search(
        r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}|(?i:between|from|random|range)\D{0,12}\d+ ?- ?\d+\W*$", text
    ):  # A date or a range.
        return None
    preamble, colon, rest = text.partition(": ")
    text = rest if colon and not re.search(r"\d", preamble) and expression_in(rest, last) else text
    words = re.sub(r"^(?:(?:and|then|now|please|ok|the|,) )+", "", with_digits(text))
    found = _expression(re.sub(r"^(?=(?:times|plus|minus|[*/+]) )", "@ ", words))
    if found or last is None:
        return found
    words = re.sub(_THAT, "@", words)
    for pattern, change in _CARRY_ON:
        words = re.sub(pattern.replace("N", _N), change, words)
    return _expression(words.replace("@", f"({last})" if last.startswith("-") else last)) if "@" in words else None


def _expression(words: str) -> str | None:
    for pattern, change in _COMPILED:
        words = pattern.sub(change, words)  # type: ignore[call-overload]
    runs = [run for run in _RUN.finditer(words) if re.search(r"\d", run[0])]
    # A number left over, or an unknown function ("the sine of 3 + 1"), would make the expression a wrong one.
    if len(runs) != 1 or re.search(r"(@|(?<!result)(?<!answer) of)$", words[: runs[0].start()].rstrip()):
        return None
    try:
        tree = ast.parse(re.sub(r"(?<![\d.])0+(?=\d)", "", runs[0][0].strip(" ,")), mode="eval").body
        return ast.unparse(tree) if isinstance(tree, ast.BinOp | ast.Call) else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _series(word: str, listed: str) -> str:
    terms = re.findall(_N, listed)
    joined = (" * " if word == "product" else " + ").join(terms)
    return f"(({joined}) / {len(terms)})" if word in ("average", "mean") else f"({joined})"


def _spelt_value(match: re.Match[str]) -> str:
    total = group = Decimal(0)
    for word in re.findall(f"{NUMBER}|{_SPELT}", match[0]):
        if word not in _SCALES:
            group += _VALUES[word] if word in _VALUES else Decimal(word)
        elif word in ("hundred", "dozen"):
            group = (group or Decimal(1)) * _SCALES[word]
        elif _SCALES[word] > total:
            total, group = ((total + group) or Decimal(1)) * _SCALES[word], Decimal(0)
        else:
            total, group = total + (group or 1) * _SCALES[word], Decimal(0)
    return format((total + group).normalize(), "f")
