"""What the planner works on, whichever format the request came in."""

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str = "string"  # A JSON Schema type.
    description: str = ""
    required: bool = True
    options: tuple[Any, ...] = ()
    item_kind: str = "string"
    fields: tuple["Parameter", ...] = ()


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: tuple[Parameter, ...]


@dataclass(frozen=True)
class Call:
    """A tool call. Two calls are equal when they ask for the same thing, whatever came back."""

    name: str
    arguments: Json
    result: str = field(default="", compare=False)

    @property
    def failed(self) -> bool:
        return self.result.lstrip().startswith("Error")


@dataclass
class Memory:
    """What "that", "her" and "there" point back to."""

    number: str | None = None
    person: str | None = None
    thing: str | None = None
    tool: str | None = None


def parameters_of(schema: Json, root: Json | None = None, depth: int = 0) -> tuple[Parameter, ...]:
    """The properties of a JSON Schema, with references and optional types resolved."""
    root = root or schema
    found = []
    for name, declared in (schema.get("properties") or {}).items():
        spec = _resolve(declared, root)
        item = _resolve(spec.get("items"), root)
        nullable = isinstance(declared, dict) and {"type": "null"} in declared.get("anyOf", [])
        found.append(
            Parameter(
                name,
                _kind(spec),
                str(spec.get("description", "")),
                name in schema.get("required", ()) and not nullable,
                tuple(spec.get("enum") or item.get("enum") or ()),
                _kind(item),
                parameters_of(spec, root, depth + 1) if depth < 3 else (),
            )
        )
    return tuple(found)


def _resolve(spec: Any, root: Json) -> Json:
    if not isinstance(spec, dict):
        return {}
    choices = [choice for choice in spec.get("anyOf") or spec.get("allOf") or [] if choice != {"type": "null"}]
    spec = {**choices[0], **spec} if choices else spec
    return {**root.get("$defs", {}).get(spec.get("$ref", "").rpartition("/")[2], {}), **spec}


def _kind(spec: Json) -> str:
    kind = spec.get("type", "string")
    return kind if isinstance(kind, str) else kind[0]
