"""Getting a model's file, from a loopback server that answers as Hugging Face does, or from a disk."""

import hashlib
import os
import random
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from types import SimpleNamespace

import psutil
import pytest
from huggingface_hub import constants, file_download

from agent_course import load_model
from agent_course.models.local import _install, _weights, store
from agent_course.models.providers import choose_model
from agent_course.settings import SettingsError
from agent_course.workspace.doctor import check_local_model, check_model

WEIGHTS = b"GGUF<|im_start|>" + random.Random(0).randbytes(300_000)
FILE = "SmolLM3-Q4_K_M.gguf"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """With a stand-in for the engine's installation, which the slow tests do for real."""
    os.environ["COURSE_CACHE"] = str(tmp_path / "cache")
    monkeypatch.setattr(_install, "program", lambda: tmp_path)
    monkeypatch.setattr(_install, "_remove_damaged_engine", lambda: None)
    return tmp_path / "cache"


@pytest.fixture
def hub(monkeypatch):
    """`cuts` is how many bytes each reply gets to send."""
    state = SimpleNamespace(content=WEIGHTS, cuts=[], ranges=[], resumes=True, status=302, requests=[])
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 100)
    monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda seconds: None))

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self, content=WEIGHTS, status=200):
            state.requests.append((self.path, self.headers["authorization"]))
            moved = self.path == f"/ggml-org/SmolLM3-3B-GGUF/resolve/main/{FILE}"
            self.send_response(state.status if moved else status)
            if moved and state.status == 302:
                self.send_header("location", "/storage")
                self.send_header("x-linked-etag", f'"{hashlib.sha256(WEIGHTS).hexdigest()}"')
                self.send_header("x-linked-size", str(len(WEIGHTS)))
            elif not moved:
                self.send_header("etag", f'"{"0" * 64}"')  # The storage's own, which is no SHA-256 of the file.
                self.send_header("content-length", str(len(content)))
                self.send_header("content-range", f"bytes {len(WEIGHTS) - len(content)}-/{len(WEIGHTS)}")
            self.end_headers()

        def do_GET(self):
            start = int(self.headers.get("range", "0").removeprefix("bytes=").strip("-")) if state.resumes else 0
            self.do_HEAD(state.content[start:], 206 if state.resumes else 200)
            if self.path == "/storage":
                state.ranges.append(start)
                self.wfile.write(state.content[start:][: state.cuts.pop(0) if state.cuts else None])

        def log_message(self, *args):
            pass

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        os.environ["HF_ENDPOINT"] = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        state.stop = lambda: (server.shutdown(), server.server_close())
        yield state
        server.shutdown()


def stored():
    return [path.read_bytes() for path in store.blobs().iterdir()]


def test_the_size_is_said_and_the_file_is_fetched_once(hub, capsys):
    for _ in range(2):
        assert load_model("local").metadata["course_model"] == "SmolLM3-3B (on this computer)"
    assert capsys.readouterr().out.count("Downloading SmolLM3-3B (0 MB; Apache-2.0)") == 1
    assert (stored(), hub.ranges) == ([WEIGHTS], [0])


def test_the_hub_is_asked_only_for_the_file_and_is_sent_no_token(hub):
    os.environ["HF_TOKEN"] = "made-up-for-this-test"
    load_model("local")
    assert set(hub.requests) == {(f"/ggml-org/SmolLM3-3B-GGUF/resolve/main/{FILE}", None), ("/storage", None)}


def test_the_engine_is_sought_at_a_conda_mirror(hub):
    os.environ["CONDA_CHANNEL_ALIAS"] = f"{os.environ['HF_ENDPOINT']}/mirror/"
    store.blobs().mkdir(parents=True)
    with pytest.raises(store.LocalError, match="could not be installed"):  # This server has no packages.
        _install._install_engine()
    assert hub.requests and all(path.startswith("/mirror/conda-forge/") for path, _ in hub.requests)


@pytest.mark.parametrize(("had", "ranges"), [(5000, [5000]), (len(WEIGHTS), [])])
def test_what_an_earlier_process_fetched_is_not_fetched_again(hub, had, ranges):
    store.blobs().mkdir(parents=True)
    (store.blobs() / f"{hashlib.sha256(WEIGHTS).hexdigest()}.part").write_bytes(WEIGHTS[:had])
    load_model("local")
    assert (stored(), hub.ranges) == ([WEIGHTS], ranges)


def test_two_kernels_that_start_at_once_download_once(hub):
    kernels = [threading.Thread(target=_install.install, args=(FILE,)) for _ in range(2)]
    [each.start() for each in kernels], [each.join() for each in kernels]
    assert (stored(), hub.ranges) == ([WEIGHTS], [0])


