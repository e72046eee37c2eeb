"""The capstone's milestones. They fit any subject, so the student supplies the calls to try."""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType
from typing import Any

from langchain_core.tools import BaseTool

from agent_course import scripted_model, trace
from agent_course.evaluation import read_questions
from agent_course.exercises import (
    Hint,
    exercise,
    expect,
    fresh_words,
    try_agent,
)
from agent_course.tracing import Run


def _containers(value: Any, notebook: dict[str, Any], seen: dict[int, Any]) -> Iterator[Any]:
    """The lists, dictionaries and sets that a function or tool of the student's can reach."""
    if id(value) in seen:
        return
    seen[id(value)] = value
    inside: Iterable[Any] = ()
    if isinstance(value, list | dict | set):
        yield value
    if isinstance(value, list | dict | tuple):
        inside = list(value.values() if isinstance(value, dict) else value)
    elif isinstance(value, FunctionType) and value.__globals__ is notebook:
        inside = [*inspect.getclosurevars(value).nonlocals.values(), value.__code__]
    elif isinstance(value, CodeType):
        inside = [*(notebook.get(name) for name in value.co_names), *value.co_consts]
    elif isinstance(value, BaseTool):
        inside = [getattr(value, "func", None)]
    elif type(value).__module__ == notebook.get("__name__"):  # An object of the student's own class.
        inside = [getattr(value, "__dict__", None)]
    for each in inside:
        yield from _containers(each, notebook, seen)


@contextmanager
def _undoing_changes(make_agent: Any) -> Iterator[None]:
    """Put the student's lists back afterwards, so that an hour booked by one check is free for the next."""
    saved = [(each, each.copy()) for each in _containers(make_agent, getattr(make_agent, "__globals__", {}), {})]
    try:
        yield
    finally:
        for container, before in saved:
            container.clear()
            if isinstance(container, list):
                container.extend(before)
            else:
                container.update(before)


def _tools(make_agent: Any) -> dict[str, str]:
    """Each tool's name and description."""
    run = try_agent(make_agent, ["Hello."])
    expect(not run.error, f"A plain greeting should get an answer, but the run ended early: {run.reason:.200}")
    return {each["function"]["name"]: each["function"].get("description", "") for each in run.model_calls[0].tools}


def _run(make_agent: Any, name: str, arguments: Any) -> Run:
    return try_agent(make_agent, [{"name": name, "args": arguments}, "Done."])


def _runs(make_agent: Any, calls: Any) -> dict[str, Run]:
    """For each tool, a run in which the model calls it once."""
    tools = _tools(make_agent)
    expect(tools, "The agent has no tools yet.")
    expect(isinstance(calls, dict), 'Give a dictionary, such as {"find_book": {"title": "Dune"}}.')
    expect(calls.keys() == tools.keys(), f"Give arguments for exactly these tools: {', '.join(tools)}.")
    return {name: _run(make_agent, name, calls[name]) for name in tools}


def _approved(name: str, run: Run) -> Any:
    """The call, once any pause has been answered with a yes."""
    if run.stopped == "paused":
        is_middleware = any("action_requests" in str(step.detail) for step in run.steps)
        try:
            run = run.resume({"decisions": [{"type": "approve"}]} if is_middleware else True)
        except ValueError:
            raise Hint(f"{name} paused, and cannot be resumed. Give the agent a checkpointer.") from None
    expect(run.tool_calls and not run.error, f"{name} should give a result, but the run ended early: {run.reason:.200}")
    return run.tool_calls[0]


@exercise("capstone.1")
def data(rows: Any) -> str:
    rows = rows.to_dict("records") if hasattr(rows, "to_dict") else rows
    expect(isinstance(rows, list) and all(isinstance(row, dict) for row in rows), "Give a list of dictionaries.")
    expect(len(set(map(str, rows))) >= 15, f"There are {len(set(map(str, rows)))} different rows. Make at least 15.")
    expect(all(row.keys() == rows[0].keys() for row in rows), "Give every row the same keys.")
    expect(len(rows[0]) >= 3, f"Each row has {len(rows[0])} keys. Give it at least three.")
    return "You have a table. No check can tell whether its people are made up, so make sure of that yourself."


@exercise("capstone.2")
def three_tools(make_agent: Any) -> str:
    tools = _tools(make_agent)
    expect(len(tools) >= 3, f"The model is offered {len(tools)} tools. Give it at least three.")
    for name, description in tools.items():
        expect(
            len(description.split()) >= 5 or len(description.encode()) >= 30, f"Describe {name} in five words or more."
        )
    expect(len(set(tools.values())) == len(tools), "Two tools have one description, so a model cannot choose.")
    return "The model is offered three tools, each described. The check did not judge what the descriptions say."


