"""Checks for lesson 20, Ship it."""

import re
from typing import Any

from agent_course import trace
from agent_course.exercises import (
    Hint,
    attempted,
    draw,
    exercise,
    expect,
    fresh_words,
    numbers_in,
    try_tool,
)


@exercise("20.1")
def exercise_1(unpinned: Any) -> str:
    a, b, c = fresh_words(3)
    pinned, loose = f"{a}=={draw.randint(1, 20)}.0", f"{c}>={draw.randint(1, 20)}"
    for text, wanted, hint in [
        (f"{pinned}\n{b}\n{loose}", [b, loose], "A bare name and >= both allow any later release."),
        (f"# tools\n\n  \n{pinned}  # for tables", [], "Leave out comments and blank lines."),
        (f"{b}  # was ==0.9", [b], "Take off the comment, and the spaces, before you look for ==."),
        (f"{a}~=1.4\n{b}<2\n", [f"{a}~=1.4", f"{b}<2"], "Only == fixes one release."),
    ]:
        attempted(got := unpinned(text))
        expect(got == wanted, f"For {text!r} I expected {wanted}, and got {got!r}. {hint}")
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
    expect(isinstance(source, str), f"Pass the file's text. You gave {source!r:.60}.")
    expect(
        not re.search(r"(?m)^\s*(from|import) [\w, ]*\bagent_course\b", source),
        "The file still imports the course. It should use the llm that it is given.",
    )
    file: dict[str, Any] = {"__name__": "agent"}
    try:
        with trace() as loading:
            exec(source, file)
    except Exception as error:
        raise Hint(
            f"The file should load by itself, and it stopped with {type(error).__name__}: {error!s:.200}. "
            "Import or define each name before it is used, and ask no question while loading."
        ) from None
    expect(not loading.model_calls, "Loading the file asks the model a question. Take that line out.")
    expect("make_agent" in file, "The file has to define make_agent(llm).")
    for days in (11, draw.randint(21, 999)):
        got = try_tool(file["make_agent"], [days])
        expect(
            set(numbers_in(got)) - {days, 20} == {days * 20},  # It may also repeat the days and the rate.
            f"{days} days cost {days * 20} cents, and the model was told {got!r:.80}.",
        )
    return "The file stands alone, and is ready to export."
