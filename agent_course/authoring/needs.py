"""Which files a piece of code names. A wrong answer here copies nothing: it only decides what to ask for."""

import ast
import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_IN_COURSE = "\0"  # Marks a path that starts with course_path().
_JOINS = ("Path", "join", "joinpath", "with_name")
_READS_A_FOLDER = ("listdir", "scandir", "walk", "Documents", "document_search", "DirectoryLoader", "load", "mcp_tools")
_WRITES = re.compile(r"to_\w+|save\w*|write_\w+|mkdir|makedirs|touch|unlink")


@dataclass(frozen=True)
class Need:
    """`path` is a file, or a folder or a pattern that stands for several `files`."""

    by: str
    path: Path
    files: tuple[Path, ...]
    by_course_path: bool = False


class Reader:
    """Reads one module, or one notebook's cells in order. Relative paths start in `folder`, if one is given."""

    def __init__(self, course: Path, folder: Path | None) -> None:
        self._course, self._folder = course, folder
        self._values: dict[str, str] = {}

    def needs(self, tree: ast.AST, by: str) -> Iterator[Need]:
        for text, is_path in dict.fromkeys(self._texts(tree)):
            # load_model("replay:FILE") looks in the course too.
            for each in (text[7:], _IN_COURSE + text[7:]) if text.startswith("replay:") else (text,):
                yield from self.at(each.removeprefix("sqlite:///"), by, is_path)

    def at(self, text: str, by: str, is_path: bool = True) -> Iterator[Need]:
        """What a text names, if anything. A mere word names no folder, and a pattern needs some letters of its own."""
        in_course, text = text.startswith(_IN_COURSE), text.removeprefix(_IN_COURSE)
        start = self._course if in_course else self._folder
        is_clear = re.search(r"\w[/\\]|\.\w+$", text) or (is_path and re.search(r"\w", text))
        if not start or not is_clear or len(text) > 300 or not text.isprintable():
            return
        with suppress(OSError, ValueError):  # Not a name that a file could have.
            path = Path(os.path.normpath(start / os.path.expanduser(text)))  # noqa: PTH111
            if path.exists() or "*" not in text:
                files = [path] if path.is_file() else []
            else:
                files = [Path(each) for each in glob.glob(glob.escape(str(path)).replace("[*]", "*"))]  # noqa: PTH207
            if not start.is_relative_to(path) and (files or path.is_dir() or in_course):
                yield Need(by, path, tuple(sorted(each for each in files if each.is_file())), in_course)

    def _texts(self, node: ast.AST, is_path: bool = False) -> Iterator[tuple[str, bool]]:
        """Each text that the code spells out, and whether it is used as a path."""
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                yield from self._texts(value)
                self._values[name] = self._text(value) or "*"
            case ast.Expr(ast.Constant()):  # A docstring.
                pass
            case ast.Call() if _writes(node):
                yield from self._texts_in_calls(node)
            case _ if text := self._text(node):
                yield text, is_path or isinstance(node, ast.Call) or isinstance(getattr(node, "op", None), ast.Div)
                yield from self._texts_in_calls(node)
            case _:
                is_path = _called(node) in _READS_A_FOLDER or (is_path and isinstance(node, ast.keyword))
                for child in ast.iter_child_nodes(node):
                    yield from self._texts(child, is_path)

    def _texts_in_calls(self, node: ast.AST) -> Iterator[tuple[str, bool]]:
        """A call inside a text, or inside what is written, may open a file of its own."""
        for part in ast.walk(node):
            if part is not node and isinstance(part, ast.Call) and not self._text(part):
                yield from self._texts(part)

    def _text(self, node: ast.AST) -> str | None:
        """The text or path that an expression makes, with * for each part that is known only when it runs."""
        match node:
            case ast.Constant(str(text)):
                return text
            case ast.Name(name) if self._values.get(name, "*") != "*":
                return self._values[name]
            case ast.FormattedValue(value):
                return self._text(value)
            case ast.JoinedStr(parts):
                return "".join(self._text(part) or "*" for part in parts)
            case ast.BinOp(left, ast.Add(), right) if any(texts := (self._text(left), self._text(right))):
                return "".join(text or "*" for text in texts)
            case ast.BinOp(left, ast.Div(), right):
                return self._joined([left, right])
            case ast.Call(_, arguments) if _called(node) == "course_path":
                return _IN_COURSE + "".join(self._text(each) or "*" for each in arguments)
            case ast.Call(ast.Attribute(folder, "glob" | "joinpath"), arguments):
                return self._joined([folder, *arguments])
            case ast.Call(ast.Attribute(ast.Constant())):  # ", ".join(...)
                return None
            case ast.Call(_, [_, *_] as arguments) if _called(node) in _JOINS:
                return self._joined(arguments)
        return None

    def _joined(self, parts: list[ast.expr]) -> str | None:
        """A first part that is unknown, such as Path(__file__).parent, is taken for the code's own folder."""
        first, *rest = map(self._text, parts)
        if not first and not any(rest):
            return None
        path = "/".join([first or ".", *(text or "*" for text in rest)])
        return path.replace(f"{_IN_COURSE}/", _IN_COURSE)


def _called(node: ast.AST) -> str:
    function = getattr(node, "func", None)
    return getattr(function, "attr", None) or getattr(function, "id", "")


def _writes(call: ast.Call) -> bool:
    """Does it make its file? Then a copy that an earlier run left is not needed."""
    texts = [each.value for each in (*call.args, *(word.value for word in call.keywords)) if type(each) is ast.Constant]
    if _called(call) == "open":
        return any(mode in ("w", "wb", "wt", "a", "ab", "x") for mode in texts)
    return bool(_WRITES.fullmatch(_called(call)))
