"""The real engine with a very small model. They show the path and the protocol, not a model's skill."""

import json
import os
import platform
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import nbformat
import openai
import psutil
import pytest
from pydantic import BaseModel

from agent_course import load_model
from agent_course.evaluation import evaluate
from agent_course.models.local import _engine, _install, back_end
from agent_course.settings import SettingsError
from agent_course.workspace import doctor
from agent_course.workspace.notebooks import run_notebook
from helpers.tools import multiply
from tests.support import ollama
from tests.support.kernel import kernel
from tests.support.processes import running, wait_until

pytestmark = pytest.mark.slow

LESSON = """
from agent_course import load_model, setup
from helpers.tools import multiply

setup(default="recorded", quiet=True)
reply = load_model(max_tokens=60).bind_tools([multiply], tool_choice="required").invoke("Multiply 17 by 6.")
print(reply.tool_calls[0]["name"], multiply.invoke(reply.tool_calls[0]["args"]), reply.tool_calls[0]["id"])
"""
ASK = "from agent_course import load_model; load_model(max_tokens=5).invoke('Hi'); print('up', flush=True); input()"


@pytest.fixture(autouse=True)
def cache(tmp_path):
    os.environ.update(COURSE_CACHE=str(ollama.cache_with_the_engine(tmp_path / "cache")))
    os.environ["COURSE_MODEL"] = f"local:{ollama.GGUF}"
    yield tmp_path / "cache"
    for lease in _engine._leases.values():
        lease.release()
    wait_until(lambda: not processes(tmp_path))
    for blob in tmp_path.glob("cache/local/models/blobs/*"):
        blob.unlink()


def processes(folder, last_word=None):
    """The engine, the process in which it runs the model, and its keeper."""
    found = [(each, each.info["cmdline"] or []) for each in psutil.process_iter(["cmdline"])]
    ours = [(each, words) for each, words in found if str(Path(folder, "cache")) in " ".join(words) and running(each)]
    return [each for each, words in ours if last_word is None or last_word in words]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def course(*arguments, cwd):
    command = [sys.executable, "-m", "agent_course", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_use_then_a_tool_call_is_recorded_and_plays_with_the_engine_stopped(tmp_path):
    del os.environ["COURSE_MODEL"], os.environ["COURSE_ENV_FILE"]
    course("init", folder := tmp_path / "course", cwd=tmp_path)
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(LESSON)]), folder / "mine.ipynb")

    assert "It says: " in course("use", f"local:{ollama.GGUF}", cwd=folder)
    assert (folder / ".env").read_text() == f"COURSE_MODEL=local:{ollama.GGUF.name}\n"
    assert "Saved 1 new" in course("record", "mine.ipynb", cwd=folder)
    wait_until(lambda: not processes(tmp_path))

    (folder / ".env").unlink()
    printed, author = run_notebook(folder / "mine.ipynb").notebook.cells[0].outputs
    call = json.loads((folder / "data/recordings/lessons/my-SmolLM2-135M.jsonl").read_bytes().splitlines()[1])
    assert printed.text.startswith("multiply ") and call["reply"]["tool_calls"][0]["id"] in printed.text
    assert "recording of SmolLM2-135M" in author.data["text/plain"]
    assert not processes(tmp_path)


def test_interrupt_stops_a_request_with_one_line_and_the_next_is_answered():
    with kernel() as run:
        assert not run("from agent_course import *; setup(); llm = load_model(); llm.invoke('Hi', max_tokens=2)")
        endless = "print('go', flush=True)\nwhile True: llm.invoke('Write a long story.')"
        assert run(endless, interrupt_after="go") == ["Interrupted."]
        assert not run("assert llm.invoke('Hi', max_tokens=5).text")


