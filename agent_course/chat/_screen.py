"""What `chat` shows. Nothing that a model or a tool wrote is obeyed as markup or as a terminal escape."""

import re
import string
import sys
from collections import Counter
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

from agent_course.text import Cleaner, opening, visible

MAX_LINE_CHARS = 200
# The signs in 2*x + 3*y, 2**3 and __init__, which Markdown would read as emphasis and remove.
_NOT_EMPHASIS = re.compile(r"(?a)(?<=[^\W_]|\))(\*(?=[\w(]|[-.]\d)|\*\*(?=\d))|(?<=[\d)])\*\*(?=\()|__\w+__")
_HIDE, _SHOW = str.maketrans("*_", "\ue000\ue001"), str.maketrans("\ue000\ue001", "*_")
# rich's own parser drops <text>, and the backslash of C:\.env.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("escape")


class Reply:
    """Markdown that loses none of its text. Of a draft, only the end that fits on the screen."""

    def __init__(self, text: str, draft: bool = False) -> None:
        self.text, self.draft = visible(text), draft

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment | Text]:
        markdown = Markdown("", hyperlinks=False)
        markdown.parsed = _PARSER.parse(_NOT_EMPHASIS.sub(lambda found: found[0].translate(_HIDE), self.text))
        for token in (child for block in markdown.parsed for child in block.children or []):
            token.type = "hardbreak" if token.type == "softbreak" else token.type
        pieces = [  # Made visible again, since Markdown decodes &#x202e; and %1b.
            Segment(visible(piece.text).translate(_SHOW), piece.style) for piece in console.render(markdown, options)
        ]
        drawn = [piece.text for piece in pieces] + [block.info for block in markdown.parsed if block.type == "fence"]
        if self.draft:
            for line in list(Segment.split_lines(pieces))[-max(console.height - 2, 1) :]:
                yield from (*line, Segment.line())
        elif _letters(self.text) - _letters("".join(drawn)):  # As in "42.", an empty list item, or a table too wide.
            yield Text(self.text)
        else:
            yield from pieces


def _letters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, re.sub(r"&#?\w+;", "", text)))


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
            whole = self._draft.rstrip(string.ascii_letters + string.digits + "_-")
            self._live.update(Reply(Cleaner().text(whole), draft=True))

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
