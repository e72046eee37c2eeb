"""The far end that is a recording."""

import json
import os
import re
import sys
import threading
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count, zip_longest
from pathlib import Path

from openai import OpenAIError

from agent_course.models._conversation import NOTE, Conversation, move_of, read_conversation
from agent_course.models._recording import (
    RecordingError,
    completion_of,
    in_strings,
    label_of,
    read_recording,
    reading_line,
    remake,
    request_of,
)
from agent_course.models._transports import Body
from agent_course.models.failure_log import note_failure
from agent_course.text.redaction import Redactor

MAX_LISTED = 12
# What depends on Python's version: 3.13 dedents docstrings, and 3.14 drops "typing." from printed signatures.
_BY_PYTHON = re.compile(r"(?<=\\n) +|\btyping\.")
MAX_QUOTED = 200
_COMPARED = ("messages", "tools", "tool_choice", "response_format", "temperature", "top_p", "seed")

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_DATE = re.compile(
    rf"\b(?:[A-Z][a-z]+day,? )?(\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{4}}|(?:\d\d? {_MONTH}|{_MONTH} \d\d?),? \d{{4}})"
    r"(?:[T ]\d\d:\d\d[\d:.+-]*)?(?:,? \(?[A-Z][a-z]+day\)?)?"
)
_DATE_FORMS = ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


class NotRecorded(RecordingError, OpenAIError):
    """The OpenAI client lets its own kind of error through. Any other would become "Connection error"."""


@dataclass(eq=False)
class _Call:
    asked: Conversation
    request: Body
    completion: Body
    move: str
    previous: "_Call | None" = None  # the step before, in the same run
    continued: bool = False
    played: int = 0
    waiting: int = 0  # runs that have had this reply, and not yet come back for the next
    last_played: int = 0


class Replay:
    """Answers with the reply recorded for the same questions, tool names and steps so far."""

    def __init__(self, path: Path) -> None:
        header, lines = read_recording(path)
        self.name: str = header["model"]
        self.label = label_of(header)
        self._file, self._lock, self._clock = path.name, threading.Lock(), count(1)
        day = date.fromisoformat(header["date"])
        self._own_dates = _spellings(day) | _spellings(day + timedelta(1))  # It may pass midnight.
        self._calls: dict[tuple, list[_Call]] = defaultdict(list)
        self._hide = Redactor().finish
        for number, line in lines:
            with reading_line(number, path):
                self._add(json.loads(line), number)
        if not self._calls:
            raise RecordingError(f"{path.name} holds no model calls. {remake()}")

    def answer(self, body: Body) -> Body:
        request = _compared(request_of(body))
        asked = read_conversation(request)
        with self._lock:
            calls = [c for c in self._calls.get(_key(asked), []) if self._same_questions(c.asked, asked)]
            if not calls:
                raise _refusal(self._not_recorded(asked))
            call = min(calls, key=lambda each: _rank(each, asked, request))
            call.played, call.waiting, call.last_played = call.played + 1, call.waiting + 1, next(self._clock)
            if call.previous and call.previous.waiting:
                call.previous.waiting -= 1
        # The tests set this, so that a lesson cannot drift from its recording.
        if os.environ.get("_COURSE_REPLAY_STRICT") == "1" and (change := _change(call, asked, request)):
            raise _refusal(f"{self._file} is out of date for {_quoted(asked.questions[-1])}: {change} {remake()}")
        return _with_differences(call, asked)

    def _add(self, line: Body, number: int) -> None:
        # The file may have been made when less was hidden. It is matched with keys hidden, and played as it is.
        request, completion = in_strings(_compared(line["request"]), self._hide), completion_of(line, self.name, number)
        asked, move = read_conversation(request), move_of(in_strings(line["reply"], self._hide))
        call = _Call(asked, request, completion, move)
        if "date" in line:  # A recording can be added to on a later day.
            self._own_dates |= _spellings(date.fromisoformat(line["date"]))
        if asked.moves:
            questions, tools, moves = _key(asked)
            before = self._calls.get((questions if asked.step > 1 else questions[:-1], tools, moves[:-1]), [])
            if before := [each for each in before if not each.continued and _leads_to(each, asked)]:
                call.previous = before[-1]
                call.previous.continued = True
        self._calls[_key(asked)].append(call)

    def _same_questions(self, recorded: Conversation, asked: Conversation) -> bool:
        """The day of the recording stands for any day. Every other date is part of the question."""
        then, now = (_DATE.findall("\n".join(each.questions)) for each in (recorded, asked))
        return all(old == new or _plain_date(old) in self._own_dates for old, new in zip(then, now, strict=False))

    def _not_recorded(self, asked: Conversation) -> str:
        recorded = [call.asked for calls in self._calls.values() for call in calls]
        same = [each for each in recorded if each.questions[-1] == asked.questions[-1]]
        steps: dict[str, int] = {}
        for each in same or recorded:
            steps[_described(each)] = max(each.step, steps.get(_described(each), 0))
        listed = [f"  {name}, up to step {last}" for name, last in steps.items()]
        if len(listed) > MAX_LISTED:
            listed[MAX_LISTED:] = [f"  and {len(listed) - MAX_LISTED} more"]
        what = f"Step {asked.step} of {_described(asked)} was not recorded"
        if steps.get(_described(asked), 0) >= asked.step:
            what += " after these earlier replies"
        advice = "A recording cannot answer anything new. For that, use a live model or COURSE_MODEL=practice."
        return "\n".join([f"{what}. {self._file} ({self.label}) holds:", *listed, advice])


