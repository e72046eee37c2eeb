"""Write out what LangChain's debug output would have been, for a recorded run."""

import re
from datetime import timedelta
from typing import Any

from langchain_core.messages import get_buffer_string
from langchain_core.tracers.stdout import FunctionCallbackHandler

from agent_course.patches.debug_switch import tool_start
from agent_course.text import visible

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_FOLDERS = re.compile(r'(?<=  File ")[^"\n]*[/\\](?=[^"/\\]+", line \d)')  # In a traceback.


class _Replayer(FunctionCallbackHandler):
    """Prints recorded events with the times that they had."""

    now = 0.0
    _on_tool_start = tool_start

    def _on_run_create(self, run: Any) -> None:
        run.extra["recorded_start"] = self.now

    def _on_run_update(self, run: Any) -> None:
        run.error = run.error and _FOLDERS.sub("", run.error)
        run.end_time = run.start_time + timedelta(seconds=self.now - run.extra["recorded_start"])


def replay(events: list[Any]) -> str:
    pieces: list[str] = []
    handler = _Replayer(pieces.append)
    known = {kwargs["run_id"] for *_, kwargs in events}
    for name, handler.now, args, kwargs in events:
        if kwargs.get("parent_run_id") not in known:  # The trace began inside another run.
            kwargs = kwargs | {"parent_run_id": None}
        if name == "on_chat_model_start":  # The debug output shows a chat as one flat prompt.
            name, args = "on_llm_start", (args[0], [get_buffer_string(messages) for messages in args[1]])
        getattr(handler, name)(*args, **kwargs)
    return visible(_COLOUR.sub("", "\n".join(pieces)))
