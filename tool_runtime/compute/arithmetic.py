"""Arithmetic on fractions, which are exact. A value becomes a float only when it cannot be exact, as sqrt(2) cannot."""

import ast
import math
import operator
import statistics
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from simpleeval import InvalidExpression, SimpleEval

from tool_runtime.compute.notation import tidy, to_python

MAX_LENGTH = 1_000  # characters in an expression
MAX_DIGITS = 4_000  # digits in any exact value
MAX_PLACES = 30  # decimal places shown in full; longer values are rounded
SIGNIFICANT = 15  # digits shown of a rounded value
NOISE = 1e-15  # the relative error to expect of a float
SMALLEST = 1e-308  # below this a float loses digits
TOO_BIG = 10**MAX_DIGITS

Number = Fraction | float


class Percent(Fraction):
    """A number written with %, remembered so that 200 + 10% can be questioned."""


def calculate(expression: str) -> str:
    """Return "expression = value", or raise a ValueError that says what to change."""
    if len(expression) > MAX_LENGTH:
        raise ValueError(f"the expression is longer than {MAX_LENGTH} characters. Work it out in parts.")
    text = tidy(expression)
    try:
        tree = ast.parse(to_python(text, set(FUNCTIONS), set(CONSTANTS)), mode="eval")
        return f"{text} = {_show(_Evaluator(OPERATORS, FUNCTIONS, CONSTANTS).eval(text, tree.body))}"
    except ZeroDivisionError:
        raise ValueError("division by zero has no value. Check the divisor.") from None
    except ArithmeticError:
        limits = f"{MAX_DIGITS} digits if exact, otherwise 1e-308 to 1e308"
        raise ValueError(f"a number is too large or too small (the limit is {limits}). Try logarithms.") from None
    except (SyntaxError, RecursionError, MemoryError, InvalidExpression):
        raise ValueError("the expression is incomplete or too deeply nested. Send one like (2 + 3) * 4.") from None


class _Evaluator(SimpleEval):
    """simpleeval, with exact numbers and a check on the size of every step."""

    def _eval(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Constant):
            if abs(Decimal(str(node.value)).adjusted()) > MAX_DIGITS:
                raise OverflowError
            return _checked(Fraction(str(node.value)))
        if isinstance(node, ast.Tuple):
            raise ValueError("a comma is unclear here. Write decimals with a point (1.5).")
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
            return _checked(super()._eval(node))
        name, inside = node.func.id, node.args
        if len(inside) == 1 and isinstance(inside[0], ast.Tuple):  # max([1, 2]) is max(1, 2)
            inside = inside[0].elts
        values = [self._eval(argument) for argument in inside]
        try:
            return _checked(FUNCTIONS[name](*values))
        except TypeError:
            raise ValueError(f"{name} cannot take {len(values)} numbers. Write decimals with a point.") from None
        except ValueError:
            raise ValueError(f"{name}({', '.join(map(_show, values))}) is undefined: it has no real value.") from None


def _checked(value: Number) -> Number:
    if isinstance(value, float):
        if not math.isfinite(value):
            raise OverflowError
    elif max(abs(value.numerator), value.denominator) >= TOO_BIG:
        raise OverflowError
    return Fraction(value) if isinstance(value, int) else value


def _size(value: Number) -> Number:
    return -value if value < 0 else value


def _decimal(value: Number, digits: int) -> Decimal:
    return Context(prec=digits).divide(*value.as_integer_ratio())


def _show(value: Number) -> str:
    if isinstance(value, Fraction) and 10**MAX_PLACES % value.denominator == 0:
        return f"{_decimal(value, MAX_DIGITS + MAX_PLACES):f}"
    rounded = _decimal(value, SIGNIFICANT).normalize()
    return f"{rounded:f}" if -7 < rounded.adjusted() < SIGNIFICANT else f"{rounded:e}"


def _settled(value: Number) -> Fraction:
    """Drop a float's noise, so that floor(log(1000, 10)) is 3 and not 2."""
    if isinstance(value, float) and _size(value) >= 10**SIGNIFICANT:  # its last whole digits are unknown
        raise OverflowError
    return Fraction(_decimal(value, SIGNIFICANT)) if isinstance(value, float) else value


def _add(a: Number, b: Number) -> Number:
    if isinstance(b, Percent) and isinstance(a, Percent):
        return Percent(a + b)
    if isinstance(b, Percent) and _size(a) > 1:
        raise ValueError("adding or subtracting a percentage is unclear. Write a * (1 + b%) or a * (1 - b%).")
    total = _checked(a + b)
    return 0.0 if isinstance(total, float) and _size(total) < NOISE * _size(a) else total


def _scale(operation: Callable[[Any, Any], Number], a: Number, b: Number) -> Number:
    """Multiply or divide, without letting a tiny float turn silently into 0."""
    result = operation(Fraction(a), Fraction(b))
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return result
    if 0 < _size(result) < SMALLEST:
        raise OverflowError
    return float(result)


