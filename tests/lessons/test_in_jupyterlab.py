"""The ways out of a lesson, in real JupyterLab: to a section of the manual, and to the terminal."""

import subprocess
import sys

import pytest

from tests.support.browser import browser, page, running_lab  # noqa: F401

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("init") / "course"
    subprocess.run([sys.executable, "-m", "agent_course", "init", folder], check=True, capture_output=True)
    with running_lab(folder, "--port=0", "--expose-app-in-browser") as started:
        yield started


def test_a_link_opens_the_manual_at_its_section(lab, page):
    from playwright.sync_api import expect

    page.goto(lab.link_to("docs/models.md"))
    page.get_by_role("link", name="a class's engine").click()
    expect(page.get_by_role("heading", name="One engine for a class")).to_be_in_viewport(timeout=30_000)
    expect(page.get_by_role("heading", name="Run a model on your own computer")).not_to_be_in_viewport()


@pytest.mark.skipif(sys.platform == "win32", reason="The command is typed for a POSIX shell")
def test_the_doctor_command_of_lesson_00_works_in_the_terminal(lab, page):
    page.goto(lab.link_to("README.md"))
    page.wait_for_function("() => window.jupyterapp?.commands.hasCommand('terminal:create-new')")
    typed = "agent-course doctor > report.txt 2>&1; mv report.txt done.txt\r"
    send = """async typed => {
        const terminal = await jupyterapp.commands.execute('terminal:create-new');
        terminal.content.session.send({type: 'stdin', content: [typed]});
    }"""
    page.evaluate(send, typed)
    for _ in range(360):
        if (lab.root / "done.txt").exists():
            break
        page.wait_for_timeout(500)
    assert "practice model" in (lab.root / "done.txt").read_text(encoding="utf-8")
