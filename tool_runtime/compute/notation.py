"""Turn arithmetic as people write it into a Python expression. What could mean two things is refused."""

import re
import unicodedata

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
TOKEN = re.compile(
    rf"(?P<number>{NUMBER})|(?P<name>[^\W\d]\w*)|(?P<modulo>%(?=\s*[\w.(])|(?<=\s)%(?=\s*-\d))|\*\*|//|\S"
)
THOUSANDS = re.compile(r"(?<![\w.])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)")
TAKES_SEVERAL = re.compile(r"(\[|\b(max|min|sum|mean|gcd|lcm|comb|perm|pow|hypot) ?\()$")
DAY, MONTH, YEAR = "(?:0?[1-9]|[12][0-9]|3[01])", "(?:0?[1-9]|1[0-2])", "(?:1[5-9]|2[01])[0-9][0-9]"
DATE = re.compile(rf"\b(?:{YEAR}([-/]){MONTH}\1{DAY}|(?:{DAY}([-/]){MONTH}\2|{MONTH}([-/]){DAY}\3){YEAR})\b(?!\.)")
SYMBOLS = str.maketrans({"×": "*", "·": "*", "⋅": "*", "÷": "/", "⁄": "/", "−": "-", "–": "-", "π": "pi"})
POSTFIX = {"%": "percent", "!": "factorial", "°": "radians"}
OPERATORS = {"^": "**", "of": "*", "mod": "%"} | {sign: sign for sign in ("+", "-", "*", "/", "//", "**", "%", ",")}


def tidy(text: str) -> str:
    """The expression as the calculator reads it: plain symbols, with no wrapping or thousands separators."""
    # These two come first, because normalising would turn 2² into 22 and 1½ into 11/2.
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    text = re.sub(r"(?:(\d+) ?)?([¼-¾⅐-⅞])", lambda m: f"({m[1]}+{m[2]})" if m[1] else f"({m[2]})", text)
    text = unicodedata.normalize("NFKC", text).translate(SYMBOLS).lower()
    text = " ".join(re.sub(r"^\s*```\w*\n", "", text).split()).lstrip("`'\"= ").rstrip("`'\"=? ")
    text = re.sub(rf"√ ?({NUMBER}|pi)", r"sqrt(\1)", text).replace("√", "sqrt")
    text = re.sub(r"(?<=[\d)%])(?<!(?<![\d.])0(?=x\d)) ?x ?(?=[\d.(])|(?<=[\d)%]) x (?=-\d)", " * ", text)
    return THOUSANDS.sub(_without_commas, text)


def _without_commas(match: re.Match[str]) -> str:
    """1,500 is one number, except in max(1,500), where the comma separates two."""
    before = match.string[: match.start()]
    while (shorter := re.sub(r"[(\[][^()\[\]]*[)\]]", "", before)) != before:
        before = shorter
    if (
        re.search(r"\b(round|log) ?\($", before)
        and match.string[match.end() :].startswith(")")
        and ",0" not in match[0]
    ):
        raise ValueError(f"{match[0]} could be one number or two. Leave out the comma, or put a space after it.")
    if not TAKES_SEVERAL.search(re.sub(r"[^(\[]*$", "", before)):
        return match[0].replace(",", "")
    if ",0" in match[0] or re.search(r"\d, ", match.string):
        raise ValueError(f"{match[0]} could be one number or several. Leave out thousands separators.")
    return match[0]


def to_python(text: str, functions: set[str], constants: set[str]) -> str:
    """Python for a tidied expression. Numbers come out in quotes, so that none is rounded to a float."""
    if date := DATE.search(text):
        raise ValueError(
            f"{date[0]} looks like a date, and this does no sums with dates. If it is not one, add spaces."
        )
    if re.search(r"\d% [\d(]|!!", text):
        raise ValueError("that could mean two things. Write a% of b, a % b for a remainder, or (n!)!.")
    text = re.sub(r"\b(math|numpy|np)\.", "", text).replace("[", "(").replace("]", ")")
    levels: list[list[str]] = [[]]  # the pieces so far, in one list for each open bracket
    for match in TOKEN.finditer(re.sub(r"% ?of(?![a-z])", "%* ", text)):
        token, pieces = match[0], levels[-1]
        last = pieces[-1] if pieces else "+"
        after_value = last not in OPERATORS.values() and last not in functions
        if last in functions and token != "(":
            raise ValueError(f"{last} needs brackets, as in {last}(2).")
        if token in POSTFIX and after_value and not match["modulo"]:
            pieces[-1] = f"{POSTFIX[token]}({last})"
        elif token == "," and len(levels) == 1:
            raise ValueError("a comma is unclear here. Write decimals with a point (1.5), one expression at a time.")
        elif token in OPERATORS:
            pieces.append(OPERATORS[token])
        elif token == ")" and len(levels) > 1:
            inside = " ".join(levels.pop())
            function = levels[-1].pop() if levels[-1] and levels[-1][-1] in functions else ""
            levels[-1].append(f"{function}({inside})")
        elif match["number"] or token == "(" or token in functions | constants:
            if after_value:  # 2(3+4) and 2pi are products, but 1 000 and 6/2(1+2) are unclear
                if match["number"] or {"/", "//", "%", "**"} & set(pieces[-3:-1]):
                    raise ValueError(f"an operator is missing before {token!r}. Write * to multiply.")
                pieces.append("*")
            if token == "(":
                levels.append([])
            else:
                pieces.append(repr(token) if match["number"] else token)
        elif match["name"]:
            raise ValueError(f"unknown name {token!r}. Use numbers, pi, e and these: {', '.join(sorted(functions))}.")
        else:
            raise ValueError(f"unexpected {token!r}. Send one expression made of numbers, + - * / ^ % and brackets.")
    if len(levels) > 1:
        raise ValueError("a bracket is not closed. Add the missing ).")
    if levels[0] and levels[0][-1] in functions:
        raise ValueError(f"{levels[0][-1]} needs brackets, as in {levels[0][-1]}(2).")
    return " ".join(levels[0])
