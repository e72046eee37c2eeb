"""The capstone's milestones. They fit any subject, so the student supplies the calls to try."""

from typing import Any

from agent_course import scripted_model, trace
from agent_course.evaluation import read_questions
from agent_course.exercises import Hint, exercise, expect, try_agent
from agent_course.tracing import Run


def _tools(make_agent: Any) -> dict[str, str]:
    """Each tool's name and description."""
    run = try_agent(make_agent, ["Hello."])
    expect(not run.error, f"A plain greeting ended with: {run.reason:.200}")
    return {each["function"]["name"]: each["function"].get("description", "") for each in run.model_calls[0].tools}


def _runs(make_agent: Any, calls: Any) -> dict[str, Run]:
    """For each tool, a run in which the model calls it once."""
    tools = _tools(make_agent)
    expect(tools, "The agent has no tools yet.")
    expect(isinstance(calls, dict), 'Give a dictionary, such as {"find_book": {"title": "Dune"}}.')
    expect(calls.keys() == tools.keys(), f"Give arguments for exactly these tools: {', '.join(tools)}.")
    return {name: try_agent(make_agent, [{"name": name, "args": calls[name]}, "Done."]) for name in tools}


def _approved(name: str, run: Run) -> Any:
    """The call, once any pause has been answered with a yes."""
    if run.stopped == "paused":
        is_middleware = any("action_requests" in str(step.detail) for step in run.steps)
        try:
            run = run.resume({"decisions": [{"type": "approve"}]} if is_middleware else True)
        except ValueError:
            raise Hint(f"{name} paused, and cannot be resumed. Give the agent a checkpointer.") from None
    expect(run.tool_calls and not run.error, f"{name} ended the run with: {run.reason:.200}")
    return run.tool_calls[0]


@exercise("capstone.1")
def data(rows: Any) -> str:
    rows = rows.to_dict("records") if hasattr(rows, "to_dict") else rows
    expect(isinstance(rows, list) and all(isinstance(row, dict) for row in rows), "Give a list of dictionaries.")
    expect(len(set(map(str, rows))) >= 15, f"There are {len(set(map(str, rows)))} different rows. Make at least 15.")
    expect(all(row.keys() == rows[0].keys() for row in rows), "Give every row the same keys.")
    expect(len(rows[0]) >= 3, "Give each row at least three keys.")
    return "You have a table. No check can tell whether its people are made up, so make sure of that yourself."


@exercise("capstone.2")
def three_tools(make_agent: Any) -> str:
    tools = _tools(make_agent)
    expect(len(tools) >= 3, f"The model is offered {len(tools)} tools. Give it at least three.")
    for name, description in tools.items():
        expect(len(description.split()) >= 5 or len(description.encode()) >= 30, f"Say more about what {name} does.")
    expect(len(set(tools.values())) == len(tools), "Two tools have one description, so a model cannot choose.")
    return "The model is offered three tools, each described."


@exercise("capstone.3")
def they_work(make_agent: Any, good_calls: Any) -> str:
    for name, run in _runs(make_agent, good_calls).items():
        call = _approved(name, run)
        expect(call.ok and call.result.strip() not in ("", "null"), f"{name} gave {call.result!r:.200}.")
    return "Every tool works on your example."


@exercise("capstone.4")
def they_fail_helpfully(make_agent: Any, bad_calls: Any) -> str:
    for name, run in _runs(make_agent, bad_calls).items():
        call = _approved(name, run)
        expect(not call.error, f"{name} raised {call.error!s:.150}. Send the right types, and return an 'Error:'.")
        expect(call.result.startswith("Error:"), f"{name} accepted that, and gave {call.result!r:.100}.")
        expect(len(call.result) > 15, f"Let the error from {name} say what was wrong.")
    return "Every tool refuses bad input, and says why."


@exercise("capstone.5")
def a_step_limit(make_agent: Any, good_calls: Any) -> str:
    free = [name for name, run in _runs(make_agent, good_calls).items() if len(run.model_calls) > 1]
    expect(free, "This needs a tool that runs without approval, and whose result goes back to the model.")
    run = try_agent(make_agent, [*[{"name": free[0], "args": good_calls[free[0]]}] * 16, "Done."])
    expect(run.stopped == "step_limit" and len(run.model_calls) <= 15, "A looping model made over 15 calls.")
    return f"A looping model is stopped after {len(run.model_calls)} calls."


@exercise("capstone.6")
def memory(make_agent: Any) -> str:
    _tools(make_agent)
    agent = make_agent(scripted_model("Noted."))
    turns = [("My word is heron.", "one"), ("Which word?", "one"), ("Which word?", "two")]
    _, same, other = (trace(agent, text, {"configurable": {"thread_id": thread}}) for text, thread in turns)
    expect("heron" in str(same.model_calls[-1].messages), "The second question was sent alone. Add a checkpointer.")
    expect("heron" not in str(other.model_calls[-1].messages), "One thread's words reached another thread.")
    return "It remembers a thread, and keeps threads apart."


@exercise("capstone.7")
def approval(make_agent: Any, good_calls: Any) -> str:
    runs = _runs(make_agent, good_calls)
    waiting = [name for name, run in runs.items() if run.stopped == "paused"]
    expect(waiting, "No tool waits for approval. Add HumanInTheLoopMiddleware for the one that changes something.")
    expect(len(waiting) < len(runs), "Every tool waits, and people stop reading. Let the harmless ones run.")
    expect(_approved(waiting[0], runs[waiting[0]]).ok, f"{waiting[0]} did not work once it was approved.")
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
    expect(used >= tools.keys(), f"No question expects {', '.join(tools.keys() - used)}.")
    expect(sum(bool(row.facts) for row in rows) >= 12, 'At least 12 need "facts" that a right answer holds.')
    expect(sum(bool(row.absent) for row in rows) >= 3, 'Add three that your data cannot answer, each with "absent".')
    return "Your set covers every tool, and what the agent cannot know. Now run it on a real model."
