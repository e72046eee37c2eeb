"""Run every row of docs/migrating.md.

The rows run in one fresh process, this file as a script: setup() in another test would have mended `langchain.debug`
and hidden the warnings, and LangChain gives each warning only once.
"""

import json
import os
import re
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "migrating.md").read_text(encoding="utf-8")
ROW = re.compile(r"^\| `(.+?)` \| (.+) \| `(.+)` \|$", re.MULTILINE)
ROWS = [tuple(cell.replace(r"\|", "|") for cell in row) for row in ROW.findall(PAGE)]

# A silent line's fault, as an expression that is true after the old line and false after the new one.
SILENT_FAULTS = {
    "langchain.debug": "not langchain_core.globals.get_debug()",
    "class Student": "Student.model_fields['name'].description is None and Student().name == 'The first name'",
    "search = Tool": "not re.fullmatch('[a-zA-Z0-9_-]{1,64}', search.name)",
    "llm = ChatOpenAI()": "llm.model_name == 'gpt-3.5-turbo'",
}


def outcome(line, names, fault):
    """The errors and warnings that a line gives, and whether the silent fault is there afterwards."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            exec(line, names)
        except Exception as error:
            return {"seen": [f"{type(error).__name__}: {error}"], "raised": True}
    seen = [f"{each.category.__name__}: {each.message}" for each in caught]
    return {"seen": seen, "raised": False, "fault": eval(fault, names) if fault else None}


def run_page():
    from tests.support import network_guard

    network_guard.install()
    import langchain_core.globals
    from langchain_classic import hub

    hub.LangSmithClient = partial(hub.LangSmithClient, auto_batch_tracing=False, info={})  # Else it calls home at once.
    names = {"__name__": "__main__", "re": re, "langchain_core": langchain_core}
    results = []
    for old, _, new in ROWS:
        is_import = old.startswith("from ")
        if not is_import and "agent" not in names:
            with warnings.catch_warnings(record=True) as early:
                warnings.simplefilter("always")
                exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
        fault = next((test for start, test in SILENT_FAULTS.items() if old.startswith(start)), None)
        before = outcome(old, dict(names), fault)
        if old in re.findall(r"^\w+ = (.+)$", PAGE, re.MULTILINE):  # The page's own block drew its only warning.
            before["seen"] += [f"{each.category.__name__}: {each.message}" for each in early]
        results.append([before, outcome(new, names if is_import else dict(names), fault)])
        langchain_core.globals.set_debug(False)
    return {"rows": results, "network": network_guard.take_attempts()}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    report = tmp_path_factory.mktemp("migrating") / "report.json"
    env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    env |= {"OPENAI_API_KEY": "not-a-key", "COURSE_MODEL": "practice"}
    command = [sys.executable, "-m", "tests.test_migrating", str(report)]
    subprocess.run(command, cwd=ROOT, env=env, check=True, timeout=300)
    return json.loads(report.read_text(encoding="utf-8"))


def test_no_row_is_skipped():
    tables = PAGE.partition("## Packages")[0]
    assert len(ROWS) == len(re.findall(r"^\|(?!---| Tutorials write)", tables, re.MULTILINE)) > 0


@pytest.mark.parametrize("number", range(len(ROWS)), ids=[row[0] for row in ROWS])
def test_the_old_line_does_what_the_page_says_and_the_new_line_works(ran, number):
    shown = ROWS[number][1]
    old, new = ran["rows"][number]
    if shown.startswith("No error"):
        assert old == {"seen": [], "raised": False, "fault": True}
        assert new == {"seen": [], "raised": False, "fault": False}
        return
    kind, words = shown.strip("`").split(": ", 1)
    message = re.compile(".*".join(map(re.escape, [f"{kind}:", *words.split(" ... ")])), re.DOTALL)
    assert any(map(message.match, old["seen"])), old
    assert old["raised"] != kind.endswith("Warning")
    assert not new["raised"], new
    assert not any(map(message.match, new["seen"])), new


def test_no_row_reaches_the_network(ran):
    assert ran["network"] == []


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(run_page()), encoding="utf-8")
