"""How long does a student wait for the local model? Run: python benchmarks/local.py [EARLIER_CHECKOUT]

With another checkout of the course, such as one that `git worktree add` made, it also measures that and gives ratios.
Close every notebook first, and run nothing beside it. Each checkout takes about ten minutes on two cores.
The exit status is 1 if a target is missed.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import psutil

PAUSE_SECONDS = 60  # A student reads the page between making an agent and asking it.
FIRST = "What is Ana's data?"
GENERAL = ["What is 1234 * 5678?", "When was Joe Biden born?", "quanto dá 48 vezes 23?"]
ADVISOR = ["Who can I email at UNICAMP?", "What year does Bianca graduate?", "Com quem eu posso falar na UFRJ?"]
TARGETS = {"first": 0.4, "median": 0.7, "in turn": 1.3, "gigabytes": 4.5}


def engine() -> list[psutil.Process]:
    from agent_course.models.local._install import program

    return [each for each in psutil.process_iter(["exe"]) if each.info["exe"] == str(program())]


def measure(in_turn: bool) -> dict[str, float]:
    """Of whichever checkout Python imports, from an engine that is not running."""
    from agent_course import load_model, setup, trace
    from helpers.agents.build import INSTRUCTIONS, build_agent
    from helpers.tools import advisor_tools, general_tools

    def seconds(agent: Any, question: str) -> float:
        assert (run := trace(agent, question)).stopped == "answered", run
        print(f"{run.seconds:6.1f} s  {question}  ->  {run.answer!r:.100}", file=sys.stderr)
        return run.seconds

    setup(quiet=True)
    psutil.wait_procs(engine(), timeout=30)
    if engine():
        sys.exit("The engine is in use. Close every notebook, and try again.")
    llm = load_model()
    advisor = build_agent(llm, advisor_tools(), system_prompt=INSTRUCTIONS)
    time.sleep(PAUSE_SECONDS)
    figures = {"first": seconds(advisor, FIRST)}
    alone = [seconds(advisor, question) for question in ADVISOR]
    general = build_agent(llm, general_tools(), system_prompt=INSTRUCTIONS)
    seconds(general, "What is 2 + 2?")
    alone += [seconds(general, question) for question in GENERAL]
    figures["median"] = median(alone)
    if in_turn:
        pairs = zip(ADVISOR, GENERAL, strict=True)
        figures["in turn"] = sum(seconds(advisor, one) + seconds(general, other) for one, other in pairs) / sum(alone)
    return figures | {"gigabytes": sum(each.memory_info().rss for each in engine()) / 1e9}


def measured(checkout: Path, *options: str) -> dict[str, float]:
    settings = {"COURSE_MODEL": "local", "COURSE_LOOKUPS": "offline", "COURSE_ENGINE_URL": ""}
    command = [sys.executable, __file__, "--measure", *options]
    env = os.environ | settings | {"PYTHONPATH": str(checkout.resolve())}
    return json.loads(subprocess.run(command, env=env, stdout=subprocess.PIPE, check=True).stdout)


def main(earlier: list[str]) -> int:
    now = measured(Path(__file__).parents[1], "--in-turn")
    print(f"The first question: {now['first']:.0f} s. The median question: {now['median']:.0f} s")
    print(f"Two agents in turn / each alone: {now['in turn']:.2f}. The engine's memory: {now['gigabytes']:.1f} GB")
    judged = {name: now[name] for name in ("in turn", "gigabytes")}
    for before in map(measured, map(Path, earlier)):
        for name in ("first", "median"):
            judged[name] = now[name] / before[name]
            print(
                f"The {name} question / the earlier one: {now[name]:.0f} s / {before[name]:.0f} s = {judged[name]:.2f}"
            )
    return int(any(figure > TARGETS[name] for name, figure in judged.items()))


if __name__ == "__main__":
    if "--measure" in sys.argv:
        print(json.dumps(measure("--in-turn" in sys.argv)))
    else:
        sys.exit(main(sys.argv[1:]))
