"""A course for students: chosen lessons with the kit that runs them, and nothing that is the instructor's alone."""

import hashlib
import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import nbformat

from agent_course._commands import CHECKOUT
from agent_course._redaction import Redactor
from agent_course.exercises import mistakes
from agent_course.workspace.course import COURSE_FILES, KIT_FILES, SCHOOL_FILES, CourseError, labels_in, read_notebook
from agent_course.workspace.packing import write_new
from tool_runtime.files import read_text
from tool_runtime.folding import fold, plain
from tool_runtime.paths import HANDOUT, SHIPPED
from tool_runtime.tables.gradebook import pupils_in
from tool_runtime.tables.loading import SUFFIXES

FORMAT_VERSION = 1
MAX_FILE_BYTES = 100_000_000
# The fictional pupils' tables, by a checksum of their words. A test keeps these up to date.
SAMPLES = {"data/school/students.csv": "05aa3803045026bf", "data/school/earlier_marks.csv": "bb2d798c8d970fd8"}
_PACKAGES = ("agent_course", "helpers", "tool_runtime")
_PRIVATE = re.compile(
    r"(?i)(^|/)(\.|solutions?/|outbox/|__pycache__/)|solution|\.(eml|sqlite\d?|db|env|pem|key)$|\.partial-"
)
_TEXT = (".ipynb", ".py", ".md", ".txt", ".csv", ".tsv", ".json", ".jsonl")
_README = """# Your course on LangChain agents

With Python 3.11 to 3.14, in this folder (on Windows, write `py` for `python3`):

```sh
python3 start.py
```

The first start installs the packages, and opens the first lesson. If anything goes wrong, see [Set up](docs/setup.md).

{lessons}
To hand in your work, save it and send each lesson's `.ipynb` file from the `notebooks` folder.
On Colab, get it with **File > Download > Download .ipynb**.
"""


