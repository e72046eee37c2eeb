"""What `chat` shows. Nothing that a model or a tool wrote is obeyed as markup or as a terminal escape."""

import re
import string
import sys
from collections.abc import Iterator
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions
from rich.live import Live
from rich.markdown import Markdown
from rich.segment import Segment
from rich.spinner import Spinner
from rich.text import Text

from agent_course.tracing._text import Cleaner, opening, visible

MAX_LINE_CHARS = 200
_STAR = "\ue000"  # Stands in for the stars of 2*3*4, which Markdown would read as emphasis and remove.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])  # rich's own drops <text>.


class Reply:
    """Markdown that loses none of its text."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        text = re.sub(r"(?<=[\d)])\*\*?(?=[\d(])", lambda stars: _STAR * len(stars[0]), visible(self.text))
        markdown = Markdown("", hyperlinks=False)
        markdown.parsed = _PARSER.parse(text)
        for token in (child for block in markdown.parsed for child in block.children or []):
            token.type = "hardbreak" if token.type == "softbreak" else token.type
        for piece in console.render(markdown, options):  # Again, since Markdown decodes &#x202e; and %1b.
            yield Segment(visible(piece.text).replace(_STAR, "*"), piece.style)


class Screen(BaseCallbackHandler):
    """On a terminal, a reply grows as its tokens arrive. Into a pipe, it is written whole, as plain text."""

    def __init__(self) -> None:
        self._console = Console()
        self._clean = Cleaner()
        self._live: Live | None = None
        self._draft = ""

    def on_chat_model_start(self, *args: Any, **kwargs: Any) -> None:
        self.clear()
        if sys.stdout.isatty():
            self._live = Live(Spinner("line"), console=self._console, transient=True, refresh_per_second=10)
            self._live.start()

    def on_llm_new_token(self, token: Any, **kwargs: Any) -> None:
        if self._live and token and isinstance(token, str):
            self._draft += token
            # The last word waits until it is whole, since half a key could not be recognised and hidden.
            self._live.update(Reply(Cleaner().text(self._draft.rstrip(string.ascii_letters + string.digits + "_-"))))

    def clear(self) -> None:
        """Take away the draft."""
        if self._live:
            self._live.update("")
            self._live.stop()
        self._live, self._draft = None, ""

    def reply(self, text: str) -> None:
        self.clear()
        text = self._clean.text(text)
        if sys.stdout.isatty():
            self._console.print(Reply(text))
        else:
            print(visible(text))

    def step(self, label: str, text: str, style: str = "cyan") -> None:
        self.clear()
        line = f"  {label:<7}{opening(self._clean.text(text), MAX_LINE_CHARS)}"
        self._console.print(Text(line, style), soft_wrap=True)

    def say(self, text: str, style: str = "") -> None:
        self.clear()
        self._console.print(Text(visible(self._clean.text(text)), style), soft_wrap=True)

    def warn(self, problem: object) -> None:
        self.clear()
        print(visible(self._clean.text(problem)), file=sys.stderr)
