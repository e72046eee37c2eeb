"""Say why there is no answer, offer a wording that the planner can read, and point to a real model."""

import re

from agent_course.practice._choose import Choice, rank
from agent_course.practice._fill import Memory, Question
from agent_course.practice._tools import Parameter, Tool
from agent_course.practice._words import spaced

SWITCH = 'For a real model, run use_model("local") or set COURSE_MODEL (docs/models.md shows how).'
_WHOLE = {"expression": "What is 347 * 29?", "number": "What is 347 * 29?", "code": "Sort [347, 29, 518]"}
_SAMPLES = {"number": "{name} {n}", "numbers": "[2, 3]", "date": "2030-01-0{n}", "text": "'some text'", "nothing": ""}


def refusal(choices: list[Choice], what: str, tools: list[Tool]) -> str:
    nearest = choices[0].calls[0].name if choices else ""
    if not choices:
        reason = f"I do not understand {what}, so I cannot answer: I only match words to tools, and no tool fits."
    elif words := '", "'.join(dict.fromkeys(choices[0].unread[:5])):
        reason = f'I cannot answer: I do not understand "{words}". The nearest tool is `{nearest}`.'
    else:
        reason = f"I would use `{nearest}`, but I cannot work out `{'` and `'.join(choices[0].missing)}`."
    wordings = filter(None, (_wording(each, tools) for each in sorted(tools, key=lambda each: each.name != nearest)))
    offers = []
    if "<" in (wording := next(wordings, "")):
        offers.append(f"Ask in the form `{wording}`, with a capital letter for a name.")
        wording = next((each for each in wordings if "<" not in each), "")
    return " ".join(filter(None, [reason, *offers, wording and f"I can answer `{wording}`.", SWITCH]))


def _wording(tool: Tool, tools: list[Tool]) -> str:
    """A request in the tool's own words, tried on the planner. What only the user knows is left as <a gap>."""
    values = " and ".join(filter(None, (_sample(p, n, tool) for n, p in enumerate(tool.parameters, 2) if p.required)))
    labels = [spaced(tool.name).capitalize(), re.split(r"[.:,\n]", tool.description)[0].strip()]
    wordings = [f"{label} for {values}" if values else label for label in labels]
    for wording in [*(text for kind, text in _WHOLE.items() if kind in tool.wants), *wordings]:
        trial = re.sub("<.*?>", lambda gap: "Zo" + "e" * gap.start(), wording)  # A different name for each gap.
        for best in rank(tools, Question(trial, tools, Memory()))[:1]:
            if best.calls[0].name == tool.name and not best.missing + best.unread:
                return wording
    return ""


def _sample(p: Parameter, n: int, tool: Tool) -> str:
    if p.wants == "option":
        return str(p.options[n % len(p.options)])
    gap = "<{name}> and <{name}>" if p.many else "" if p.wants == "question" and not tool.query else "<{name}>"
    return _SAMPLES.get(p.wants + "s" * p.many, gap).format(n=n, name=spaced(p.name) if p.title else "").strip()
