"""`agent-course chat`."""

import sys
import unicodedata
from typing import Annotated

import typer

from agent_course.cli._agent import AgentOption, DataOption, ModelOption, ToolsOption, agents_for, doubts
from agent_course.cli._errors import refuse

MAX_THREAD_CHARS = 100


def chat(
    thread: Annotated[str | None, typer.Option(metavar="NAME", help="Keep the conversation, or resume it.")] = None,
    tools: ToolsOption = "all",
    model: ModelOption = None,
    data: DataOption = None,
    agent: AgentOption = None,
) -> None:
    """Talk with an agent that remembers what was said. Type q to leave."""
    if thread is not None:
        thread = unicodedata.normalize("NFC", thread.strip())
        if not (0 < len(thread) <= MAX_THREAD_CHARS and thread.isprintable()):
            refuse(f"A thread's name is 1 to {MAX_THREAD_CHARS} printable characters, as in: --thread homework")
    agents = agents_for(model, data, tools, agent)
    from agent_course.chat.conversation import converse

    all_answered = converse(agents.streaming_graph(tools), thread, agents.label, doubts(model), agents.own)
    raise typer.Exit(0 if all_answered or sys.stdin.isatty() else 1)
