"""The course's tools, one short file each.

A tool that cannot do its job returns a message starting "Error:", so that the model can read it and try something else.
"""

from langchain_core.tools import BaseTool

from helpers.tools.calculator import calculator
from helpers.tools.multiply import multiply
from helpers.tools.python_repl import python_repl
from helpers.tools.random_number import random_number
from helpers.tools.today import today
from helpers.tools.web_search import web_search
from helpers.tools.wikipedia import wikipedia

__all__ = [
    "calculator",
    "general_tools",
    "multiply",
    "python_repl",
    "random_number",
    "today",
    "web_search",
    "wikipedia",
]


def general_tools() -> list[BaseTool]:
    """The everyday tools, with a Python sandbox of their own. `multiply` is left out: the calculator covers it."""
    return [calculator, python_repl(), wikipedia, web_search, today, random_number]
