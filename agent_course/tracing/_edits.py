"""One change to one step of a run: checked, and turned into the messages that LangChain expects."""

import json
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, convert_to_messages

from agent_course.models.messages import fresh, messages_in, requests_in, written_reply
from agent_course.text import opening
from agent_course.tracing._record import Record
from agent_course.tracing._steps import Message, ModelCall, Step, ToolCall, each_step
from tool_runtime.errors import Explained

AUTHOR = "an edit (written by hand, not by a model)"
MAX_EDIT_CHARS = 200_000
FIELDS = {"tool": ("result", "arguments"), "model": ("reply", "system_prompt")}


class EditError(Explained, ValueError):
    """An edit cannot be made. The message gives the cause and the fix."""


@dataclass(frozen=True)
class Edit:
    step: Any
    field: str
    value: Any

    @property
    def marks(self) -> dict[str, Any]:
        """For the new step's `edited`. After a second edit, it still holds what the step was at first."""
        kept = {} if self.field in ("arguments", "system_prompt") else self.step.edited
        was = self.step.edited.get(self.field, current(self.step, self.field))
        return kept | {self.field: was}


def checked_edit(run: Record, step: Any, change: dict[str, Any]) -> Edit:
    if run.stopped == "running":
        raise EditError("This run is still going. Edit it after the `with trace()` block.")
    if not isinstance(step, ModelCall | ToolCall):
        raise EditError(
            f"what_if needs a step first, such as run.tool_calls[0] or run.model_calls[0], not {type(step).__name__}."
        )
    if step not in (*run.model_calls, *run.tool_calls):
        raise EditError("That step belongs to another run. Take it from this run's .tool_calls or .model_calls.")
    if len(change) != 1 or not change.keys() <= {*FIELDS[step.kind]}:
        given = " and ".join(f"{name}=" for name in change) or "nothing"
        raise EditError(
            f"what_if changes one thing, and was given {given} for a {step.kind} call. Give a tool call result= or "
            "arguments=, or give a model call reply= or system_prompt=."
        )
    ((field, value),) = change.items()
    try:
        size = len(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError, RecursionError):
        raise EditError(f"{field}= takes text, or plain data such as numbers, lists and dicts.") from None
    if size > MAX_EDIT_CHARS:
        raise EditError(f"{field}= is over the limit of {MAX_EDIT_CHARS:,} characters. Shorten it.")
    return Edit(step, field, _checked_value(run, step, field, json.loads(json.dumps(value))))


def _checked_value(run: Record, step: Any, field: str, value: Any) -> Any:
    if field == "reply":
        try:
            value = written_reply(value, "reply=")
        except ValueError as error:
            raise EditError(str(error)) from None
        if not isinstance(value, str) and not step.tools:
            raise EditError(
                "This model call was offered no tools, so its reply is text. For a classic agent, write the Action and "
                "the Action Input as its prompt asks."
            )
    elif field == "system_prompt" and not isinstance(value, str):
        raise EditError(f"system_prompt= takes text, not {type(value).__name__}.")
    elif field == "result":
        if value is None:
            raise EditError('result= cannot be None. For an empty result, write result="".')
        if step.status == "not_run":
            raise EditError("This call never ran, so it has no result to change. Change its arguments, or the reply.")
    elif field == "arguments":
        if not isinstance(value, dict):
            example = opening(json.dumps(step.arguments, ensure_ascii=False), 120)
            raise EditError(f"arguments= takes a dict with every argument, such as {example}.")
        if is_text_call(run, step) and [*step.arguments] == ["input"] != [*value]:
            raise EditError('A classic agent passes its tool one string. Write arguments={"input": "..."}.')
    return value


def is_text_call(run: Record, call: ToolCall) -> bool:
    """Was it asked for in a reply's text, as a classic agent does?"""
    return call.asked_by is not None and not (run.model_calls[call.asked_by].reply or Message()).tool_calls


def current(step: Any, field: str) -> Any:
    """What a step has now, in the form that an edit takes."""
    if field == "system_prompt":
        return next((each.content for each in step.messages[:1] if each.role in ("system", "developer")), None)
    if field == "reply":
        reply = step.reply or Message(content="")
        return [{"name": call["name"], "args": call["arguments"]} for call in reply.tool_calls] or reply.content
    return getattr(step, field)


