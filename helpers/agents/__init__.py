"""The finished agents that the lessons first build by hand."""

from helpers.agents.build import build_agent
from helpers.agents.graph import build_graph

__all__ = ["build_agent", "build_graph"]
