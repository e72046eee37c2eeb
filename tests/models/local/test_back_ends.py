"""The libraries for each kind of processor go where Ollama 0.24 looks, and the log says which one it loaded.

Linux's list of files is that of conda-forge's ollama-0.24.0-cpu_hacd46da_0. The others are NOT the real packages':
they are worked out from the recipe inside that one, which also builds them, and from Ollama's CMakeLists.txt.
The recipe does not show whether Windows gets lib/ollama in Library, so both places are tried.
"""

import os
import sys

import pytest

from agent_course.models.local import _install, back_end

KINDS = ["alderlake", "haswell", "icelake", "sandybridge", "skylakex", "sse42", "x64"]
MODULES = [f"libggml-cpu-{kind}.so" for kind in KINDS]
LINUX = ["libggml-base.so", "libggml-base.so.0", "libggml-base.so.0.0.0", *MODULES]
MAC = ["libggml-base.dylib", "libggml-base.0.dylib", "libggml-base.0.0.0.dylib"]
WINDOWS = ["ggml-base.dll", *(f"ggml-cpu-{kind}.dll" for kind in KINDS)]
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="A link needs an administrator's rights.")


@pytest.fixture
def install(tmp_path):
    os.environ["COURSE_CACHE"] = str(tmp_path)

    def unpack(program, folder, libraries):
        for name in [program, *(f"{folder}/{library}" for library in libraries)]:
            (path := _install.prefix() / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(path.name)
        return (_install.prefix() / program).resolve()

    return unpack


@pytest.mark.parametrize(
    ("system", "program", "folder", "libraries", "looks_in"),
    [
        ("linux", "bin/ollama", "lib/ollama", LINUX, "../lib/ollama"),
        ("win32", "Library/bin/ollama.exe", "Library/lib/ollama", WINDOWS, "lib/ollama"),
        ("win32", "Library/bin/ollama.exe", "lib/ollama", WINDOWS, "lib/ollama"),
        pytest.param("darwin", "bin/ollama", "lib/ollama", MAC + MODULES, ".", marks=needs_links),
    ],
)
def test_every_library_is_where_ollama_looks_at_each_start(install, system, program, folder, libraries, looks_in):
    engine = install(program, folder, libraries)
    for _ in range(2):
        _install.place_back_ends(engine, system)
        assert [(engine.parent / looks_in / name).read_text() for name in libraries] == libraries


@pytest.mark.parametrize(("system", "libraries"), [("linux", LINUX), ("darwin", [*MAC, "libggml-cpu.so"])])
def test_linux_and_apple_silicon_are_left_as_they_came(install, system, libraries):
    engine = install("bin/ollama", "lib/ollama", libraries)
    _install.place_back_ends(engine, system)
    assert list(engine.parent.iterdir()) == [engine]


def load(features, library=""):
    found = f"load_backend: loaded CPU backend from {library}\n" if library else ""
    return f"{found}time=0 level=INFO source=ggml.go:104 msg=system {features} compiler=cgo(gcc)\nmore\n"


FAST = load("CPU.0.SSE3=1 CPU.0.AVX=1 CPU.0.AVX2=1 CPU.1.SSE3=1", r"C:\a b\lib\ollama\ggml-cpu-haswell.dll")
SLOW = load("CPU.0.SSE3=1 CPU.0.LLAMAFILE=1")


@pytest.mark.parametrize(
    ("log", "said", "has_a_fix"),
    [
        (SLOW + FAST, "haswell back end, which uses AVX2", False),
        (FAST + SLOW, "six times slower", True),
        (load("CPU.0.SSE3=1 CPU.1.SSE3=1", "/lib/ollama/libggml-cpu-sse42.so"), "sse42 back end, which is slow", False),
        (load("Metal.0.EMBED_LIBRARY=1 CPU.0.NEON=1"), "uses Metal", False),
    ],
)
def test_the_latest_load_in_the_log_is_described(log, said, has_a_fix):
    found = back_end.read(log)
    assert said in found.description and bool(found.fix) == has_a_fix


def test_nothing_is_said_before_a_model_is_loaded():
    assert back_end.read('time=0 level=INFO msg="inference compute" library=cpu\n' * 20_000) is None
