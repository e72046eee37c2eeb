"""`agent-course ask`."""

import json
import re
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from uuid import uuid4

import typer

from agent_course.cli._agent import AgentOption, DataOption, ModelOption, ToolsOption, agents_for, doubts
from agent_course.cli._errors import refuse
from agent_course.text import MAX_QUESTION_CHARS, Cleaner
from agent_course.text.commands import command

if TYPE_CHECKING:
    from agent_course.tracing import Run


def ask(
    words: Annotated[list[str], typer.Argument(metavar="QUESTION", help="The question, in quotes.")],
    tools: ToolsOption = "all",
    model: ModelOption = None,
    data: DataOption = None,
    agent: AgentOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole run as JSON.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also save the run as a web page.")] = None,
) -> None:
    """Ask an agent one question, and show its steps."""
    # Unknown options arrive as words, so that a question can start with a minus sign.
    if unknown := [word for word in words if re.fullmatch(r"--?[A-Za-z][\w-]*(=.*)?", word)]:
        refuse(f"There is no option {unknown[0].partition('=')[0]}. See: {command('ask --help')}")
    question = " ".join(words).strip().encode("utf-8", "replace").decode()
    if not question:
        refuse(f'The question is empty. Try: {command("ask")} "What is 17*6?"')
    if len(question) > MAX_QUESTION_CHARS:
        refuse(f"The question is longer than {MAX_QUESTION_CHARS:,} characters. Shorten it.")
    if html and html.suffix.lower() not in (".html", ".htm"):
        refuse("--html needs a file name that ends in .html, such as run.html.")

    try:
        with redirect_stdout(sys.stderr):  # Whatever a library prints must not spoil the JSON.
            run = _answer(question, model, tools, data, agent)
    except ValueError as problem:  # A SettingsError, a DataError, or a wrong look-up setting.
        if as_json:
            nothing = {"model": "no model was called", "answer": "", "tool_calls": [], "model_calls": [], "steps": []}
            failure = {"question": question, "stopped": "error", "reason": str(problem), "seconds": 0}
            print(json.dumps({"version": 1, **nothing, **failure}, indent=2))
        refuse(problem)
    from agent_course.tracing.views.terminal import show

    if as_json:
        print(json.dumps(run.to_dict(), indent=2))
    else:
        show(run)
    if html:
        try:
            run.save(html)
        except OSError as problem:
            refuse(f"Cannot save {html}: {problem.strerror}. Choose another name or folder.")
        print(f"Saved {html}", file=sys.stderr)
    raise typer.Exit(0 if run.stopped == "answered" else 1)


def _answer(question: str, model: str | None, tools: str, data: Path | None, own: Path | None) -> "Run":
    agents = agents_for(model, data, tools, own)
    agent = agents.agent(tools)
    from rich.console import Console

    from agent_course.tracing import trace

    for doubt in doubts(model):
        print(doubt, file=sys.stderr)
    waiting = Console(stderr=True).status("The agent is working. Ctrl-C stops it.", spinner="line")
    with waiting if sys.stderr.isatty() else nullcontext():
        run = trace(agent, question, {"configurable": {"thread_id": uuid4().hex}} if own else None)
    if agents.own and run.error and (place := agents.own.place_of(run.error)):
        run.reason = f"{Cleaner().text(place)}\n{run.reason}"
    return run
