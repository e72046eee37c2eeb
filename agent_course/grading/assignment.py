"""What was set: the lessons, their questions and checks, and the files that their notebooks are given."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from agent_course.authoring.contents import Contents
from agent_course.authoring.editions import in_language
from agent_course.authoring.imports import parse
from agent_course.exercises import ChecksError, hidden_files, load, locate
from agent_course.grading._cells import Cell, cells_or_none, labels_of
from agent_course.grading.results import Question
from agent_course.settings.shipped import PACKAGES, listed
from agent_course.text.editions import LANGUAGES, edition_of
from agent_course.workspace.course import labels_in, lessons
from tool_runtime.files import read_text

CHECKS = "notebooks/checks/"
_A_CHECK = re.compile(rf"{CHECKS}[^_][^/]*\.py")


@dataclass(frozen=True)
class Checks:
    """One set of checks, and all that a notebook may read while it is tried with them."""

    sources: dict[str, str]  # The code of each file of checks.
    homes: dict[str, list[str]]  # The files that check each exercise.
    files: dict[str, bytes]


class Lesson:
    def __init__(self, path: Path) -> None:
        self.path, self.labels, self.cells = path, labels_in(path), cells_or_none(path)
        self.solution = path.parent / "solutions" / path.name

    def question(self, label: str) -> Question:
        (home, exercise), own = locate(label), self.path.parent / "checks" / f"{self.path.stem}.py"
        if home.name != own.name and own.is_file() and label in (each.label for each in load(own, read_text(own))):
            raise ChecksError(
                f"Exercise {label} is in both {CHECKS}{own.name} and {home.name}. To grade {self.path.stem}, "
                f"move {home.name} away. Or else leave that lesson out: name the others in full with --lessons."
            )
        heading, text = self._wording(label)
        return Question(label, exercise.points, exercise.is_written, heading, text)

    def _wording(self, label: str) -> tuple[str, str]:
        """The last heading before the exercise's cell, and what stands between the two."""
        end = next(n for n, cell in enumerate(self.cells) if label in labels_of([cell]))
        start = max((n + 1 for n, cell in enumerate(self.cells[:end]) if labels_of([cell])), default=0)
        shown = []
        for cell in reversed(self.cells[start:end]):
            *before, text = [""] if cell.is_code else re.split(r"(?m)^#+ +(.*)\n?", cell.source)
            shown.append(f"```\n{cell.source}\n```" if cell.is_code else text.strip())
            if before:
                return before[-1].strip(), "\n\n".join(reversed(shown))
        return "", "\n\n".join(reversed(shown[:1]))

    def in_every_language(self) -> Iterator[Cell]:
        """The cells that a student may have been given: one edition after another."""
        name, own = f"notebooks/{self.path.name}", edition_of(self.path.parent.parent).notebooks
        for language, cell in product(LANGUAGES, self.cells):
            yield cell if cell.is_code else Cell(False, in_language(cell.source, name, own, language))

    def calls(self) -> dict[str, str]:
        """The lesson's own check(...) for each exercise."""
        found = dict.fromkeys(self.labels, "")
        for node in (node for cell in self.cells if cell.is_code for node in ast.walk(parse(cell.source))):
            match node:
                case ast.Call(ast.Name("check"), [ast.Constant(str(label)), *_]) if label in found:
                    found[label] = ast.unparse(node)
        return found


class Assignment:
    """`chosen` is what --lessons names. Without it, the assignment is each lesson that anybody handed in."""

    def __init__(self, course: Path, chosen: Sequence[Path], handed_in: Iterable[Path], named: Sequence[Path]) -> None:
        self.lessons = [Lesson(path) for path in chosen or lessons(course) if labels_in(path)]
        self.kit: list[str] = []  # The files of the kit that a hand-out has.
        self._sent = {path: self._lessons_in(path) for path in handed_in}
        if not chosen:
            self.lessons = [each for each in self.lessons if any(each in found for found in self._sent.values())]
        with warnings.catch_warnings(action="ignore"):  # A check may use what LangChain has deprecated.
            self.questions = list({x: each.question(x) for each in self.lessons for x in each.labels}.values())
            paths = {question.label: locate(question.label)[0] for question in self.questions}
            self.visible = Checks(
                {CHECKS + path.name: read_text(path) for path in paths.values()},
                {label: [CHECKS + path.name] for label, path in paths.items()},
                self._files(course, named, {}),
            )
            self.hidden = self._hidden(course, named)
            declared = {each.label for path in set(paths.values()) for each in load(path, read_text(path))}
        self.unused = sorted(declared.difference(*map(labels_in, [*chosen, *lessons(course)])))

    def _hidden(self, course: Path, named: Sequence[Path]) -> Checks:
        sources, homes = dict[str, str](), dict[str, list[str]]()
        labels = [question.label for question in self.questions if not question.is_written]
        for path in hidden_files():
            name, source = f"{CHECKS}hidden/{path.name}", read_text(path)
            is_ours = path.stem.lower() in [lesson.path.stem.lower() for lesson in self.lessons]
            if is_ours or any(label.lower() in source.lower() for label in labels):  # Others may have mistakes.
                declared = {each.label for each in load(path, source)}
                if unknown := sorted(declared.difference(labels, *map(labels_in, lessons(course)))):
                    raise ChecksError(f"{name} checks {unknown[0]}, which no lesson has. Correct that label.")
                for label in declared.intersection(labels):
                    sources[name] = source
                    homes.setdefault(label, []).append(name)
        return Checks(sources, homes, self._files(course, named, sources) if sources else {})

    def lessons_of(self, path: Path) -> list[Lesson]:
        return self._sent[path] if path in self._sent else self._lessons_in(path)

    def _lessons_in(self, path: Path) -> list[Lesson]:
        """By its checks. A notebook whose checks were all deleted is known by its first cell, or by its name."""
        cells = cells_or_none(path)
        if labels := set(labels_of(cells)):
            return [each for each in self.lessons if labels.intersection(each.labels)]
        alike = (each for each in self.lessons if cells[:1] == each.cells[:1] or path.name.endswith(each.path.name))
        return [*alike][:1] if cells else []

    def _files(self, course: Path, named: Sequence[Path], hidden: Mapping[str, str]) -> dict[str, bytes]:
        """What a hand-out of these lessons has, less its notebooks and checks.

        A file that the code names by itself needs no --with. A folder does, since it may hold more than students got.
        """
        contents = Contents(course, [lesson.path for lesson in self.lessons], named)
        for name, source in hidden.items():
            contents.follow(name, source)
        parcel = contents.parcel
        for need in contents.needs:
            if need.files == (need.path,) and parcel.name(need.path) not in listed():
                parcel.add(parcel.name(need.path), parcel.code(need.path))
        contents.require(contents.needs)
        self.kit = self.kit or [name for name in parcel.files if name.startswith(PACKAGES)]
        return {
            name: data
            for name, data in parcel.files.items()
            if not (name.startswith(PACKAGES) or _A_CHECK.fullmatch(name))
        }
