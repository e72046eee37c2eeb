"""Code pasted from an older tutorial fails as it does anywhere, and the course says what to write."""

import re
from pathlib import Path

import pytest
from langchain_classic.agents import initialize_agent
from langchain_community.agent_toolkits.load_tools import load_tools
from langchain_core.exceptions import ModelRefusalError, OutputParserException
from langchain_core.language_models import FakeListChatModel
from langchain_core.output_parsers import JsonOutputParser

from agent_course import check, setup, trace
from agent_course.notebook.advice import ADVICE, MOVED, advice_for
from agent_course.workspace.own_agent import AgentFile
from helpers.tools import today

PAGE = (Path(__file__).parents[1] / "docs" / "migrating.md").read_text(encoding="utf-8")
IMPORTS = re.findall(r"(?m)^\| `(from .+?)` \|.*\| `(.+)` \|$", PAGE)


@pytest.fixture(autouse=True)
def _set_up(_isolated):
    setup(quiet=True)


def says(*replies):
    return FakeListChatModel(responses=list(replies))


def raised(kind, action, *arguments):
    with pytest.raises(kind) as caught:
        action(*arguments)
    return caught.value


@pytest.mark.parametrize(("old", "new"), IMPORTS)
def test_each_old_import_in_the_manual_gets_the_manuals_line(old, new):
    error = raised(ImportError, exec, old, {})
    assert f"Today, write: {new}" in advice_for(error).splitlines() and "Today" not in str(error)


def test_the_manual_has_every_row_of_the_tables():
    ours = {(old, new, name) for old, new, names in MOVED for name in names}
    rows = [(old.split()[1], new.split()[1], old.partition(" import ")[2]) for old, new in IMPORTS]
    assert ours == {(old, new, name) for old, new, names in rows for name in names.split(", ")}
    section = PAGE.partition("## Advice under an error")[2].partition("\n## ")[0]
    shown = re.findall(r"(?m)^\| .+ \| (.+) \|$", section)[2:]  # After the heading and the row for imports.
    assert [text.replace("`", "") for text in shown] == [advice for *_, advice in ADVICE]


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("from langchain.chains.summarize import load_summarize_chain", "now in langchain_classic.chains."),
        ("import langchain.agents; langchain.agents.AgentType", "from langchain_classic.agents import AgentType"),
    ],
)
def test_other_old_spellings(code, advice):
    assert advice in advice_for(raised(Exception, exec, code, {}))


@pytest.mark.parametrize(
    "code", ["import langchain.nonsense", "import nonsense", "from json import tool_", "int('x')", "''.hub"]
)
def test_an_error_that_we_do_not_know_gets_no_advice(code):
    assert advice_for(raised(Exception, exec, code, {})) == ""


def test_load_tools_has_no_python_tool():
    error = raised(ValueError, load_tools, ["python_repl"])
    assert str(error) == "Got unknown tool python_repl" and "from helpers.tools import python_repl" in advice_for(error)


@pytest.mark.parametrize("kind", ["zero-shot-react-description", "chat-zero-shot-react-description"])
def test_a_classic_agent_refuses_a_tool_with_no_argument(kind):
    error = raised(ValueError, initialize_agent, [today], says(""), kind)
    assert "create_agent" not in str(error) and "Give the tool one argument" in advice_for(error)


@pytest.mark.parametrize("reply", ["```text\nfactorial(6)\n```", "I cannot say."])
def test_llm_math_raises_and_a_trace_gives_the_advice(reply):
    llm = says("Action: Calculator\nAction Input: 6!", reply)
    run = trace(initialize_agent(load_tools(["llm-math"], llm=llm), llm), "What is the factorial of 6?")
    assert type(run.error) is ValueError and "plain arithmetic" not in str(run.error)
    assert "plain arithmetic" in str(run) and "plain arithmetic" in run._repr_mimebundle_()["text/html"]


def test_a_reply_that_cannot_be_parsed():
    llm = says("Of course! It is 75.")
    assert "handle_parsing_errors" in trace(initialize_agent(load_tools(["llm-math"], llm=llm), llm), "Go").reason
    assert "format instructions" in advice_for(raised(OutputParserException, (llm | JsonOutputParser()).invoke, "Go"))


def test_a_check_that_catches_the_error_gives_the_advice():
    assert "Give the tool one argument" in check("01.4", lambda llm: initialize_agent([today], llm)).message


def test_a_students_agent_file_gets_the_advice(tmp_path):
    (tmp_path / "mine.py").write_text("from langchain.agents import tool", encoding="utf-8")
    assert "Today, write: from langchain.tools import tool" in str(raised(Exception, AgentFile, tmp_path / "mine.py"))


def test_a_providers_own_kind_of_refusal():
    assert "Reword" in advice_for(type("OwnRefusal", (ModelRefusalError,), {})("No."))
