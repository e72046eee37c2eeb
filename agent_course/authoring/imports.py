"""Which files a piece of code imports."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def parse(code: str) -> ast.Module:
    """A module's or a cell's code. Of code that is not valid, as an exercise's may be, the lines that are."""
    with warnings.catch_warnings(action="ignore"):
        with suppress(SyntaxError, ValueError):
            return ast.parse(code)
        from IPython.core.inputtransformer2 import TransformerManager

        code = re.sub(r"\A\s*%%.*", "", code)  # Under %%time or %%capture is ordinary code.
        with suppress(SyntaxError, ValueError):
            return ast.parse(TransformerManager().transform_cell(code))
        body = []
        for line in code.splitlines():
            with suppress(SyntaxError, ValueError):
                body += ast.parse(line.strip() + " pass" * line.rstrip().endswith(":")).body
        return ast.Module(body, [])


def imported(tree: ast.AST, module: str = "") -> Iterator[str]:
    """The dotted name of all that is imported, be it a module or a name in one. `module` is the code's own path."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(name, names, level):
                package = module.split("/")[:-level] if level else []
                yield from (".".join(filter(None, [*package, name, alias.name])) for alias in names)
            case ast.Call(
                ast.Name("import_module") | ast.Attribute(attr="import_module"), [ast.Constant(str(name)), *_]
            ) if re.fullmatch(r"\w[\w.]*", name):
                yield name


def files_of(dotted: str, folder: Path) -> Iterator[Path]:
    """The files in `folder` that Python runs to import this name."""
    parts = dotted.split(".")
    for part in () if parts[0] in sys.stdlib_module_names else parts:  # `import secrets` is not about secrets.py.
        if (package := folder / part / "__init__.py").is_file():
            yield package
        elif (module := folder / f"{part}.py").is_file():
            yield module
            return
        folder /= part
