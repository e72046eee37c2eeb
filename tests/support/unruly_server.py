"""Loopback models that no lesson was written for."""

import json
from itertools import count

from tests.support.failing_server import completion
from tests.support.strict_server import StrictServer

MANNERS = ("idle", "malformed")
PROSE = "What a lovely question! I would say that it depends."


class UnrulyServer(StrictServer):
    """As strict about requests as its parent. It replies with nothing and prose in turn, or with three bad calls."""

    def __init__(self, manner):
        super().__init__()
        self._manner, self._ids = manner, count()

    def _completion(self, request):
        if self._manner != "malformed":
            return completion(PROSE if next(self._ids) % 2 else "")
        turn = len(json.dumps(request["messages"][:1])) % 3
        if not request.get("tools"):
            return completion(["Action: fly\nAction Input: {", '{"name": ', "```text\n6 !\n```"][turn])
        if sum(message["role"] == "tool" for message in request["messages"]) >= 3:  # create_agent has no step limit.
            return completion(PROSE)
        name = request["tools"][0]["function"]["name"]
        name, arguments = [(name, '{"a": '), (name, '{"no such argument": []}'), ("fly", "{}")][turn]
        call = {"id": f"call_{next(self._ids)}", "type": "function", "function": {"name": name, "arguments": arguments}}
        return completion(None, "tool_calls", tool_calls=[call])
