"""Is grading a class as quick as starting its kernels? Run: python benchmarks/grading.py [LESSON]

It takes about four minutes on two cores. The exit status is 1 if a target is missed.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
from jupyter_client.manager import start_new_kernel

from agent_course.cli._grade import JOBS
from agent_course.workspace.course import find_notebooks

FEW, MANY = 10, 100
TIME_TARGET, MEMORY_NOISE = 1.3, 1.05
FLOOR = "from langchain.agents import create_agent; from langchain_openai import ChatOpenAI"


def start_a_kernel(_: int) -> None:
    manager, client = start_new_kernel(stderr=subprocess.DEVNULL)
    assert client.execute(FLOOR, reply=True, timeout=300)["content"]["status"] == "ok"
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def grade(lesson: Path, students: int) -> tuple[float, float]:
    """The seconds, and the peak megabytes of all its processes together."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(students):
            shutil.copy(lesson, Path(folder, f"Student {number}.ipynb"))
        command = [sys.executable, "-m", "agent_course", "grade", folder, "--to", str(table := Path(folder, "out.csv"))]
        began, peak, process = time.perf_counter(), 0, psutil.Popen(command, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(0.1)
        assert table.read_text(encoding="utf-8").count(',""\n') == students, "A notebook did not run cleanly."
        return time.perf_counter() - began, peak / 1e6


def main(name: str) -> int:
    (lesson,) = find_notebooks([name])
    began = time.perf_counter()
    with ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(start_a_kernel, range(MANY)))
    floor = time.perf_counter() - began
    (_, light), (seconds, heavy) = grade(lesson, FEW), grade(lesson, MANY)
    print(f"{lesson.stem}, {JOBS} at a time")
    print(f"Grading {MANY} / starting {MANY} kernels: {seconds:.0f} s / {floor:.0f} s = {seconds / floor:.2f}")
    print(f"Peak memory, {MANY} / {FEW}: {heavy:.0f} MB / {light:.0f} MB = {heavy / light:.2f}")
    return int(seconds / floor > TIME_TARGET or heavy / light > MEMORY_NOISE)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1] if sys.argv[1:] else "05"))
