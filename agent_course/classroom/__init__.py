"""Exercise checks, running notebooks and the doctor. Internal: use `agent_course.check` and the command line."""