def test_kernels_share_one_engine_on_loopback_which_ends_with_the_last_and_touches_no_other(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as theirs:
        theirs.setblocking(False)
        (home := tmp_path / "home").mkdir()
        env = os.environ | {"OLLAMA_HOST": f"127.0.0.1:{theirs.getsockname()[1]}", "HOME": str(home)}
        env["OLLAMA_MODELS"] = str(home / "models")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        first, second = (subprocess.Popen([sys.executable, "-c", ASK], env=env, **pipes) for _ in range(2))
        with first, second:
            assert all(b"up\n" in kernel.stdout for kernel in (first, second))
            [engine] = processes(tmp_path, "serve")
            sockets = [each for process in processes(tmp_path) for each in process.net_connections()]
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
            first.kill()
            time.sleep(8)
            assert running(engine)
            second.kill()
        wait_until(lambda: not processes(tmp_path))
        assert list(home.iterdir()) == []
        with pytest.raises(BlockingIOError):
            theirs.accept()


@pytest.mark.parametrize("shared", [False, True], ids=["alone", "with another user"])
def test_the_engine_that_a_killed_run_started_ends_with_its_last_user(tmp_path, shared):
    cell = ASK.replace("input()", "import os; open('busy', 'x').write(str(os.getpid())); sum(range(10**15))")
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)]), tmp_path / "mine.ipynb")
    with subprocess.Popen([sys.executable, "-m", "agent_course", "run", "mine.ipynb"], cwd=tmp_path) as command:
        try:
            wait_until(lambda: (tmp_path / "busy").exists() and (tmp_path / "busy").read_text())
            [engine], [guard] = processes(tmp_path, "serve"), psutil.Process(command.pid).children()
            llm = load_model(max_tokens=5)
            assert not shared or llm.invoke("Hi").content
        finally:
            command.kill()
    wait_until(lambda: not running(guard))
    assert not running(int((tmp_path / "busy").read_text()))
    if shared:
        assert llm.invoke("Hi").content and processes(tmp_path, "serve") == [engine]
        for lease in _engine._leases.values():
            lease.release()
    wait_until(lambda: not processes(tmp_path))


@pytest.mark.parametrize("victim", ["serve", "runner", None], ids=["engine", "model", "everything"])
def test_a_dead_engine_is_started_again_even_if_its_port_has_been_taken(tmp_path, victim):
    llm = load_model(max_tokens=5, timeout=120)
    before = llm.invoke("Hi").content
    port = httpx2.URL(_engine.address(ollama.GGUF.name)).port
    for process in (dead := processes(tmp_path, victim)):
        process.kill()
    wait_until(lambda: not any(map(running, dead)))
    if not victim:  # A killed process keeps its port until its last thread has ended.
        wait_until(lambda: not is_listening(port))
    with socket.socket() if victim else socket.create_server(("127.0.0.1", port)):
        assert dead and llm.invoke("Hi").content == before
    assert len(processes(tmp_path, "serve")) == 1


def test_the_engine_holds_a_reply_to_its_schema_and_refuses_what_does_not_fit():
    class Verdict(BaseModel):
        is_even: bool

    llm = load_model(max_tokens=60)
    assert isinstance(llm.with_structured_output(Verdict).invoke("Is 4 even?"), Verdict)
    calls = llm.bind_tools([multiply]).invoke("Multiply 17 by 6.").tool_calls
    assert {call["name"] for call in calls} <= {"multiply"}
    with pytest.raises(openai.BadRequestError, match="more than its context can hold"):
        llm.invoke("word " * 9000)


@pytest.fixture
def tokens_read(monkeypatch):
    """How many tokens the engine has read, by its own log. What it had kept is not counted."""
    monkeypatch.setitem(_engine._SETTINGS, "OLLAMA_DEBUG", "1")

    def count():
        log = _engine.log_file().read_text("utf-8") if _engine.log_file().exists() else ""
        return sum(map(int, re.findall(r"loading cache slot.*remaining=(\d+)", log)))

    return count


def test_the_engine_keeps_the_starts_of_the_latest_four_prompts(tokens_read, tmp_path):
    llm = load_model(max_tokens=1)

    def is_idle():
        engine = processes(tmp_path)
        before = sum(each.cpu_times().user for each in engine)
        time.sleep(0.3)
        return sum(each.cpu_times().user for each in engine) - before < 0.015

    def reads_its_start(animal):
        before = tokens_read()
        llm.invoke([("system", f"You look after {animal}. " * 25), ("user", f"How are the {before} of them?")])
        wait_until(is_idle)  # A slot that was kept busy comes free a few tokens later, and this reply has only one.
        return tokens_read() - before > 100

    animals = ["cats", "dogs", "hens", "owls", "cats", "hens", "dogs", "bees", "cats", "dogs", "hens", "owls"]
    assert [animal for animal in animals if reads_its_start(animal)] == ["cats", "dogs", "hens", "owls", "bees", "owls"]


