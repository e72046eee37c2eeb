"""Serve the course in JupyterLab."""

import asyncio
import json
import os
import secrets
import signal
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import zmq
from jupyterlab.labapp import LabApp
from tornado.httputil import url_concat

from agent_course.text.editions import ENGLISH, edition_of
from agent_course.workspace.course import first_lesson

_SETTINGS = Path(__file__).with_name("_lab_settings")


def lab_arguments(root: Path, extra: Sequence[str], settings: Path = _SETTINGS) -> list[str]:
    """The course's options, which outrank the user's Jupyter configuration files, and then `extra`."""
    lesson = first_lesson(root).replace("notebooks", edition_of(root).folder(), 1)
    options = {
        "ServerApp.root_dir": root,
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.allow_root": True,  # Containers often have no other user.
        "ServerApp.log_level": "ERROR",
        "ServerApp.kernel_spec_manager_class": "agent_course.workspace.kernel.CourseKernels",
        "IdentityProvider.token": os.environ.get("JUPYTER_TOKEN") or secrets.token_hex(24),
        "LabApp.default_url": f"/lab/tree/{quote(lesson)}?file-browser-path=/",
        "MappingKernelManager.transport_encryption": "auto" if zmq.has("curve") else "disabled",
        "LabApp.app_settings_dir": settings,
        "LabApp.custom_css": True,
        "ServerApp.tornado_settings": {"static_custom_path": [str(_SETTINGS)]},  # Where custom.css is.
        "LabApp.extension_manager": "readonly",  # The usual one searches the internet.
        "LabApp.log_level": "ERROR",
    }
    if sys.platform != "win32":  # Jupyter would start a login shell, which sets PATH afresh.
        options["ServerApp.terminado_settings"] = {"shell_command": [os.environ.get("SHELL") or "sh"]}
    # Jupyter refuses an option that is given twice, so the user's replaces ours.
    given = {word.partition("=")[0].lstrip("-").rpartition(".")[2].replace("-", "_") for word in extra}
    given |= {ours for theirs, ours in {"debug": "log_level", "notebook_dir": "root_dir"}.items() if theirs in given}
    return [f"--{name}={value}" for name, value in options.items() if name.partition(".")[2] not in given] + [*extra]


def serve(root: Path, extra: Sequence[str]) -> None:
    """Run the server in this process until Ctrl-C, with its menus in the edition's language."""
    defaults = json.loads((_SETTINGS / "overrides.json").read_bytes())
    if (language := edition_of(root).opens) != ENGLISH:
        defaults["@jupyterlab/translation-extension:plugin"] = {"locale": language.replace("-", "_")}
    with TemporaryDirectory(prefix="lab-settings-", ignore_cleanup_errors=True) as settings:
        Path(settings, "overrides.json").write_text(json.dumps(defaults), encoding="utf-8")
        _serve(lab_arguments(root, extra, Path(settings)))


def _serve(arguments: list[str]) -> None:
    """A busy port makes Jupyter try others."""
    # So that `agent-course` works in JupyterLab's terminal, whether or not this environment was activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    server = LabApp.initialize_server(argv=arguments)
    if sys.platform == "linux" and not server.browser:
        # With no screen, Python would start a text browser in this terminal. Browsers refuse to run as root.
        has_screen = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY")) and os.geteuid() != 0
        server.open_browser = server.open_browser and (has_screen or bool(os.environ.get("BROWSER")))
    page = server.connection_url.removesuffix(server.base_url) + server.default_url
    link = url_concat(page, {"token": server.identity_provider.token})
    lead = "Your browser should open now. If it does not, copy" if server.open_browser else "Copy"
    welcome = (
        f"\nThe course is running. {lead} this whole link into your browser:\n\n    {link}\n\n"
        "Keep this window open while you work. To stop, save your notebooks and press Ctrl-C here."
    )
    server.io_loop.add_callback(print, welcome)  # Runs once the server is listening.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: server.stop(from_signal=True))
    # Jupyter leaves its unanswered requests pending, and their threads would keep this process alive. Runner ends them.
    with asyncio.Runner(loop_factory=asyncio.get_event_loop):
        server.start()
        server.log.disabled = True  # Each would be logged as an error.
    print("\nJupyterLab has stopped.")
