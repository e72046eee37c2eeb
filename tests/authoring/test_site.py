"""The website. All the people are made up."""

import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import lxml.html
import nbformat
import pytest

from tests.support.browser import browser, page  # noqa: F401
from tests.support.instructor import PRIVATE, clone, command, download, files_in, leaks, lesson, plant  # noqa: F401
from tests.support.lessons import NOTEBOOKS, ROOT

pytestmark = [pytest.mark.slow]
FOLDERS = ("", "pt-BR/", "zh-CN/")


@cache
def parsed(path):
    return lxml.html.fromstring(path.read_bytes())


def faults(site):
    """Each link that leads nowhere, and each thing that a page would load from another host."""
    for path in site.rglob("*.html"):
        for element, _, link, _ in parsed(path).iterlinks():
            parts = urlsplit(link)
            if parts.scheme == "data" or element.tag == "a" and parts.scheme:
                continue
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            is_there = not parts.netloc and target.is_file() and target.is_relative_to(site)
            if not is_there or parts.fragment and not parsed(target).xpath("//*[@id=$id]", id=unquote(parts.fragment)):
                yield f"{path.relative_to(site)}: {link}"


def test_the_whole_site(tmp_path, monkeypatch, page):
    """One test, since the site takes a minute to build."""
    monkeypatch.chdir(ROOT)
    said = command("site", site := tmp_path.resolve() / "course")
    assert "Sphinx, in" not in said and "Running" not in said
    assert list(faults(site)) == []
    assert not [name for name in files_in(site) if any(word in name for word in ("solutions", "checks", "teaching"))]
    for folder in FOLDERS:
        for english in NOTEBOOKS.glob("[!.]*.ipynb"):
            [link] = parsed(site / folder / f"notebooks/{english.stem}.html").xpath("//a[@download]/@href")
            notebooks = (nbformat.read(path, 4) for path in (site / folder / "notebooks" / link, english))
            ours, theirs = ([cell.get("outputs") for cell in each.cells] for each in notebooks)
            assert ours == theirs

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, requests = f"http://127.0.0.1:{server.server_port}/course/", []
        page.on("request", lambda request: requests.append(request.url))
        page.set_viewport_size({"width": 390, "height": 800})
        for path in [*site.glob("pt-BR/notebooks/*.html"), *site.glob("docs/*.html")]:
            page.goto(url + path.relative_to(site).as_posix())
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, path.name
        page.goto(url + "notebooks/04_custom_tool.html")
        page.get_by_role("link", name="简体中文").click()
        page.get_by_role("heading", name="练习 04.1").wait_for()
        page.locator(".agent-trace").first.wait_for()
        for folder, words, found in [
            ("zh-CN/", "待办清单", "22"),
            ("zh-CN/", "沙箱 Python", "02"),
            ("pt-BR/", "subagentes", "22"),
        ]:
            page.goto(f"{url}{folder}search.html?q={words}")
            page.locator(f"#search-results a[href*='notebooks/{found}']").first.wait_for(timeout=30_000)
        server.shutdown()
    assert [each for each in requests if not each.startswith((url, "data:"))] == []


def test_only_named_files_and_fresh_outputs_are_published(clone):
    notebook = nbformat.read(path := "notebooks/04_custom_tool.ipynb", 4)
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text=PRIVATE)]
    nbformat.write(notebook, path)
    for name in ("docs/exam.md", "notebooks/images/class.svg", "data/lab/marks.csv", "notebooks/checks/hidden/04.py"):
        plant(name, f"# {PRIVATE}")
    plant("docs/tools.md", Path("docs/tools.md").read_bytes() + PRIVATE.encode())
    plant("data/lab/stock.csv", "flask,4")
    lesson("90_exam", f"# {PRIVATE}"), lesson("lab", "# Stock\n\n[The file](../data/lab/stock.csv)", "print(6 * 7007)")
    lesson("notes", "# Only words")
    command("site", "../out", "04", "lab", "notes", "--with", "data/lab/stock.csv", "--with", "docs/teaching.md")
    files = files_in()
    assert leaks() == [] and b"zelinda" not in files["searchindex.js"].lower()
    assert b"42042" in files["notebooks/lab.html"] and b"agent-trace" in files["notebooks/04_custom_tool.html"]
    assert files["data/lab/stock.csv"] == b"flask,4" and not [name for name in files if "teaching" in name]
    assert list(faults(site := Path("../out").resolve())) == []
    plant(site / "a.html", '<a href="b.html">b</a><a href="index.html#no">c</a><script src="//example.org/x"></script>')
    assert len(list(faults(site))) == 3
