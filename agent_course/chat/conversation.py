"""A conversation in the terminal."""

import io
import json
import sys
from contextlib import suppress
from typing import Any

from langchain_core.messages import HumanMessage

from agent_course.chat._agent import ChatAgent
from agent_course.chat._screen import Screen
from agent_course.chat.store import Memory, StoreError
from agent_course.models.failures import kind_of
from agent_course.models.messages import LIMIT_NOTICES, fault_in
from agent_course.text import MAX_QUESTION_CHARS, count
from agent_course.workspace.own_agent import AgentFile
from tool_runtime.calls import calls_in, portable


def converse(graph: Any, thread: str | None, label: str, warnings: list[str], own: AgentFile | None = None) -> bool:
    """Say who answers, take questions until the user leaves, and return whether each one got an answer."""
    memory, screen = Memory(thread), Screen()
    screen.say(f"Model: {label}", "bold")
    for warning in warnings:
        screen.warn(warning)
    if thread is None:
        screen.say("Nothing is kept after you leave. To keep a conversation, add --thread NAME.")
    elif memory.turns:
        screen.say(f"Thread: {thread} (resumed)")
        screen.step("Last", memory.turns[-1][0].text, "dim")
    else:
        screen.say(f"Thread: {thread} (new)")
    screen.say("Type q or quit to leave. Ctrl-C stops an answer.")
    return _take_questions(ChatAgent(graph, own, screen), memory, screen)


def _take_questions(agent: ChatAgent, memory: Memory, screen: Screen) -> bool:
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
                all_answered &= _turn(agent, question, memory, screen)
        except EOFError:
            print()
            return all_answered
        except KeyboardInterrupt:
            screen.warn("\nStopped. Ask something else, or type q to leave.")
            all_answered &= not question


def _turn(agent: ChatAgent, question: str, memory: Memory, screen: Screen) -> bool:
    """Run one question, showing each step. The memory gets the whole turn or none of it."""
    turn: list[Any] = [HumanMessage(question)]
    try:
        earlier = memory.turns
        while not _ran(agent, earlier, turn, screen):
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
    if answer.type == "human" or not answer.text.strip():  # The model has printed a note on why.
        screen.warn("No answer came, so that question is left out of the conversation.")
        return False
    try:
        memory.add(turn)  # Before it is shown, so that an answer on the screen is an answer on the disk.
    except StoreError as problem:
        screen.warn(f"This turn is remembered only until you leave. {problem}")
    screen.reply(answer.text)
    return not (answer.text.startswith(LIMIT_NOTICES) or fault_in(answer, answer.response_metadata))


def _ran(agent: ChatAgent, earlier: list[list[Any]], turn: list[Any], screen: Screen) -> bool:
    """Carry the turn on from where it stands. False means that it is worth trying with fewer earlier turns."""
    try:
        for message in agent.messages([*(portable(message) for each in earlier for message in each), *turn]):
            turn.append(message)
            if message.type == "tool":
                failed = message.text.startswith("Error:")
                screen.step("Failed" if failed else "Result", message.text, "red" if failed else "cyan")
            elif message.text and calls_in(message):
                screen.reply(message.text)
            for call in calls_in(message):
                screen.step("Tool", f"{call['name']} {json.dumps(call['args'], ensure_ascii=False)}")
    except Exception as error:
        if earlier and kind_of(error) in ("context", "too large"):
            return False
        raise
    return True
