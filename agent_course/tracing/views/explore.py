"""Edit a run by hand, in a notebook. The controls are plain ipywidgets, which need no network.

They are written for ipywidgets 7.7 and 8, but only 8 has been tried in a browser.
"""

import json
from typing import Any

from markupsafe import Markup

from agent_course.notebook import live
from agent_course.templates import macros
from agent_course.text import Cleaner, opening
from agent_course.tracing._edits import FIELDS, EditError, current
from agent_course.tracing._steps import ModelCall, ToolCall
from agent_course.tracing.views import html, story

_WIDGET = "application/vnd.jupyter.widget-view+json"
_NO_KERNEL = "[Run this cell in JupyterLab to edit a step.]"
_NAMES = {"system_prompt": "system prompt"}
_HINTS = {
    "result": "Write what the tool returns instead.",
    "arguments": "Write the arguments as JSON.",
    "reply": 'Write text, or tool calls as JSON: [{"name": "...", "args": {...}}]',
    "system_prompt": "It holds from this call on.",
}


class Exploration:
    """The controls, above the run's usual view. `branch` is the latest run made with them."""

    def __init__(self, run: Any, agent: Any) -> None:
        self._run, self._agent, self.branch = run, agent, None
        if (run.model_calls or run.tool_calls) and live.notebook():
            from IPython.display import display

            # An output of their own, so that the static view stays wherever widgets cannot be drawn.
            # It is written out, since Colab's ipywidgets 7 has no method that returns it.
            view = {"version_major": 2, "version_minor": 0, "model_id": self._controls().model_id}
            display({"text/html": str(macros("explore").stand_in(_NO_KERNEL))}, raw=True)
            display({_WIDGET: view, "text/plain": _NO_KERNEL}, raw=True)

    def __repr__(self) -> str:
        return repr(self._run)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        return self._run._repr_mimebundle_()

    def _controls(self) -> Any:
        import ipywidgets as widgets

        wide, labels = {"width": "auto"}, {"description_width": "5em"}
        self._step = widgets.Dropdown(description="Step", layout=wide, style=labels)
        self._field = widgets.Dropdown(description="Change", layout=wide, style=labels)
        self._text = widgets.Textarea(description="To", rows=3, layout=wide, style=labels)
        self._go = widgets.Button(description="Run")
        self._keep = widgets.Button(description="Edit the new run", disabled=True, layout={"width": "auto"})
        self._detail, self._status, self._both, self._below = (widgets.HTML() for _ in range(4))
        self._step.observe(lambda _: self._show_step(), "value")
        self._field.observe(lambda _: self._show_field(), "value")
        self._text.observe(lambda _: self._start_afresh(), "value")
        self._go.on_click(lambda _: self._run_on())
        self._keep.on_click(lambda _: self._open(self.branch))
        self._open(self._run)
        buttons = widgets.HBox([self._go, self._keep, self._status])
        parts = [self._step, self._detail, self._field, self._text, buttons, self._both, self._below]
        return widgets.VBox(parts).add_class("what-if")

    def _open(self, run: Any) -> None:
        self._base, self._view = run, html.View(run, html.Level(1500, True, 0))
        self._rows = list(story.walk(run, run.steps))
        places = [n for n, row in enumerate(self._rows) if row.step]
        self._step.options = [(opening(f"{self._rows[n].label}: {self._rows[n].marked}", 110), n) for n in places]
        self._step.value = next((n for n in places if self._rows[n].label == "Tool"), places[0])
        self._show_step()

    def _chosen(self) -> ModelCall | ToolCall:
        return self._rows[self._step.value or 0].step  # type: ignore[return-value]

    def _show_step(self) -> None:
        if self._step.value is None:
            return
        row, later = self._rows[self._step.value], self._rows[self._step.value + 1 :]
        result = [each for each in later if each.depth == row.depth][:1] if row.label == "Tool" else []
        self._detail.value = str(macros("trace").explorer(Markup().join(map(self._view.line, [row, *result])), ""))
        fields = FIELDS[self._chosen().kind]
        self._field.options = [(_NAMES.get(name, name), name) for name in fields]
        self._field.value = fields[0]
        self._show_field()

    def _show_field(self) -> None:
        if self._field.value in FIELDS[self._chosen().kind]:
            self._text.value = story.plain(current(self._chosen(), self._field.value) or "")
            self._start_afresh()

    def _start_afresh(self) -> None:
        """A comparison is shown only while the controls hold the edit that made it."""
        self._keep.disabled, self._both.value = True, ""
        self._say(_HINTS.get(self._field.value, ""))

    def _say(self, text: str) -> None:
        self._status.value = str(macros("notes").status(text))

    def _run_on(self) -> None:
        field = self._field.value
        self._start_afresh()
        self._say("Running. To stop it, choose Kernel > Interrupt Kernel.")
        try:
            branch = self._base.what_if(self._chosen(), agent=self._agent, **{field: _read(field, self._text.value)})
        except KeyboardInterrupt:
            self._say("Interrupted.")
        except Exception as error:  # A button has no cell to show it in.
            self._say(Cleaner().text(str(error)))
        else:
            self.branch, self._keep.disabled = branch, False
            self._both.value = self._base.compare(branch)._repr_mimebundle_()["text/html"]
            self._below.value = live.aside("Below is the run that you began with. Edits do not change it.")
            self._say("Done. Run A is the old one, and run B the new.")


def _read(field: str, text: str) -> Any:
    """A reply is text unless it begins as a tool call does."""
    is_call = field == "reply" and "".join(text.split()).lstrip("[").startswith('{"name"')
    if field != "arguments" and not is_call:
        return text
    try:
        return json.loads(text or "{}")
    except ValueError as error:
        raise EditError(f'That is not JSON: {error}. Use straight double quotes, as in {{"a": 1}}.') from None
