"""Say why a request to a real model failed, and what to do next."""

import html
import json
import re
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from agent_course.models._provider import SHORTEN, TO_NO_MODEL, Provider
from agent_course.models.failure_log import note_failure
from agent_course.settings import ModelChoice, SettingsError
from agent_course.text.redaction import Redactor

MAX_QUOTED_CHARS = 300
_SPENT = ("quota", "daily", "no quota")
HOPELESS = (*_SPENT, "too large")  # Trying again at once cannot help.

# Each provider's package has exceptions of its own, but they are named alike. The first that fits any cause counts.
_BY_CLASS = {
    "context": "ContextOverflow",
    "cut off": "LengthFinishReason",
    "filtered": "ContentFilterFinishReason",
    "timeout": "Timeout",
    "stream": "IncompleteStream|RemoteProtocol|ReadError",
    "connection": "Connect|NoResponse|ProxyError",
}
_QUOTA = r"insufficient.(quota|credit|balance|funds)|billing.(hard.limit|not.active)|credit balance|spend(ing)?.limit"
_QUOTA += r"|per.?month|monthly|usage limits?\b"
_CONTEXT = r"context.(length|window|size)|prompt is too long|too many (input )?tokens|input is too long"
_NO_TOOLS = r"(not|n't) support (tool|function)|(tools?|function.call\w*)[\w' ]{0,20} (not |un)supported"
_NO_TOOLS += r"|support tool use|enable-auto-tool-choice|--jinja"
_OTHER_MODEL = "Set COURSE_MODEL in .env to a model that supports tool calling."

# A kind of failure: its cause, and the next step.
_ADVICE = {
    "key": ("did not accept your key", "Correct it in .env."),
    "denied": ("is not open to your key or network", "Check the key's permissions, or choose another COURSE_MODEL."),
    "quota": ("refused: the account's quota is spent", "Waiting will not help. Add credit on its billing page."),
    "daily": ("refused: today's quota is spent", "It comes back within a day. Until then, use another model."),
    "no quota": ("refused: your plan's quota for this model is 0", "Waiting will not help. Choose another model."),
    "too large": ("refused: this one request is over your per-minute limit", f"Waiting will not help. {SHORTEN}"),
    "rate": ("refused: you have reached its rate limit", "Wait {wait} and try again. A shared key shares its limit."),
    "retired": ("has been retired", "Name a current one in COURSE_MODEL."),
    "model": ("is not a model that the server knows", "Check the spelling in COURSE_MODEL, and your access to it."),
    "context": ("was sent more than its context can hold", SHORTEN),
    "tools": ("does not support tools", _OTHER_MODEL),
    "arguments": ("wrote a tool call with malformed arguments", "Try again, or use a stronger model."),
    "filtered": ("refused the request under its content rules", "Reword the question."),
    "request": ("refused {what}", "Remove or correct it, or set COURSE_MODEL to a model that accepts it."),
    "page": ("sent a web page in place of a reply", "Sign in to the Wi-Fi if it asks, and check {address}."),
    "address": ("sent something that is not a chat reply", "Check {address}. Most addresses end in /v1."),
    "empty": ("answered with nothing at all", "Try again. If it goes on, check {address}."),
    "memory": ("has too little free memory", "Close other programs and try again, or use a smaller model."),
    "server": ("had a fault on its server", "Try again in a minute."),
    "timeout": ("timed out", "Try again, or allow more seconds with load_model(timeout=900)."),
    "connection": ("could not be reached", "Check your connection, any proxy, and {address}."),
    "stream": ("broke off before the reply was complete", "Do not rely on the part that arrived. Try again."),
    "cut off": ("had its reply cut short by the token limit", "Raise max_tokens, or ask for less."),
}


def kind_of_reply(status: int, text: str) -> str:
    """The kind of failure in a server's error. Servers agree on little, so the words count as well as the status."""

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, text[:10_000], re.IGNORECASE))

    limited = status == 429 or says("rate.limit")
    kinds = {
        "empty": status == 200 and text.strip() in ("", "null", "{}"),
        "page": says(r"^\s*<"),
        "no quota": limited and says(r"limit:? 0\b(?!\.)"),
        "daily": limited and says(r"per.?day|daily"),
        "quota": status == 402 or says(_QUOTA) or (says("exceeded your current quota") and not says("retry")),
        "too large": limited and says("request too large"),
        "rate": limited,
        "key": status == 401 or says(r"(invalid|incorrect).api.key|api key not valid"),
        "context": status == 413 or says(_CONTEXT),
        "memory": says("more system memory|out of memory|(failed|unable) to allocate"),
        "tools": says(_NO_TOOLS),
        "arguments": says("tool_use_failed|(parse|parsing) tool call"),
        "filtered": says("content.(filter|policy)"),
        "retired": status == 410 or says(r"model.{0,100} (been|is|was) (deprecated|decommissioned|retired|shut)"),
        "model": says(r"model.{0,100}(not.found|not exist)|(unknown|invalid|valid|no such) model"),
        "denied": status == 403,
        "timeout": status in (408, 504),
        "address": status in (404, 405) or (status == 200 and not says("error")),
        "request": 400 <= status < 500,
    }
    return next((kind for kind, found in kinds.items() if found), "server")


