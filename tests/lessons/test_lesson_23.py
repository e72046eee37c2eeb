import re
from statistics import mean

import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from agent_course import course_path, scripted_model
from tests.support.lessons import committed, ran
from tests.support.strict_server import LoopbackServer

KEY = "made-up-key-0123456789"
SECRETS = [KEY, "Ana has 9", "'history': 9", "juggling", "What did Ana get"]


@pytest.fixture
def lesson():
    """The lesson's names, up to the cell that first sends spans to its receiver."""
    names = {"course_path": course_path, "llm": scripted_model("Hello."), "__name__": __name__}
    for cell in committed("23").code_cells[1:]:
        exec(source := "".join(cell["source"]), names)
        if "OTLPSpanExporter(" in source:
            break
    yield names
    LangChainInstrumentor().uninstrument()
    names["server"].shutdown()
    names["server"].server_close()


def sent(lesson):
    """The receiver's bytes after a result, a tool's exception, and a model's error that quotes the key."""
    lesson["received"].clear()
    calls = [{"name": "get_mark", "args": {"name": "Ana", "subject": each}} for each in ("history", "juggling")]
    agent = create_agent(scripted_model(*calls, "Ana has 9."), [lesson["get_mark"]], middleware=[lesson["apologise"]])
    agent.invoke({"messages": "What did Ana get?"}, {"metadata": {"key": KEY}})
    refusal = f'{{"error": {{"message": "Incorrect API key provided: {KEY}"}}}}'
    with LoopbackServer(lambda *request: (401, "application/json", refusal)) as server:
        llm = ChatOpenAI(model="any", api_key=KEY, base_url=f"http://{server.host}/v1", max_retries=0)
        with pytest.raises(Exception, match="Incorrect API key"):
            create_agent(llm).invoke({"messages": "Hi"})
    return b"".join(lesson["received"])


def test_spans_arrive_with_no_key_and_no_marks(lesson):
    arrived = sent(lesson)
    request = ExportTraceServiceRequest.FromString(arrived)
    spans = [span for each in request.resource_spans for scope in each.scope_spans for span in scope.spans]
    assert [span.status.code for span in spans if span.name == "get_mark"] == [1, 2]  # It worked, and then failed.
    assert [span.status.code for span in spans if span.name == "ChatOpenAI"] == [1, 1, 1, 2]
    assert [secret for secret in SECRETS if secret.encode() in arrived] == []


def test_without_the_filter_they_would_all_arrive(lesson):
    lesson["watch"](lesson["OTLPSpanExporter"](endpoint=f"http://127.0.0.1:{lesson['server'].server_port}/v1/traces"))
    arrived = sent(lesson)
    assert [secret for secret in SECRETS if secret.encode() in arrived] == SECRETS


def test_the_lesson_shows_each_leak_and_then_finds_and_fixes_the_bad_run():
    run = ran("23", "nobody")
    assert "get_mark" in run.output_of("Ana's mark is in") and "['get_mark']" in run.output_of("TraceConfig(")
    assert run.printed_by("It still shows") == ["Ana's marks are in: []", "It still shows a failure: [True]"]
    assert re.search(r"[1-9]\d* spans arrived.\nWith Ana's mark: 0", run.output_of("spans arrived"))
    assert run.printed_by("bad_calls =") == ["[{'name': 'Marcos', 'subject': 'Portuguese'}]"]
    assert "The test fails" in run.output_of("as it should") and "The test passes" in run.output_of("The test passes")


MISTAKES = [
    ("23.1", max, "95% of 20 is 19"),
    ("23.1", lambda seconds: sorted(seconds)[int(len(seconds) * 0.95) - 1], "round up"),
    ("23.2", lambda rows: mean(row["failed"] for row in rows), "each thread once"),
]
