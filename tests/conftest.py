"""Every test runs without the developer's settings, and cannot reach past this computer."""

import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

import pytest

from tests.support import network_guard

SETTINGS = ("OPENAI_", "COURSE_", "_COURSE_", "LANGSMITH_", "LANGCHAIN_", "OLLAMA_")
SETTINGS += ("ANTHROPIC_", "DEEPSEEK_", "GEMINI_", "GOOGLE_", "GROQ_", "MISTRAL_", "OPENROUTER_")


def pytest_configure():
    """Before collection, so that imports, wider fixtures and child processes are covered too."""
    for name in [name for name in os.environ if name.upper().startswith(SETTINGS)]:
        del os.environ[name]
    os.environ["COURSE_ENV_FILE"] = ""
    os.environ["COURSE_CACHE"] = str(Path(tempfile.gettempdir(), f"no-cache-{uuid4().hex}"))  # Not the developer's.
    network_guard.install()
    # ddgs has a native client that the guard cannot see. A test of live search supplies its own server.
    from ddgs.engines.duckduckgo import Duckduckgo

    Duckduckgo.search_url = "no-server-was-given"


@pytest.fixture(autouse=True)
def _seeded(request):
    """Each test's exercise checks draw the same values on every run."""
    from agent_course.exercises import draw

    draw.seed(request.node.nodeid)


@pytest.fixture(autouse=True)
def _isolated(request):
    with patch.dict(os.environ):
        if not request.node.get_closest_marker("slow"):
            # A proxy on loopback would carry a request past the guard. Slow tests may need one to install packages.
            for name in [name for name in os.environ if name.lower() in ("http_proxy", "https_proxy", "all_proxy")]:
                del os.environ[name]
        yield
    if lookups := sys.modules.get("tool_runtime.lookups._mode"):
        lookups.default = "offline"  # setup() with a live model would leave the next test's look-ups live
    if providers := sys.modules.get("agent_course.models.providers"):
        providers.set_default("practice")
    # Tools turn exceptions into messages, so a blocked attempt has to fail the test here as well.
    attempts = network_guard.take_attempts()
    assert not attempts, f"The test tried to reach {attempts}"
