"""Bring a model's file into the cache, from the hub or from a disk."""

import hashlib
import os
import re
import shutil
import sys
from pathlib import Path

import httpx2
import psutil
from tqdm import tqdm

from agent_course.models.local.store import Installed, LocalError, Published, blobs, gigabytes, home

WORKING_MEMORY = 1_200_000_000  # The engine and its context, on top of the file.
SPARE_DISK = 100_000_000
STALL_SECONDS = 60
_BLOCK = 1 << 20
_HEADER_BYTES = 32_000_000  # A GGUF file's vocabulary lies within this.
_BY_STICK = "Or copy the file from someone who has it, and use local:FILE.gguf."


def check_memory(size: int) -> None:
    if (total := psutil.virtual_memory().total) < size + WORKING_MEMORY:
        raise LocalError(
            f"This model needs {gigabytes(size + WORKING_MEMORY)} of memory, and this computer has {gigabytes(total)}. "
            "Ask your teacher for a shared engine (COURSE_ENGINE_URL), or use another model."
        )


def check_disk(size: int) -> None:
    if (free := shutil.disk_usage(home()).free) < size + SPARE_DISK:
        raise LocalError(
            f"The local model needs {gigabytes(size + SPARE_DISK)} of disk space in {home()}, and "
            f"{gigabytes(free)} is free. Make room, or put COURSE_CACHE=FOLDER in .env to use another disk."
        )


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_file(path: Path) -> None:
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
    if not header.startswith(b"GGUF"):
        raise LocalError(f"{path.name} is not a GGUF model file, whatever its name. Copy or download it again.")
    if b"<|im_start|>" not in header:
        raise LocalError(
            f"{path.name} is cut short, or does not use the chat format of SmolLM and Qwen. "
            "Copy it again, or run it in your own Ollama and use ollama:NAME."
        )


def copy_in(path: Path) -> Installed:
    """Copy, so that the stick can go on to the next student."""
    about, draft = path.stat(), blobs() / "copy.part"
    check_disk(about.st_size)
    print(f"Copying {path.name} ({gigabytes(about.st_size)}) into {home()}")
    digest = hashlib.sha256()
    try:
        with path.open("rb") as source, draft.open("wb") as target, _bar(0, about.st_size) as bar:
            while block := source.read(_BLOCK):
                digest.update(block)
                bar.update(target.write(block))
        model = Installed(digest.hexdigest(), draft.stat().st_size, about.st_mtime_ns)
        draft.replace(model.path)
    finally:
        draft.unlink(missing_ok=True)
    return model


def download(model: Published) -> Installed:
    """What has arrived is kept under its checksum, so a later try goes on from there."""
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    url = f"{hub}/{model.repository}/resolve/main/{model.file}"
    try:
        with httpx2.Client(
            follow_redirects=True, timeout=STALL_SECONDS, headers={"accept-encoding": "identity"}
        ) as web:
            wanted = _describe(web.head(url).raise_for_status())
            draft = blobs() / f"{wanted.sha256}.part"
            draft.touch()
            check_disk(wanted.size - draft.stat().st_size)
            print(f"Downloading {model.title} ({gigabytes(wanted.size)}; {model.remark}) into {home()}")
            _fetch(web, url, draft, wanted.size)
    except httpx2.HTTPStatusError as error:
        raise LocalError(
            f"Hugging Face, or your network, refused to send {model.file} (HTTP {error.response.status_code}). "
            f"Try again later or on another network. {_BY_STICK}"
        ) from None
    except httpx2.HTTPError as error:
        raise LocalError(
            f"{model.file} could not be downloaded ({type(error).__name__}). Check your connection and run this "
            f"again: it goes on from where it stopped. {_BY_STICK}"
        ) from None
    if checksum(draft) != wanted.sha256:
        draft.unlink()
        raise LocalError(f"{model.file} arrived damaged: its checksum is wrong. It has been deleted. Run this again.")
    draft.replace(wanted.path)
    return wanted


def _describe(response: httpx2.Response) -> Installed:
    """The hub gives a large file's checksum in the reply that redirects to it."""
    headers = next((each.headers for each in response.history if "x-linked-etag" in each.headers), response.headers)
    digest = re.search(r"\b[0-9a-f]{64}\b", headers.get("x-linked-etag") or headers.get("etag", ""))
    size = headers.get("x-linked-size") or response.headers.get("content-length", "")
    if not digest or not size.isdecimal():
        raise LocalError(f"The reply did not come from the model hub. Sign in to the Wi-Fi if it asks. {_BY_STICK}")
    return Installed(digest[0], int(size))


def _fetch(web: httpx2.Client, url: str, draft: Path, size: int) -> None:
    """Ask again after a cut, for as long as each try gets further."""
    while (had := draft.stat().st_size) < size:
        try:
            with web.stream("GET", url, headers={"range": f"bytes={had}-"}) as response:
                resumed = response.raise_for_status().status_code == 206
                with draft.open("ab" if resumed else "wb") as file, _bar(file.tell(), size) as bar:
                    for block in response.iter_bytes():
                        bar.update(file.write(block))
        except httpx2.TransportError:
            if draft.stat().st_size <= had:
                raise
        if draft.stat().st_size <= had:
            raise httpx2.ReadError("Nothing more arrived.")


def _bar(done: int, size: int) -> tqdm:
    return tqdm(total=size, initial=done, unit="B", unit_scale=True, file=sys.stdout, mininterval=1, ncols=80)
