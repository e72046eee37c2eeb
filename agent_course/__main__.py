"""`python -m agent_course` is the same as `agent-course`."""

from agent_course.cli import main

if __name__ == "__main__":
    main()
