"""What the planner knows of a tool: only what its name, description and schema say."""

import re
from dataclasses import dataclass, field
from typing import Any

from agent_course.practice._words import english, spaced, stems

Json = dict[str, Any]

_VAGUE = ("__arg1", "text", "input", "tool_input", "query", "q", "s", "x", "_", "args", "self")
_PERSON = r"\b(person|people|student|pupil|user|customer|employee|friend|partner|author|player|first name)s?\b"
_TAKES_A_NAME = r"(input|pass)\b(?![^.]*\b(question|query))[^.]*\bname"
_WANTS = {  # What a string parameter wants, by the words that describe it. The first match wins.
    "nothing": r"empty string|no input|ignored|unused",
    "code": r"\b(python|repl|source code)\b",
    "expression": r"\b(expression|arithmetic|math|maths|calculat\w+)\b",
    "sql": r"\bsql\b",
    "statement": r"\b(body|letter|draft)\b",
    "question": r"\b(query|question|request|task|keywords?|topic|search terms?)\b",
    "address": r"\b(e-?mail|url)\b",
    "date": r"^(\w+ )?(date|day)\b|yyyy",
    "text": r"^(\w+ )?(text|sentence|phrase|word|message|string|note)\b",
}


@dataclass(frozen=True)
class Call:
    """A tool call. Two calls are equal when they ask for the same thing, whatever came back."""

    name: str
    arguments: Json
    result: str = field(default="", compare=False)

    @property
    def failed(self) -> bool:
        return self.result.lstrip().startswith("Error:")


class Tool:
    """A tool, or the shape of a JSON reply. `title` and `purpose` are the stems of its name and description."""

    def __init__(self, name: str, description: str, schema: Json, definitions: Json | None = None) -> None:
        self.name, self.description = name, description
        self.about = english(f"{description} {spaced(name)}")
        self.searches = any(re.match(r"(?i)\s*(search|retriev)", text) for text in (description, *spaced(name).split()))
        self.definitions = schema.get("$defs", {}) if definitions is None else definitions
        self.properties, required = schema.get("properties") or {}, schema.get("required", ())
        self.parameters = [Parameter(self, key, spec, key in required) for key, spec in self.properties.items()]
        self.wants = {p.wants for p in self.parameters if p.required}
        first, *others = [p.name for p in self.parameters if p.required] or [""]
        asks = self.searches or re.search("query|question", f"{first} {self.about}")
        self.query = first if asks and not others and self.wants == {"question"} else ""  # The parameter's name.
        self.title = set(stems(spaced(name)))
        self.purpose = set(stems(re.sub(r"(?i)\b(not|never|don['’]t|cannot|não)\b[^.;\n]*", "", description)))
        self.details = {word for p in self.parameters for word in p.title | p.purpose}
        self.words = self.title | self.purpose


class Parameter:
    """`wants` is a key of _WANTS, or "person", "name", "option" or a JSON type. With `many`, it is a list of those."""

    def __init__(self, tool: Tool, name: str, declared: Any, required: bool) -> None:
        outer = _resolve(declared, tool.definitions)
        self.name, self.description = name, str(outer.get("description", ""))
        self.many, self.required = outer["type"] == "array", required and {"type": "null"} not in outer.get("anyOf", [])
        self.schema = _resolve(outer.get("items"), tool.definitions) if self.many else outer
        self.options = self.schema.get("enum") or []
        self.title = set(stems(spaced(name)))
        self.purpose = set(stems(spaced(f"{self.description} {self.options}")))
        kind = "option" if self.options else self.schema["type"].replace("integer", "number")
        self.wants = self._kind_of_string(tool) if kind == "string" else kind
        examples = re.search(r"(?:such as|e\.g\.|for example|one of|like),? ([^.]+)", self.description)
        if examples and self.wants == "name":  # Lower-case examples ("such as a, b or c") serve as options.
            self.options = [item.strip(" '\"()") for item in re.split(r",| or ", examples[1]) if item.islower()]

    def _kind_of_string(self, tool: Tool) -> str:
        about, alone = tool.about, len(tool.properties) == 1
        own = english(f"{spaced(self.name)} {self.description}")
        person = "person" if re.search(_PERSON, about if own in ("name", "names") else own) else "name"
        if self.name in _VAGUE:  # The name says nothing, so the tool's description has to.
            whole = f"{english(self.description)} {about}"
            if re.search(_TAKES_A_NAME, whole):
                return "person" if re.search(_PERSON, whole) else "name"
            kind = _first(
                whole, "sql" if tool.searches else "nothing code expression sql"
            )  # Notes on maths are no sum.
            return kind or ("text" if self.name in ("text", "s") and not tool.searches else "question")
        told = not re.search(f"{_PERSON}|name|city|place", own) and _first(about, "code date" if alone else "date")
        return _first(self.name, "question") or _first(own, " ".join(_WANTS)) or told or person


def _first(text: str, kinds: str) -> str | None:
    return next((kind for kind in kinds.split() if re.search(_WANTS[kind], text)), None)


def _resolve(spec: Any, definitions: Json) -> Json:
    """A schema with its reference followed, and the first of its types."""
    spec = spec if isinstance(spec, dict) else {}
    inner = [*(spec.get("anyOf") or spec.get("allOf") or []), definitions.get(spec.get("$ref", "").rpartition("/")[2])]
    spec = next((_resolve(each, definitions) for each in inner if each and each != {"type": "null"}), {}) | spec
    kinds = spec["type"] if isinstance(spec.get("type"), list) else [spec.get("type", "string")]
    return spec | {"type": next((kind for kind in kinds if kind != "null"), "null")}
