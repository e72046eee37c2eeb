"""What does recording a run cost? Run: python benchmarks/tracing.py

The same questions go to the practice model traced and untraced, in turn. The figure is the median ratio of CPU time
within a round. The exit status is 1 if the target is missed.
"""

import gc
import statistics
import sys
import time
from collections.abc import Callable

from agent_course import load_model, trace
from helpers.agents import build_agent
from helpers.tools import calculator, today

TARGET = 1.25
ROUNDS = 30
QUESTIONS = ["What is 17*6?", "What is 25% of 300, and then multiply that by 2?", "What is today's date?"] * 2


def cpu_seconds(ask: Callable[[str], object]) -> float:
    gc.collect()
    began = time.process_time()
    for question in QUESTIONS:
        ask(question)
    return time.process_time() - began


def main() -> int:
    agent = build_agent(load_model("practice"), [calculator, today])

    def untraced(question: str) -> str:
        return agent.invoke({"messages": [("user", question)]})["messages"][-1].content

    def traced(question: str) -> str:
        return trace(agent, question).answer

    if any(traced(question) != untraced(question) for question in QUESTIONS):  # This also warms both up.
        sys.exit("Traced and untraced runs gave different answers.")
    gc.freeze()
    ratios = []
    for number in range(ROUNDS):
        seconds = {ask: cpu_seconds(ask) for ask in ((traced, untraced) if number % 2 else (untraced, traced))}
        ratios.append(seconds[traced] / seconds[untraced])
    low, ratio, high = statistics.quantiles(ratios)
    print(f"Traced / untraced CPU time: {ratio:.2f} (quartiles {low:.2f} to {high:.2f}; target at most {TARGET})")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
