import io
import re
import sys
from dataclasses import replace
from html import unescape

import pytest
from langchain.agents import create_agent
from langchain_classic.agents import AgentExecutor, create_react_agent
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from rich.console import Console

from agent_course import trace
from agent_course.tracing._steps import Message
from agent_course.tracing.views import html as _html
from agent_course.tracing.views import story, terminal

HOSTILE = "<script>1</script></details> $x$ [red]a[/b] :smile: {0} \x1b[2J\u202e\u200f 西游记"
SHOWN = "<script>1</script></details> $x$ [red]a[/b] :smile: {0} \\x1b[2J\\u202e\\u200f 西游记"


def html(view):
    return view._repr_mimebundle_()["text/html"]


def text_of(source):
    return unescape(re.sub(r"<[^>]*>", "", source))


def new_parts(run):
    return [text_of(part) for part in re.findall(r"<ins.*?</ins>", html(run), re.S)]


def on_terminal(run):
    console = Console(file=io.StringIO(), width=400)
    console.print(run)
    return console.file.getvalue()


@pytest.fixture
def echoed(scripted, echo):
    def run(*texts, answer="Done", question="Go"):
        replies = [[("echo", {"text": text})] for text in texts]
        return trace(create_agent(scripted(*replies, answer), [echo]), question)

    return run


@pytest.mark.parametrize("texts", [["a b " * 200], ["a", "b"]])
@pytest.mark.parametrize("answer", ["- item 7\n" * 40 + "the end", "word " * 500 + "the end"])
def test_a_long_answer_takes_eight_lines_and_opens_to_the_whole(echoed, texts, answer, capsys):
    run = echoed(*texts, answer=answer, question="one\ntwo\nthree")
    shown = str(run).partition("\nAnswer")[2].partition("\nStopped")[0].partition("\nUnsupported")[0]
    assert len(shown.splitlines()) <= 8 and 70 < len(shown) < 800
    assert "the end" not in str(run)
    assert "the end" in text_of(html(run).partition(">Answer<")[2].partition(">Stopped<")[0])
    terminal.show(run)
    assert "the end" in capsys.readouterr().out


def test_a_result_keeps_its_start_and_opens_to_the_rest(echoed):
    result = " ".join(map(str, range(300)))
    run = echoed(result)
    assert f"Result        {result[:240]}" in str(run)
    assert result in html(run).partition(">Result<")[2].partition(">Model call 2<")[0]


def test_a_table_in_a_result_keeps_its_lines_and_columns_in_every_view(echoed):
    table = "      mark\nAna      9\nBruno   10"
    run = echoed(table)
    for view in (run, run.compare(run), run.present()):
        assert f">{table}</span>" in html(view)
    for text in (str(run), str(run.compare(run)), on_terminal(run)):
        ends = [len(line.rstrip()) for line in text.splitlines() if line.rstrip().endswith(("mark", " 9", " 10"))]
        assert len(ends) == 3 and len(set(ends)) == 1


def test_a_long_table_says_how_many_lines_are_left_and_opens_to_them(echoed):
    table = "\n".join(f"row {n}" for n in range(50))
    run = echoed(table)
    assert re.search(r"row 7\n +\[\.\.\. 42 more lines\]\nModel call 2", str(run))
    assert table in html(run).partition(">Result<")[2].partition(">Model call 2<")[0]


def test_code_shows_its_line_breaks_and_not_their_escapes(echoed):
    assert 'echo(text="a = "x" ↵ print(a)")' in str(echoed('a = "x"\nprint(a)'))


def test_only_the_added_messages_are_new(echoed):
    assert [part[:13] for part in new_parts(echoed("a", "a"))] == ["asks for echo", "a"] * 2


def test_a_text_agents_prompt_is_marked_mid_message(scripted, echo):
    prompt = PromptTemplate.from_template("{tools} {tool_names} {input}\n{agent_scratchpad}|Keep it short.")
    agent = create_react_agent(scripted("Action: echo\nAction Input: hi", "Final Answer: hi"), [echo], prompt)
    run = trace(AgentExecutor(agent=agent, tools=[echo]), "Go")
    assert new_parts(run) == ["Action: echo\nAction Input: hi\nObservation: hi\nThought: "]
    assert "END OF NEW |Keep it short." in text_of(html(run))


def test_a_model_inside_a_tool_is_not_compared_with_the_agent_or_its_last_use(scripted):
    @tool
    def inner() -> str:
        """Ask another model."""
        return scripted("said").invoke("Go").content

    run = trace(create_agent(scripted([("inner", {})], [("inner", {})], "Done"), [inner]), "Go")
    assert re.findall(r"since model call (\d)", html(run)) == ["1", "3"]
    assert "  | Model call 2" in str(run)


def test_agents_that_take_turns_in_a_graph_are_each_compared_with_themselves(scripted):
    def speaker(role):
        return lambda state: {"messages": [scripted("yes").invoke([("system", role), *state["messages"]])]}

    graph = StateGraph(MessagesState).add_node("writer", speaker("Write.")).add_node("critic", speaker("Judge."))
    graph.add_edge(START, "writer").add_edge("critic", "writer")
    graph.add_conditional_edges("writer", lambda state: "critic" if len(state["messages"]) < 3 else "__end__")
    run = trace(graph.compile(), "Go")
    assert re.findall(r"since model call (\d)", html(run)) == ["1"]
    assert re.findall(r"\(node (\w+)\)", str(run)) == ["writer", "critic", "writer"]