class Handout:
    """`files` is what students get, by path. `notes` says what was left out or changed."""

    def __init__(self, root: Path, lessons: list[Path], with_pupils: bool, own_school: Path | None) -> None:
        self._root, self._with_pupils = root, with_pupils
        self.notes: list[str] = []
        if strays := [path for path in lessons if path.parent != (root / "notebooks").resolve()]:
            raise CourseError(
                f"{strays[0]} is not a lesson. A handout takes notebooks that are directly in notebooks/."
            )
        own = {f"notebooks/{path.name}": self._for_students(path) for path in lessons} | dict(self._checks(lessons))
        own |= dict(self._data(b"\n".join(own.values()).decode("utf-8", "replace"), own_school))
        if broken := mistakes([label for path in lessons for label in labels_in(path)]):
            raise CourseError(broken[0])
        self.files = dict(_kit()) | {name: self._without_keys(name, content) for name, content in own.items()}
        listed = "".join(f"- [{path.stem.replace('_', ' ')}](<notebooks/{path.name}>)\n" for path in lessons)
        self.files["README.md"] = _README.format(lessons=listed).encode()
        self.files[HANDOUT] = json.dumps(
            {"version": FORMAT_VERSION, "lessons": [path.name for path in lessons]}
        ).encode()
        for path in lessons:
            notebook = nbformat.reads(self.files[f"notebooks/{path.name}"].decode(), as_version=4)
            for cell in notebook.cells:
                if cell.cell_type == "markdown":
                    cell.source = self._without_dead_links(cell.source, "notebooks")
            self.files[f"notebooks/{path.name}"] = (nbformat.writes(notebook) + "\n").encode()
        for name in [name for name in self.files if Path(name).match("docs/*.md")]:
            self.files[name] = self._without_dead_links(self.files[name].decode(), "docs").encode()

    def _for_students(self, path: Path) -> bytes:
        """Without outputs, which may hold pupils' marks or your answers."""
        notebook = read_notebook(path)
        if answered := re.findall(
            r"Exercise (\S+): passed", json.dumps([cell.get("outputs") for cell in notebook.cells])
        ):
            fix = "If your answers are in its cells, students will have them."
            self.notes.append(f"{path.name} last passed {', '.join(dict.fromkeys(answered))}. {fix}")
        notebook.metadata.pop("widgets", None)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
        return nbformat.writes(notebook).encode()

    def _without_dead_links(self, text: str, folder: str) -> str:
        def link(found: re.Match[str]) -> str:
            target = f"{posixpath.normpath(posixpath.join(folder, unquote(found[2])))}/"
            return found[0] if any(f"{name}/".startswith(target) for name in self.files) else found[1]

        text = re.sub(r"(?m)^Compare your answers with the \[solutions\]\(.*\)\.\n*", "", text)
        text = re.sub(r" Worked answers are in \[.*?\)\.", "", text)
        return re.sub(r"(?<!!)\[([^\]]*)\]\(<?([^):#<>\s]+)[^):]*\)", link, text)

    def _checks(self, lessons: list[Path]) -> Iterator[tuple[str, bytes]]:
        files = {path.name: path for root in (SHIPPED, self._root) for path in root.glob("notebooks/checks/[!._]*.py")}
        for lesson in lessons:
            for label in labels_in(lesson):
                named = re.compile(rf"""exercise\(\s*["']{re.escape(label)}["']""")
                own = [
                    name for name, path in files.items() if named.search(read_text(path)) or path.stem == lesson.stem
                ]
                if not own:
                    raise CourseError(f"{lesson.name} checks {label}, which no file in notebooks/checks/ has. Add it.")
                yield from ((f"notebooks/checks/{name}", files[name].read_bytes()) for name in own)

    def _data(self, sources: str, own_school: Path | None) -> Iterator[tuple[str, bytes]]:
        """The course's own data, and any other file that the lessons name."""
        found = {
            path.relative_to(self._root).as_posix(): path
            for path in sorted([*self._root.glob("data/**/*"), *self._root.glob("notebooks/**/*")])
            if path.is_file() and path.suffix != ".ipynb" and path.parent.name != "checks"
        }
        self.notes += [
            f"{name} was left out, as a solution." for name, path in found.items() if "solution" in path.name.lower()
        ]
        found = {name: path for name, path in found.items() if not _PRIVATE.search(name)}
        tables = [*found.values(), *(own_school.glob("*") if own_school else ())]
        pupils = {path: [] if self._with_pupils else self._real_pupils(path) for path in tables}
        names = {plain(name) for own in pupils.values() for name in own if len(name) > 2}
        for name, path in found.items():
            is_ours = any(Path(name).match(pattern) for pattern in COURSE_FILES)
            is_ours &= not name.startswith("data/school/") or path.name in SCHOOL_FILES
            folders = [folder.as_posix() for folder in Path(name).parents if len(folder.parts) > 1]
            folders = [folder for folder in folders if folder not in ("data/school", "data/recordings")]
            is_named = path.name in sources or any(
                re.search(rf"{re.escape(each)}/?\\?[\"']", sources) for each in folders
            )
            if pupils[path] and name in SAMPLES:
                yield name, self._sample(name)
            elif pupils[path]:
                self.notes.append(f"{name} was left out, since it looks like pupils' data. --with-pupils includes it.")
            elif not (is_ours or is_named or (self._with_pupils and self._real_pupils(path))):
                self.notes.append(f"{name} was left out, since no chosen lesson names it.")
            elif path.stat().st_size > MAX_FILE_BYTES:
                raise CourseError(f"{name} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Hand it out separately.")
            else:
                self.notes += [] if is_ours else [f"{name} is in it, so students can read it."]
                yield name, self._without_pupils(name, path.read_bytes(), names)
        if named := sorted(name for name in names if " " in name and name in plain(sources)):
            self.notes.append(f"A lesson or a check names {named[0].title()}, who is in a table of pupils. Look at it.")

    def _real_pupils(self, path: Path) -> list[str]:
        is_table = path.suffix.lower() in SUFFIXES and path.is_file()
        if not is_table or checksum(path) in SAMPLES.values():
            return []
        return pupils_in(path) or ([path.name] if f"data/school/{path.name}" in SAMPLES else [])

    def _sample(self, name: str) -> bytes:
        if checksum(SHIPPED / name) != SAMPLES[name]:
            raise CourseError(
                f"{name} is no longer the fictional sample, and may hold real pupils. Restore it from a fresh copy, "
                "or add --with-pupils to hand it out as it is."
            )
        self.notes.append(
            f"{name} has been changed, so the fictional sample took its place. --with-pupils keeps yours."
        )
        return (SHIPPED / name).read_bytes()

    def _without_pupils(self, name: str, content: bytes, pupils: set[str]) -> bytes:
        """A recording or a question set holds whatever the tools returned."""
        if not name.endswith(".jsonl") or not pupils:
            return content
        fictional = {plain(each) for each in pupils_in(SHIPPED / "data/school/students.csv")}
        is_sample = checksum(SHIPPED / "data/school/students.csv") in SAMPLES.values()
        real = re.compile(
            "|".join(rf"\b{re.escape(each)}\b" for each in pupils - (fictional if is_sample else set())) or "$^"
        )
        lines = content.splitlines(keepends=True)
        kept = [line for line in lines if not real.search(plain(_decoded(line)))]
        if len(kept) < len(lines):
            self.notes.append(f"{name} lost {len(lines) - len(kept)} of its lines, which name pupils.")
        return b"".join(kept)

    def _without_keys(self, name: str, content: bytes) -> bytes:
        if not name.endswith(_TEXT):
            return content
        hidden = Redactor().hide(content.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
        if hidden != content:
            self.notes.append(f"{name} holds what looks like a key. In the handout it reads [hidden].")
        return hidden

    def write(self, place: Path) -> None:
        write_new(place, self.files, as_zip=place.suffix.lower() == ".zip")


def checksum(path: Path) -> str:
    """The same whatever the line endings."""
    return hashlib.sha256(fold(path.read_bytes().decode("utf-8-sig", "replace")).encode()).hexdigest()[:16]


def _decoded(line: bytes) -> str:
    with suppress(ValueError):
        return json.dumps(json.loads(line), ensure_ascii=False).replace("\\n", " ")
    return line.decode("utf-8", "replace")


def _kit() -> Iterator[tuple[str, bytes]]:
    """All that `python3 start.py` needs, and the manual, less the notes that answer the lessons' predictions."""
    for pattern in (*KIT_FILES, ".env.example", ".gitignore", "LICENSE", "docs/*.md", "docs/images/*.png"):
        for path in SHIPPED.glob(pattern):
            if path.name != "teaching.md":
                yield path.relative_to(SHIPPED).as_posix(), path.read_bytes()
    for path in (path for package in _PACKAGES for path in (CHECKOUT / package).rglob("*")):
        name = path.relative_to(CHECKOUT).as_posix()
        if path.suffix in (".py", ".json", ".html", ".css", ".txt") and "/." not in name:
            yield name, path.read_bytes()
