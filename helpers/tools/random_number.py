"""A model is a poor source of chance, so it needs a tool to draw a number. Lesson 05."""

import random

from langchain_core.tools import tool


@tool(response_format="content_and_artifact")
def random_number() -> tuple[str, int]:
    """Pick a random whole number from 0 to 5, both included. Use it to draw or choose a number by chance."""
    number = random.randint(0, 5)
    return f"The random number is {number}.", number
