"""What a cell shows: the banner, live steps, and errors with their advice."""
