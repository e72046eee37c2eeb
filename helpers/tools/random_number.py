"""A model is a poor source of chance, so it needs a tool to draw a number. Lesson 05."""

import random

from langchain_core.tools import tool


@tool
def random_number() -> str:
    """Pick a random whole number from 0 to 5, both included. Use it to draw or choose a number by chance."""
    return str(random.randint(0, 5))
