"""`serve` on a network. Its socket is on loopback and only claims another address, so nothing leaves this computer."""

import asyncio
import json
import os
import re
import shlex
import socket
import sys
import threading
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from types import SimpleNamespace

import httpx2
import nbformat
import openai
import psutil
import pytest
from langchain_core.tools import tool
from typer.testing import CliRunner

from agent_course import load_model, trace, use_model
from agent_course.cli import _app
from agent_course.models import scripted_model
from agent_course.models.local import _engine, _invitation, _shared, gate
from agent_course.models.local.store import LocalError, home
from agent_course.settings import ModelChoice, SettingsError
from agent_course.workspace.doctor import check_model, check_settings
from agent_course.workspace.notebooks import run_notebook
from helpers.agents import build_agent
from tests.support.engine import engine

MODEL = ModelChoice("local", "SmolLM3-3B", "SmolLM3-3B", True, _file="SmolLM3-Q4_K_M.gguf")
OTHER = "sk-class-" + "0123456789abcdef01234567"
HELLO = {"model": "local", "messages": [{"role": "user", "content": "Hi"}]}


@pytest.fixture
def serving(tmp_path, monkeypatch):
    os.environ["COURSE_CACHE"] = str(tmp_path)

    @contextmanager
    def serve(*script, claims="0.0.0.0", port=0, new_token=False):
        class Claiming(socket.socket):
            def getsockname(self):
                return (claims, port)

        said = SimpleQueue()
        listener = Claiming(fileno=socket.create_server(("127.0.0.1", port)).detach())
        listener.setblocking(False)
        port = socket.socket.getsockname(listener)[1]

        def work():
            with suppress(asyncio.CancelledError):
                try:
                    asyncio.run(gate._serve(MODEL, claims, port, new_token))
                except Exception as error:
                    said.put(error)

        with engine(*script) as seen:
            behind = os.environ.pop("COURSE_ENGINE_URL")
            monkeypatch.setattr(_engine, "address", lambda file: behind)
            monkeypatch.setattr(_engine, "current", lambda: behind)
            monkeypatch.setattr(gate, "bind_sockets", lambda port, ip: [listener])
            monkeypatch.setattr(gate, "hosts", lambda listening: ["127.0.0.1"])
            monkeypatch.setattr(gate, "print", lambda text: said.put((text, asyncio.current_task())), raising=False)
            (thread := threading.Thread(target=work, daemon=True)).start()
            if isinstance(ready := said.get(timeout=120), Exception):
                raise ready
            text, task = ready
            token = "".join(re.findall("OPENAI_API_KEY=(.*)", text))
            url, address = f"http://127.0.0.1:{port}", re.findall('engine="(.*)"', text)[0]
            try:
                yield SimpleNamespace(text=text, token=token, url=url, address=address, port=port, seen=seen)
            finally:
                task.get_loop().call_soon_threadsafe(task.cancel)
                thread.join()

    return serve


def test_each_printed_line_works_as_pasted(serving, capsys):
    with serving("Hello, terminal", "Hello, cell", "Hello, program") as served:
        terminal, cell, *settings = re.findall("^    (.*)", served.text, re.MULTILINE)
        words = shlex.split(terminal)
        said = CliRunner().invoke(_app, words[words.index("use") :]).output
        del os.environ["COURSE_ENGINE_URL"]
        exec(cell, {})
        said += capsys.readouterr().out
        os.environ.update(line.split("=") for line in settings)
        assert openai.OpenAI().chat.completions.create(**HELLO).choices[0].message.content == "Hello, program"
    assert "It says: Hello, terminal" in said and "It says: Hello, cell" in said
    assert served.token and served.token not in said


@pytest.mark.parametrize("claims", ["0.0.0.0", "::", "192.0.2.7", "2001:db8::7"])
def test_without_the_token_nothing_reaches_the_engine(serving, claims):
    with serving(claims=claims) as served, httpx2.Client(base_url=served.url) as web:
        token = served.token
        for given in ("", "Bearer", f"Bearer {OTHER}", f"Bearer {token[:-1]}", f"Basic {token}", "Bearer ç"):
            headers = {"authorization": given.encode()} if given else {}
            for method, path in (("GET", "/api/tags"), ("POST", "/api/generate"), ("POST", "/v1/chat/completions")):
                reply = web.request(method, path, headers=headers, json=HELLO)
                assert reply.status_code == 401 and "Ask your teacher" in reply.text and token not in reply.text
    assert served.seen.asked == []


@pytest.mark.parametrize("claims", ["127.0.0.1", "127.0.1.1", "::1"])
def test_loopback_needs_no_token(serving, claims):
    with serving("Hello", claims=claims) as served:
        os.environ["COURSE_ENGINE_URL"] = served.address
        assert load_model().invoke("Hi").text == "Hello"
    assert served.address == served.url and "Only this computer" in served.text
    assert not (home() / "token.json").exists()
    with pytest.raises(LocalError, match="no token. Add --ip"), serving(claims=claims, new_token=True):
        pass


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("http://{host}", "has none"),
        (f"http://{OTHER}@{{host}}", "wrong or old"),
        (f"http://{OTHER[:-3]}@{{host}}", "cut short"),
        (f"http://{OTHER}ç@{{host}}", "mistyped"),
        (f"http://{OTHER}{{host}}", "misplaced"),
        (f"http://{{host}}/{OTHER}", "misplaced"),
    ],
)
def test_a_student_is_told_what_is_wrong_with_the_token(serving, address, cause):
    with serving() as served, pytest.raises(SettingsError, match=f"{cause}.*Ask your teacher") as caught:
        use_model("local", engine=address.format(host=f"127.0.0.1:{served.port}"))
    assert "sk-" not in str(caught.value) and "COURSE_ENGINE_URL" not in os.environ


