import json
import os
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from agent_course.workspace.notebooks import run_notebook, save_run


def write(path, *sources, **metadata):
    cells = [new_markdown_cell("# Title"), *map(new_code_cell, sources)]
    nbformat.write(new_notebook(cells=cells, metadata=metadata), path)
    return path


def test_a_notebook_runs_in_its_folder_on_this_python_and_is_saved_tidily(tmp_path, monkeypatch, capfd):
    (tmp_path / "kernels/python3").mkdir(parents=True)
    (tmp_path / "kernels/python3/kernel.json").write_text('{"argv": ["elsewhere"], "display_name": "Other"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("LEFT_OUT", "1")
    env = {name: value for name, value in os.environ.items() if name != "LEFT_OUT"} | {"GIVEN": "\u5434"}
    path = write(
        tmp_path / "li\u00e7\u00e3o 1.ipynb",
        "import os, sys, time\nprint(sys.executable, flush=True)\ntime.sleep(0.1)\nprint(os.getcwd())",
        "print(os.getenv('GIVEN'), os.getenv('LEFT_OUT'))",
        kernelspec={"name": "somebody-elses", "display_name": "Mine"},
    )
    before, seen = path.read_bytes(), []

    run = run_notebook(path, env=env, on_cell=lambda *place: seen.append(place))
    assert (run.ok, run.error, path.read_bytes()) == (True, None, before)
    assert seen == [(1, 3), (2, 3), (3, 3)]
    assert capfd.readouterr() == ("", "")

    save_run(run, path)
    saved = json.loads(path.read_text(encoding="utf-8"))
    texts = [["".join(output["text"]) for output in cell["outputs"]] for cell in saved["cells"][1:]]
    assert texts == [[f"{sys.executable}\n{tmp_path.resolve()}\n"], ["\u5434 None\n"]]
    assert [cell["metadata"] for cell in saved["cells"]] == [{}, {}, {}]
    assert saved["metadata"]["kernelspec"]["name"] == "python3"
    assert saved["metadata"]["language_info"] == {"name": "python"}


@pytest.mark.parametrize(
    ("source", "timeout", "error"),
    [
        ("1 / 0", 60, "Cell 2 (1 / 0) raised ZeroDivisionError"),
        ("input()", 60, "Cell 2 (input()) raised StdinNotImplementedError"),
        ("import os; os._exit(1)", 60, "Cell 2 (import os; os._exit(1)) ended the kernel"),
        ("import time; time.sleep(600)", 1, "was still running at the limit of 1 seconds"),
    ],
)
def test_a_failure_names_its_cell_and_is_never_saved(tmp_path, source, timeout, error):
    path = write(tmp_path / "a.ipynb", source, "print('never')")
    before = path.read_bytes()
    run = run_notebook(path, timeout=timeout)
    assert not run.ok and error in run.error
    assert run.notebook.cells[-1].outputs == []
    with pytest.raises(ValueError, match="not saved"):
        save_run(run, path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff\xfe", b'{"nbformat": 4, "cells": 1}', None])
def test_a_damaged_or_missing_file_is_a_failed_run(tmp_path, content):
    if content is not None:
        (tmp_path / "a.ipynb").write_bytes(content)
    assert "a.ipynb cannot be read" in run_notebook(tmp_path / "a.ipynb").error
