"""Wikipedia and search can answer from offline samples. The code is in tool_runtime, since helpers needs it too."""

from tool_runtime.lookups import install, mode

__all__ = ["install", "mode"]
