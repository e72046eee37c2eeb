"""Take an agent through an earlier run again: hand it what each step gave then, make the edit, and let it go on."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import uuid4

from langchain_core.messages import BaseMessage, SystemMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, LLMResult

from agent_course.models.messages import as_dict, fresh
from agent_course.tracing import _edits
from agent_course.tracing._edits import Edit, EditError
from agent_course.tracing._record import Record
from agent_course.tracing._recorder import EDITED, REUSED, Recorder
from agent_course.tracing._steps import ModelCall, Step, ToolCall, each_step

_STAND_INS = ("_Exception", "invalid_tool")  # AgentExecutor's own, which only return a message.
_OPENING = 200


class Prompt(NamedTuple):
    """A system prompt that replaces an agent's own, and a call of that agent to know it by."""

    was: Any
    now: str
    call: ModelCall

    def fits(self, messages: Sequence[BaseMessage], tools: Any, recorder: Recorder) -> bool:
        first = recorder.clean.data(as_dict(messages[0]))
        if self.was is not None or first["role"] in ("system", "developer"):
            return first["role"] in ("system", "developer") and first["content"] == self.was
        asked = next(each.content for each in self.call.messages if each.role != "system")
        same_start = str(first["content"])[:_OPENING] == str(asked)[:_OPENING]
        return same_start or (bool(tools) and recorder.clean.data(tools) == self.call.tools)


def prompts_in(calls: Sequence[ModelCall]) -> list[Prompt]:
    edited = (call for call in calls if "system_prompt" in call.edited)
    return [Prompt(call.edited["system_prompt"], _edits.current(call, "system_prompt") or "", call) for call in edited]