def _key(asked: Conversation) -> tuple:
    return tuple(_DATE.sub("<date>", each) for each in asked.questions), tuple(asked.tools), tuple(asked.moves)


def _compared(request: Body) -> Body:
    return {name: request[name] for name in _COMPARED if name in request}


def _spellings(day: date) -> set[str]:
    return {_plain_date(day.strftime(form)) for form in _DATE_FORMS}


def _plain_date(text: str) -> str:
    return re.sub(r"\b0|,", "", text)


def _leads_to(call: _Call, later: Conversation) -> bool:
    ids = [each.get("id") for each in call.completion["choices"][0]["message"].get("tool_calls") or []]
    then, now = (each.earlier_results + each.results for each in (call.asked, later))
    # A text reply comes back cut short at "Observation", or quoted in a parser's complaint.
    said = call.move.startswith(later.moves[-1]) or call.move.partition("Observation:")[0].strip() in later.moves[-1]
    return said and now[: len(then)] == then and set(later.call_ids) == {*call.asked.call_ids, *ids}


def _rank(call: _Call, asked: Conversation, request: Body) -> tuple:
    """Lowest first: the run that is under way, then the closest request, then the next repeat."""
    same_prompt = call.asked.prompt == asked.prompt
    undated = [[_DATE.sub("", text) for text in each.prompt] for each in (call.asked, asked)]
    return (
        call.asked.call_ids != asked.call_ids,
        undated[0] != undated[1],
        call.request.get("tools") != request.get("tools"),
        not same_prompt or call.asked.questions != asked.questions,
        sum(call.request.get(name) != request.get(name) for name in {*request, *call.request} - {"messages"}),
        -call.previous.last_played if call.previous and call.previous.waiting else 0,
        call.played,
    )


def _change(call: _Call, asked: Conversation, request: Body) -> str:
    """The first way in which a request differs from the recorded one, from where it starts to differ."""
    pairs = [(f"`{name}`", call.request.get(name), request.get(name)) for name in sorted({*request, *call.request})]
    pairs = [pair for pair in pairs if pair[0] != "`messages`"]
    pairs += [(name, getattr(call.asked, name), getattr(asked, name)) for name in ("prompt", "questions", "results")]
    for name, then, now in [*pairs, ("results", call.asked.earlier_results, asked.earlier_results)]:
        old, new = (_BY_PYTHON.sub("", json.dumps(each, ensure_ascii=False, sort_keys=True)) for each in (then, now))
        if old != new:
            start = max(0, len(os.path.commonprefix([old, new])) - 40)
            return f"the {name} changed from {_quoted(old[start:])} to {_quoted(new[start:])}."
    return ""


def _with_differences(call: _Call, asked: Conversation) -> Body:
    """The recorded completion. A final reply also says what the model saw, where that is not what it is now."""
    completion = json.loads(json.dumps(call.completion))
    pairs = [("the question was", call.asked.questions[-1], asked.questions[-1])]
    pairs += [("a tool returned", *both) for both in zip_longest(call.asked.results, asked.results, fillvalue="")]
    sentences = []
    for what, then, now in pairs:
        if then != now:
            start = max(0, len(os.path.commonprefix([then, now])) - MAX_QUOTED // 2)
            old, new = (_quoted("..." * bool(start) + each[start:]) for each in (then, now))
            sentences.append(f"When this was recorded, {what} {old}; now it is {new}.")
    if not sentences:
        return completion
    # Nothing quoted may read as an instruction to a text agent's parser.
    note = re.sub(r"(Action|Input|Observation|Answer)(\s*\d*\s*):", r"\1\2 -", " ".join(sentences)).replace("`", "'")
    note = f"{NOTE}{note} The reply is the recorded one.]"
    reply = completion["choices"][0]["message"]
    text, cut, unread = re.split(r"(\s*Observation:|\Z)", reply["content"] or "", maxsplit=1)
    text_agent = bool(asked.tools) and not call.request.get("tools")
    parsed = call.request.get("response_format") or re.search(r"^\s*[{\[]|```|^\s*Answer:", text)
    if not reply.get("tool_calls") and ("Final Answer:" in text if text_agent else not parsed):
        reply["content"] = text + note + cut + unread if text_agent else text + cut + unread + note
    elif not call.continued or not (text_agent or reply.get("tool_calls")):
        print(note.strip(), file=sys.stderr)  # A program reads this reply, and no final one follows.
    return completion


def _refusal(message: str) -> NotRecorded:
    note_failure(message)
    return NotRecorded(message)


def _described(asked: Conversation) -> str:
    earlier = f" after {_quoted(asked.questions[-2])}" if len(asked.questions) > 1 else ""
    return f"{_quoted(asked.questions[-1])}{earlier} (tools: {', '.join(asked.tools) or 'none'})"


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text[:MAX_QUOTED]}{"..." * (len(text) > MAX_QUOTED)}"'
