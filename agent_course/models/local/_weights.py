"""Bring a model's file into the cache, from the hub or from a disk."""

import hashlib
import os
import re
import shutil
from pathlib import Path

import httpx2
import psutil
from tqdm.auto import tqdm

from agent_course.models.local.store import Installed, LocalError, Published, blobs, gigabytes, home

WORKING_MEMORY = 1_600_000_000  # The engine and the prompts that it keeps, on top of the file.
SPARE_DISK = 100_000_000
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
    try:
        with path.open("rb") as source, tqdm.wrapattr(source, "read", about.st_size) as read, draft.open("wb") as file:
            shutil.copyfileobj(read, file)
        model = Installed(checksum(draft), draft.stat().st_size, about.st_mtime_ns)
        draft.replace(model.path)
    finally:
        draft.unlink(missing_ok=True)
    return model


def download(model: Published) -> Installed:
    """What has arrived is kept under its checksum, so a later try goes on from there."""
    # Not hf_hub_download, which deletes what has arrived when it fails, and does not check the checksum.
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError
    from huggingface_hub.file_download import http_get

    constants.HF_HUB_DISABLE_TELEMETRY = True  # It would tell the hub which programs are in use here.
    hub = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None  # The client reads it only once, perhaps before .env.
    url = hf_hub_url(model.repository, model.file, endpoint=hub)
    try:
        about = get_hf_file_metadata(url, token=False)
        if not (about.etag and about.size and re.fullmatch("[0-9a-f]{64}", about.etag)):
            raise LocalError(f"The reply did not come from the model hub. Sign in to the Wi-Fi if it asks. {_BY_STICK}")
        wanted, draft = Installed(about.etag, about.size), blobs() / f"{about.etag}.part"
        with draft.open("ab") as file:
            check_disk(wanted.size - file.tell())
            print(f"Downloading {model.title} ({gigabytes(wanted.size)}; {model.remark}) into {home()}")
            if file.tell() < wanted.size:
                http_get(url, file, resume_size=file.tell(), displayed_filename=model.file)
    except HfHubHTTPError as error:
        raise LocalError(
            f"Hugging Face, or your network, refused to send {model.file} (HTTP {error.response.status_code}). "
            f"Try again later or on another network. {_BY_STICK}"
        ) from None
    except (httpx2.HTTPError, ConnectionError) as error:
        raise LocalError(
            f"{model.file} could not be downloaded ({type(error).__name__}). Check your connection and run this "
            f"again: it goes on from where it stopped. {_BY_STICK}"
        ) from None
    if checksum(draft) != wanted.sha256:
        draft.unlink()
        raise LocalError(f"{model.file} arrived damaged: its checksum is wrong. It has been deleted. Run this again.")
    draft.replace(wanted.path)
    return wanted
