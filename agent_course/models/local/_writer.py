"""Have the engine continue a text."""

import json
import math
from collections.abc import AsyncIterator, Callable, Sequence

from agent_course.models._transports import Body

MAX_TOKENS = 1000  # Unless max_tokens says otherwise. A small model can go round in circles.
_NAME_TOKENS = 24
_LIKELIEST = 10
SAMPLING = ("temperature", "top_p", "seed", "presence_penalty", "frequency_penalty")

Generate = Callable[[Body], AsyncIterator[Body]]  # Ollama's /api/generate


class Writer:
    """Serves one chat request, which may take several requests to the engine, and keeps its token counts."""

    def __init__(self, generate: Generate, family: str, request: Body) -> None:
        self._generate, self.family = generate, family
        # Ollama's own penalty on repeated words makes a model miscopy numbers and names.
        self._options = {"repeat_penalty": 1, **{name: request[name] for name in SAMPLING if name in request}}
        self._room = request.get("max_completion_tokens") or request.get("max_tokens") or MAX_TOKENS
        self._stop = [request["stop"]] if isinstance(request.get("stop"), str) else request.get("stop") or []
        self.tokens_read = self.tokens_written = 0
        self.cut_short = False

    async def stream(self, prompt: str, *, schema: Body | None = None, stop: Sequence[str] = ()) -> AsyncIterator[str]:
        """Free text up to a stop sequence, or JSON that follows the schema."""
        room = self._room - self.tokens_written
        self.cut_short = room <= 0
        if not self.cut_short:
            async for event in self._events(prompt, room, schema, [] if schema else [*stop, *self._stop]):
                self.cut_short = event.get("done_reason") == "length"
                if event.get("response"):
                    yield event["response"]

    async def text(self, prompt: str, *, schema: Body | None = None, stop: Sequence[str] = ()) -> str:
        return "".join([piece async for piece in self.stream(prompt, schema=schema, stop=stop)])

    async def glance(self, prompt: str, tokens: int = 2, schema: Body | None = None, stop: Sequence[str] = ()) -> str:
        """How the model would go on."""
        return "".join([event.get("response", "") async for event in self._events(prompt, tokens, schema, stop)])

    async def odds(self, prompt: str) -> dict[str, float]:
        """The likeliest next tokens, each with its probability, the likeliest first."""
        found = {}
        async for event in self._events(prompt, 1, None, (), logprobs=True, top_logprobs=_LIKELIEST):
            for token in event.get("logprobs") or []:
                found = {each["token"]: math.exp(each["logprob"]) for each in token["top_logprobs"]}
        return found

    async def choose(self, prompt: str, names: list[str]) -> str:
        """The name that the model writes next. If it writes something else, it goes again, held to the list."""
        if len(names) == 1:
            return names[0]
        if (written := (await self.glance(prompt, _NAME_TOKENS, stop=['"', "\n"])).strip()) in names:
            return written
        return json.loads(await self.glance(prompt.removesuffix('"'), MAX_TOKENS, {"enum": names}, stop=["\n"]))

    async def _events(
        self, prompt: str, most: int, schema: Body | None, stop: Sequence[str], **more: object
    ) -> AsyncIterator[Body]:
        options = {**self._options, "num_predict": most, "stop": [each for each in stop if each]}
        async for event in self._generate({"prompt": prompt, "format": schema, "options": options, **more}):
            self.tokens_read = self.tokens_read or event.get("prompt_eval_count", 0)
            self.tokens_written += event.get("eval_count", 0)
            yield event
