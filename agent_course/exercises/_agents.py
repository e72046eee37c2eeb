"""Try a student's agent on a scripted model, so that the verdict is free and the same every time."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from agent_course.exercises._authoring import NotDone, expect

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
    run = trace(agent, question, {"recursion_limit": MOST_STEPS * 5, "configurable": {"thread_id": "check"}})
    expect(run.model_calls or run.error, "Your agent never called its model.")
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
    names = [*offered[0]["parameters"].get("properties", {})]
    expect(len(names) == len(values), f"The tool should take {len(values)} argument(s), and takes {names}.")
    request = {"name": offered[0]["name"], "args": dict(zip(names, values, strict=True))}
    run = try_agent(make, [request, "Done."], *arguments)
    call = run.tool_calls[0] if run.tool_calls else None
    expect(
        call and not call.error and not run.error,
        f"For {values} the tool raised {run.reason or call and call.error}",
    )
    return run.tool_calls[0].result
