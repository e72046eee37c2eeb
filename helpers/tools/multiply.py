"""A tool with two typed arguments. Lesson 11."""

from typing import Annotated

from langchain_core.tools import tool
from pydantic import FiniteFloat, WithJsonSchema

from tool_runtime.arguments import explain_arguments
from tool_runtime.compute.arithmetic import calculate

# The model sees plain "number". Whole numbers stay ints, because a float would round a long one.
Number = Annotated[int | FiniteFloat, WithJsonSchema({"type": "number"})]


@tool
def multiply(a: Number, b: Number) -> str:
    """Multiply two numbers, a times b, and return their exact product."""
    try:
        # In floating point, 1.1 * 3 is 3.3000000000000003. The calculator's arithmetic gives 3.3.
        return calculate(" * ".join(str(number).removesuffix(".0") for number in (a, b)))
    except ValueError as error:
        return f"Error: {error}"


multiply.handle_validation_error = explain_arguments
