"""The reply a tool gives when a model sends it the wrong arguments."""

from typing import Any


def explain_arguments(error: Any) -> str:
    """Turn pydantic's ValidationError into one line. Set it as a tool's `handle_validation_error`."""
    problems = "; ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())
    return f"Error: invalid arguments ({problems}). Correct them and call the tool again."
