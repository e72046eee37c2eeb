"""Checks for lesson 23, Watch it in use."""

from math import isclose
from typing import Any

from langchain_core.tools import Tool
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from agent_course.exercises import Hint, attempted, draw, exercise, expect, fresh_words, try_agent


@exercise("23.1")
def exercise_1(p95: Any) -> str:
    for count, place, hint in [
        (20, 19, "95% of 20 is 19. Sort the list first, and remember that lists count from 0."),
        (30, 29, "95% of 30 is 28.5, so round up."),
        (10, 10, "95% of 10 is 9.5, so round up."),
        (1, 1, "One run is all the runs."),
        (100, 95, "95% of 100 is 95."),
    ]:
        seconds = draw.sample(range(1, 1000), count)
        attempted(got := p95(list(seconds)))
        wanted = sorted(seconds)[place - 1]
        expect(got == wanted, f"Of {count} times, number {place} from the quickest is {wanted}, not {got!r}. {hint}")
    return "Now you can see the waits that an average hides."


@exercise("23.2")
def exercise_2(failure_rate: Any) -> str:
    for _ in range(3):
        threads = fresh_words(draw.randint(5, 12))
        bad = threads[: draw.randint(1, 4)]
        rows = [{"thread": each, "failed": each in bad and n > 0} for each in threads for n in range(3)]
        draw.shuffle(rows)
        attempted(got := failure_rate(rows))
        expect(
            isinstance(got, int | float) and isclose(got, len(bad) / len(threads)),
            f"{len(bad)} of {len(threads)} threads failed, and you returned {got!r}. Count each thread once. "
            "It has failed if any of its spans failed.",
        )
    try:
        expect(failure_rate([]) == 0, "With no rows, return 0.")
    except (ZeroDivisionError, KeyError):
        raise Hint("With no rows, return 0. Your function raised an exception.") from None
    return "You count conversations, and not spans."


@exercise(
    "23.3",
    hints=[
        "Write wrap_tool_call middleware inside make_agent, so that it can use tracer.",
        'Call handler(request) first. The name is request.tool_call["name"], and the result has .text.',
        "End the span, and return the result.",
    ],
)
def exercise_3(make_agent: Any) -> str:
    works, refuses, argument, secret = fresh_words(4)
    results = {works: f"No Error: in {secret}.", refuses: f"Error: {secret} is unknown."}
    tools = [Tool(name, lambda _, text=text: text, "Looks something up.") for name, text in results.items()]
    provider, memory = TracerProvider(shutdown_on_exit=False), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(memory))
    script = [*({"name": name, "args": {"__arg1": argument}} for name in results), "Done."]
    run = try_agent(make_agent, script, tools, provider.get_tracer("check"))
    expect(not run.error, f"Your middleware should return the tool's result. The run ended instead: {run.reason:.200}")
    told = str(run.model_calls[-1].messages)
    expect(all(text in told for text in results.values()), "The model should still get each result. Return it.")
    spans = memory.get_finished_spans()
    expect(len(spans) == 2, f"Two tool calls should make two spans, not {len(spans)}. A span counts after its .end().")
    written = " ".join(span.to_json() for span in spans)
    expect(argument not in written and secret not in written, "A span holds an argument or a result.")
    expect([span.name for span in spans] == [*results], "Give each span its tool's name.")
    got = [dict(span.attributes or {}) for span in spans]
    wanted = [{"refused": False}, {"refused": True}]
    expect(got == wanted, f"Only the second result starts with Error:. The attributes should be {wanted}, not {got}.")
    return "A refusal now shows in the spans, and its words do not."