@pytest.mark.parametrize("maker", ["create_agent", "build_agent"])
def test_a_new_agents_tools_are_read_before_its_first_question(tokens_read, maker):
    imports = "from langchain.agents import create_agent; from helpers.agents import build_agent"
    with kernel() as run:
        assert not run(f"from agent_course import *; {imports}; from helpers.tools import multiply")
        start = "import agent_course.models.local._engine as e; e._SETTINGS['OLLAMA_DEBUG'] = '1'"
        assert not run(f"{start}; llm = load_model(max_tokens=1)")
        assert not run(f"agent = {maker}(llm, [multiply], system_prompt='Be brief. ' * 80)")
        kept = _engine.log_file().with_name("prompts.json")
        wait_until(lambda: kept.exists() and "<|im_end|>" in kept.read_text())
        ahead = tokens_read()
        assert not run("agent.invoke({'messages': 'Hi'})")
        assert ahead > 400 and tokens_read() - ahead < 200


def test_a_file_that_was_cut_short_is_named_and_the_good_copy_stays(tmp_path):
    load_model()
    (cut := tmp_path / ollama.GGUF.name).write_bytes(ollama.GGUF.read_bytes()[:-1000])
    with pytest.raises(openai.OpenAIError, match="copy or download it again"):
        load_model(f"local:{cut}").invoke("Hi")
    assert load_model(f"local:{cut.name}", max_tokens=5).invoke("Hi").content


def test_an_engine_that_will_not_run_says_how_to_repair_it():
    llm = load_model()
    _install.program().write_bytes(b"damaged")
    with pytest.raises(SettingsError, match="did not start.*use local"):
        llm.invoke("Hi")
    with pytest.raises(SettingsError, match="did not start"):  # It is not marked as the model's wrong answer.
        evaluate(llm, [{"question": "Hi", "facts": ["Hello"]}])
    _install._remove_damaged_engine()
    assert _install.program() is None


@pytest.mark.skipif(platform.machine() != "x86_64", reason="Only x86 has a back end for each kind of processor.")
@pytest.mark.parametrize("as_on_a_mac", [False, True], ids=["not found", "linked beside the program"])
def test_doctor_says_which_back_end_was_loaded(monkeypatch, as_on_a_mac):
    """With no lib/ollama, Ollama on Linux looks beside its program, as it does on a Mac."""
    (elsewhere := _install.prefix() / "Library").mkdir()
    (elsewhere / "lib").mkdir()
    (_install.prefix() / "lib/ollama").rename(elsewhere / "lib/ollama")
    if as_on_a_mac:
        monkeypatch.setattr(_engine, "place_back_ends", lambda engine: _install.place_back_ends(engine, "darwin"))
    assert back_end.loaded() is None
    load_model(max_tokens=1).invoke("Hi")
    _, finding = doctor.check_local_model()
    assert ("which uses AVX" if as_on_a_mac else "six times slower") in finding.text
    assert bool(finding.fix) != as_on_a_mac


def test_a_class_shares_the_engine_through_serve_which_allows_nothing_else(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, command = f"http://127.0.0.1:{port}", [sys.executable, "-m", "agent_course", "serve"]
    command += [os.environ["COURSE_MODEL"], f"--port={port}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as teacher:
        try:
            assert any(url in line for line in teacher.stdout)
            assert "Choose another --port" in subprocess.run(command, capture_output=True, text=True).stderr
            os.environ.update(COURSE_ENGINE_URL=url, COURSE_CACHE=str(tmp_path / "student"))
            llm = load_model("local", max_tokens=5)
            with ThreadPoolExecutor() as students:
                assert all(reply.content for reply in students.map(llm.invoke, ["Hi", "Hello", "Good morning"]))
            processes(tmp_path, "serve")[0].kill()
            assert llm.invoke("Hi").content
            outsider = openai.OpenAI(base_url=f"{url}/v1", api_key="none", http_client=httpx2.Client(trust_env=False))
            hello = {"model": "local", "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 5}
            assert outsider.chat.completions.create(**hello).choices[0].message.content
            assert any(each.choices[0].delta.content for each in outsider.chat.completions.create(**hello, stream=True))
            assert httpx2.post(f"{url}/v1/chat/completions", json={}, trust_env=False).status_code == 400
            for path in ("pull", "create", "delete"):
                assert httpx2.post(f"{url}/api/{path}", json={}, trust_env=False).status_code == 404
        finally:
            teacher.terminate()
    assert not (tmp_path / "student").exists()
