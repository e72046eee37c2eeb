"""The tools and agents that the lessons share. This is course material: open it, read it and change it.

After a change, restart the notebook's kernel.
"""

from tool_runtime.paths import prefer_own_helpers as _prefer_own_helpers

_prefer_own_helpers(__file__)
