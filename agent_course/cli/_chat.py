"""`agent-course chat`."""

from __future__ import annotations

import io
import json
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agent_course.cli._agent import (
    DataOption,
    ModelOption,
    ToolsOption,
    apply_model,
    chosen_tools,
    doubts,
    refuse_unused_data,
)
from agent_course.cli._ask import MAX_QUESTION_CHARS
from agent_course.cli._errors import refuse

if TYPE_CHECKING:
    from agent_course.cli._memory import Memory
    from agent_course.cli._screen import Screen

MAX_THREAD_CHARS = 100


def chat(
    thread: Annotated[str | None, typer.Option(metavar="NAME", help="Keep the conversation, or resume it.")] = None,
    tools: ToolsOption = "all",
    model: ModelOption = None,
    data: DataOption = None,
) -> None:
    """Talk with an agent that remembers what was said. Type q to leave."""
    if thread is not None:
        thread = unicodedata.normalize("NFC", thread.strip())
        if not (0 < len(thread) <= MAX_THREAD_CHARS and thread.isprintable()):
            refuse(f"A thread's name is 1 to {MAX_THREAD_CHARS} printable characters, as in: --thread homework")
    refuse_unused_data(tools, data)
    from agent_course.classroom._course import CourseError

    try:
        choice = apply_model(model)
        from agent_course.cli._memory import Memory
        from agent_course.cli._screen import Screen

        memory = Memory(thread)
        graph = _graph(tools, data)
    except (ValueError, CourseError) as problem:
        refuse(problem)
    screen = Screen()
    screen.say(f"Model: {choice.label}", "bold")
    for doubt in doubts(model):
        screen.warn(doubt)
    if thread is None:
        screen.say("Nothing is kept after you leave. To keep a conversation, add --thread NAME.")
    elif memory.turns:
        screen.say(f"Thread: {thread} (resumed)")
        screen.step("Last", memory.turns[-1][0].text, "dim")
    else:
        screen.say(f"Thread: {thread} (new)")
    screen.say("Type q or quit to leave. Ctrl-C stops an answer.")
    all_answered = _converse(graph, memory, screen)
    raise typer.Exit(0 if all_answered or sys.stdin.isatty() else 1)


def _graph(tools: str, data: Path | None) -> Any:
    from agent_course import load_model, setup
    from helpers.agents import build_graph
    from helpers.agents.build import INSTRUCTIONS

    setup(quiet=True)
    chosen = chosen_tools(tools, data)
    llm = load_model()
    # Tokens come through a callback. LangGraph's "messages" stream would run the model in a thread, deaf to Ctrl-C.
    llm.streaming = True
    return build_graph(llm, chosen, system_prompt=INSTRUCTIONS)


def _converse(graph: Any, memory: Memory, screen: Screen) -> bool:
    """Take questions until the user leaves, and return whether each one got an answer."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 (gives input() the arrow keys; Windows has them already)
    all_answered = True
    while True:
        question = ""
        try:
            question = input("\nYou: " if sys.stdin.isatty() else "").lstrip("\ufeff").strip()
            if question.lower() in ("q", "quit"):
                return all_answered
            if len(question) > MAX_QUESTION_CHARS:
                screen.warn(f"The question is longer than {MAX_QUESTION_CHARS:,} characters. Shorten it.")
                all_answered = False
            elif question:
                if not sys.stdin.isatty():
                    screen.say(f"\nYou: {question}")
                all_answered &= _turn(graph, question, memory, screen)
        except EOFError:
            print()
            return all_answered
        except KeyboardInterrupt:
            screen.warn("\nStopped. Ask something else, or type q to leave.")
            all_answered &= not question


def _turn(graph: Any, question: str, memory: Memory, screen: Screen) -> bool:
    """Run one question, showing each step. The memory gets the whole turn or none of it."""
    from langchain_core.messages import HumanMessage

    from agent_course.cli._memory import StoreError
    from agent_course.tracing._messages import fault_in
    from agent_course.tracing._text import count
    from helpers.agents.graph import STEP_LIMIT

    turn: list[Any] = [HumanMessage(question)]
    try:
        earlier = memory.turns
        while not _ran(graph, earlier, turn, screen):
            earlier = earlier[(len(earlier) + 1) // 2 :]
            screen.warn(f"That is more than the model can hold. Trying with {count(len(earlier), 'earlier turn')}.")
        memory.turns = earlier
    except BrokenPipeError:  # The reader has gone, as `head` does. typer ends quietly.
        raise
    except Exception as error:
        screen.warn(error)
        screen.warn("That question is left out of the conversation. Ask again, or type q to leave.")
        return False
    answer = turn[-1]
    if not answer.text.strip():  # The model has printed a note on why.
        screen.warn("No answer came, so that question is left out of the conversation.")
        return False
    try:
        memory.add(turn)  # Before it is shown, so that an answer on the screen is an answer on the disk.
    except StoreError as problem:
        screen.warn(f"This turn is remembered only until you leave. {problem}")
    screen.reply(answer.text)
    return not (answer.text.startswith(STEP_LIMIT) or fault_in(answer, answer.response_metadata))


def _ran(graph: Any, earlier: list[list[Any]], turn: list[Any], screen: Screen) -> bool:
    """Carry the turn on from where it stands. False means that it is worth trying with fewer earlier turns."""
    from langchain_core.exceptions import ContextOverflowError

    from agent_course.models._failures import kind_of_reply
    from helpers.agents.graph import calls_in

    try:
        inputs = {"messages": [message for each in [*earlier, turn] for message in each]}
        for update in graph.stream(inputs, {"callbacks": [screen]}, stream_mode="updates"):
            ((node, change),) = update.items()
            turn.append(message := change["messages"][0])
            if node == "tool_node":
                failed = message.text.startswith("Error:")
                screen.step("Failed" if failed else "Result", message.text, "red" if failed else "cyan")
            elif message.text and calls_in(message):
                screen.reply(message.text)
            for call in calls_in(message):
                screen.step("Tool", f"{call['name']} {json.dumps(call['args'], ensure_ascii=False)}")
    except Exception as error:
        kind = kind_of_reply(getattr(error, "status_code", 0), str(getattr(error, "body", "")))
        if earlier and (isinstance(error, ContextOverflowError) or kind in ("context", "too large")):
            return False
        raise
    return True
