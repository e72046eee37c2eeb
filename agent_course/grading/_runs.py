"""Cut code, and the words in it, into short runs that stay the same when names and layout change."""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from agent_course.authoring.imports import parse
from tool_runtime.folding import words

RUN = 4  # Tokens, or words.


@lru_cache(maxsize=2000)  # Most cells are the lesson's own, and the same in every notebook.
def runs_in(code: str) -> tuple[frozenset[int], frozenset[int]]:
    """Those of the code, and those of its comments and texts."""
    runs, texts = set[int](), re.findall(r"#.*", code)
    with suppress(RecursionError, MemoryError):
        for statement in parse(code).body:
            runs |= _runs([*_tokens(statement)])
            texts += [
                node.value
                for node in ast.walk(statement)
                if isinstance(node, ast.Constant) and isinstance(node.value, str)
            ]
    return frozenset(runs), frozenset(run for text in texts for run in runs_of_words(text))


@lru_cache(maxsize=2000)
def runs_of_words(text: str) -> frozenset[int]:
    return _runs(words(text))


def _runs(tokens: Sequence[str]) -> frozenset[int]:
    return frozenset(hash(tuple(tokens[n : n + RUN])) for n in range(len(tokens) - RUN + 1))


def _tokens(node: ast.AST) -> Iterator[str]:
    """The code's structure, its values, and the names that are not the author's to choose."""
    match node:
        case ast.Import() | ast.ImportFrom() | ast.expr_context() | ast.Expr(ast.Constant()):
            return
        case ast.Name(name):
            yield name if hasattr(builtins, name) else "Name"
        case ast.Attribute(attr=name) | ast.keyword(arg=str(name)):
            yield name
        case ast.Constant(value):
            yield repr(value)
        case _:
            yield type(node).__name__
    for child in ast.iter_child_nodes(node):
        yield from _tokens(child)
