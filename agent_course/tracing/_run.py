"""What trace() returns: the record of a run, with a way to each of its views."""

import json
from pathlib import Path
from typing import Any

from agent_course.tracing import _what_if
from agent_course.tracing._record import Record
from agent_course.tracing._steps import Step
from agent_course.tracing.views import html, story
from agent_course.tracing.views.compare import Comparison
from agent_course.tracing.views.explore import Exploration
from agent_course.tracing.views.present import Presentation
from agent_course.tracing.views.timeline import Timeline
from tool_runtime.files import expanded, require_ours, write_text

MAX_FILE_BYTES = 200_000_000


class Run(Record):
    """What an agent did. Make it a cell's last line to see it, or print it."""

    def what_if(self, step: Step, *, agent: Any = None, **change: Any) -> "Run":
        """Change one thing, run on from there, and return the new run. This run and its thread stay as they are.

            run.what_if(run.tool_calls[0], result="41")            # or arguments={"expression": "6 * 7"}
            run.what_if(run.model_calls[0], reply="I don't know")  # or a tool call, as scripted_model takes it
            run.what_if(run.model_calls[0], system_prompt="Answer in French.")

        Earlier steps are not run again. Later ones really run. `agent` is needed for a run from last_run(), a file
        or `with trace()`, and lets you try the same edit on a mended agent.
        """
        return _what_if.what_if(self, step, agent, change)

    async def awhat_if(self, step: Step, *, agent: Any = None, **change: Any) -> "Run":
        """what_if() for async agents and tools: `other = await run.awhat_if(...)`."""
        return await _what_if.awhat_if(self, step, agent, change)

    def resume(self, decision: Any = None) -> "Run":
        """Go on from a pause, on this run's own thread. `decision` is what `Command(resume=...)` takes."""
        return _what_if.resume(self, decision)

    def explore(self, agent: Any = None) -> Exploration:
        """Step through the run in a notebook, edit a step, and see both branches side by side."""
        return Exploration(self, agent)

    def timeline(self) -> Timeline:
        """When each call ran, and what each prompt was made of."""
        return Timeline(self)

    def compare(self, other: "Run") -> Comparison:
        """This run and another side by side, with the first difference marked."""
        if not isinstance(other, Run):
            raise TypeError(f"compare() needs another run from trace(), but got {type(other).__name__}.")
        return Comparison(self, other)

    def present(self) -> Presentation:
        """The run in large type, to reveal one step at a time."""
        return Presentation(self)

    def save(self, path: str | Path) -> None:
        """Write a self-contained page (.html) or a file for load_trace (.json): to_dict() and the debug text."""
        path = expanded(path)
        if self.stopped == "running":
            raise ValueError("This run is still going. Save it after the `with trace()` block.")
        if path.suffix.lower() in (".html", ".htm"):
            return html.save(path, f"Trace: {self.question}", html.fragment(self, html.MAX_PAGE_BYTES))
        if path.suffix.lower() != ".json":
            raise ValueError(f"Cannot save a run as {path.name!r}. End the name with .html or .json.")
        text = json.dumps(self.to_dict() | {"debug_text": self.debug_text}, ensure_ascii=False, indent=2) + "\n"
        if len(text.encode()) > MAX_FILE_BYTES:
            raise ValueError(f"This run is over {MAX_FILE_BYTES // 10**6} MB as JSON. Save it as .html instead.")
        require_ours(path, "a saved run", _is_trace)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, text)

    def __repr__(self) -> str:
        return story.as_text(self)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        self._is_shown = True
        return {"text/html": str(html.fragment(self)), "text/plain": str(self)}

    def __rich__(self) -> Any:
        from agent_course.tracing.views.terminal import render  # A notebook has no use for rich.

        return render(self)


def _is_trace(text: str) -> bool:
    try:
        return {"version", "stopped", "model_calls", "steps"} <= json.loads(text).keys()
    except (ValueError, AttributeError, RecursionError):
        return False
