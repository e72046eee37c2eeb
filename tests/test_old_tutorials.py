"""Code pasted from an older tutorial, after setup()."""

import pytest

from agent_course import load_model, setup
from helpers.tools import today


@pytest.fixture(autouse=True)
def _set_up(_isolated):
    setup(quiet=True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("from langchain.agents import initialize_agent", "from langchain_classic.agents import"),
        ("from langchain.chat_models import ChatOpenAI", "from langchain_openai import ChatOpenAI"),
        ("from langchain.python import PythonREPL", "from langchain_experimental"),
        ("from langchain.chains.summarize import load_summarize_chain", "langchain_classic.chains"),
    ],
)
def test_an_old_import_gives_todays_line(old, new):
    with pytest.raises(ImportError) as caught:
        exec(old, {})
    assert new in str(caught.value)


def test_load_tools_says_where_the_python_tool_went():
    from langchain_community.agent_toolkits.load_tools import load_tools

    with pytest.raises(ValueError, match=r"from helpers\.tools import python_repl"):
        load_tools(["python_repl"])


@pytest.mark.parametrize("kind", ["zero-shot-react-description", "chat-zero-shot-react-description"])
def test_a_classic_agent_says_how_to_give_it_a_tool_with_no_argument(kind):
    from langchain_classic.agents import initialize_agent

    with pytest.raises(ValueError, match=r"Give the tool one argument.*create_agent"):
        initialize_agent([today], load_model(), agent=kind)


def test_llm_math_reports_a_sum_that_it_cannot_do():
    from langchain_classic.agents import initialize_agent
    from langchain_community.agent_toolkits.load_tools import load_tools

    agent = initialize_agent(load_tools(["llm-math"], llm=load_model()), load_model())
    assert "Error:" in agent.invoke("What is the factorial of 6?")["output"]
