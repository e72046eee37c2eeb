"""An exported project, installed in a fresh environment outside the checkout."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

import start


@dataclass
class Project:
    folder: Path
    python: Path
    env: dict

    def export(self, source, *options):
        (self.folder.parent / "mine.py").write_text(source, encoding="utf-8")
        command = [sys.executable, "-m", "agent_course", "export", "mine.py", self.folder.name, *options]
        subprocess.run(command, cwd=self.folder.parent, check=True)
        self.install("-r", "requirements.txt")

    def install(self, *packages):
        self.run(sys.executable, "-m", "uv", "pip", "install", "--python", self.python, *packages)

    def configure(self, **settings):
        (self.folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))

    def run(self, *command):
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    @contextmanager
    def serving(self, port, *command):
        """It is killed at the end, as by a power cut."""
        env = self.env | {"GRADIO_SERVER_PORT": str(port), "NO_PROXY": "*", "LANGGRAPH_CLI_NO_ANALYTICS": "1"}
        env |= {"LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}
        with (self.folder / "log.txt").open("ab") as log:
            process = psutil.Popen(command, cwd=self.folder, env=env, stdout=log, stderr=log)
        try:
            for _ in range(900):
                assert process.poll() is None, self.log
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            if process.poll() is None:
                for each in [*process.children(recursive=True), process]:
                    each.kill()
            process.wait()

    @property
    def log(self):
        return (self.folder / "log.txt").read_text(encoding="utf-8", errors="replace")


@pytest.fixture
def project(tmp_path):
    env = start.uv_variables(start.output_of([sys.executable, "-m", "pip", "config", "list"]))
    env = {name: value for name, value in env.items() if name != "PYTHONPATH"} | {"UV_COMPILE_BYTECODE": "0"}
    subprocess.run([sys.executable, "-m", "uv", "venv", "--python", sys.executable, tmp_path / "env"], check=True)
    return Project(tmp_path / "project", Path(start.python_in(tmp_path / "env")), env)


@pytest.fixture
def port():
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        return spare.getsockname()[1]