def _negative(value: Number) -> Number:
    return Percent(-value) if isinstance(value, Percent) else -value


def _power(base: Number, exponent: Number) -> Number:
    if base == 0 or exponent == 0:
        return Fraction(base) ** ((exponent > 0) - (exponent < 0))
    top, bottom = _settled(exponent).as_integer_ratio()
    if base < 0:
        if bottom % 2 == 0:
            raise ValueError("an even root of a negative number has no real value. Check the sign.")
        return _power(-base, exponent) * (-1 if top % 2 else 1)
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        if 1 < bottom <= 100 and (root := _root(base, bottom)) ** bottom == base:
            base, bottom = root, 1
        size = max(base.as_integer_ratio())
        if bottom == 1 and (size == 1 or abs(top) <= MAX_DIGITS / math.log10(size)):
            return base**top
    result = float(Context(prec=40).power(_decimal(base, 100), _decimal(exponent, 100)))
    if result < SMALLEST:
        raise OverflowError
    return result


def _root(value: Fraction, degree: int) -> Fraction:
    """The only fraction that could be the exact root."""
    context = Context(prec=100)
    top, bottom = (context.power(context.plus(n), context.divide(1, degree)) for n in value.as_integer_ratio())
    return Fraction(round(top), round(bottom))


def _ln(value: Number) -> float:
    if value <= 0:
        raise ValueError
    return float(_decimal(value, 100).ln())  # Decimal, because the value may be too large for a float


def _round(value: Number, places: Number = 0) -> Number:
    """Halves go away from zero, as at school. Python's own round(2.5) is 2."""
    scale = _power(Fraction(10), Fraction(_whole(places)))
    return math.floor(_size(_settled(value)) * scale + Fraction(1, 2)) / scale * (-1 if value < 0 else 1)


def _whole(value: Number) -> int:
    if _settled(value).denominator != 1:
        raise ValueError
    return int(_settled(value))


def _choose(count: Callable[[int, int], int], n: Number, k: Number) -> int:
    """Count combinations or permutations, after making sure that it will be quick."""
    steps = min(k, n - k) if count is math.comb else k
    if 0 < k <= n and steps * max(math.log10(_whole(n)) - math.log10(_whole(steps) or 1), 0.3) > MAX_DIGITS:
        raise OverflowError
    return count(_whole(n), _whole(k))


def _wave(function: Callable[[float], float], angle: Number) -> float:
    """sin(pi) is 0, although the float nearest to pi gives 1.2e-16."""
    if _size(angle) > 1e9:  # a float no longer says where in the turn such an angle falls
        raise OverflowError
    result = function(float(angle))
    return 0.0 if _size(result) < NOISE * _size(angle) else result


CONSTANTS = {"pi": math.pi, "e": math.e}
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: _add,
    ast.Sub: lambda a, b: _add(a, _negative(b)),
    ast.Mult: lambda a, b: _scale(operator.mul, a, b),
    ast.Div: lambda a, b: _scale(operator.truediv, a, b),
    ast.FloorDiv: lambda a, b: _settled(a) // _settled(b),
    ast.Mod: lambda a, b: _settled(a) % _settled(b),
    ast.Pow: _power,
    ast.USub: _negative,
    ast.UAdd: operator.pos,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in ("asin", "acos", "atan")},
    **{name: getattr(math, name) for name in ("sinh", "cosh", "tanh", "hypot", "degrees", "radians")},
    "log": lambda x, base=None: _ln(x) if base is None else _ln(x) / _ln(base),
    "ln": _ln,
    "log2": lambda x: _ln(x) / math.log(2),
    "log10": lambda x: _ln(x) / math.log(10),
    "exp": lambda x: _power(Fraction("2.718281828459045235360287471352662"), x) * 1.0,
    "sin": lambda x: _wave(math.sin, x),
    "cos": lambda x: _wave(math.cos, x),
    "tan": lambda x: _wave(math.sin, x) / _wave(math.cos, x),
    "pow": _power,
    "sqrt": lambda x: _power(x, Fraction(1, 2)),
    "cbrt": lambda x: _power(x, Fraction(1, 3)),
    "percent": lambda x: Percent(_settled(x) / 100),
    "abs": abs,
    "round": _round,
    "floor": lambda x: math.floor(_settled(x)),
    "ceil": lambda x: math.ceil(_settled(x)),
    "int": lambda x: int(_settled(x)),
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": lambda *values: sum(values),
    "mean": lambda *values: sum(values) / len(values),
    "median": lambda *values: statistics.median(values),
    "gcd": lambda *values: math.gcd(*map(_whole, values)),
    "lcm": lambda *values: math.lcm(*map(_whole, values)),
    "factorial": lambda n: _choose(math.perm, n, n),
    "perm": lambda n, k: _choose(math.perm, n, k),
    "comb": lambda n, k: _choose(math.comb, n, k),
}
