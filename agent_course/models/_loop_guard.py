"""`create_agent` allows thousands of steps, and a real model that is stuck would be paid for every one."""

import httpx2

from agent_course.models._conversation import read_conversation
from agent_course.models._transports import Exchange, Layer, _json_object, _respond
from agent_course.models.messages import LOOP_NOTICE

MAX_REPEATS = 25


class LoopGuard(Layer):
    def exchange(self, request: httpx2.Request) -> Exchange:
        body = _json_object(request.content)
        asked = read_conversation(body)
        steps = list(zip(asked.moves[::-1], asked.results[::-1], strict=False))[: min(MAX_REPEATS, asked.step - 1)]
        if not body.get("tools") or len(steps) < MAX_REPEATS or len(set(steps)) > 2:
            return (yield request)
        message = {"role": "assistant", "content": f"{LOOP_NOTICE} Its last {MAX_REPEATS} steps changed nothing."}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return _respond({"id": "loop", "created": 0, "model": body["model"], "choices": [choice]}, body)
