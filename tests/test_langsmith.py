"""A variable left from another course must not upload pupils' marks."""

import os
import subprocess
import sys

import pytest

from tests.support.strict_server import LoopbackServer

ASK = """
from langchain_core.tracers.langchain import wait_for_all_tracers
from agent_course import load_model, setup
setup()
load_model().invoke("Ana has 4 in physics")
wait_for_all_tracers()
"""


@pytest.mark.parametrize("in_the_file", [False, True])
def test_only_the_courses_own_file_turns_uploads_on_and_the_banner_and_doctor_say_so(tmp_path, in_the_file):
    (tmp_path / ".env").write_text("LANGSMITH_TRACING=true" if in_the_file else "")
    uploads = []
    with LoopbackServer(lambda *request: uploads.append(request) or (200, "application/json", "{}")) as langsmith:
        os.environ.update(COURSE_ENV_FILE=str(tmp_path / ".env"), LANGSMITH_TRACING="true")
        os.environ.update(LANGSMITH_ENDPOINT=langsmith.url, LANGSMITH_API_KEY="not-a-key")
        for command in (["-c", ASK], ["-m", "agent_course", "doctor"]):
            shown = subprocess.run([sys.executable, *command], capture_output=True, text=True).stdout
            assert "LangSmith" in shown and ("switched that off" in " ".join(shown.split())) != in_the_file
    assert bool(uploads) == in_the_file