class Rerun:
    """patches/rerun.py asks it about each call and node. A list of one value means "do not run: use this"."""

    recorder: Recorder

    def __init__(self, old: Record, edit: Edit | None, prompts: Sequence[Prompt], skips_nodes: bool) -> None:
        self._old, self._edit, self._prompts = old, edit, list(prompts)
        self._anchor = _anchor(old, edit, skips_nodes) if edit else None  # Where the edit goes in.
        self.reached = self._anchor is None
        self.strayed = ""
        self._around = [step for step in each_step(old.steps) if any(s is self._anchor for s in each_step(step.steps))]
        self._left = self._reusable(skips_nodes) if self._anchor else []
        self._askers: dict[int, int] = {}
        if self._anchor:
            start = self._anchor.started or 0
            self._prompts += prompts_in([call for call in old.model_calls if (call.started or 0) <= start])

    def _reusable(self, skips_nodes: bool) -> list[Step]:
        """The anchor, the tools that hold it, and every step that cannot depend on it, in the order of time."""
        assert self._anchor and self._edit
        anchor, step = self._anchor, self._edit.step
        turns = [node._place[::2] for node in (*self._around, anchor) if node.kind == "node" and node._place]
        was_asked = step.kind == "tool" and (step.asked_by is not None or step.id)  # Not made by the graph's own code.
        together = [c for c in self._old.tool_calls if was_asked and c is not step and c.asked_by == step.asked_by]
        together = [call for call in together if call.asked_by is not None or call.id]

        def search(steps: list[Step], is_free: bool) -> list[Step]:
            found = []
            for each in steps:
                is_sibling = each in together
                is_earlier = each.started is not None and each.started < (anchor.started or 0) + anchor.seconds
                if each is anchor or each in self._around:
                    found += [each] if each is anchor or each.kind == "tool" else []
                    found += search(each.steps, False) if each is not anchor or each.kind == "node" else []
                    continue
                free = is_free or is_earlier or is_sibling or (each.kind == "node" and each._place[::2] in turns)
                if free and _is_finished(each) and (each.kind != "node" or skips_nodes):
                    found.append(each)
                if each.kind == "node":
                    found += search(each.steps, free)
            return found

        return sorted(search(self._old.steps, False), key=lambda each: each.started or 0)

    def _take(self, old: Step) -> None:
        self.reached = self.reached or old is self._anchor
        if old not in self._around:
            gone = {old, *each_step(old.steps)}
            self._left = [step for step in self._left if step not in gone]
        else:
            self._left.remove(old)

    def _check_may_run(self, what: str) -> None:
        """Before the edit, a call that the earlier run lacks might repeat a side effect."""
        if not self.reached:
            self.strayed = self.strayed or what
        if self.strayed:
            raise EditError(f"The agent did not repeat the earlier run: {self.strayed}.")

    # Models

    def model(self, messages: list[BaseMessage], parent: Any) -> list[Any]:
        with self.recorder.lock:
            calls = [step for step in self._left if isinstance(step, ModelCall)]
            sent = self.recorder.clean.data([as_dict(message) for message in messages]) if calls else None
            old = next((call for call in calls if call.messages == sent), None)
            if (old := old or (calls[0] if calls and not self.reached else None)) is None or self.strayed:
                self._check_may_run("it made one more model call")
                return []
            self._take(old)
            edit = self._edit if old is self._anchor else None
            if edit and edit.field == "system_prompt":
                self._prompts.append(Prompt(edit.marks["system_prompt"], edit.value, old))
                return []
            reply, name, marks = _edits.reply_of(old), old.name, old.edited
            if edit and edit.field == "reply":
                reply, name, marks = _edits.written(edit.value, old, len(messages)), _edits.AUTHOR, edit.marks
            elif edit:
                reply, marks = _edits.with_arguments(reply, edit.step, edit.value), {"reply": None} | marks
            ids = {"run_id": uuid4(), "parent_run_id": parent}
            metadata = {"course_model": name, "langgraph_node": old.node, EDITED: marks, REUSED: name == old.name}
            self.recorder.on_chat_model_start({}, [messages], metadata=metadata, **ids)
            self.recorder.on_llm_end(LLMResult(generations=[[ChatGeneration(message=reply)]]), **ids)
            new = self.recorder.model_calls[-1]
            new.messages, new.tools, new.tokens_estimated = old.messages, old.tools, old.tokens_estimated
            if new.reused:
                new.name, new.input_tokens, new.output_tokens = old.name, old.input_tokens, old.output_tokens
            self._askers[self._old.model_calls.index(old)] = len(self.recorder.model_calls) - 1
            return [reply]

    def prompted(self, messages: list[BaseMessage], tools: Any) -> tuple[list[BaseMessage], dict[str, Any]]:
        """The messages for a call that really runs, and the metadata that marks a changed system prompt."""
        for prompt in reversed(self._prompts):
            if messages and prompt.fits(messages, tools, self.recorder):
                system = [SystemMessage(prompt.now)] if prompt.now else []
                return [*system, *messages[prompt.was is not None :]], {EDITED: {"system_prompt": prompt.was}}
        return messages, {}

    # Tools

    def tool(self, name: str, given: Any, call_id: str | None, parent: Any) -> list[Any]:
        if name in _STAND_INS:
            return []
        with self.recorder.lock:
            calls = [step for step in self._left if isinstance(step, ToolCall) and self._is_same(step, name, given)]
            if not calls or self.strayed:
                self._check_may_run(f"it called {name} in another way")
                return []
            self._take(old := min(calls, key=lambda call: call.id != call_id))
            if old in self._around:
                return []
            edit = self._edit if old is self._anchor else None
            if edit and edit.field == "arguments":
                return []
            ids = {"run_id": uuid4(), "parent_run_id": parent}
            metadata = {"langgraph_node": old.node, EDITED: edit.marks if edit else old.edited, REUSED: not edit}
            inputs = old.arguments if isinstance(given, dict) else None
            self.recorder.on_tool_start(
                {"name": name}, str(inputs or given), inputs=inputs, tool_call_id=call_id, metadata=metadata, **ids
            )
            if not edit:
                self._adopt(old, self.recorder.step_of(ids["run_id"]), True)
            if edit:
                output = _result(edit.value, name, call_id)
            elif not old._raw:
                output = _result(old.result, name, call_id, failed=not old.ok)
            elif isinstance(output := fresh(old._raw[0]), BaseException):
                self.recorder.on_tool_error(output, **ids)
                raise output
            self.recorder.on_tool_end(output, **ids)
            return [output]

    def given(self, name: str, given: Any) -> Any:
        """The input for a tool that really runs. It changes only where the graph's own code made the edited call."""
        edit, old = self._edit, self._anchor
        is_due = edit and edit.field == "arguments" and isinstance(old, ToolCall) and old not in self._left
        if not (edit and is_due and self._is_same(edit.step, name, given)):
            return given
        self._anchor = None
        return edit.value if isinstance(given, dict) else edit.value.get("input", edit.value)

    def _is_same(self, old: ToolCall, name: str, given: Any) -> bool:
        arguments = given if isinstance(given, dict) else {"input": given}  # It may hold injected ones too.
        wanted = {key: arguments.get(key) for key in old.arguments}
        return old.name == name and self.recorder.clean.data(wanted) == old.arguments

    # Nodes

    def node(self, run_id: Any) -> list[Any]:
        with self.recorder.lock:
            new = self.recorder.step_of(run_id)
            if not (
                old := next((each for each in self._left if each._place == new._place and each.kind == "node"), None)
            ):
                return []
            self._take(old)
            new.reused = True
            self._adopt(old, new, False)
            if old is not self._anchor or not (edit := self._edit):
                return [fresh(old._raw[0])]

            def edited(message: BaseMessage) -> BaseMessage:
                is_own = isinstance(message, ToolMessage) and message.tool_call_id == edit.step.id
                return _result(edit.value, edit.step.name, edit.step.id) if is_own else message

            return [fresh(old._raw[0], edited)]

    def _adopt(self, old: Step, new: Step, whole: bool) -> None:
        for inner in old.steps:
            self.recorder.adopt(inner, new, self._askers, self._old.model_calls, whole)

    def mark(self, run: Record) -> None:
        """Mark the tool calls whose edit went in elsewhere: in the reply that asked, or in a node's output."""
        marks = [(call, call.edited) for call in self._old.tool_calls if call.edited]
        for old, edited in [*marks, *([(self._edit.step, self._edit.marks)] if self._edit else [])]:
            if not isinstance(old, ToolCall) or (old.asked_by is not None and old.asked_by not in self._askers):
                continue
            asker = None if old.asked_by is None else self._askers[old.asked_by]
            if asker is not None and not run.model_calls[asker].reused:
                continue
            then, now = (
                [c for c in r.tool_calls if c.asked_by == by] for r, by in [(self._old, old.asked_by), (run, asker)]
            )
            for new in now[then.index(old) :][:1]:
                is_target = self._edit is not None and old is self._edit.step
                holds = {
                    f: was for f, was in edited.items() if f == "arguments" or is_target or new.result == old.result
                }
                new.edited = holds if new.name == old.name else new.edited


def _anchor(old: Record, edit: Edit, skips_nodes: bool) -> Step | None:
    """None for a call that was asked for before a pause: its new arguments go into the thread."""
    step = edit.step
    if edit.field == "arguments" and step.asked_by is not None:
        return old.model_calls[step.asked_by]
    if edit.field == "arguments" and step.id and old.question.startswith("(resumed"):
        return None
    if step.started is not None and step.error != "There is no such tool.":
        return step
    if edit.field == "result" and skips_nodes and (node := _edits.settling_node(old.steps, step)):
        return node
    raise EditError("No LangChain tool ran for this call, so its result cannot be replaced. Change the model's reply.")


def _is_finished(step: Step) -> bool:
    if isinstance(step, ToolCall):
        return step.started is not None and step.status != "not_run"
    return step.reply is not None if isinstance(step, ModelCall) else bool(step._raw)


def _result(value: Any, name: str, call_id: str | None, failed: bool = False) -> Any:
    """What a tool that returned this would hand on."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    status = "error" if failed else "success"
    return ToolMessage(text, name=name, tool_call_id=call_id, status=status) if call_id else value
