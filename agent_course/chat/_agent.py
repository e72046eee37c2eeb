"""An agent of any kind, as `chat` needs it: a conversation goes in, and its new messages come out."""

from collections.abc import Iterator
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage
from langgraph.types import Command

from agent_course.chat._screen import Screen
from agent_course.models.failures import kind_of
from agent_course.workspace.own_agent import AgentFile, AgentFileError


class ChatAgent:
    def __init__(self, agent: Any, file: AgentFile | None, screen: Screen) -> None:
        self._agent, self._file, self._screen = agent, file, screen

    def messages(self, said: list[Any]) -> Iterator[Any]:
        """`chat` keeps the conversation, so an agent with a memory of its own gets a new thread for each turn."""
        config = {"callbacks": [self._screen], "configurable": {"thread_id": uuid4().hex}}
        try:
            if "messages" in getattr(self._agent, "channels", ()):
                yield from self._from_a_graph(said, config)
            else:
                output = self._agent.invoke({"input": said[-1].text, "chat_history": said[:-1]}, config)
                yield AIMessage(
                    str(output.get("output", output) if isinstance(output, dict) else getattr(output, "text", output))
                )
        except Exception as error:
            if self._file and self._file.place_of(error) and not kind_of(error):
                raise AgentFileError(self._file.explained(error)) from None
            raise

    def _from_a_graph(self, said: list[Any], config: dict[str, Any]) -> Iterator[Any]:
        inputs: Any = {"messages": said}
        seen: set[Any] | None = None
        while inputs is not None:
            waiting = []
            for state in self._agent.stream(inputs, config, stream_mode="values"):
                waiting += state.get("__interrupt__", ())
                now = {getattr(each, "id", None) or place: each for place, each in enumerate(state.get("messages", ()))}
                if seen is not None:
                    yield from (each for key, each in now.items() if key not in seen and each.type in ("ai", "tool"))
                seen = {*(seen or ()), *now}
            inputs = Command(resume={pause.id: self._decision(pause.value) for pause in waiting}) if waiting else None

    def _decision(self, asked: Any) -> Any:
        if isinstance(asked, dict) and "action_requests" in asked:
            kinds = [
                "approve" if self._agrees(f"Run {call['name']}?") else "reject" for call in asked["action_requests"]
            ]
            return {"decisions": [{"type": kind} for kind in kinds]}
        return self._agrees(str(asked))

    def _agrees(self, question: str) -> bool:
        self._screen.say(f"{question} Type yes to go ahead. Anything else refuses.")
        return input().strip().lower() in ("y", "yes")
