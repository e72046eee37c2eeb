"""`agent-course eval`."""

import json
import os
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from agent_course.cli._agent import AgentOption, DataOption, ModelOption, agents_for, doubts
from agent_course.cli._errors import refuse
from agent_course.text import Cleaner, visible
from tool_runtime.errors import Explained
from tool_runtime.paths import DATA


def evaluate(
    file: Annotated[Path | None, typer.Argument(help="Your own questions. Default: the course's.")] = None,
    questions: Annotated[Path | None, typer.Option(metavar="FILE", help="Another way to give FILE.")] = None,
    model: ModelOption = None,
    repeat: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="Ask each question N times.")] = 1,
    sample: Annotated[int | None, typer.Option(min=1, metavar="N", help="Ask N evenly spread questions.")] = None,
    data: DataOption = None,
    agent: AgentOption = None,
    judge: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A second model says whether the results support each answer.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Score a model on a question set."""
    if file and questions:
        refuse("Give one question file: either FILE or --questions FILE.")
    own = file or questions
    if agent and not own and agent.with_name("questions.jsonl").is_file():
        own = agent.with_name("questions.jsonl")
    if data and not own:
        refuse("The course's questions are about the sample school. With --data, give your own question file too.")
    os.environ["COURSE_LOOKUPS"] = "offline"  # So that scores compare.
    from agent_course.evaluation import Judge, Report, ask_all, read_questions, spread, tool_names
    from agent_course.models.failures import kind_of
    from agent_course.models.loading import load_model
    from agent_course.tracing.views.terminal import show_report

    rows = read_questions(own or DATA / "questions.jsonl")
    with redirect_stdout(sys.stderr):  # Whatever a library prints must not spoil the JSON.
        agents = agents_for(model, data if own or agent else DATA / "school", own=agent)
        second = Judge(load_model(judge)) if judge else None
        names = {offer: tool_names(agents.agent(offer)) for offer in {row.offer for row in rows}}
    for row in rows if own or not agent else ():  # A student's agent need not have the tools that our questions expect.
        if names[row.offer]:
            row.check_tools(names[row.offer])
    for doubt in doubts(model):
        if "LangSmith" in doubt:
            print(doubt, file=sys.stderr)
    rows = spread(rows, sample or len(rows))

    results, planned, status, ending = [], len(rows) * repeat, 0, ""
    asking = ask_all(lambda row: agents.agent(row.offer), rows, repeat, second)
    progress = typer.progressbar(asking, planned, "Asking", show_pos=True, file=sys.stderr)
    try:
        with redirect_stdout(sys.stderr), progress as asked:
            for result in asked:
                if agents.own and result.run.error and (place := agents.own.place_of(result.run.error)):
                    result = replace(result, reason=f"{result.reason} At {Cleaner().text(place)}")
                results.append(result)
                if not sys.stderr.isatty():  # A log cannot show the bar.
                    print(f"{len(results)}/{planned} {'passed' if result.passed else 'failed'}")
    except KeyboardInterrupt:
        status, ending = 130, "Interrupted."
    except Exception as error:
        if not (isinstance(error, Explained) or kind_of(error)):
            raise
        status, ending = 2, f"The evaluation stopped. {visible(Cleaner().text(error))}"
    if results:
        report = Report(results, planned, second)
        if as_json:
            print(json.dumps(report.to_dict(), indent=2))
        else:
            show_report(report)
    if ending:
        print(ending, file=sys.stderr)
    raise typer.Exit(status)