@exercise("capstone.3")
def they_work(make_agent: Any, good_calls: Any) -> str:
    with _undoing_changes(make_agent):
        for name, run in _runs(make_agent, good_calls).items():
            call = _approved(name, run)
            expect(
                call.ok and call.result.strip() not in ("", "null"),
                f"{name} should work on {good_calls[name]}, and gave {call.result!r:.200}. "
                "If an earlier call used up this example, run the cell that makes your data again.",
            )
    return "Every tool works on your example. The check did not judge whether its results are true."


@exercise("capstone.4")
def they_fail_helpfully(make_agent: Any, bad_calls: Any) -> str:
    with _undoing_changes(make_agent):
        for name, run in _runs(make_agent, bad_calls).items():
            call = _approved(name, run)
            if call.ok:  # What is wrong with this call may be that it has been made before.
                call = _approved(name, _run(make_agent, name, bad_calls[name]))
            expect(not call.error, f"{name} raised {call.error!s:.150}. Send the right types, and return an 'Error:'.")
            expect(
                call.result.startswith("Error:"),
                f"{name} should refuse {bad_calls[name]} with an 'Error:', and gave {call.result!r:.100}.",
            )
            expect(call.result.strip() != "Error:", f"Let the error from {name} say what was wrong.")
    return "Every tool refuses bad input. The check did not judge whether a model would understand the messages."


@exercise("capstone.5")
def a_step_limit(make_agent: Any, good_calls: Any) -> str:
    with _undoing_changes(make_agent):
        free = [name for name, run in _runs(make_agent, good_calls).items() if len(run.model_calls) > 1]
        expect(free, "This needs a tool that runs without approval, and whose result goes back to the model.")
        run = try_agent(make_agent, [*[{"name": free[0], "args": good_calls[free[0]]}] * 16, "Done."])
    calls = len(run.model_calls)
    expect(calls <= 15, f"A looping model should be stopped within 15 calls, and made {calls}.")
    expect(run.stopped == "step_limit", f"A step limit should end the loop, but this did: {run.reason:.200}")
    return f"A looping model is stopped after {calls} calls."


@exercise("capstone.6")
def memory(make_agent: Any) -> str:
    _tools(make_agent)
    agent = make_agent(scripted_model("Noted."))
    word, one, two = fresh_words(3)  # New threads too, since a checkpointer may outlive the check.
    turns = [(f"My word is {word}.", one), ("Which word?", one), ("Which word?", two)]
    _, same, other = (trace(agent, text, {"configurable": {"thread_id": thread}}) for text, thread in turns)
    expect(word in str(same.model_calls[-1].messages), "The second question was sent alone. Add a checkpointer.")
    expect(word not in str(other.model_calls[-1].messages), "One thread's words reached another thread.")
    return "It remembers a thread, and keeps threads apart."


@exercise("capstone.7")
def approval(make_agent: Any, good_calls: Any) -> str:
    with _undoing_changes(make_agent):
        runs = _runs(make_agent, good_calls)
        waiting = [name for name, run in runs.items() if run.stopped == "paused"]
        expect(waiting, "No tool waits for approval. Add HumanInTheLoopMiddleware for the one that changes something.")
        expect(len(waiting) < len(runs), "Every tool waits, and people stop reading. Let the harmless ones run.")
        call = _approved(waiting[0], runs[waiting[0]])
    # The tool's own refusal shows that it ran. It may keep its bookings in a file, where milestone 3 has left this one.
    expect(not call.error, f"Once approved, {waiting[0]} should give a result, and it raised {call.error!s:.150}.")
    return f"{', '.join(waiting)} waits for a person."


@exercise("capstone.8")
def a_question_set(make_agent: Any, questions: Any) -> str:
    tools = _tools(make_agent)
    try:
        rows = list({row.text.lower(): row for row in read_questions(questions)}.values())
        for row in rows:
            row.check_tools(tools)
    except ValueError as problem:
        raise Hint(str(problem)) from None
    expect(len(rows) >= 20, f"There are {len(rows)} different questions. Write at least 20.")
    used = {name for row in rows for choices in row.tools or () for name in choices}
    expect(used >= tools.keys(), f"No question expects {', '.join(sorted(tools.keys() - used))}.")
    with_facts, with_absent = sum(bool(row.facts) for row in rows), sum(bool(row.absent) for row in rows)
    expect(with_facts >= 12, f'At least 12 need "facts" that a right answer holds, and {with_facts} have them.')
    expect(with_absent >= 3, f'Three that your data cannot answer need "absent", and {with_absent} have it.')
    return "Your set covers every tool. The check did not judge whether its facts are true. Now run it on a real model."