def kind_of(error: BaseException) -> str:
    """The kind of a failed request to any provider. Empty for any other error."""
    if isinstance(error, ValidationError):  # A reply came, and did not fit the schema that was asked for.
        return ""
    causes = _causes(error)
    classes = " ".join(each.__name__ for cause in causes for each in type(cause).__mro__)
    status, body = _reply_in(causes)
    if status and "ContextOverflow" not in classes:
        text = body if isinstance(body, str) else json.dumps(body, default=str)
        return kind_of_reply(500 if status == 200 and isinstance(body, dict) and "message" in body else status, text)
    if kind := next((kind for kind, names in _BY_CLASS.items() if re.search(names, classes)), ""):
        return kind
    if re.search(r"APIError|JSONDecodeError", classes) or re.search("No generation|during streaming", str(error)):
        return "stream" if (kind := kind_of_reply(0, f"{body} {error}")) == "server" else kind
    return ""


def explain(error: BaseException, choice: ModelChoice, provider: Provider) -> None:
    """Reword a failed request's error in place. Its type, cause and traceback stay as they are."""
    if isinstance(error, SettingsError):  # One of ours, which has its words already.
        return note_failure(error)
    for each in _causes(error):  # A server may quote the key that it refuses.
        _reword(each, Redactor().hide(str(each)))
    headers = getattr(getattr(error, "response", None), "headers", {})
    if true_status := int(headers.get("x-course-status", 0)):  # The client raises only on a status that is no success.
        vars(error)["status_code"] = true_status
    if not (kind := kind_of(error)):
        return
    cause, step = _ADVICE[kind]
    body, wait = _reply_in(_causes(error))[1], headers.get("retry-after", "")
    parameter = isinstance(body, dict) and body.get("param")
    blanks = {
        "address": provider.address,
        "what": f"the parameter {_tidy(parameter)}" if parameter else "something in the request",
        "wait": f"{wait} seconds" if wait.isdigit() and wait != "0" else f"until {_tidy(wait)}" if ":" in wait else "",
    }
    blanks["wait"] = blanks["wait"] or "a minute"
    step = provider.next_steps(choice).get(kind) or step.format(**blanks)
    said = f"HTTP {true_status}, with no reply in it." if true_status else str(_causes(error)[-1]) or error
    lines = [
        f"{choice.label} {cause.format(**blanks)}.",
        f"Next: {step}" + (f" {TO_NO_MODEL}" if kind in ("key", "connection", *_SPENT) else ""),
        f"Details: {_tidy(_words(body) or said)}",
    ]
    _reword(error, "\n".join(lines))
    if kind not in ("context", "cut off", "filtered", "arguments"):  # A lesson may well show these.
        note_failure(error)
    short = [f"{type(error).__name__}: {error}", "For the full error, run: import traceback; traceback.print_last()"]
    vars(error)["_render_traceback_"] = lambda: short  # A notebook shows this in place of the traceback.


def _reword(error: BaseException, text: str) -> None:
    if str(error) != text:
        error.args = (text,)
    if str(error) != text:  # OpenRouter's errors show this attribute.
        vars(error)["message"] = text


def _causes(error: BaseException) -> list[BaseException]:
    return [error, *(_causes(error.__cause__) if error.__cause__ else [])]


def _reply_in(causes: list[BaseException]) -> tuple[int, Any]:
    """The server's status and body, wherever the provider's package has put them."""
    for error in causes:
        response = getattr(error, "response", None)
        statuses = (getattr(error, "status_code", 0), getattr(error, "code", 0), getattr(response, "status_code", 0))
        if status := next((each for each in statuses if each and isinstance(each, int)), 0):
            body = getattr(error, "body", None) or getattr(error, "details", None)
            with suppress(Exception):  # The response was not read, or is not JSON.
                body = body or getattr(response, "text", "")
                body = json.loads(body) if isinstance(body, str) else body
            return status, body or ""
    return 0, getattr(causes[0], "body", None)


def _words(body: Any) -> str:
    """The server's own message, wherever it put it."""
    if isinstance(body, list) and body:
        return _words(body[0])
    if isinstance(body, dict):
        parts = (_words(body.get(name)) for name in ("error", "message", "detail", "metadata", "raw"))
        return " ".join(filter(None, parts))
    text = str(body or "")[:50_000]
    if text.lstrip().startswith("<"):
        return html.unescape(re.sub(r"(?is)<(script|style).*?(</\1>|$)|<[^<>]*>", " ", text))
    return text


def _tidy(value: object) -> str:
    """One short, printable line. OpenAI quotes both ends of a key that it refuses."""
    text = " ".join(Redactor().hide(str(value)).split())
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= MAX_QUOTED_CHARS else f"{text[:MAX_QUOTED_CHARS]}..."
