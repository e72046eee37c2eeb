import json
import signal
import socket
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from agent_course.workspace.lab import lab_arguments
from tests.support.browser import browser, course, page, run_all_cells, running_lab  # noqa: F401


def get(url):
    with build_opener(ProxyHandler({})).open(url, timeout=60) as reply:
        return json.load(reply)


@pytest.mark.parametrize("extra", [["--ip", "::1"], ["--ip=::1"], ["--ServerApp.ip=::1"]])
def test_the_users_option_replaces_ours(extra):
    assert "--ServerApp.ip=127.0.0.1" in lab_arguments(Path("course"), [])
    arguments = lab_arguments(Path("course"), extra)
    assert "--ServerApp.ip=127.0.0.1" not in arguments
    assert arguments[-len(extra) :] == extra


@pytest.mark.slow
def test_lab_keeps_its_token_and_kernel_whatever_the_user_has_configured_and_avoids_a_busy_port(course):
    home = course.parent / "jupyter"
    (home / "kernels/python3").mkdir(parents=True)
    (home / "kernels/python3/kernel.json").write_text('{"argv": ["elsewhere"], "display_name": "Other"}')
    (home / "jupyter_server_config.json").write_text('{"IdentityProvider": {"token": ""}}')
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = str(busy.getsockname()[1])
        with running_lab(course, "--port", port) as started:
            assert started.url.startswith("http://127.0.0.1:") and not started.url.endswith(f":{port}")
            for query in ("", "?token=wrong"):
                with pytest.raises(HTTPError, match="403"):
                    get(f"{started.url}/api/contents{query}")
            kernels = get(f"{started.url}/api/kernelspecs?token={started.token}")["kernelspecs"]
    assert [kernel["spec"]["argv"][0] for kernel in kernels.values()] == [sys.executable]


@pytest.mark.slow
def test_the_printed_link_opens_the_first_lesson_which_runs_and_ctrl_c_stops_the_server(course, page):
    with running_lab(course, "--port=0", "--expose-app-in-browser") as started:
        page.goto(f"{started.url}/lab")
        assert "/login" in page.url

        page.goto(started.link)
        cells = [cell for cell in run_all_cells(page) if cell["cell_type"] == "code"]
        page.screenshot(path=course.parent / "lesson.png")
        assert "00_start_here" in page.locator(".lm-DockPanel-tabBar .lm-mod-current").inner_text()
        assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
        outputs = [output for cell in cells for output in cell["outputs"]]
        assert "practice model" in json.dumps(outputs)
        assert not [each for each in outputs if each["output_type"] == "error" or each.get("name") == "stderr"]
        assert "helpers" in page.locator(".jp-DirListing-itemText").all_inner_texts()
        assert page.get_by_text("Jupyter news").count() == 0

        if sys.platform != "win32":
            started.process.send_signal(signal.SIGINT)
            assert started.process.wait(60) == 0
            assert started.printed().endswith("press Ctrl-C here.\n\nJupyterLab has stopped.\n")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_stops_the_server_while_the_file_browser_is_being_answered(course):
    for number in range(3000):
        (course / "data" / f"{number}.txt").touch()
    with running_lab(course) as started:
        listing = HTTPConnection(urlsplit(started.url).netloc)
        listing.request("GET", f"/api/contents/data?token={started.token}")
        get(f"{started.url}/api/contents/data/0.txt?token={started.token}")  # By now the listing has begun.
        started.process.send_signal(signal.SIGINT)
        assert started.process.wait(20) == 0
        listing.close()
        assert started.printed().endswith("press Ctrl-C here.\n\nJupyterLab has stopped.\n")
