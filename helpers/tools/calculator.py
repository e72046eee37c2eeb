"""An exact calculator. Lesson 00."""

from typing import Annotated

from langchain_core.tools import tool
from pydantic import Field

from tool_runtime.arguments import explain_arguments
from tool_runtime.compute.arithmetic import calculate


@tool
def calculator(
    expression: Annotated[str, Field(description="One arithmetic expression, in digits", coerce_numbers_to_str=True)],
) -> str:
    """Calculate the exact value of a maths expression. Use it for any arithmetic: to add, subtract, multiply or
    divide numbers, and for percentages, powers and roots. It knows + - * / ^ % ( ), pi, e and functions such as
    sqrt, round, factorial, log (natural), log10 and sin (radians). Write decimals with a point."""
    try:
        return calculate(expression)
    except ValueError as error:
        return f"Error: {error}"


calculator.handle_validation_error = explain_arguments
