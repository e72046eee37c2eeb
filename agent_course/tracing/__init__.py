"""Record a run of any agent, and show it as text or HTML."""

from agent_course.tracing._run import Run
from agent_course.tracing._saved import load_trace
from agent_course.tracing._steps import ModelCall, ToolCall
from agent_course.tracing._trace import atrace, trace
from agent_course.tracing._watching import last_run, watch

__all__ = ["ModelCall", "Run", "ToolCall", "atrace", "last_run", "load_trace", "trace", "watch"]
