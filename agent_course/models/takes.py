"""The file that one `record` command adds to."""

import json
import os
from itertools import count
from pathlib import Path

from agent_course.models._conversation import opening
from agent_course.models._recorder import ANOTHER_MODEL as ANOTHER_MODEL
from agent_course.models._recording import FORMAT, VERSION, RecordingError, Replies, header_line, read_recording
from tool_runtime.files import read_text, write_text


class Take:
    """Replies go straight into the recording. To replace one, they go beside it until every lesson has run."""

    def __init__(self, to: Path, model: str, made_by: str, afresh: bool) -> None:
        self._to = self.path = to
        try:
            if to.is_dir() or to.suffix == ".ipynb":
                raise RecordingError(f"{to} is a folder or a notebook. Give --to a name such as class.jsonl.")
            if afresh and to.exists():
                beside = (to.with_stem(f"{to.stem}.partial-{n}") for n in count(1))
                self.path = next(path for path in beside if _can_add_to(path, model))
            elif not _can_add_to(to, model):
                raise RecordingError(
                    f"{to} already exists, and is not a recording of {model}. "
                    "Choose another name, or add --overwrite to replace it."
                )
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                write_text(self.path, header_line(model, made_by).decode())
            self.held = len(self._tidy()) - 1
        except OSError as problem:
            raise RecordingError(
                f"Cannot write {to}: {problem.strerror}. Choose a place that you can write to."
            ) from None
        Replies(self.path)  # A damaged line is reported now, not in the middle of a lesson.

    def finish(self, complete: bool, used: set[int] | None) -> tuple[int, int, int]:
        """How many calls are new, were dropped, and remain. Given the `used` lines, only their runs stay."""
        header, *calls = self._tidy()
        kept = calls
        if complete and used is not None:
            runs = {_run_of(line) for number, line in enumerate(calls, 2) if number in used or number > self.held + 1}
            kept = [line for line in calls if _run_of(line) in runs] or calls
            write_text(self.path, "".join(f"{line}\n" for line in [header, *kept]))
        if not calls:
            self.path.unlink()
        elif complete and self.path != self._to:
            write_text(self._to, read_text(self.path))
            self.path.unlink()
            self.path = self._to
        return len(calls) - self.held, len(calls) - len(kept), len(kept)

    def _tidy(self) -> list[str]:
        """Leave the file as plain UTF-8 lines that can be added to, and return them."""
        _drop_a_cut_line(self.path)
        header, calls = read_recording(self.path)
        lines = [json.dumps(header, ensure_ascii=False), *(line for _, line in calls)]
        write_text(self.path, "".join(f"{line}\n" for line in lines))
        return lines


def _run_of(line: str) -> str:
    """The same for every step of a run, whichever way a random number or a date has taken it."""
    request = json.loads(line)["request"]
    return json.dumps([opening(request), request | {"messages": None}], sort_keys=True)


def _can_add_to(path: Path, model: str) -> bool:
    if not path.exists():
        return True
    try:
        with path.open("rb") as file:
            header = json.loads(file.readline(10_000))
        return (header["format"], header["version"], header["model"]) == (FORMAT, VERSION, model)
    except (ValueError, LookupError, TypeError):
        return False


def _drop_a_cut_line(path: Path) -> None:
    """A crash can stop a line anywhere, even inside a character."""
    data = path.read_bytes()
    last = data.rpartition(b"\n")[2]
    try:
        json.loads(last)
    except ValueError:
        os.truncate(path, len(data) - len(last))
