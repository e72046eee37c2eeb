"""Score the practice model on questions that its rules were not written for. Do not mend the rules on them.

The questions are model-written and model-labelled, and the people in them are fictional.
A run is right if it has the right tools, arguments and facts, or calls no tool where none fits. It is refused if it
says that it cannot answer, and otherwise wrong.
"""

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool

from agent_course import load_model, trace
from agent_course.tracing import Run
from helpers.agents import build_agent
from helpers.tools import advisor_tools, general_tools


def tools_for(row: dict[str, Any]) -> list[BaseTool]:
    own = [
        StructuredTool(name=f["name"], description=f["description"], args_schema=f["parameters"], func=lambda **_: "ok")
        for f in row.get("functions", [])
    ]
    general = [tool for tool in general_tools() if tool.name not in {each.name for each in own}]
    return [*general, *own, *(advisor_tools() if row["set"] == "advisor" else [])]


def verdict(row: dict[str, Any]) -> str:
    """A run that says that it cannot answer is refused. Any other that is not right is wrong."""
    run = trace(build_agent(load_model("practice"), tools_for(row)), row["question"])
    if is_right(row, run):
        return "right"
    return "refused" if not run.tool_calls or re.search("cannot (answer|work out)", run.answer) else "wrong"


def is_right(row: dict[str, Any], run: Run) -> bool:
    if not (row["tools"] and run.tool_calls):
        return not (row["tools"] or run.tool_calls)
    called = iter(call.name for call in run.tool_calls)
    if not all(name in called for name in row["tools"]):
        return False
    if row.get("expected") is not None:
        return lowered(run.tool_calls[0].arguments) == lowered(row["expected"])
    values = [value for call in run.tool_calls for value in call.arguments.values()]
    given = {str(item).lower() for value in values for item in (value if isinstance(value, list) else [value])}
    if row["arguments"] and ("cannot answer" in run.answer or {str(each).lower() for each in row["arguments"]} - given):
        return False
    return bool(re.search(".*".join(map(re.escape, row["facts"])), run.answer, re.DOTALL))


def lowered(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value.lower() if isinstance(value, str) else value for name, value in arguments.items()}


if __name__ == "__main__":
    os.environ["COURSE_LOOKUPS"] = "offline"
    rows = list(map(json.loads, Path(__file__).with_name("practice_questions.jsonl").read_text("utf-8").splitlines()))
    counts = Counter((group, found) for row in rows for found in [verdict(row)] for group in (row["set"], "all"))
    print("practice model (a rule-based stand-in, not a language model)")
    for group in [*dict.fromkeys(row["set"] for row in rows), "all"]:
        print(f"{group:10}", ", ".join(f"{counts[group, found]} {found}" for found in ("right", "refused", "wrong")))
