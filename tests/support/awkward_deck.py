"""A deck that an instructor might write, with what the lessons' own slides avoid."""

import nbformat
from nbformat.sign import NotebookNotary
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from agent_course import scripted_model, trace

NAME = "awkward.ipynb"
_LINES = [f"line_{n}" for n in range(60)]
# Neither picture has anything in it but a dark arrow, on no background.
_ARROW = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 20"><path d="M5 10H80l-6-4v8l6-4" stroke="#333"/></svg>'
)
_MERMAID = """```mermaid
graph LR
a[" "] --> b[" "]
classDef default opacity:0
```"""
_TEXTS = {
    "title": "# Awkward",
    "tall text": "\n".join(f"- {line}" for line in _LINES),
    "tall code": "\n".join(_LINES),
    "tall output": "show()",
    "code before a remark": "\n".join(_LINES),
    "remark": "A remark",
    "trace": "run",
    "mermaid": _MERMAID,
    "drawing": "![An arrow](arrow.svg)",
    "presented run": "run.present()",
    "end": "## The end",
}


def place(name):
    return list(_TEXTS).index(name)


def write(root):
    """Signed for the server that `running_lab(root)` starts, since a presented run's keys need trust."""
    run = trace(scripted_model("Hello"), "Hi")
    outputs = {
        "tall code": {"text/plain": "done"},
        "code before a remark": {"text/plain": "done"},
        "tall output": {"text/plain": "\n".join(_LINES)},
        "trace": run._repr_mimebundle_(),
        "presented run": run.present()._repr_mimebundle_(),
    }
    notebook = new_notebook()
    for name, text in _TEXTS.items():
        if name in outputs:
            cell = new_code_cell(text, outputs=[new_output("display_data", outputs[name])])
        else:
            cell = new_markdown_cell(text)
        cell.metadata.slideshow = {"slide_type": "fragment" if name == "remark" else "slide"}
        notebook.cells.append(cell)
    nbformat.write(notebook, root / NAME)
    (root / "arrow.svg").write_text(_ARROW, encoding="utf-8")
    (home := root.parent / "jupyter").mkdir(exist_ok=True)
    notary = NotebookNotary(data_dir=str(home))
    notary.sign(nbformat.read(root / NAME, 4))
    notary.store.close()
