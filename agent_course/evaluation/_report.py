"""The outcome of an evaluation, as figures, text, HTML and JSON."""

from dataclasses import asdict, dataclass, field
from math import sqrt
from textwrap import indent
from typing import Any

from agent_course.evaluation._judge import Judge, Verdict
from agent_course.templates import macros
from agent_course.text import count, one_line
from agent_course.tracing import Run
from agent_course.tracing.views.html import fragment

FORMAT_VERSION = 1
MAX_FAILURES_SHOWN = 10  # In a notebook.
_Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations.


def interval(passed: float, total: int) -> tuple[float, float]:
    """Wilson's 95% interval for a pass rate, from independent trials: `interval(8, 10)` is about (0.49, 0.94)."""
    if not 0 <= passed <= total:
        raise ValueError(f"passed must be from 0 to total, but this is {passed} of {total}.")
    if not total:
        return 0.0, 1.0
    centre = (passed + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * sqrt(passed * (total - passed) / total + _Z**2 / 4) / (total + _Z**2)
    return 0.0 if passed == 0 else centre - margin, 1.0 if passed == total else centre + margin


@dataclass(frozen=True)
class Result:
    """One run of one question."""

    question: str
    attempt: int
    reason: str  # Why it failed. Empty if it passed.
    run: Run = field(repr=False)
    verdict: Verdict | None = None  # The judge's, if there is one. It has no part in passing.

    @property
    def passed(self) -> bool:
        return not self.reason


class Report:
    """How an agent did on a question set. Make it a cell's last line to see it, or print it."""

    def __init__(self, results: list[Result], planned: int, judge: Judge | None = None) -> None:
        self.results, self._planned = results, planned
        self.failures = [result for result in results if not result.passed]
        self.judge = judge.name if judge else None
        self.unsupported = [result for result in results if result.verdict and result.verdict.supported is False]
        self.total, self.passed = len(results), len(results) - len(self.failures)
        self.rate = self.passed / self.total
        # Repeats of a question tend to pass or fail together, so each question counts as one trial.
        self._questions = len({result.question for result in results})
        self.interval = interval(self.rate * self._questions, self._questions)

    def to_dict(self) -> dict[str, Any]:
        """The whole report as plain JSON data. Each failure has its trace."""
        results = [
            {"question": r.question, "attempt": r.attempt, "passed": r.passed, "reason": r.reason}
            | {"answer": r.run.answer, "tools": [call.name for call in r.run.tool_calls], "seconds": r.run.seconds}
            | {"verdict": r.verdict and asdict(r.verdict), "trace": None if r.passed else r.run.to_dict()}
            for r in self.results
        ]
        return {"version": FORMAT_VERSION, **self._figures(), "results": results}

    def _figures(self) -> dict[str, Any]:
        calls = [call for result in self.results for call in result.run.model_calls]
        replied = [call for call in calls if call.reply]
        counted = all(call.input_tokens is not None and call.output_tokens is not None for call in replied)
        return {
            "model": ", ".join(dict.fromkeys(call.name for call in calls)) or "no model was called",
            "judge": self.judge,
            "passed": self.passed,
            "total": self.total,
            "planned": self._planned,
            "questions": self._questions,
            "rate": self.rate,
            "interval": list(self.interval),
            "model_calls": len(calls),
            "tool_calls": sum(len(result.run.tool_calls) for result in self.results),
            "input_tokens": sum(call.input_tokens or 0 for call in calls) if counted else None,
            "output_tokens": sum(call.output_tokens or 0 for call in calls) if counted else None,
            "tokens_estimated": any(call.tokens_estimated for call in calls),
            "seconds": round(sum(result.run.seconds for result in self.results), 3),
        }

    def _summary(self) -> list[tuple[str, str]]:
        figures, (low, high) = self._figures(), self.interval
        tokens = "not reported by the model"
        if figures["input_tokens"] is not None:
            tokens = f"{figures['input_tokens']:,} in, {figures['output_tokens']:,} out"
        repeats = " (repeats do not narrow it)" if self.total > self._questions else ""
        rows = [
            ("Model", one_line(figures["model"], 300)),
            ("Passed", f"{self.passed} of {self.total} ({self.rate:.0%})"),
            ("95% interval", f"{low:.0%} to {high:.0%}, from {count(self._questions, 'question')}{repeats}"),
            ("Calls", f"{count(figures['model_calls'], 'model call')}, {count(figures['tool_calls'], 'tool call')}"),
            ("Tokens", tokens + (" (estimated)" if figures["tokens_estimated"] else "")),
            ("Time", f"{figures['seconds']:.1f} s"),
        ]
        if self.judge:
            judged = sum(bool(result.verdict and result.verdict.supported is not None) for result in self.results)
            supported = f"{judged - len(self.unsupported)} of {count(judged, 'answer')}, in the judge's opinion"
            unjudged = f"; {self.total - judged} not judged" if judged < self.total else ""
            rows += [("Judge", one_line(self.judge, 300)), ("Supported", supported + unjudged)]
        if self.total < self._planned:
            rows.append(("Stopped early", f"{self.total} of {self._planned} runs finished"))
        return rows

    def _text(self, traces: bool) -> str:
        """Failures come first, so that the figures stay on screen."""
        parts = [
            f"Failed: {one_line(r.question, 200)}\n  {one_line(r.reason, 600)}"
            + (f"\n{indent(str(r.run), '    ')}" if traces else "")
            for r in self.failures
        ]
        parts += [
            f"Not supported, says the judge: {one_line(r.question, 200)}\n  {one_line(r.verdict.reason, 600)}"
            for r in self.unsupported
            if r.verdict
        ]
        return "\n\n".join([*parts, "\n".join(f"{name:<14}{value}" for name, value in self._summary())])

    def __repr__(self) -> str:
        return self._text(traces=True)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        shown = [(result, fragment(result.run, 6_000)) for result in self.failures[:MAX_FAILURES_SHOWN]]
        html = macros("notes").report(self._summary(), shown, len(self.failures) - len(shown), self.unsupported)
        return {"text/html": str(html), "text/plain": self._text(traces=False)}
