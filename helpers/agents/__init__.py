"""The finished agents that the lessons first build by hand."""

from helpers.agents.build import build_agent

__all__ = ["build_agent"]