def described(run: Record) -> list[str]:
    """A sentence on each edit in a run. A system prompt is named where it first applies."""
    sentences, prompts = [], []
    for step in (each for each in each_step(run.steps) if isinstance(each, ModelCall | ToolCall)):
        for field, was in step.edited.items():
            if isinstance(step, ToolCall):
                what = f"The {field} of tool call {run.tool_calls.index(step) + 1} ({opening(step.name, 60)})"
            elif field == "system_prompt":
                if (was, current(step, field)) in prompts:
                    continue
                prompts.append((was, current(step, field)))
                what = f"The system prompt, from model call {run.model_calls.index(step) + 1} on,"
            elif was is None:  # The reply only carries a tool call's new arguments.
                continue
            else:
                what = f"The reply of model call {run.model_calls.index(step) + 1}"
            before = "none" if was is None else opening(json.dumps(was, ensure_ascii=False), 100)
            sentences.append(f"{what} {'were' if field == 'arguments' else 'was'} edited by hand. Before: {before}")
    return sentences


def as_messages(messages: list[Message]) -> list[Any]:
    return [
        reply_message(each) if each.role == "assistant" else convert_to_messages([{**each}])[0] for each in messages
    ]


def reply_of(call: ModelCall) -> Any:
    """The reply as the agent got it, or as near as a saved run can tell."""
    return fresh(call._raw[0]) if call._raw else reply_message(call.reply or Message(content=""))


def reply_message(reply: Message) -> AIMessage:
    calls = [{"id": call["id"], "name": call["name"], "args": call["arguments"]} for call in reply.tool_calls]
    return AIMessage(
        reply.content,
        tool_calls=[call for call in calls if isinstance(call["args"], dict)],
        invalid_tool_calls=[call for call in calls if not isinstance(call["args"], dict)],
        additional_kwargs={name: reply[name] for name in ("function_call", "refusal") if name in reply},
    )


def written(reply: str | list[dict[str, str]], old: ModelCall, number: int) -> AIMessage:
    """The message for a reply that a person wrote."""
    if not isinstance(reply, str):
        calls = [
            {"id": f"call_edit_{number}_{n}", "name": call["name"], "arguments": _object(call["arguments"])}
            for n, call in enumerate(reply, 1)
        ]
        return reply_message(Message(content="", tool_calls=calls))
    message = AIMessage(reply)
    if "parsed" in reply_of(old).additional_kwargs:  # with_structured_output reads this, not the text.
        message.additional_kwargs["parsed"] = _object(reply)
    return message


def _object(text: str) -> Any:
    try:
        return value if isinstance(value := json.loads(text), dict) else text
    except ValueError:
        return text


def with_arguments(message: Any, call: ToolCall, arguments: dict[str, Any]) -> Any:
    """The reply that asked for a call, now asking with other arguments. So approval and later prompts see those."""
    if not (requests := requests_in(message)):
        return AIMessage(_reworded(message.text, call, arguments))
    own = min(requests, key=lambda each: (each["id"] != call.id, each["arguments"] != call.arguments))
    own["arguments"] = arguments
    extras = {name: value for name, value in message.additional_kwargs.items() if name != "tool_calls"}
    content = message.content
    if isinstance(content, list):  # Some providers have each call in the content too, with its old arguments.
        content = [part for part in content if not (isinstance(part, dict) and part.get("name"))]
    asking = reply_message(Message(content=content, tool_calls=requests))
    return asking.model_copy(update={"id": message.id, "additional_kwargs": extras})


def _reworded(text: str, call: ToolCall, arguments: dict[str, Any]) -> str:
    """A classic agent's request, in either of its forms: lines, or a JSON blob."""
    value = arguments["input"] if [*arguments] == ["input"] else arguments
    if '"action_input"' in text:
        blob = json.dumps({"action": call.name, "action_input": value}, ensure_ascii=False, indent=2)
        return f"{text.partition('```')[0] if '```' in text else ''}```\n{blob}\n```"
    before, label, _ = text.partition("Action Input:")
    if not label:
        raise EditError(
            "The arguments cannot be found in the reply that asked for this call. Change that reply instead."
        )
    return f"{before}{label} {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"


def settling_node(steps: list[Step], call: ToolCall) -> Step | None:
    """The node that answered a call without any LangChain tool, as a hand-built graph may."""
    nodes = (step for step in each_step(steps) if step.kind == "node" and not any(s.kind == "node" for s in step.steps))
    answers = (n for n in nodes for m in messages_in(n._raw) if getattr(m, "tool_call_id", None) == (call.id or ""))
    return next(answers, None)
