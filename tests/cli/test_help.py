import re
import subprocess
import sys


def test_help_lists_the_commands_without_importing_anything_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "agent_course", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert {"lab", "run", "ask", "doctor"} <= set(done.stdout.split())
    assert "typer" in done.stderr
    assert not re.findall(r"\| +(langchain|jupyter|nbclient|pandas|pydantic)", done.stderr)
