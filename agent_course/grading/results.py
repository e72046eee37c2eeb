"""What grading found out, and the marks that follow from it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

PART = 0.5  # Of the points, for an answer that passes the visible check and fails the hidden one.

# From worst to best. With "", the check never ran.
Status = Literal["", "not_done", "failed", "partly", "not_judged", "passed"]
WORDS: dict[Status, str] = {
    "": "",
    "not_done": "not done",
    "failed": "failed",
    "partly": "partly right",
    "not_judged": "to be marked",
    "passed": "passed",
}


@dataclass(frozen=True)
class Question:
    """An exercise, with its heading and its text from the lesson."""

    label: str
    points: float
    is_written: bool = False
    title: str = ""
    text: str = ""


@dataclass(frozen=True)
class Verdict:
    status: Status = ""
    message: str = ""
    answer: str = ""  # The text that a person has to mark.
    doubt: str = ""  # Why the work may deserve more, and what to do about that.


@dataclass
class Marks:
    """What one notebook earned."""

    name: str
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    tampering: str = ""


class Marked(NamedTuple):
    """What the instructor gave an answer in words."""

    points: float | None
    comment: str


class Score(NamedTuple):
    result: str
    points: float | None  # None until a person has marked it.
    reason: str


@dataclass
class Student:
    name: str
    id: str = ""  # Their number on the platform that named their files.
    platform: str = ""
    group: str = ""  # The group that handed in their work.
    listed: dict[str, str] | None = None  # Their row of the roster.
    files: list[Path] = field(default_factory=list)  # Those that can be run.
    unread: list[str] = field(default_factory=list)  # What else they sent, which may hold answers.
    late: list[str] = field(default_factory=list)  # The names of files that came late.
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # Why the work may not be theirs, or not all of it.
    marks: list[Marks] = field(default_factory=list)
    marked: dict[str, Marked] = field(default_factory=dict)

    def best(self, label: str) -> Verdict:
        """The best verdict among their notebooks. Answers in words that differ are all kept, for a person to choose."""
        answers = {each.verdicts[label].answer: each.name for each in self.marks if label in each.verdicts}
        if len(answers.keys() - {""}) > 1 and all(verdict.status != "passed" for verdict in self._verdicts(label)):
            return Verdict(
                "not_judged", answer="\n\n".join(f"[{name}]\n{text}" for text, name in answers.items() if text)
            )
        return max(self._verdicts(label), key=lambda verdict: list(WORDS).index(verdict.status), default=Verdict())

    def _verdicts(self, label: str) -> list[Verdict]:
        return [marks.verdicts[label] for marks in self.marks if label in marks.verdicts]

    def score(self, question: Question) -> Score:
        verdict = self.best(question.label)
        if verdict.status == "not_judged":
            return self._by_hand(question, verdict)
        share = {"passed": 1, "partly": PART}.get(verdict.status, 0)
        if verdict.status:
            return Score(WORDS[verdict.status], question.points * share, verdict.message)
        if self._verdicts(question.label):
            return Score("", 0, "Its check did not run. Its answer is missing, or an error came before it.")
        return Score("", 0, "Nothing that was handed in answers this exercise.")

    def _by_hand(self, question: Question, verdict: Verdict) -> Score:
        if not question.points:
            return Score("not judged", 0, verdict.message)
        points, comment = self.marked.get(question.label, (None, ""))
        if points is None:
            return Score(WORDS["not_judged"], None, "Your instructor has not marked this answer yet.")
        is_passed = points == question.points and not question.is_written
        return Score("passed" if is_passed else "marked", points, comment or "Your instructor marked this answer.")

    def passed(self, questions: list[Question]) -> int:
        return sum(self.score(question).result == "passed" for question in questions)

    def points(self, questions: list[Question]) -> float | None:
        """None where a total would mislead: an answer is still to be marked, or no work was read but some may exist."""
        points = [self.score(question).points for question in questions]
        has_verdicts = any(self.best(question.label).status for question in questions)
        if None in points or (not has_verdicts and self.holds(questions)):
            return None
        return plain(round(sum(filter(None, points)), 4))

    def holds(self, questions: list[Question]) -> list[str]:
        """Each reason why the mark is not certain, with what to do. A mark with any is never imported."""
        holds = [*self.doubts]
        holds += [
            f"{marks.name} tampers with the checks: {marks.tampering}. Read it, and enter the mark by hand"
            for marks in self.marks
            if marks.tampering
        ]
        for question in questions:
            if question.points and self.best(question.label).status != "passed":
                holds += [verdict.doubt for verdict in self._verdicts(question.label) if verdict.doubt]
        is_missing = (self.best(each.label).status in ("", "not_done") for each in questions if each.points)
        if self.unread and (not questions or any(is_missing)):
            holds.append(f"{'; '.join(self.unread[:5])}. If the missing answers are there, mark them by hand")
        if unmarked := [question.label for question in questions if self.score(question).points is None]:
            holds.append(f"the answer to {' and '.join(unmarked)} is not marked yet. Mark it on the sheet")
        return list(dict.fromkeys(holds))

    def keys(self, platform: str | None) -> list[str]:
        """The cells by which a platform knows them. All are empty if it could not."""
        row, own = self.listed or {}, self.id if self.platform == platform else ""
        number, login = row.get("SIS User ID") or row.get("ID number", ""), row.get("SIS Login ID", "")
        if platform == "canvas":
            return [row.get("ID") or own, number, login or row.get("Email address", "")]
        return [row.get("Identifier") or (own and f"Participant {own}"), row.get("Email address", ""), number, login]

    def remarks(self) -> list[str]:
        """What they may be told themselves."""
        problems = [f"{marks.name}: {'; '.join(marks.problems)}" for marks in self.marks if marks.problems]
        nothing = [] if self.marks or self.unread or self.doubts else ["no notebook was handed in"]
        return [*(f"{name} was late" for name in self.late), *problems, *nothing]


@dataclass(frozen=True)
class Likeness:
    """Answers that are the same but for names and layout. `code` has each author's name and code, by exercise."""

    code: dict[str, list[tuple[str, str]]]


