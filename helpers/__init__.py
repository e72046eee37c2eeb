"""The tools and agents that the lessons share. This is course material: open it and read it."""
