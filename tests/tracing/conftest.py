import json

import httpx2
import pytest
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI


def _message(reply, turn):
    if isinstance(reply, str):
        return {"role": "assistant", "content": reply}
    calls = [
        {
            "index": n,
            "id": id[0] if id else f"call_{turn}_{n}",
            "type": "function",
            "function": {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)},
        }
        for n, (name, arguments, *id) in enumerate(reply)
    ]
    return {"role": "assistant", "content": None, "tool_calls": calls}


@pytest.fixture
def scripted():
    """Make a ChatOpenAI that gives these replies, then repeats the last.

    A reply is text, a list of (tool, arguments[, id]), or an HTTP status.
    """

    def make(*replies, model="scripted", **options):
        requests = []

        def respond(request):
            requests.append(json.loads(request.content))
            reply = replies[min(len(requests), len(replies)) - 1]
            if isinstance(reply, int):
                return httpx2.Response(reply, json={"error": {"message": "The server is down."}})
            usage = {"prompt_tokens": 10, "completion_tokens": 3, "total_tokens": 13}
            body = {"id": f"reply_{len(requests)}", "model": model, "usage": usage}
            part = "delta" if requests[-1].get("stream") else "message"
            body["choices"] = [{"index": 0, "finish_reason": "stop", part: _message(reply, len(requests))}]
            if part == "message":
                return httpx2.Response(200, json=body)
            stream = f"data: {json.dumps(body)}\n\ndata: [DONE]\n\n"
            return httpx2.Response(200, text=stream, headers={"content-type": "text/event-stream"})

        transport = httpx2.MockTransport(respond)
        return ChatOpenAI(
            model=model,
            api_key="unused",
            base_url="http://127.0.0.1/v1",
            max_retries=0,
            use_responses_api=False,
            http_client=httpx2.Client(transport=transport),
            http_async_client=httpx2.AsyncClient(transport=transport),
            **options,
        )

    return make


@pytest.fixture
def times():
    @tool
    def times(a: int, b: int) -> int:
        """Multiply two numbers."""
        return a * b

    return times


@pytest.fixture
def echo():
    @tool
    def echo(text: str) -> str:
        """Repeat the text."""
        if text == "raise":
            raise RuntimeError("The tool broke.")
        return text

    return echo
