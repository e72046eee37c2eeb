"""Put a question set to an agent, and mark each run."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

from agent_course.evaluation._facts import Choices, missing
from agent_course.evaluation._judge import Judge
from agent_course.evaluation._questions import Question, read_questions
from agent_course.evaluation._report import Report, Result
from agent_course.models.failures import kind_of
from agent_course.models.local.store import LocalError
from agent_course.text.language import name_of, odds_of_languages
from agent_course.text.redaction import REDACTED, Redactor
from agent_course.tracing import Run, trace

MAX_REPEAT = 100
_UNLIKELY = 0.02  # An answer with too few words to tell gives each language more than this.
# One question can cause these, so they only end an evaluation in which the model has yet to reply.
_PASSING_FAILURES = ("request", "context", "arguments", "filtered", "timeout", "server", "stream")


def evaluate(
    agent: Any, questions: str | Path | Sequence[dict[str, Any]], repeat: int = 1, judge: Any = None
) -> Report:
    """Ask each question `repeat` times, and report how many runs used the expected tools and gave the expected facts.

    `questions` is the path of a question file, or a list of dicts such as
    `{"question": "What is 17*6?", "tools": ["calculator"], "facts": ["102"]}`.
    `judge` is a second model, which says whether the tools' results support each answer.
    A wrong key or a dead server raises its error. If you interrupt it, you get a report on the runs that finished.
    """
    if type(repeat) is not int or not 1 <= repeat <= MAX_REPEAT:
        raise ValueError(f"repeat must be a whole number from 1 to {MAX_REPEAT}, not {repeat!r}.")
    rows = read_questions(questions)
    if names := tool_names(agent):
        for row in rows:
            row.check_tools(names)
    results, second = [], None if judge is None else Judge(judge)
    try:
        for result in ask_all(lambda _: agent, rows, repeat, second):
            results.append(result)
    except KeyboardInterrupt:
        if not results:
            raise
    return Report(results, len(rows) * repeat, second)


def tool_names(agent: Any) -> list[str]:
    """The tools of an AgentExecutor or of create_agent. A hand-built graph does not tell."""
    node = getattr(agent, "nodes", {}).get("tools")
    by_name = getattr(getattr(node, "bound", None), "tools_by_name", ())
    return [*by_name] or [tool.name for tool in getattr(agent, "tools", None) or ()]


def ask_all(
    agent_for: Callable[[Question], Any], questions: list[Question], repeat: int, judge: Judge | None
) -> Iterator[Result]:
    """Go through the whole set once for each repeat, so that an early stop favours no question."""
    has_replied, hide = False, Redactor(REDACTED).hide
    for attempt in range(1, repeat + 1):
        for question in questions:
            # A thread of its own, so that an agent with memory cannot copy an earlier answer.
            run = trace(agent_for(question), question.text, {"configurable": {"thread_id": uuid4().hex}})
            has_replied = has_replied or any(call.reply for call in run.model_calls)
            if isinstance(run.error, LocalError):
                raise run.error
            failure = run.error and any(call.error for call in run.model_calls) and kind_of(run.error)
            if run.error and failure and failure != "cut off" and not (has_replied and failure in _PASSING_FAILURES):
                raise run.error
            verdict = judge.verdict(hide(question.text), run) if judge else None
            yield Result(hide(question.text), attempt, " ".join(_faults(question, run, hide)), run, verdict)


def _faults(question: Question, run: Run, hide: Callable[[str], str]) -> Iterator[str]:
    """The run's answer has its keys hidden, so the facts must too."""
    if run.stopped != "answered":
        yield f"No answer. {run.reason}"
        return
    called = ", ".join(call.name + ("" if call.ok else " (failed)") for call in run.tool_calls) or "no tool"
    if question.tools == [] and run.tool_calls:
        yield f"Expected no tool, but it called {called}."
    names = (call.name for call in run.tool_calls if call.ok or (question.error and call.status == "failed"))
    if question.tools and not all(any(name in choices for name in names) for choices in question.tools):
        yield f"Expected {', then '.join(' or '.join(c) for c in question.tools)}, but it called {called}."
    facts, absent = ([tuple(map(hide, fact)) for fact in each] for each in (question.facts, question.absent))
    if lacking := missing(facts, run.answer, question.text, question.ordered):
        yield f"The answer lacks{', or has out of order,' if question.ordered else ''} {_quoted(lacking)}."
    allowed = missing(absent, run.answer)
    if unwanted := [fact for fact in absent if fact not in allowed]:
        yield f"The answer should not say {_quoted(unwanted)}."
    if question.language and (odds := odds_of_languages(run.answer))[question.language] < _UNLIKELY:
        yield f"The answer is in {name_of(next(iter(odds)))}, not {name_of(question.language)}."


def _quoted(facts: list[Choices]) -> str:
    return "; ".join(" or ".join(f'"{choice}"' for choice in fact) for fact in facts)
