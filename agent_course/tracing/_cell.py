"""Show the runs of a notebook's cell: one live view while the cell works, and their traces when it ends."""

from collections import deque
from contextlib import ExitStack, suppress

from agent_course.notebook import live, traces
from agent_course.tracing._recorder import Recorder
from agent_course.tracing._running import show, so_far

MAX_SHOWN = 5


class Cell:
    def __init__(self) -> None:
        self.going: deque[Recorder] = deque()
        self._ended: deque[Recorder] = deque(maxlen=MAX_SHOWN)
        self._total = 0
        self._is_running = False
        self._live_view = ExitStack()

    def begin(self, _: object = None) -> None:
        self.end()  # A magic such as %%capture runs a cell inside a cell.
        self.going.clear()
        self._total, self._is_running, traces.replies_shown = 0, True, 0
        self._live_view.enter_context(live.showing(live.notebook(), self._live_steps))

    def finished(self, recorder: Recorder) -> None:
        with suppress(ValueError):  # It began in an earlier cell.
            self.going.remove(recorder)
        if recorder.has_an_agent:
            self._total += 1
            if self._is_running:
                self._ended.append(recorder)
            elif self._total <= MAX_SHOWN:  # A button or a background thread ran it, so no cell is about to end.
                show(recorder.run)

    def end(self, _: object = None) -> None:
        self._is_running = False
        self._live_view.close()
        if self._ended and self._total > MAX_SHOWN:
            note = f"This cell made {self._total:,} runs. The last {MAX_SHOWN} are shown."
            live.show(live.aside(note), note)
        while self._ended:
            run = self._ended.popleft().run
            traces.replies_shown += len(run.model_calls)
            if not run._is_shown:  # The cell may end in last_run().
                show(run)

    def _live_steps(self) -> str:
        """The oldest run that is still going, or else the last that ended."""
        recorders = [each for each in [*self.going.copy(), *reversed(self._ended.copy())] if each.has_an_agent]
        return so_far(recorders[0]) if recorders else ""
