"""All the course's HTML is in this folder, as Jinja macros with autoescaping.

An untrusted notebook keeps only plain tags and literal inline styles. So text takes the page's own colour, and every
tint is translucent, which suits light and dark themes alike.
"""

import html
import re
from functools import cache
from pathlib import Path
from typing import Any

from agent_course.text import count, cut, one_line, opening, visible


@cache
def macros(name: str) -> Any:
    return _environment().get_template(f"{name}.html").module


@cache
def _environment() -> Any:
    from jinja2 import Environment, FunctionLoader, StrictUndefined
    from markupsafe import Markup

    def text(value: str) -> Markup:
        """For long text between tags, where quotes need no escape. MathJax pairs dollar signs only in one element."""
        return Markup(html.escape(visible(value), quote=False).replace("$", "<span>$</span>"))

    environment = Environment(loader=FunctionLoader(_source), autoescape=True, undefined=StrictUndefined)
    environment.filters.update(text=text, count=count, cut=cut, one_line=one_line, opening=opening)
    return environment


def _source(name: str) -> str:
    """A line break and the indentation after it are only there for whoever reads the template."""
    return re.sub(r"\n *", "", Path(__file__).with_name(name).read_text(encoding="utf-8"))
