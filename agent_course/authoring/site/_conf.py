"""Sphinx's settings for one language of the site. This file is copied beside context.json, as conf.py."""

import json
import re
from operator import methodcaller
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.search import SearchLanguage

html_context = json.loads(Path(__file__).with_name("context.json").read_bytes())
language = html_context["edition"].replace("-", "_")
project = html_title = "agent-course"
extensions = ["myst_nb"]
source_suffix = {".md": "myst-nb", ".ipynb": "myst-nb"}
smartquotes = False
highlight_language = "none"
suppress_warnings = ["myst.header", "misc.highlighting_failure", "mystnb.unknown_mime_type"]

nb_execution_mode = "off"
nb_render_markdown_format = "gfm"
nb_mime_priority_overrides = [("html", "text/latex", None)]  # A formula would load MathJax from another host.
myst_heading_anchors = 6
myst_heading_slug_func = methodcaller("replace", " ", "-")  # As JupyterLab makes an anchor.

html_theme = "furo"
templates_path = ["."]
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = html_show_copyright = html_use_index = False


class PairsOfCharacters(SearchLanguage):
    """Chinese has no spaces, and Sphinx cuts pages into words but not queries. Both can be cut into pairs alike."""

    lang = "zh"
    language_name = "Chinese"
    js_splitter_code = r"""function splitQuery(query) {
        const pairs = [...query.matchAll(/(?=(\p{sc=Han}{2}))/gu)].map(found => found[1]);
        return [...pairs, ...query.match(/\w+|(?<!\p{sc=Han})\p{sc=Han}(?!\p{sc=Han})/gu) ?? []];
    }"""

    def split(self, input: str) -> list[str]:
        return re.findall(r"(?=([\u4e00-\u9fff]{2}))", input) + re.findall(r"[\u4e00-\u9fff]|(?a:\w+)", input)

    def stem(self, word: str) -> str:
        return word.lower()


def leave_outputs_out_of_search(app: Any, page: nodes.document) -> None:
    """Each trace holds whole prompts, which would match nearly any word."""
    for node in page.findall(nodes.container):
        if "cell_output" in node["classes"]:
            node["classes"].append("no-search")


def setup(app: Any) -> None:
    app.add_search_language(PairsOfCharacters)
    app.connect("doctree-read", leave_outputs_out_of_search)
