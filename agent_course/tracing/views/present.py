"""A run for the lectern: large type, and one step at a time."""

from markupsafe import Markup

from agent_course.templates import macros
from agent_course.text import count
from agent_course.tracing._record import Record
from agent_course.tracing._steps import ModelCall
from agent_course.tracing.views import diff, html, story
from agent_course.tracing.views.story import Row

MAX_ROWS = 200  # Browsers stop nesting elements at a depth of about 500.


class Presentation(html.Page):
    """Make it a cell's last line, then reveal the steps by keyboard."""

    def __init__(self, run: Record) -> None:
        self._run, self._title = run, f"Trace: {run.question}"

    def __repr__(self) -> str:
        return story.as_text(self._run)

    def _draw(self, budget: int) -> Markup:
        body, _ = html.fit(lambda level: [self._steps(level)], budget - 1200)
        return macros("present").presentation(body, focus=budget == html.MAX_PAGE_BYTES)

    def _steps(self, level: html.Level) -> Markup:
        view = html.View(self._run, level._replace(limit=0))  # Nothing else opens, so one Tab reaches the next step.
        rows = story.rows(self._run, min(level.rows, MAX_ROWS), whole_answer=level.limit > 0)
        steps: list[list[Row]] = []
        opening = story.set_up(self._run)
        for row in rows[len(opening) :]:
            if steps and (row.label in ("Unsupported", "Stopped") or (row.lane and steps[-1][-1].lane)):
                steps[-1].append(row)
            else:
                steps.append([_with_prompt(view, row)])
        return macros("present").steps(view, opening, steps)


def _with_prompt(view: html.View, row: Row) -> Row:
    """Say how the prompt has grown."""
    if not isinstance(call := row.step, ModelCall):
        return row
    size = count(sum(len(diff.words(message)) for message in call.messages), "character")
    new = sum(len(change[2]) for change in diff.changes(call, view.earlier.get(call)))
    return row._replace(text=f"{row.text} [prompt: {size}{f', {new:,} new' if new else ''}]")