def test_a_restart_keeps_the_token_and_new_token_replaces_it(serving):
    with serving() as first:
        os.environ["COURSE_ENGINE_URL"] = first.address
        llm = load_model()
    with serving("Hello", port=first.port):
        assert llm.invoke("Hi").text == "Hello"
    refused = pytest.raises(openai.AuthenticationError, match="token has changed. Ask your teacher")
    with serving(port=first.port, new_token=True) as renewed, refused as caught:
        llm.invoke("Hi")
    with serving() as last:
        assert last.token == renewed.token != first.token and first.token not in str(caught.value)
    assert sys.platform == "win32" or (home() / "token.json").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "content", ["", "[]", '{"version": 1, "token": ""}', json.dumps({"version": 2, "token": OTHER})]
)
def test_a_damaged_token_file_never_opens_the_engine(serving, content):
    home().mkdir()
    (home() / "token.json").write_text(content)
    with pytest.raises(LocalError, match="damaged. Add --new-token"), serving():
        pass
    with serving(new_token=True) as served:
        assert served.token


def test_the_token_is_in_no_banner_trace_recording_report_or_error(serving, tmp_path):
    @tool
    def setting() -> str:
        """Show the setting."""
        return os.environ["COURSE_ENGINE_URL"]

    with serving("Hello", "Hello", (500, "broken")) as served:
        os.environ.update(COURSE_ENGINE_URL=served.address, _COURSE_RECORD_TO=str(tmp_path / "mine.jsonl"))
        llm = load_model()
        llm.invoke(f"What is {served.address}?")
        shown = [repr(llm), (tmp_path / "mine.jsonl").read_text()]
        del os.environ["_COURSE_RECORD_TO"]
        agent = build_agent(scripted_model({"name": "setting", "args": {}}, "Done"), [setting])
        shown += [json.dumps(trace(agent, "Go").to_dict())]
        cells = ["from agent_course import *; setup(); load_model().invoke('Hi')", f"int('{served.address}')"]
        nbformat.write(
            nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells))), tmp_path / "a.ipynb"
        )
        run = run_notebook(tmp_path / "a.ipynb")
        shown += [json.dumps(run.notebook.cells[0].outputs), run.error, str([*check_model(), *check_settings()])]
    assert all("127.0.0.1" in each and served.token[-12:] not in each for each in shown), shown


def test_the_token_goes_to_no_proxy_and_to_no_other_engine(serving, monkeypatch):
    monkeypatch.setattr(_shared, "is_loopback", lambda host: False)
    with socket.create_server(("127.0.0.1", 0)) as proxy, serving("Hello") as served:
        proxy.setblocking(False)
        os.environ.update(http_proxy=f"http://127.0.0.1:{proxy.getsockname()[1]}", no_proxy="", NO_PROXY="")
        os.environ["COURSE_ENGINE_URL"] = served.address
        assert load_model().invoke("Hi").text == "Hello"
        with pytest.raises(BlockingIOError):
            proxy.accept()
        with pytest.raises(SettingsError, match="has none"):
            use_model("local", engine=served.url)


@pytest.fixture
def networks(monkeypatch):
    """For each name: whether it is up, the bytes that it has received, and its addresses."""
    table = {
        "lo": (True, 900, ["127.0.0.1", "::1"]),
        "docker0": (True, 5, ["198.51.100.1"]),
        "cable": (False, 800, ["203.0.113.9"]),
        "self-assigned": (True, 700, ["169.254.3.4"]),
        "wifi": (True, 600, ["192.0.2.7", "fe80::1%wifi", "2001:db8::7"]),
    }

    def address(text):
        return SimpleNamespace(address=text, family=socket.AF_INET6 if ":" in text else socket.AF_INET)

    def column(make):
        return lambda **_: {name: make(*row) for name, row in table.items()}

    monkeypatch.setattr(psutil, "net_if_stats", column(lambda up, *_: SimpleNamespace(isup=up)))
    monkeypatch.setattr(psutil, "net_io_counters", column(lambda _, count, __: SimpleNamespace(bytes_recv=count)))
    monkeypatch.setattr(psutil, "net_if_addrs", column(lambda _, __, texts: list(map(address, texts))))
    return table


@pytest.mark.parametrize(
    ("listening", "expected"),
    [
        (["0.0.0.0"], ["192.0.2.7", "198.51.100.1", "169.254.3.4"]),
        (["::"], ["[2001:db8::7]"]),
        (["198.51.100.1"], ["198.51.100.1"]),
        (["::1", "127.0.0.1"], ["127.0.0.1", "[::1]"]),
    ],
)
def test_students_are_given_a_real_address_of_this_computer(networks, listening, expected):
    assert _invitation.hosts(listening) == expected
    text = _invitation.invitation(expected, 11435, OTHER)
    assert f'--engine "http://{OTHER}@{expected[0]}:11435"' in text and all(each in text for each in expected)


def test_a_computer_on_no_network_says_so(networks):
    for name in ("docker0", "self-assigned", "wifi"):
        del networks[name]
    with pytest.raises(LocalError, match="no network address.*Connect it"):
        _invitation.hosts(["0.0.0.0"])
