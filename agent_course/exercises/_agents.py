"""Try a student's agent on a scripted model, so that the verdict is free and the same every time."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from agent_course.exercises._authoring import Hint, NotDone, expect

if TYPE_CHECKING:
    from agent_course.tracing import Run

MOST_STEPS = 60


def try_agent(
    make: Callable[..., Any], replies: Sequence[Any], *arguments: Any, question: str = "Please help."
) -> "Run":
    """The run of `make(llm, *arguments)`, where the model gives these replies, as `scripted_model` takes them."""
    from agent_course.models import scripted_model
    from agent_course.tracing import trace

    expect(callable(make), "Pass the function that makes the agent, with no brackets after its name.")
    llm = scripted_model(*replies)
    if (agent := make(llm, *arguments)) is ...:
        raise NotDone
    expect(hasattr(agent, "invoke"), f"Your function should return an agent, and returned {agent!r:.60}.")
    thread = f"check-{uuid4()}"  # The student's checkpointer may still hold an earlier check's thread.
    run = trace(agent, question, {"recursion_limit": MOST_STEPS * 5, "configurable": {"thread_id": thread}})
    cause = f" It stopped first: {run.reason:.200}" if run.error else ""
    expect(run.model_calls, f"Your agent should call its model, and never did.{cause}")
    is_ours = all(call.name == (llm.metadata or {})["course_model"] for call in run.model_calls)
    expect(is_ours, "Build the agent with the llm that your function is given, and not with the lesson's own.")
    return run


def try_tool(make: Callable[..., Any], values: Sequence[Any] | Mapping[str, Any], *arguments: Any) -> str:
    """What the model is told when it calls the agent's only tool with these values, whatever their names."""
    values = list(values.values() if isinstance(values, Mapping) else values)
    offered = [
        each["function"] for call in try_agent(make, ["Done."], *arguments).model_calls[:1] for each in call.tools
    ]
    expect(len(offered) == 1, f"The agent should have one tool, and has {len(offered)}.")
    schema = offered[0]["parameters"]
    names = [*schema.get("properties", {})]
    expect(
        len(schema.get("required", ())) <= len(values) <= len(names),  # It may have more, if they have defaults.
        f"The tool should take {len(values)} argument(s), and takes {names}.",
    )
    request = {"name": offered[0]["name"], "args": dict(zip(names, values, strict=False))}
    run = try_agent(make, [request, "Done."], *arguments)
    call = run.tool_calls[0] if run.tool_calls else None
    asked = (
        f"The model called your tool with {', '.join(map(repr, values)) or 'no arguments'}, and should get a result."
    )
    if call and call.error:
        raise Hint(f"{asked} The tool raised an exception instead: {call.error!s:.200}")
    expect(call and not run.error, f"{asked} The run ended instead: {run.reason:.200}")
    return run.tool_calls[0].result