@dataclass(frozen=True)
class Output:
    """What to write, and where."""

    to: Path = Path("grades.csv")
    platform: Literal["canvas", "moodle"] | None = None
    assignment: str = ""
    out_of: float | None = None
    feedback: Path | None = None


@dataclass
class Results:
    questions: list[Question]
    students: list[Student]
    likenesses: list[Likeness]
    faults: dict[str, str]  # What is wrong with a check, by its exercise.
    output: Output
    id: str  # Ties a sheet of answers to this run.
    version: Literal[1] = 1

    @property
    def possible(self) -> float:
        return plain(round(sum(question.points for question in self.questions), 4))

    @property
    def checked(self) -> int:
        """How many exercises can be passed."""
        return sum(not question.is_written for question in self.questions)

    @property
    def top(self) -> float:
        """What the marks to import are out of."""
        return plain(self.output.out_of or self.possible)

    def holds(self, student: Student) -> list[str]:
        holds, platform = student.holds(self.questions), self.output.platform
        doubtful = (label for label in self.faults if student.best(label).status in ("failed", "partly"))
        holds += [f"the check of {label} may be wrong. Fix it, and grade again" for label in doubtful]
        if platform and not holds and not any(student.keys(platform)):
            return [f"nothing says how {platform.title()} knows this student. Enter the mark by hand"]
        return holds

    def certain(self) -> list[Student]:
        return [student for student in self.students if not self.holds(student)]

    def notes_on(self, student: Student) -> list[str]:
        """For the instructor."""
        holds = [f"Held: {hold}" for hold in self.holds(student)]
        remarks = (each for each in student.remarks() if not any(each.replace(": ", " ", 1) in hold for hold in holds))
        return [*holds, *student.notes, *remarks]


def plain(number: float) -> float:
    """3, and not 3.0."""
    return int(number) if number == int(number) else number
