import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from agent_course import startup
from agent_course.models.providers import choose_model
from agent_course.settings import SettingsError

SCRIPT = """
import os, pathlib, sys, warnings
from agent_course import load_model, setup
from tool_runtime import lookups

file = pathlib.Path(os.environ["COURSE_ENV_FILE"])
assert setup() is None
file.write_text("OPENAI_BASE_URL=http://localhost:1\\nCOURSE_MODEL=openai:模型", "utf-8")
setup()
file.write_text("")
setup(quiet=True)
print("mode", lookups.mode())

from langchain_classic.agents import AgentType, initialize_agent
from langchain_classic.chains import LLMChain
from langchain_community.agent_toolkits.load_tools import load_tools
from langchain_core.prompts import PromptTemplate
from langchain_experimental.agents.agent_toolkits import create_python_agent
from langchain_experimental.tools import PythonREPLTool

llm = load_model()
for kind in (AgentType.ZERO_SHOT_REACT_DESCRIPTION, AgentType.CHAT_ZERO_SHOT_REACT_DESCRIPTION):
    agent = initialize_agent(load_tools(["llm-math"], llm=llm), llm, agent=kind)
    agent.run("What is 17*6?")
    agent("What is 17*6?")
LLMChain(llm=llm, prompt=PromptTemplate.from_template("{q}")).run("Hello")
create_python_agent(llm, PythonREPLTool())
PythonREPLTool().invoke("print(1)")

print("others follow", file=sys.stderr)
from langchain_core._api import warn_deprecated
warn_deprecated("1.0", name="something_else", obj_type="function")
warnings.warn("a student's own warning", DeprecationWarning)
"""


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """One fresh Python on a legacy console, which runs setup() three times and then the classic API."""
    file = tmp_path_factory.mktemp("startup") / ".env"
    file.touch()
    env = os.environ | {"COURSE_ENV_FILE": str(file), "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-c", SCRIPT], env=env, capture_output=True, encoding="cp1252")
    assert done.returncode == 0, done.stderr
    return done


def test_the_banner_follows_edits_to_the_file_and_quiet_omits_it(session):
    _, practice, live = session.stdout.split("Ready.")
    assert "not a language model" in practice and "Look-ups: offline" in practice and "OPENAI_API_KEY" in practice
    assert "(at localhost:1)" in live and "Look-ups: live" in live and "COURSE_MODEL=practice" in live
    assert "mode offline" in live


def test_only_the_classic_warnings_are_silenced(session):
    classic, others = session.stderr.split("others follow")
    assert classic == ""
    assert "something_else" in others and "a student's own warning" in others


def test_a_notebook_gets_escaped_html_with_problems_and_a_plain_fallback(monkeypatch):
    shown = []
    shell = SimpleNamespace(kernel=True, display_pub=SimpleNamespace(publish=shown.append))
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    os.environ["OPENAI_BASE_URL"] = "http://localhost:1"
    startup._show(startup._banner(choose_model("openai:<i>"), "offline"))
    [bundle] = shown
    assert "&lt;i&gt; (at localhost:1)" in bundle["text/html"]
    assert "Check: OPENAI_BASE_URL is set" in bundle["text/plain"]


def test_a_mistyped_look_up_mode_lists_the_valid_values():
    os.environ["COURSE_LOOKUPS"] = "online"
    with pytest.raises(SettingsError, match="live and offline"):
        startup.setup(quiet=True)
