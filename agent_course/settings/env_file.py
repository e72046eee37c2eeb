"""Parse or change the text of a `.env` file, and say which of its lines are wrong."""

import io
import os
import re
from difflib import get_close_matches
from pathlib import Path

from dotenv.parser import parse_stream

from tool_runtime.files import expanded

KEY = "OPENAI_API_KEY"
_NAMES = [KEY, "OPENAI_BASE_URL", "COURSE_MODEL", "COURSE_DATA", "COURSE_SCALE", "COURSE_CACHE", "COURSE_ENGINE_URL"]
_NAMES += ["COURSE_LOOKUPS", "COURSE_WIKIPEDIA_URL", "COURSE_CONTACT", "COURSE_CHAT_FILE", "COURSE_PASS_MARK"]
_NAMES += ["OLLAMA_HOST"]
_NAMES += [f"{name}_API_KEY" for name in ("ANTHROPIC", "DEEPSEEK", "GEMINI", "GOOGLE", "GROQ", "MISTRAL", "OPENROUTER")]
_FOLDERS = ("COURSE_DATA", "COURSE_CACHE")


def parse(text: str, path: Path) -> tuple[dict[str, str], list[str]]:
    """The values that are not empty, and the faults, in the text of the file at `path`."""
    values: dict[str, str] = {}
    problems = []
    for name, value, original, failed in parse_stream(io.StringIO(text, newline=None)):
        blank_lines = original.string.removesuffix(original.string.lstrip()).count("\n")
        where = f"Line {original.line + blank_lines} of {path.name}"
        if failed or (name and (value is None or not re.fullmatch(r"\w+", name, re.ASCII))):
            problems.append(f"{where} is ignored. Write it as NAME=value, such as {KEY}=sk-..., and close any quotes.")
        elif name and (value := unquoted(value or "")):
            if not value.isprintable() and (name in _NAMES or "\0" in value):
                problems.append(f"{where} is ignored: {name} holds a hidden character. Retype it without quotes.")
                continue
            if name not in _NAMES and (meant := _meant(name)):
                problems.append(f"{where} sets {name}, which the course does not read. Did you mean {meant}?")
            if name in _FOLDERS:  # Notebooks run from notebooks/, so a relative folder starts beside the file.
                value = str(path.parent / expanded(value))
            if values.get(name, value) != value:
                problems.append(f"{where} sets {name} a second time, and the last one wins. Remove one of them.")
            values[name] = value
    return values, problems


def with_values(text: str, values: dict[str, str]) -> str:
    """The text with each value on the line that set it, or on a new line at the end."""
    lines = {name: f"{name}={_quoted(value)}" for name, value in values.items()}
    parts, seen = [], set()
    for name, _, original, _ in parse_stream(io.StringIO(text, newline=None)):
        if name in lines:
            blank_lines = original.string.removesuffix(original.string.lstrip())
            parts.append(f"{blank_lines}{lines[name]}\n")
            seen.add(name)
        else:
            parts.append(original.string)
    kept = "".join(parts)
    ending = "\n" if kept and not kept.endswith("\n") else ""
    return kept + ending + "".join(f"{line}\n" for name, line in lines.items() if name not in seen)


def _quoted(value: str) -> str:
    return value if re.fullmatch(r"[\w:./@+-]*", value) else "'" + re.sub(r"['\\]", r"\\\g<0>", value) + "'"


def _meant(name: str) -> str | None:
    """The setting that a misspelt name was probably meant to be."""
    if name == "OPENAI_API_BASE" or (os.name == "nt" and name.upper() in _NAMES):
        return None
    return next(iter(get_close_matches(name.upper(), _NAMES, n=1, cutoff=0.83)), None)


def unquoted(value: str) -> str:
    """Without the curly quotes of a word processor, or the plain ones that Windows' `set` keeps."""
    value = value.strip()
    return value[1:-1].strip() if re.fullmatch("[\"'“‘].*[\"'”’]", value) else value
