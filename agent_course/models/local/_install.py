"""Install the engine and a model, unless they are there already."""

import os
import shutil
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from agent_course.models.local import _weights
from agent_course.models.local._background import in_background
from agent_course.models.local.store import LocalError, blobs, home, installed, published, remember
from agent_course.text.redaction import Redactor

ENGINE_VERSION = "0.24.0"
ENGINE_BYTES = 200_000_000  # Unpacked, with the packages that it came in.
NETWORK_SECONDS = 300


def program() -> Path | None:
    """The engine, if its installation finished."""
    folders = [prefix() / "bin", prefix() / "Library" / "bin"]
    paths = (folder / ("ollama.exe" if sys.platform == "win32" else "ollama") for folder in folders)
    return next((path.resolve() for path in paths if path.is_file() and (prefix() / "finished").exists()), None)


def place_back_ends(engine: Path, system: str = sys.platform) -> None:
    """Put the libraries for each kind of processor where Ollama looks. conda-forge's place is right only for Linux.

    Without them it is about six times slower. The Windows and Mac layouts are worked out from conda-forge's recipe,
    and have not been run on those systems.
    """
    root = prefix().resolve()
    for folder in (root / "lib" / "ollama", root / "Library" / "lib" / "ollama"):
        if not any(folder.glob("*ggml-cpu-*")):  # Apple silicon needs none: Metal is in the program.
            continue
        if system == "win32":  # Copies, since a link needs an administrator's rights.
            shutil.copytree(folder, engine.parent / "lib" / "ollama", dirs_exist_ok=True)
        elif system == "darwin":  # Links, since a library finds those that it needs from its own folder.
            for library in folder.iterdir():
                (link := engine.parent / library.name).unlink(missing_ok=True)
                link.symlink_to(os.path.relpath(library, engine.parent))


def is_ready(file: str) -> bool:
    """`file` is a model's file name, or the whole path of a file to copy."""
    model, source = installed(file), Path(file)
    if model and source.is_absolute() and source.is_file():
        about = source.stat()
        return bool(program()) and (about.st_size, about.st_mtime_ns) == (model.size, model.modified)
    return bool(program() and model)


def install(file: str, verify: bool = False) -> None:
    """With `verify`, also look for damage in what is there, and replace what has any."""
    if is_ready(file) and not verify:
        return
    lock = FileLock(home() / "install.lock")
    try:
        blobs().mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Another notebook or terminal is installing the local model. Waiting for it.")
            lock.acquire()
        if verify:
            _remove_damaged_model(file)
            _remove_damaged_engine()
        _install(file)
    except OSError as error:
        raise LocalError(
            f"The local model could not be installed in {home()}: {error}. Check that the disk has room and that you "
            "may write there, or put COURSE_CACHE=FOLDER in .env."
        ) from None
    finally:
        lock.release()


def _install(file: str) -> None:
    source = Path(file)
    on_the_hub = published(file)
    if on_disk := source.is_absolute() and source.is_file():
        _weights.check_file(source)
        _weights.check_memory(source.stat().st_size)
    elif on_the_hub:
        _weights.check_memory(on_the_hub.size)
    if not program():
        _install_engine()
    if is_ready(file):
        return
    if on_disk:
        remember(file, _weights.copy_in(source))
    elif on_the_hub:
        remember(file, _weights.download(on_the_hub))
    else:
        raise LocalError(f"The copy of {source.name} is damaged. Give the file's whole path, as in local:PATH.gguf.")


def _remove_damaged_model(file: str) -> None:
    if (model := installed(file)) and _weights.checksum(model.path) != model.sha256:
        model.path.unlink()


def _remove_damaged_engine() -> None:
    if engine := program():
        with suppress(OSError):
            if subprocess.run([engine, "--help"], capture_output=True).returncode == 0:
                return
        (prefix() / "finished").unlink()


def prefix() -> Path:
    return home() / f"ollama-{ENGINE_VERSION}"


def _install_engine() -> None:
    _weights.check_disk(ENGINE_BYTES)
    print(f"Installing the engine, Ollama {ENGINE_VERSION} from conda-forge (about 25 MB)")
    shutil.rmtree(prefix(), ignore_errors=True)
    try:
        for step in in_background(_solve_and_install()):
            print(step)
    except Exception as error:  # py-rattler's errors share no class.
        raise LocalError(
            "The engine could not be installed from conda-forge. Check your connection and run this again. "
            f"Failing that, install Ollama yourself and use ollama:NAME.\nDetails: {_first_line(error)}"
        ) from None
    finally:
        shutil.rmtree(home() / "packages", ignore_errors=True)
    (prefix() / "finished").touch()


async def _solve_and_install() -> AsyncIterator[str]:
    import rattler

    # The other builds bring gigabytes of CUDA. A Mac has only one, which uses Metal on Apple silicon.
    wanted = f"ollama =={ENGINE_VERSION}" + ("" if sys.platform == "darwin" else " cpu*")
    cache, client = home() / "packages", rattler.Client(timeout=NETWORK_SECONDS)
    gateway = rattler.Gateway(cache_dir=cache, client=client)
    mirror = os.environ.get("CONDA_CHANNEL_ALIAS", "").rstrip("/")  # conda's own name for one.
    channel = f"{mirror}/conda-forge" if mirror else "conda-forge"
    records = await rattler.solve([channel], [wanted], gateway, virtual_packages=rattler.VirtualPackage.detect())
    yield f"Fetching {len(records)} packages"
    await rattler.install(records, prefix(), cache_dir=cache, client=client, show_progress=False)


def _first_line(error: Exception) -> str:
    return Redactor().hide(str(error).strip().partition("\n")[0])[:300]
