"""Read the numbers in a text, as English or Portuguese writes them."""

import re
from decimal import Decimal

NUMBER = r"(?:(?<![\w)-])-)?(?:\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)(?:e[+-]?\d{1,3}\b)?"


def readings(number: str, points: str = ".,") -> list[list[Decimal]]:
    """The numbers that a match of NUMBER holds, each with a value for each decimal point that makes sense of it.

    "1.102" is one number with two values. A list or a date, such as 17,28,42 or 25.12.2026, is several numbers.
    """
    digits, _, power = re.sub(r"^(-?)\.", r"\g<1>0.", number).partition("e")
    values = [
        Decimal(digits.replace(group, "").replace(point, ".") + f"e{power or 0}")
        for group, point in (",.", ".,")
        if point in points and re.fullmatch(rf"-?(\d+|[1-9]\d?\d?([{group}]\d{{3}})+)([{point}]\d+)?", digits)
    ]
    parts = [] if values else number.split("," if "," in number else ".")
    return [each for part in parts for each in readings(part, points)] or [values]
