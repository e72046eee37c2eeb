"""An exported project's model.py, against a server that refuses what each provider is known to refuse."""

import os
import runpy

import pytest
from langchain.agents import create_agent

from agent_course.settings import DEFAULT_MODEL
from helpers.tools import multiply
from tests.support.lessons import ROOT
from tests.support.provider_server import MODELS, ProviderServer

NAMES = [*(f"{kind}:{name}" for kind, name in MODELS.items()), f"openai:{DEFAULT_MODEL}", DEFAULT_MODEL]


@pytest.mark.parametrize("name", [*NAMES, MODELS["deepseek"]])
def test_a_providers_usual_name_gets_through_a_tool_call(name):
    with ProviderServer() as server:
        os.environ.update(server.env, MODEL=name)
        llm = runpy.run_path(ROOT / "agent_course/export/_project/model.py.txt")["load_model"]()
        messages = create_agent(llm, [multiply]).invoke({"messages": "6 times 7?"})["messages"]
    assert "42" in messages[-1].text and server.refusals == []
