"""The tools and agents that the lessons share. This is course material: open it and read it."""

from tool_runtime import old_names as _old_names

_old_names.install()