def test_an_unsupported_fact_is_marked_whole_and_hinted_at_in_every_view(echoed):
    run = echoed("170 and 3.17", answer="It is 170, 3.17 or 17.")
    assert re.findall(r"(\w+) <u .*?>(.*?)</u>", html(run)) == [("or", "17")]
    for view in (str(run), html(run), on_terminal(run), html(run.present())):
        assert f"No source found for 17. {story.LIMITS}" in view
    assert "Unsupported" not in str(echoed("17", answer="It is 17."))


@pytest.mark.parametrize(
    ("texts", "answer", "found"),
    [
        (["a", "c"], "Done", 'A has Tool: echo(text="b"); B has Tool: echo(text="c")'),
        (["a"], "Done", 'A has Tool: echo(text="b"); B has nothing'),
        (["a", "b"], "Over", "A has Answer: Done; B has Answer: Over"),
    ],
)
def test_a_comparison_names_the_first_divergence(echoed, texts, answer, found):
    comparison = echoed("a", "b").compare(echoed(*texts, answer=answer))
    assert comparison.divergence == f"First difference: {found}."
    assert html(comparison).count("FIRST DIFFERENCE") == str(comparison).count(">> A") == 1


@pytest.mark.parametrize(
    ("first", "second", "lines"),
    [("abc", "bc", 3), ("ac", "abc", 3), ("abcd", "ad", 6), ("aab", "ab", 3), ("abc", "axc", 2), ("abc", "bcd", 6)],
)
def test_only_the_steps_that_differ_are_marked(echoed, first, second, lines):
    comparison = echoed(*first).compare(echoed(*second))
    assert html(comparison).count(">≠</b>") == lines  # A step is a model call, a tool call and its result.
    for text in set(first) & set(second):
        assert f'= Tool: echo(text="{text}")' in str(comparison)


def test_the_divergence_names_what_each_run_did_next_even_beside_a_gap(echoed):
    comparison = echoed(*"axabc").compare(echoed(*"abc"))
    assert comparison.divergence == 'First difference: A has Tool: echo(text="x"); B has Tool: echo(text="b").'


def test_the_question_alone_is_no_divergence_but_a_hidden_difference_is(echoed):
    assert echoed("a").compare(echoed("a", question="Start")).divergence is None
    assert "not shown" in echoed("a" * 999 + "b").compare(echoed("a" * 999 + "c")).divergence


def test_hostile_text_stays_text_in_every_view(scripted, echo):
    model = scripted([("echo", {"text": HOSTILE}), (HOSTILE, {HOSTILE: 1})], HOSTILE)
    run = trace(create_agent(model, [echo]), HOSTILE)
    views = [run, run.compare(run), run.present()]
    for shown in (on_terminal(run), *map(str, views), *(text_of(html(view)) for view in views)):
        assert shown.count(SHOWN) >= 5
        assert not re.search("[\x1b\u202e\u200f]", shown)


@pytest.mark.parametrize("text", ["x" * 5_000_000, "$" * 100_000, "西" * 100_000], ids=["huge", "dollars", "Chinese"])
def test_every_view_of_a_huge_text_keeps_to_its_size(echoed, text):
    run = echoed(text, answer=text[:100_000], question=text[:100_000])
    assert len(_html.fragment(run, _html.MAX_PAGE_BYTES).encode()) < 1_000_000
    for view in (run, run.compare(run), run.present()):
        assert len(html(view).encode()) <= _html.MAX_NOTEBOOK_BYTES
        assert "characters cut" in html(view)


def test_a_saved_run_of_two_hundred_steps_keeps_them_all(echoed):
    run = echoed("a")
    first, call = run.model_calls[0], run.tool_calls[0]
    history = [Message(role="tool", content=f"{n} " * 100) for n in range(200)]
    calls = [replace(first, messages=history[: n + 1]) for n in range(200)]
    tools = [replace(call, asked_by=n) for n in range(200)]
    run = replace(run, model_calls=calls, steps=calls, tool_calls=tools)
    page = _html.fragment(run, _html.MAX_PAGE_BYTES)
    assert (page.count(">Model call ") - page.count('class="bar"') + 1, page.count("<ins")) == (200, 199)
    assert len(page.encode()) < 1_000_000
    for view in (run, run.compare(run), run.present()):
        assert len(html(view).encode()) <= _html.MAX_NOTEBOOK_BYTES
        assert "lines cut" in html(view)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_colour_is_for_terminals_only(echoed, is_terminal, capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    for show, shown in [(terminal.show, echoed("[red]a")), (terminal.show_report, "Failed: [red]a")]:
        show(shown)
        printed = capsys.readouterr().out
        assert ("\x1b[" in printed, "[red]a" in printed) == (is_terminal, True)