@pytest.mark.parametrize(("resumes", "ranges"), [(True, [0, 1000, 3000]), (False, [0, 0, 0])])
def test_a_cut_download_goes_on_by_itself(hub, resumes, ranges):
    hub.cuts, hub.resumes = [1000, 2000], resumes
    load_model("local")
    assert (stored(), hub.ranges) == ([WEIGHTS], ranges)


def test_a_download_that_stalls_says_so_and_the_next_resumes_it(hub):
    hub.cuts = [1000, *[0] * 5]
    with pytest.raises(SettingsError, match="goes on from where it stopped"):
        load_model("local")
    load_model("local")
    assert (stored(), hub.ranges) == ([WEIGHTS], [0, *[1000] * 6])


def test_a_corrupt_download_is_deleted(hub):
    hub.content = WEIGHTS[:-1] + b"?"
    with pytest.raises(SettingsError, match="checksum is wrong"):
        load_model("local")
    assert stored() == []


def test_a_copy_that_has_rotted_is_fetched_again_when_checked(hub):
    load_model("local")
    store.installed(FILE).path.write_bytes(WEIGHTS[::-1])
    _install.install(FILE, verify=True)
    assert stored() == [WEIGHTS]


@pytest.mark.parametrize(("status", "words"), [(403, "HTTP 403"), (200, "Sign in to the Wi-Fi"), (0, "connection")])
def test_no_way_to_the_hub_names_the_cause_and_the_stick(hub, status, words):
    hub.status = status or hub.stop()
    with pytest.raises(SettingsError, match=f"{words}.*local:FILE.gguf"):
        load_model("local")


def test_too_little_disk_or_memory_is_found_before_the_download(hub, monkeypatch):
    monkeypatch.setattr(_weights.shutil, "disk_usage", lambda path: SimpleNamespace(free=5_000_000))
    with pytest.raises(SettingsError, match="5 MB is free.*COURSE_CACHE"):
        load_model("local")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=2_000_000_000))
    with pytest.raises(SettingsError, match="needs 3.5 GB of memory, and this computer has 2.0 GB"):
        load_model("local")
    assert hub.ranges == []


def test_a_cache_that_cannot_be_written_is_named(cache):
    cache.write_text("a file")
    with pytest.raises(SettingsError, match="COURSE_CACHE"):
        load_model("local")


@pytest.mark.parametrize("name", [FILE, "Our model (é).GGUF"])
def test_a_file_from_a_stick_is_copied_and_the_stick_can_go(tmp_path, name):
    (stick := tmp_path / name).write_bytes(WEIGHTS)
    label = load_model(f'local:"{stick}"').metadata["course_model"]
    stick.unlink()
    assert load_model(f"local:{name}").metadata["course_model"] == label
    assert stored() == [WEIGHTS]


def test_the_published_file_from_a_stick_spares_the_download(tmp_path, hub):
    (tmp_path / FILE).write_bytes(WEIGHTS)
    load_model(f"local:{tmp_path / FILE}")
    load_model("local")
    assert hub.ranges == []


@pytest.mark.parametrize(("readable", "kept"), [(True, WEIGHTS[:999]), (False, WEIGHTS)], ids=["readable", "cut short"])
def test_a_changed_file_replaces_its_copy_only_if_the_engine_can_read_it(tmp_path, readable, kept):
    for content in (WEIGHTS, WEIGHTS[:999]):
        (tmp_path / "m.gguf").write_bytes(content)
        load_model(f"local:{tmp_path / 'm.gguf'}")
    store.settle("m.gguf", readable)
    assert stored() == [store.installed("m.gguf").path.read_bytes()] == [kept]


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "There is no file"), (b"", "not a GGUF"), (b"<html>", "not a GGUF"), (b"GGUF<s>[INST]", "ollama:NAME")],
)
def test_a_file_that_will_not_do_is_refused(tmp_path, content, words):
    if content is not None:
        (tmp_path / "m.gguf").write_bytes(content)
    with pytest.raises(SettingsError, match=words):
        load_model(f"local:{tmp_path / 'm.gguf'}")


def test_names_come_from_the_table():
    assert choose_model("LOCAL: Qwen3-4B").name == "Qwen3-4B"
    with pytest.raises(SettingsError, match="local:smollm3, local:qwen3-4b"):
        choose_model("local:llama3")


def test_the_doctor_knows_the_model_and_downloads_nothing(hub, cache):
    os.environ["COURSE_MODEL"] = "local"
    [missing], [offer] = check_model(), check_local_model()
    assert missing.fix.endswith("use local") and "1.9 GB" in offer.text and not offer.fix
    assert hub.ranges == []
    load_model()
    [present] = check_local_model()
    assert "SmolLM3-3B" in present.text and str(cache) in present.text
