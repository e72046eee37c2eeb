"""`agent-course eval`."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agent_course.cli._agent import DataOption, ModelOption, apply_model
from agent_course.cli._errors import refuse

if TYPE_CHECKING:
    from agent_course.classroom._questions import Question


def evaluate(
    file: Annotated[Path | None, typer.Argument(help="Your own questions. Default: the course's.")] = None,
    questions: Annotated[Path | None, typer.Option(metavar="FILE", help="Another way to give FILE.")] = None,
    model: ModelOption = None,
    repeat: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="Ask each question N times.")] = 1,
    sample: Annotated[int | None, typer.Option(min=1, metavar="N", help="Ask N evenly spread questions.")] = None,
    data: DataOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Score a model on a question set."""
    from agent_course.classroom._questions import read_questions, spread
    from helpers._paths import DATA

    if file and questions:
        refuse("Give one question file: either FILE or --questions FILE.")
    own = file or questions
    if data and not own:
        refuse("The course's questions are about the sample school. With --data, give your own question file too.")
    try:
        rows = read_questions(own or DATA / "questions.jsonl")
        with redirect_stdout(sys.stderr):  # Whatever a library prints must not spoil the JSON.
            agent_for = _agents(rows, model, data if own else DATA / "school")
    except ValueError as problem:  # A QuestionError, a SettingsError or a DataError.
        refuse(problem)
    rows = spread(rows, sample or len(rows))

    from openai import APIError

    from agent_course.classroom._evaluation import ask_all
    from agent_course.classroom._report import Report
    from agent_course.settings import SettingsError
    from agent_course.tracing._terminal import show_report
    from agent_course.tracing._text import Cleaner, visible

    results, planned, status, ending = [], len(rows) * repeat, 0, ""
    progress = typer.progressbar(ask_all(agent_for, rows, repeat), planned, "Asking", show_pos=True, file=sys.stderr)
    try:
        with redirect_stdout(sys.stderr), progress as asked:
            for result in asked:
                results.append(result)
                if not sys.stderr.isatty():  # A log cannot show the bar.
                    print(f"{len(results)}/{planned} {'passed' if result.passed else 'failed'}")
    except KeyboardInterrupt:
        status, ending = 130, "Interrupted."
    except (APIError, SettingsError) as error:
        status, ending = 2, f"The evaluation stopped. {visible(Cleaner().text(error))}"
    if results:
        report = Report(results, planned)
        if as_json:
            print(json.dumps(report.to_dict(), indent=2))
        else:
            show_report(report)
    if ending:
        print(ending, file=sys.stderr)
    raise typer.Exit(status)


def _agents(rows: "list[Question]", model: str | None, data: Path | None) -> "Callable[[Question], Any]":
    """Check the settings and every row's tools, and return what builds the agent for a question."""
    os.environ["COURSE_LOOKUPS"] = "offline"  # So that scores compare.
    apply_model(model)
    from agent_course import load_model, setup
    from helpers.agents.build import INSTRUCTIONS, build_agent
    from helpers.school import School
    from helpers.tools import advisor_tools, general_tools

    setup(quiet=True)
    llm, advisor = load_model(), advisor_tools(School.load(data))

    def tools(offer: str) -> list[Any]:  # Made afresh, so that no run finds another's Python variables.
        return ([] if offer == "advisor" else general_tools()) + ([] if offer == "general" else advisor)

    names = {offer: [tool.name for tool in tools(offer)] for offer in {row.offer for row in rows}}
    for row in rows:
        row.check_tools(names[row.offer])
    return lambda row: build_agent(llm, tools(row.offer), system_prompt=INSTRUCTIONS)
