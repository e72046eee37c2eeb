"""JSON output: copy values from the request into the fields of a schema."""

import re
from typing import Any

from agent_course.practice._arithmetic import NUMBER
from agent_course.practice._fill import fill, read
from agent_course.practice._plan import MAX_QUESTION
from agent_course.practice._records import Json, Memory, Parameter, Tool
from agent_course.practice._words import spaced, stems


def extract(shape: Tool, text: str) -> tuple[Json, list[str]]:
    """The fields found in the text, and the required ones that it lacks."""
    text = text[-MAX_QUESTION:]
    ordinary = frozenset(stems(" ".join(f"{spaced(p.name)} {p.description}" for p in shape.parameters)))
    values: Json = {}
    for parameter in shape.parameters:
        if parameter.fields:
            inner, lacking = extract(Tool(parameter.name, "", parameter.fields), text)
            values |= {} if lacking else {parameter.name: inner}
        elif (value := _labelled(parameter, text)) is not None:
            values[parameter.name] = value
    rest = Tool(shape.name, shape.description, tuple(p for p in shape.parameters if p.name not in values))
    calls, missing = fill(rest, read(text, ordinary, Memory()))
    return {**values, **calls[0]}, missing


def _labelled(parameter: Parameter, text: str) -> Any:
    """The value that follows the field's own name, as in `year: 2020` or `"year": 2020`."""
    wanted = set(stems(spaced(parameter.name)))
    for label, value in re.findall(
        r"""(?=\b([^\W\d][\w ]{0,40})["']?: *(\[[^]\n]*\]|\{[^}\n]*\}|"[^"\n]*"|[^\n]+))""", text
    ):
        if not wanted or set(stems(spaced(label))) != wanted:
            continue
        if parameter.kind == "object":
            pairs = re.findall(rf"""([^\W\d][\w ]*?)["':]* ({NUMBER})""", value)
            return {key: float(number) for key, number in pairs} or None
        items = (
            [item.strip(" \"'") for item in re.split("[,;]", value.strip("[]."))]
            if parameter.kind == "array"
            else [value.strip(' "')]
        )
        if {parameter.kind, parameter.item_kind} & {"number", "integer"}:
            items = [float(n) if "." in n or "e" in n else int(n) for n in re.findall(f"-?{NUMBER}", value)]
        elif parameter.kind == "boolean":
            return value.lower().startswith(("true", "yes"))
        items = [item for item in items if not parameter.options or item in parameter.options]
        return items if parameter.kind == "array" else next(iter(items), None)
    return None
