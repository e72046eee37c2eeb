"""What the engine has read and written so far for one reply, and what a cell shows of that meanwhile."""

import string
import time

from agent_course.models.local.transcripts import Transcript
from agent_course.notebook import live
from agent_course.text import Cleaner

SHOWN_CHARS = 1500
_IN_A_WORD = string.ascii_letters + string.digits + "_-"


class Wait:
    def __init__(self, name: str) -> None:
        self._name, self._began, self._clean = name, time.monotonic(), Cleaner()
        self.transcript: Transcript = []

    def begin(self, prompt: str) -> None:
        self.transcript.append({"read": prompt, "wrote": ""})

    def add(self, text: str) -> None:
        self.transcript[-1]["wrote"] += text

    def html(self) -> str:
        written = "".join(step["wrote"] for step in self.transcript[-1:])
        doing = "is writing" if written else "is loading, or reading the prompt"
        state = f"{self._name} {doing} ({time.monotonic() - self._began:.0f} s)."
        said = self._clean.text(written).rstrip(_IN_A_WORD)[-SHOWN_CHARS:]  # Half of a key would not be hidden.
        return live.aside(f"{state} To stop it, choose Kernel > Interrupt Kernel.") + (said and live.aside(said))
