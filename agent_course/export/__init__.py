"""Turn a student's agent into a project of its own."""

from agent_course.export._project_files import Project

__all__ = ["Project"]
