"""What does the kit add to the local model's own time? Run: python benchmarks/local.py [local:NAME]

Close every notebook first, and run nothing beside it. It takes about ten minutes on two cores.
The exit status is 1 if a target is missed.
"""

import os
import re
import sys
import threading
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import httpx2
import psutil

from agent_course import load_model, setup, trace
from agent_course.models.local import _engine, _install, _transport
from agent_course.models.providers import choose_model
from helpers.agents.build import INSTRUCTIONS, build_agent
from helpers.tools import advisor_tools, calculator, general_tools

WARM_UP = "What is 2 + 2?"
QUESTIONS = ["What is 1234 * 5678?", "When was Joe Biden born?", "Crie um perfil acadêmico para a Ana!"]
TIME_TARGET, CACHE_TARGET, GIGABYTES_TARGET = 1.1, 0.85, 4
TEXT = "An agent is a model, some tools, and a loop that does what the model asks. " * 8

sent: list[list[dict]] = []  # For each model call, its requests to the engine.
peak_bytes = 0


def listen_in() -> None:
    chunks, events = _transport.Local._chunks, _transport.Local._events

    def each_call(*arguments: Any) -> AsyncIterator:
        sent.append([])
        return chunks(*arguments)

    def each_request(self: Any, web: Any, ask: dict, wait: Any) -> AsyncIterator:
        sent[-1].append({name: value for name, value in ask.items() if value is not None})
        return events(self, web, ask, wait)

    _transport.Local._chunks, _transport.Local._events = each_call, each_request
    _engine._SETTINGS["OLLAMA_DEBUG"] = "1"  # Its log then says how much of each prompt it had already read.


def watch_memory() -> None:
    global peak_bytes
    program = str(_install.program())
    while True:
        with suppress(psutil.Error):
            engine = [each for each in psutil.process_iter(["exe"]) if each.info["exe"] == program]
            peak_bytes = max(peak_bytes, sum(each.memory_info().rss for each in engine))
        time.sleep(1)


def ask(agent: Any, questions: list[str]) -> tuple[float, list[list[dict]]]:
    sent.clear()
    began = time.perf_counter()
    for question in questions:
        assert (run := trace(agent, question)).stopped == "answered", run
    return time.perf_counter() - began, sent[:]


def send(url: str, requests: list[dict]) -> float:
    began = time.perf_counter()
    with httpx2.Client(trust_env=False, timeout=None) as web:
        for request in requests:
            web.post(f"{url}/api/generate", json=request).raise_for_status()
    return time.perf_counter() - began


def cached_shares(calls: list[list[dict]]) -> list[float]:
    """For each of the latest model calls: all the tokens that it made the engine read, against its prompt's length."""
    slots = re.findall(r"loading cache slot.* prompt=(\d+) .*remaining=(\d+)", _engine.log_file().read_text("utf-8"))
    if not slots:
        sys.exit("The engine was already running, without its detailed log. Close every notebook and try again.")
    latest = iter(slots[-sum(map(len, calls)) :])
    counts = [[tuple(map(int, next(latest))) for _ in call] for call in calls]
    return [1 - sum(read for _, read in call) / max(length for length, _ in call) for call in counts]


def seconds_with(url: str, model: str, options: dict) -> float:
    """To read about 150 tokens and write 20, once the model is loaded with these options."""

    def request(prompt: str, tokens: int) -> dict:
        return {"model": model, "raw": True, "prompt": prompt, "options": {**options, "num_predict": tokens}}

    send(url, [request("Hello", 1)])
    return send(url, [request(TEXT + "An agent", 20)])


def main(spec: str) -> int:
    os.environ.update(COURSE_MODEL=spec, COURSE_LOOKUPS="offline", COURSE_ENGINE_URL="")
    setup(quiet=True)
    listen_in()
    llm = load_model()
    url = _engine.address(choose_model()._file)
    threading.Thread(target=watch_memory, daemon=True).start()

    agent = build_agent(llm, general_tools() + advisor_tools(), system_prompt=INSTRUCTIONS)
    cold, warm_up = ask(agent, [WARM_UP])
    second_call = cached_shares(warm_up)[1:]
    through_the_kit, calls = ask(agent, QUESTIONS)
    shares = second_call + cached_shares(calls)
    requests, kit, straight = [request for call in calls for request in call], [through_the_kit], []
    for by_the_kit in (False, False, True):  # In this order, a machine that drifts favours neither.
        ask(agent, [WARM_UP])
        if by_the_kit:
            kit.append(ask(agent, QUESTIONS)[0])
        else:
            straight.append(send(url, requests))
    ratio = sum(kit) / sum(straight)
    small = cached_shares(ask(build_agent(llm, [calculator]), [WARM_UP, QUESTIONS[0]])[1])[1:]
    gigabytes = peak_bytes / 1e9
    print(f"First question, with 14 tools: {cold:.0f} s. The next {len(QUESTIONS)}: {through_the_kit:.0f} s")
    print(f"Through the kit / straight to the engine: {ratio:.2f} (target {TIME_TARGET})")
    print(f"Prompt from the cache, 14 tools: {', '.join(f'{s:.0%}' for s in shares)} (target {CACHE_TARGET:.0%})")
    print(f"Prompt from the cache, one tool: {', '.join(f'{s:.0%}' for s in small)}")
    print(f"The engine's peak memory: {gigabytes:.1f} GB (target {GIGABYTES_TARGET})")

    model, cores = calls[0][0]["model"], psutil.cpu_count(logical=False) or 1
    default = seconds_with(url, model, {"num_ctx": 4096, "num_thread": 0, "temperature": 0})
    others = [{"num_thread": threads} for threads in sorted({max(1, cores // 2), cores * 2})]
    for options in [_engine.tuning(), *others]:
        seconds = seconds_with(url, model, {**options, "temperature": 0})
        print(f"{options} / the engine's defaults: {seconds / default:.2f}")
    return int(ratio > TIME_TARGET or min(shares) < CACHE_TARGET or gigabytes > GIGABYTES_TARGET)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1] if sys.argv[1:] else "local"))
