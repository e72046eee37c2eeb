"""Checks for lesson 20, Ship it."""

from typing import Any

from agent_course import trace
from agent_course.exercises import Hint, attempted, exercise, expect, try_tool


@exercise("20.1")
def exercise_1(unpinned: Any) -> str:
    for text, wanted, hint in [
        ("rich==14.0\ntyper\npandas>=3", ["typer", "pandas>=3"], "A bare name and >= both allow any later release."),
        ("# tools\n\nrich==14.0", [], "Leave out comments and blank lines."),
        ("typer  # was ==0.9", ["typer"], "Take off the comment, and the spaces, before you look for ==."),
    ]:
        attempted(got := unpinned(text))
        expect(got == wanted, f"For {text!r} I expected {wanted}, and got {got}. {hint}")
    return "You can tell which packages might change under your project."


@exercise(
    "20.2",
    hints=[
        "Read it as Python would, from the top, with no other cell. Which names are never defined?",
        "tool, create_agent and CENTS_A_DAY are missing. The docstring gives the last.",
        "Use llm in place of load_model(), and delete the first line and the last.",
    ],
)
def exercise_2(source: Any) -> str:
    expect(isinstance(source, str), "Pass the file's text.")
    expect("agent_course" not in source, "The file still imports the course. It should use the llm that it is given.")
    file: dict[str, Any] = {"__name__": "agent"}
    try:
        with trace() as loading:
            exec(source, file)
    except Exception as error:
        raise Hint(f"Loading the file by itself raised {type(error).__name__}: {error}") from None
    expect(not loading.model_calls, "Loading the file asks the model a question. Take that line out.")
    expect("make_agent" in file, "The file has to define make_agent(llm).")
    got = try_tool(file["make_agent"], [11])
    expect("220" in got, f"Eleven days cost 220 cents, and the model was told {got!r:.80}.")
    return "The file stands alone, and is ready to export."
