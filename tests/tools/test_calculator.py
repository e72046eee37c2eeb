import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.tools import calculator
from tests.support.outside import outside


def ask(expression):
    return calculator.invoke({"expression": expression})


# fmt: off
VALUES = {
    "2^10": 1024, "5^3": 125, "2*3^2": 18, "2^3^2": 512, "-2^2": -4, "2^-2": 0.25, "2**64": 2**64, "0^0": 1,
    "300*25%+10": 85, "15% of 80": 12, "15%of80": 12, "25% * 300": 75, "50%-10": -9.5, "10%+5%+100%+1%": 1.16,
    "200*(1+10%)": 220, "(10+5)% of 80": 12, "17 % 5": 2, "17%5": 2, "17 % (2+3)": 2, "17 % -5": -3, "17 mod 5": 2,
    "factorial(6)": 720, "math.gcd(12, 18)": 6, "round(7.456, 1)": 7.5, "round(2.5)": 3, "round(-2.675, 2)": -2.68,
    "round(1250, -2)": 1300, "comb(52, 5)": 2598960, "comb(10^6, 2)": 499999500000, "perm(5, 2)": 20, "comb(2, 5)": 0,
    "0.1+0.2": 0.3, "2.13*3.12": 6.6456, "6/2": 3, "1/3*3": 1, "2/3": "0.666666666666667", "7//2": 3, "007+1": 8,
    "1e3": 1000, "1.5E-3": 0.0015, "10^20/3": "3.33333333333333e+19", "10^30+0.5": f"{10**30}.5",
    "0.12345678901234567890123*10": "1.2345678901234567890123", "1.0001^10000": "2.71814592682522",
    "sqrt(2)": "1.4142135623731", "sqrt(2)^2-2": 0, "sqrt(10^60)+1": 10**30 + 1, "(-8)^(1/3)": -2, "27^(2/3)": 9,
    "(10^60)^(1/3)+1": 10**20 + 1, "sqrt(0)": 0, "(-1)^(10^100)": 1, "(-2)^3": -8,
    "math.pi": "3.14159265358979", "e": "2.71828182845905", "exp(1)": "2.71828182845905", "ln(e)": 1, "exp(0)": 1,
    "sin(pi)": 0, "sin(30°)": 0.5, "cos(90°)": 0, "tan(pi/4)": 1, "floor(log(1000, 10))": 3, "log10(10^400)": 400,
    "3 × 4 ÷ 2": 6, "３００＊２５％": 75, "（１＋２）×３": 9, "5 − 2": 3, "3 x 4": 12,
    "2²": 4, "10⁻²": 0.01, "1½*2": 3, "√16": 4, "1.0x3": 3, "log2(8)": 3, "log10(0.001)": -3,
    "'2+2'": 4, '"2+2"': 4, "`2+2`": 4, "```text\n2+2\n```": 4, "2+2=": 4, "2 + 2 = ?": 4, " 2+\n2 ": 4,
    "1,000 * 2": 2000, "1,234,567.5+1": 1234568.5, "sqrt(10,000)": 100, "round(1,234.567, 2)": 1234.57,
    "max(1,500)": 500, "min(100,200,300)": 100, "max(abs(1),2,300)": 300, "sum([1, 2, 3])": 6, "mean(1, 2)": 1.5,
    "5!": 120, "(2+1)!": 6, "2^3!": 64, "2(3+4)": 14, "(1+1)(2+2)": 8, "2pi": "6.28318530717959", "[1+2]*3": 9,
    "1/2 + 2(3)": 6.5,
}
ERRORS = {
    "9**9**9": "too large", "10^4000": "too large", "factorial(10^9)": "too large", "comb(10^9, 10^8)": "too large",
    "1e999999999": "too large", "1e-999999999": "too small", "0.5^(10^9)": "too small", "exp(1000)": "too large",
    "round(1, 10^9)": "too large", "3000!": "too large", "1e308*pi": "too large", "pi/10^400": "too small",
    "floor(pi*1e20)": "too large",
    "pi*1e-200*1e-200": "too small", "1/0": "division by zero", "5 % 0": "division by zero", "0^-1": "division by zero",
    "tan(pi/2)": "division by zero", "height ^ 2": "'height'", "2x+3": "'x'", "True": "'true'", "0x10": "'x10'",
    "1,5 * 2": "point", "(1,5) * 2": "point", "0,500": "point", "sqrt(2,25)": "point", "1.000,50": "point",
    "max(1,000, 2)": "thousands", "max(1,500, 2,500)": "thousands", "200 + 10%": "(1 + b%)", "80 - 15%": "(1 - b%)",
    "15% 80": "two things", "5!!": "two things", "6/2(1+2)": "missing", "1 000": "missing", "1.2.3": "missing",
    "sqrt(-4)": "no real value", "(-4)^0.5": "no real value", "log(0)": "undefined", "2.5!": "undefined",
    "factorial(-1)": "undefined", "sqrt 4": "brackets", "sqrt": "brackets", "sqrt()": "cannot take", "(1+2": "closed",
    "1+2)": "unexpected", "2+": "incomplete", "": "incomplete", "1 < 2": "unexpected", "1; 2": "unexpected",
    "open('a')": "'open'", "1+" * 600 + "1": "longer", "(" * 400 + "1" + ")" * 400: "nested", "-" * 990 + "1": "nested",
}
# fmt: on


@pytest.mark.parametrize("expression", VALUES)
def test_gives_the_right_value(expression):
    assert ask(expression).endswith(f" = {VALUES[expression]}")


@pytest.mark.parametrize("expression", ERRORS, ids=lambda text: text[:30])
def test_refuses_and_names_the_cause(expression):
    reply = ask(expression)
    assert reply.startswith("Error: ")
    assert ERRORS[expression] in reply


def test_shows_the_expression_as_it_was_read():
    assert ask("2^10") == "2^10 = 1024"
    assert ask("`1,500 × 2 =`") == "1500 * 2 = 3000"


def test_long_whole_numbers_and_long_sums_are_exact():
    assert ask("1000!") == f"1000! = {math.factorial(1000)}"
    assert ask("+".join(["1.1"] * 200)).endswith(" = 220")


def test_takes_a_bare_number_and_explains_wrong_arguments():
    assert ask(12) == "12 = 12"
    assert calculator.invoke({"sum": "1+1"}).startswith("Error: invalid arguments (expression:")


def test_gets_every_gsm8k_calculation_right():
    rows = [line.split("\t") for line in outside("gsm8k/calculations.tsv").read_text(encoding="utf-8").splitlines()]
    assert len(rows) > 1000
    assert [row for row in rows if Fraction(calculator.func(row[0]).rpartition(" = ")[2]) != Fraction(row[1])] == []


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.lists(st.sampled_from([*"0129.,+-*/^%!()[]e ²½√", "pi", "sqrt(", "max(", "log(", "round(", " of "])))
def test_any_input_gets_a_number_or_an_error(pieces):
    reply = ask("".join(pieces))
    assert reply.startswith("Error: ") or isinstance(Fraction(reply.rpartition(" = ")[2]), Fraction)


@pytest.mark.parametrize("expression", ["2026-12-25 - 1942-11-20", "25/12/2026 - 20/11/1942", "round(2,100)"])
def test_what_could_be_read_in_two_ways_is_refused(expression):
    assert calculator.invoke(expression).startswith("Error:")
