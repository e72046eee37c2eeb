"""Fixtures for real JupyterLab in real Chromium. Import `browser`, `page`, `course` and `lab` into a slow test file."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import nbformat
import pytest

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 180


@dataclass
class Lab:
    process: subprocess.Popen
    root: Path
    log: Path
    link: str

    @property
    def url(self):
        return f"http://{urlsplit(self.link).netloc}"

    @property
    def token(self):
        return parse_qs(urlsplit(self.link).query)["token"][0]

    def link_to(self, path):
        return f"{self.url}/lab/tree/{path}?reset&token={self.token}"

    def printed(self):
        return self.log.read_text(encoding="utf-8", errors="replace")


@contextmanager
def running_lab(root, *arguments):
    """`agent-course lab` in `root`, with its Jupyter settings in a folder called jupyter beside it."""
    home, log = root.parent / "jupyter", root.parent / "lab.log"
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = {**os.environ, **dict.fromkeys(folders, str(home)), "COURSE_MODEL": "practice", "COURSE_LOOKUPS": "offline"}
    command = [sys.executable, "-P", "-m", "agent_course", "lab", "--no-browser", *(arguments or ["--port=0"])]
    with log.open("wb") as file:
        process = subprocess.Popen(command, cwd=root, env=env, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    try:
        started = Lab(process, root, log, "")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (link := re.search(r"(http://\S+token=\w+)\s", started.printed())):
            assert process.poll() is None and time.monotonic() < deadline, started.printed()
            time.sleep(0.1)
        started.link = link[1]
        yield started
    finally:
        process.send_signal(signal.SIGTERM)
        try:
            process.wait(30)
        finally:
            process.kill()


def copy_course(root):
    """A scratch copy of the course, since JupyterLab saves what it runs."""
    for name in ("notebooks", "helpers", "data", "docs"):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    return root


def notebook_of(*sources):
    """It names its kernel, so JupyterLab opens it without asking for one."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    return notebook


@pytest.fixture
def course(tmp_path):
    return copy_course(tmp_path / "my cours\u00e9")


@pytest.fixture
def lab(course):
    with running_lab(course) as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        # With no graphics card, Chromium would imitate one, which is slower than drawing without.
        launched = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield launched
        launched.close()


@contextmanager
def new_page(browser):
    """A fresh page that can reach only loopback."""
    with browser.new_context(viewport={"width": 1400, "height": 1000}) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), lambda route: route.abort())
        yield context.new_page()


@pytest.fixture
def page(browser):
    with new_page(browser) as fresh:
        yield fresh


def run_all_cells(page):
    """Choose Run All Cells in the open notebook, wait, and return its cells as the page holds them.

    The server needs --expose-app-in-browser, because JupyterLab draws only the cells in view.
    """
    panel = "window.jupyterapp?.shell.currentWidget"
    kernel = f"{panel}?.sessionContext?.session?.kernel"
    # Asking the kernel for its details makes it report its status again, should the page have missed the first report.
    ready = f"() => {kernel}?.status === 'idle' || void {kernel}?.requestKernelInfo().catch(() => null)"
    page.wait_for_function(ready, polling=1000)
    page.evaluate(f"() => {panel}.content.model.sharedModel.cells.forEach(cell => cell.clearOutputs?.())")
    page.evaluate("() => window.jupyterapp.commands.execute('notebook:run-all-cells')")
    return page.evaluate(f"() => {panel}.content.model.toJSON().cells")
