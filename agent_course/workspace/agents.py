"""The agents behind `ask`, `chat` and `eval`."""

import sys
from pathlib import Path
from typing import Any

from agent_course.models.loading import connect
from agent_course.settings import ModelChoice
from agent_course.startup import prepare
from agent_course.text import visible
from agent_course.workspace.own_agent import AgentFile
from helpers.agents.build import INSTRUCTIONS, build_agent
from helpers.agents.graph import build_graph
from helpers.school import School
from helpers.tools import advisor_tools, class_tools, general_tools
from tool_runtime.files import read_text


class Agents:
    """Makes agents over one model and one school. `offer` is "general", "advisor" or "all"."""

    def __init__(self, choice: ModelChoice, data: Path | None, own: Path | None = None) -> None:
        prepare(choice)
        self.label, self._llm, self._data = choice.label, connect(choice), data
        self.own = AgentFile(own) if own else None  # The student's, in place of ours.
        self._advisor: list[Any] = []
        # A recording plays only to an agent with the tools that it was made with.
        self._whole_class = choice.kind != "replay" or '"find_students"' in read_text(Path(choice.name))

    def tools(self, offer: str) -> list[Any]:
        """The general tools are made afresh, so that no run finds another's Python variables."""
        if offer == "general":
            return general_tools()
        if not self._advisor:
            school = School.load(self._data)
            for note in school.notes:
                print(f"Note: {visible(note)}", file=sys.stderr)
            self._advisor = advisor_tools(school) + (class_tools(school) if self._whole_class else [])
        return ([] if offer == "advisor" else general_tools()) + self._advisor

    def agent(self, offer: str) -> Any:
        if self.own:
            return self.own.make(self._llm)
        return build_agent(self._llm, self.tools(offer), system_prompt=INSTRUCTIONS)

    def streaming_graph(self, offer: str) -> Any:
        # Tokens come through a callback. LangGraph's "messages" stream would run the model in a thread, deaf to Ctrl-C.
        self._llm = self._llm.model_copy(update={"streaming": True})
        if self.own:
            return self.own.make(self._llm)
        return build_graph(self._llm, self.tools(offer), system_prompt=INSTRUCTIONS)
