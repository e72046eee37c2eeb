"""How long does the course keep you waiting? Run: python benchmarks/speed.py [ROUNDS]

Every time is a fresh process's wall time, as a ratio to a floor measured in the same round. The figure is the median
over the rounds. A run with traces=True is compared with an untraced run instead.
The exit status is 1 if a target is missed.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat

from agent_course.workspace.notebooks import run_notebook

ROOT = Path(__file__).resolve().parents[1]
ENV = {**os.environ, "COURSE_ENV_FILE": "", "COURSE_MODEL": "recorded", "COURSE_LOOKUPS": "offline"}
FLOOR = "from langchain.agents import create_agent; from langchain_openai import ChatOpenAI"
FIRST_CELL = "from agent_course import check, load_model, setup, trace; setup(traces=True); load_model()"
COMMANDS = {  # A measure, its arguments for Python, and its target.
    "import agent_course": (["-c", "import agent_course"], 0.05),
    "agent-course --help": (["-m", "agent_course", "--help"], 0.15),
    "a first cell": (["-c", FIRST_CELL], 1.15),
    'ask "What is 17*6?"': (["-m", "agent_course", "ask", "What is 17*6?"], 1.4),
}
LESSON_TARGET, MEGABYTES_TARGET, WATCHED_TARGET = 2, 400, 1.25
# Runs take turns with and without the course's callback, which is the last of LangChain's hooks. It prints the median
# ratio of their CPU times. Drawing the trace comes after the run, and is not counted.
WATCHED = """
import gc, statistics, time
from langchain_core.tracers.context import _configure_hooks as hooks
from agent_course import last_run, load_model, setup
from helpers.agents import build_agent
from helpers.tools import calculator, today

setup(quiet=True, traces=True)
agent, watched = build_agent(load_model("practice"), [calculator, today]), [*hooks]

def seconds(wanted):
    hooks[:] = wanted
    gc.collect()
    began = time.process_time()
    for question in ("What is 17*6?", "What is 25% of 300, and then multiply that by 2?", "What is today's date?") * 2:
        agent.invoke({"messages": question})
    return time.process_time() - began

seconds(watched)
run = last_run()
seconds(watched[:-1])
assert last_run() is run, "The untraced runs were traced."
gc.freeze()
print(statistics.median(seconds(watched) / seconds(watched[:-1]) for _ in range(30)))
"""
PEAK_MEMORY = """
import sys
if sys.platform == "win32":
    import psutil
    print(psutil.Process().memory_info().peak_wset / 1e6)
else:
    import resource
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def process_seconds(arguments: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, *arguments], env=ENV, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def watched_ratio() -> float:
    return float(subprocess.check_output([sys.executable, "-c", WATCHED], env=ENV, cwd=ROOT))


def seconds_and_megabytes(cells: list[nbformat.NotebookNode], folder: Path) -> tuple[float, float]:
    """Run these cells in a new kernel in this folder, and then ask it for its peak memory."""
    with tempfile.NamedTemporaryFile(dir=folder, prefix=".speed-", suffix=".ipynb", delete=False) as file:
        path = Path(file.name)
    try:
        nbformat.write(nbformat.v4.new_notebook(cells=[*cells, nbformat.v4.new_code_cell(PEAK_MEMORY)]), path)
        run = run_notebook(path, env=ENV)
    finally:
        path.unlink()
    if not run.ok:
        sys.exit(run.error)
    return run.seconds, float(run.notebook.cells[-1].outputs[0].text)


def main(rounds: int = 5) -> int:
    floors: list[float] = []
    ratios: dict[str, list[float]] = {name: [] for name in COMMANDS}
    for _ in range(rounds):
        floors.append(process_seconds(["-c", FLOOR]))
        for name, (arguments, _target) in COMMANDS.items():
            ratios[name].append(process_seconds(arguments) / floors[-1])
    rows = [(name, statistics.median(ratios[name]), target) for name, (_, target) in COMMANDS.items()]
    rows.append(("a run with traces=True", watched_ratio(), WATCHED_TARGET))

    folder, lessons, kernels = ROOT / "notebooks", {}, []
    for number, path in enumerate(sorted(folder.glob("[0-9]*.ipynb"))):
        if number % 4 == 0:
            kernels.append(seconds_and_megabytes([nbformat.v4.new_code_cell(FLOOR)], folder)[0])
        lessons[path.stem] = seconds_and_megabytes(nbformat.read(path, 4).cells, folder)
    kernel = statistics.median(kernels)
    for name, (seconds, megabytes) in lessons.items():
        print(f"{name:28} {seconds / kernel:5.2f} times {megabytes:5.0f} MB")
    rows.append(("a lesson, on average", statistics.mean(s for s, _ in lessons.values()) / kernel, LESSON_TARGET))
    rows.append(("peak memory of a kernel, MB", max(mb for _, mb in lessons.values()), MEGABYTES_TARGET))

    print(f"\nThe floor: {statistics.median(floors):.2f} s. A kernel's start plus the floor: {kernel:.2f} s.")
    for name, value, target in rows:
        print(f"{name:28} {value:7.2f}  target {target:<5} {'met' if value <= target else 'MISSED'}")
    return int(any(value > target for _, value, target in rows))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
