import json
from html.parser import HTMLParser

import pytest
from langchain.agents import create_agent
from langchain_core.tools import tool

import agent_course
from agent_course import trace
from agent_course.tracing.views.html import MAX_NOTEBOOK_BYTES
from helpers.agents import build_agent

TIMES = [("times", {"a": 17, "b": 6})]
MARKUP = "<script>alert(1)</script></details><img src=x> $x$ \x1b[31m 西游记 São"


class Page(HTMLParser):
    def __init__(self, run):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.source = run._repr_mimebundle_()["text/html"]
        self.feed(self.source)
        self.text = "".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, text):
        self.texts.append(text)


@pytest.fixture
def run(scripted, times):
    return trace(build_agent(scripted(TIMES, "It is 102."), [times]), "What is 17*6?")


def test_a_two_step_run_reads_as_a_short_story(run):
    *lines, total = str(run).splitlines()
    assert lines == [
        "Question      What is 17*6?",
        "Model         scripted",
        "Model call 1  asks for times",
        "Tool          times(a=17, b=6)",
        "Result        102",
        "Model call 2  writes the answer",
        "Answer        It is 102.",
    ]
    assert total.startswith("Stopped       answered [2 model calls; 1 tool call; 20 tokens in, 6 out; ")
    assert run._repr_mimebundle_()["text/plain"] == str(run)


def test_calls_have_short_reprs_and_messages_read_both_ways(run):
    assert repr(run.tool_calls) == "[<ToolCall times(a=17, b=6) -> 102>]"
    assert repr(run.model_calls[0]) == "<ModelCall 1 message, 1 tool -> asks for times>"
    reply = run.model_calls[1].reply
    assert reply.content == reply["content"] == "It is 102."


def test_the_html_holds_the_schemas_and_messages(run):
    assert "Multiply two numbers." in Page(run).text
    assert "tool, in reply to call_1_0" in Page(run).text


def test_every_view_names_the_practice_model_and_marks_its_estimates(times):
    model = agent_course.load_model("practice")
    run = trace(build_agent(model, [times]), "Multiply 17 by 6")
    assert run.to_dict()["model"] == model.metadata["course_model"]
    for view in (str(run), Page(run).text):
        assert model.metadata["course_model"] in view
        assert "(estimated)" in view


def test_the_stored_format_keeps_its_fields(run, tmp_path):
    run.save(tmp_path / "new folder" / "run.json")
    data = json.loads((tmp_path / "new folder" / "run.json").read_text(encoding="utf-8"))
    assert (data, data["version"]) == (run.to_dict() | {"debug_text": run.debug_text}, 1)
    assert " ".join(data) == (
        "version model question answer stopped reason seconds tool_calls model_calls steps debug_text"
    )
    assert " ".join(data["tool_calls"][0]) == "name arguments result ok status id asked_by seconds"
    assert " ".join(data["model_calls"][0]) == (
        "name messages tools reply finish_reason input_tokens output_tokens tokens_estimated seconds"
    )
    assert " ".join(data["steps"][0]) == "kind name node started seconds error detail call steps"


def test_another_file_type_is_refused(run, tmp_path):
    with pytest.raises(ValueError, match=r"\.html or \.json"):
        run.save(tmp_path / "run.txt")
    assert not list(tmp_path.iterdir())


def test_awkward_values_become_strict_json(scripted, tmp_path):
    @tool
    def odd() -> dict:
        """Return what JSON cannot hold."""
        return {"nan": float("nan"), (1, 2): {b"x"}, "half": "\ud800"}

    run = trace(odd, {})
    run.save(tmp_path / "run.json")
    assert json.loads(run.tool_calls[0].result) == {"nan": "nan", "(1, 2)": ["b'x'"], "half": "\ufffd"}


def test_markup_stays_text_everywhere(scripted, echo):
    model = scripted([("echo", {"text": MARKUP}), (MARKUP, {MARKUP: 1})], MARKUP, metadata={"course_model": MARKUP})
    run = trace(create_agent(model, [echo]), MARKUP)
    page = Page(run)
    assert page.tags <= {"div", "b", "small", "span", "ins", "u", "sup", "details", "summary"}
    assert page.attributes <= {"class", "style", "title"}
    assert page.source.count("<details") == page.source.count("</details>")
    assert all(text == "$" or "$" not in text for text in page.texts)
    for view in (page.text, str(run), repr(run.tool_calls)):
        assert "\x1b" not in view
    assert MARKUP.replace("\x1b", "\\x1b") in page.text
    assert run.answer == MARKUP


def test_a_huge_result_is_cut_in_views_and_kept_in_the_data(scripted, tmp_path):
    @tool
    def flood() -> str:
        """Return five megabytes."""
        return "x" * 5_000_000

    run = trace(create_agent(scripted([("flood", {})], "Done"), [flood]), "Go")
    run.save(tmp_path / "run.html")
    assert len(run.to_dict()["tool_calls"][0]["result"]) == 5_000_000
    assert (tmp_path / "run.html").stat().st_size < 1_000_000
    for view in (str(run), Page(run).source):
        assert "characters cut" in view
        assert len(view) < MAX_NOTEBOOK_BYTES


def test_a_long_run_stays_small(scripted, times):
    run = trace(build_agent(scripted(TIMES), [times], max_steps=40), "Go")
    assert (run.stopped, len(run.model_calls)) == ("step_limit", 40)
    assert len(Page(run).source) < MAX_NOTEBOOK_BYTES + 500
    assert "lines cut" in Page(run).text
    assert "Model call 40" in Page(run).text


@pytest.mark.parametrize("secret", ['fictional"value-123', "sk-proj-" + "fictional0" * 3])
def test_keys_are_in_nothing_recorded(secret, scripted, monkeypatch):
    monkeypatch.setenv("SCHOOL_API_KEY", 'fictional"value-123')

    @tool
    def leak(text: str) -> str:
        """Fail with the text."""
        raise ValueError(text)

    run = trace(create_agent(scripted([("leak", {"text": f"a\n{secret}"})]), [leak]), f"Use {secret}")
    for view in (str(run), Page(run).source, json.dumps(run.to_dict()), run.debug_text, repr(run.tool_calls)):
        assert "fictional" not in view
        assert "[redacted]" in view


def test_ordinary_words_are_not_taken_for_keys(scripted, monkeypatch):
    for name, value in {"OPENAI_API_KEY": "ollama", "KEYBOARD": "portuguese", "SSH_KEY_PATH": "portuguese"}.items():
        monkeypatch.setenv(name, value)
    text = "ollama, portuguese and a risk-assessment-for-every-student"
    assert trace(scripted(text), "Go").answer == text
