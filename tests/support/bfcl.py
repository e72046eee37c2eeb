"""Score the practice model on BFCL's "multiple" set, where one of two to four tools is right."""

import json
from collections import Counter

from agent_course.practice import complete

TYPES = {"dict": "object", "float": "number", "tuple": "array"}


def as_openai(value):
    if not isinstance(value, dict):
        return value
    return {k: TYPES.get(v, v) if k == "type" and isinstance(v, str) else as_openai(v) for k, v in value.items()}


def choose(question, functions):
    """The tool that the model picks, and its arguments: None where it names the tool and asks for them."""
    names = {f["name"].replace(".", "_"): f["name"] for f in functions}
    tools = [
        {"type": "function", "function": {**as_openai(f), "name": n}} for n, f in zip(names, functions, strict=True)
    ]
    message = complete({"messages": [{"role": "user", "content": question}], "tools": tools})["choices"][0]["message"]
    for call in message.get("tool_calls", []):
        return names[call["function"]["name"]], json.loads(call["function"]["arguments"])
    return next((name for sent, name in names.items() if f"`{sent}`" in message["content"]), None), None


def score(path):
    counts = Counter()
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        name, arguments = choose(row["question"], row["functions"])
        right, accepted = name == row["expected_name"], row["expected_arguments"]
        counts["questions"] += 1
        counts["right tool"] += right
        if right and arguments is not None:
            counts["right tool, called"] += 1
            counts["right tool and arguments"] += all(
                arguments.get(k, "") in accepted.get(k, []) for k in {*accepted, *arguments}
            )
        name, arguments = choose(row["question"], [f for f in row["functions"] if f["name"] != row["expected_name"]])
        counts["right tool removed: names no tool"] += name is None
        counts["right tool removed: calls no tool"] += arguments is None
    return counts


if __name__ == "__main__":
    from tests.support.outside import OUTSIDE

    for measure, count in score(OUTSIDE / "bfcl/multiple.jsonl").items():
        print(f"{count:4} {measure}")
