"""Every model in the course is a real ChatOpenAI. Only the far end changes."""

from agent_course.models._load import load_model
from agent_course.models._scripted import scripted_model

__all__ = ["load_model", "scripted_model"]
