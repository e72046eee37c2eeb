"""A real Ollama of the test's own, on loopback, serving SmolLM2-135M-Instruct.

`python -m tests.support.ollama` installs the engine afresh, as the course does, and makes the model's GGUF file.
"""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from platformdirs import user_cache_path

from agent_course.models.local import _install

CACHE = user_cache_path("agent-course", appauthor=False) / "tests"
ENGINE = CACHE / "local" / f"ollama-{_install.ENGINE_VERSION}"
PROGRAM = ENGINE / "bin" / "ollama"
REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
WEIGHTS = CACHE / REPOSITORY.partition("/")[2]
GGUF = CACHE / "SmolLM2-135M.gguf"
FILES = ["config.json", "generation_config.json", "special_tokens_map.json", "tokenizer_config.json"]
FILES += ["tokenizer.json", "model.safetensors"]
MODEL = "smollm2-135m"
START_SECONDS = 60

MODELFILE = '''
PARAMETER num_ctx 2048
PARAMETER num_predict 60
PARAMETER num_thread 1
PARAMETER stop <|im_end|>
TEMPLATE """<|im_start|>system
You are a helpful assistant.{{ if .Tools }} You can call these tools: {{ json .Tools }}{{ end }}<|im_end|>
{{ range .Messages }}<|im_start|>{{ if eq .Role "assistant" }}assistant{{ else }}user{{ end }}
{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>{{ end }}{{ else }}{{ if eq .Role "tool" }}Tool result: {{ end }}{{ .Content }}{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
'''


def require() -> None:
    if not (PROGRAM.is_file() and GGUF.is_file()):
        stop = pytest.fail if os.environ.get("REQUIRE_OLLAMA") else pytest.skip
        stop("Ollama or its model is not in the cache. To install both, run: python -m tests.support.ollama")


def cache_with_the_engine(folder: Path) -> Path:
    """A value for COURSE_CACHE, so that a test needs no network and shares its engine with no other."""
    require()
    shutil.copytree(ENGINE, folder / "local" / ENGINE.name, symlinks=True)
    return folder


def install() -> None:
    import httpx2

    os.environ["COURSE_CACHE"] = str(CACHE)
    ENGINE.parent.mkdir(parents=True, exist_ok=True)
    _install._install_engine()
    WEIGHTS.mkdir(parents=True, exist_ok=True)
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    for name in [name for name in FILES if not (WEIGHTS / name).is_file()]:
        draft = CACHE / f"{name}.part"
        url = f"{hub}/{REPOSITORY}/resolve/main/{name}"
        with httpx2.stream("GET", url, follow_redirects=True, timeout=300) as response, draft.open("wb") as file:
            file.writelines(response.raise_for_status().iter_bytes())
        draft.replace(WEIGHTS / name)
    if not GGUF.is_file():  # Ollama converts the weights as it imports them.
        with tempfile.TemporaryDirectory(dir=CACHE) as folder, serving(Path(folder)):
            max(Path(folder, "models", "blobs").iterdir(), key=lambda path: path.stat().st_size).replace(GGUF)


@contextmanager
def serving(folder: Path):
    """Gives the value for OLLAMA_HOST. All that the server stores goes into `folder`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    host = f"127.0.0.1:{address[1]}"
    env = {**os.environ, "HOME": str(folder), "OLLAMA_MODELS": str(folder / "models"), "NO_PROXY": "127.0.0.1"}
    env |= {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    log = folder / "server.log"
    with (
        log.open("wb") as output,
        subprocess.Popen([PROGRAM, "serve"], env=env, stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + START_SECONDS
            while not listening(host):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text(encoding="utf-8")
                time.sleep(0.1)
            modelfile = folder / "Modelfile"
            modelfile.write_text(f'FROM "{WEIGHTS}"{MODELFILE}', encoding="utf-8")
            made = subprocess.run(
                [PROGRAM, "create", MODEL, "-f", modelfile], env=env, capture_output=True, timeout=300
            )
            assert made.returncode == 0, made.stderr.decode(errors="replace")[-2000:]
            yield host
        finally:
            server.terminate()
            server.wait()
            shutil.rmtree(folder / "models", ignore_errors=True)  # pytest would keep these 500 MB for three runs.


def listening(host: str) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(host.rpartition(":")[2]))) == 0


if __name__ == "__main__":
    install()
